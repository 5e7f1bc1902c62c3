#include "codegen/rewrite/order_statistics.h"

#include <array>

#include "aasm/graph/constants.h"
#include "aasm/graph/operator_reducer.h"
#include "aasm/graph/sort_key.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/positions.h"
#include "codegen/rewrite/counted_loop.h"
#include "codegen/rewrite/slice.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr int kDigitBits = 11;
constexpr std::int64_t kDigits = 1 << kDigitBits;
// The groups are so few that the scheduler gives the sum of each lanes of its own.
constexpr std::int64_t kDigitsInGroup = kDigits / 16;

// Unlike a sort's key, it tells the zeros apart, and so gives the value back. They are neighbours.
Value exact_key(Value x) {
  if (!is_float(x.type())) return sort_key(x);
  const DType type = unsigned_like(x.type());
  const Value bits = bitcast(x, type);
  const Value sign = cast(bitcast(x, signed_like(type)) >> (width(type) - 1), type);
  return select(x == x, bits ^ (sign | sign_bit(type)), all_ones(type));
}

Value from_key(Value key, DType type) {
  const Bits top = sign_bit(key.type());
  if (!is_float(type)) return cast(is_signed(type) ? key ^ top : key, type);
  return bitcast(select(key >= top, key ^ top, ~key), type);
}

Value count_along(Value axis, Value condition, DType type) {
  return reduce(axis, {cast(condition, type)}, operator_reducer(Op::Add, type, type),
                Order::Strided)[0];
}

Values axes_of(Value x) { return values(*x.graph, x.graph->axes(x.id)); }

// A stable sort leaves the zeros in the order in which they came, whatever their signs.
class Zeros {
 public:
  Zeros(Value keys, Value axis)
      : keys_(keys), axis_(axis), negative_(like(keys, sign_bit(keys.type()) - 1)) {}

  [[nodiscard]] static Value is_zero(Value key) { return key - (sign_bit(key.type()) - 1) < 2; }
  [[nodiscard]] Value keys_below(DType type) const {
    return count_along(axis_, keys_ < negative_, type);
  }
  [[nodiscard]] Value count(DType type) const { return count_along(axis_, is_zero(keys_), type); }
  [[nodiscard]] Value negatives(DType type) const {
    return count_along(axis_, keys_ == negative_, type);
  }

  // The key of the zero that has `earlier` before it, where that is needed.
  [[nodiscard]] Value key_after(Value earlier, Value is_needed, Value otherwise) const {
    const DType type = keys_.type();
    const Reducer find{
        .name = "nth_zero_" + std::string(name(type)),
        .state = {DType::I64, type},
        .start = [](const Values& first) { return Values{like(first[1], 0), like(first[0], 0)}; },
        .step =
            [](const Values& state, const Values& in) {
              return Values{state[0] + cast(is_zero(in[0]), DType::I64),
                            select(is_zero(in[0]) & (state[0] == in[1]), in[0], state[1])};
            }};
    return rarely(is_needed, {cast(earlier, DType::I64)}, {otherwise}, [&](const Values& in) {
      return Values{reduce(axis_, {keys_, in[0]}, find, Order::Sequential)[1]};
    })[0];
  }

 private:
  Value keys_;
  Value axis_;
  Value negative_;
};

Value evaluated(Value x) {
  const std::optional<Bits> bits = evaluate_expression(x);
  return bits ? like(x, *bits) : x;
}

// All the ranks along one axis, and the place there of each.
struct RankList {
  Value axis;
  Value ranks;
  Values places;
};

RankList list_of(const Values& ranks) {
  Graph& graph = *ranks[0].graph;
  Values firsts{like(ranks[0], 0)};
  std::vector<Values> shapes;
  for (const Value rank : ranks) {
    Value count = like(rank, 1);
    Values& shape = shapes.emplace_back();
    for (const Value own : axes_of(rank)) {
      shape.push_back({&graph, AxisNode(own).extent()});
      count = count * max(shape.back(), 1);
    }
    firsts.push_back(evaluated(firsts.back() + count));
  }
  RankList list{axis(kRankPosition, firsts.back()), firsts[0]};
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    const Values axes = axes_of(ranks[k]);
    const Value within = max(min(list.axis, firsts[k + 1] - 1) - firsts[k], 0);
    const Values index = unravel(within, shapes[k]);
    std::vector<Binding> bindings;
    for (std::size_t j = 0; j < axes.size(); ++j) bindings.push_back({axes[j], index[j]});
    list.ranks = select(list.axis >= firsts[k], at(ranks[k], bindings), list.ranks);
    list.places.push_back(firsts[k] + ravel(graph, axes, shapes[k]));
  }
  return list;
}

// Which of some bins, a power of two, holds the key of a rank, and how many the earlier ones hold.
std::array<Value, 2> bin_of_rank(std::int64_t bins, const std::function<Value(Value bin)>& count_of,
                                 Value rank) {
  const Value bin = axis(0, constant(*rank.graph, DType::I64, bins));
  const Reducer find{.name = "digit_of_rank",
                     .state = {DType::I64, DType::I64, DType::I64},
                     .start = [](const Values& first) { return Values(3, like(first[0], 0)); },
                     .step =
                         [](const Values& state, const Values& in) {
                           const Value total = state[2] + in[0];
                           const Value is_lesser = total <= in[1];
                           return Values{state[0] + cast(is_lesser, DType::I64),
                                         select(is_lesser, total, state[1]), total};
                         }};
  const Values found = reduce(bin, {count_of(bin), rank}, find, Order::Sequential);
  return {found[0] & (bins - 1), found[1]};
}

class RadixSelector {
 public:
  RadixSelector(Value x, Value axis, const RankList& list, const RadixPlan& plan)
      : graph_(*x.graph),
        keys_(exact_key(x)),
        axis_(axis),
        rank_(list.axis),
        ranks_(list.ranks),
        size_{&graph_, AxisNode(axis).extent()},
        batch_(plan.batch),
        is_stored_(plan.is_stored),
        is_for_gpu_(plan.is_for_gpu),
        has_zeros_(is_float(x.type())) {}

  // The key of each rank.
  Value run() {
    const int bits = width(keys_.type());
    const Value none = like(keys_, 0);
    // The bits that are known, the rank among the keys that have them, the keys below zero, the
    // zero that each rank would be, and the keys themselves.
    Values first{none, ranks_, like(size_, 0), none};
    std::vector<Values> axes{{rank_}, {rank_}, {}, {rank_}};
    if (is_stored_) {
      first.push_back(keys_);
      axes.push_back({axis_});
    }
    const Value passes = like(size_, (bits - 1) / kDigitBits + 1);
    const Values last = counted_loop(passes, first, axes, [&](Value pass, Values state) {
      const Value unknown = bits - pass * kDigitBits;
      const Value shift = cast(max(unknown - kDigitBits, 0), keys_.type());
      const Value mask = like(keys_, all_ones(keys_.type())) << cast(unknown, keys_.type());
      const Survey found = survey(pass, is_stored_ ? state[4] : keys_, state[0], mask, shift,
                                  select(pass == 1, ranks_ - state[2], -1), state[3]);
      const auto [digit, lesser] =
          digit_of(found.counts, slot_of(state[0], state[0], mask), state[1]);
      state[0] = state[0] | cast(digit, keys_.type()) << shift;
      state[1] = state[1] - lesser;
      state[2] = found.below_zero;
      state[3] = found.zero;
      return state;
    });
    return has_zeros_ ? select(Zeros::is_zero(last[0]), last[3], last[0]) : last[0];
  }

 private:
  // What one pass over the keys finds.
  struct Survey {
    Value counts;  // for each slot, of each digit
    Value below_zero;
    Value zero;
  };

  [[nodiscard]] Value rank_count() const { return {&graph_, AxisNode(rank_).extent()}; }

  // 1 more than the last of the ranks whose known bits are a key's, or 0 if there is none.
  [[nodiscard]] Value slot_of(Value key, Value known, Value mask) const {
    const Value other = axis(kOtherRankPosition, rank_count());
    const Reducer last{
        .name = "last_true",
        .state = {DType::I32},
        .start = [](const Values& first) { return Values{like(first[1], 0)}; },
        .step = [](const Values& state,
                   const Values& in) { return Values{select(in[0], in[1], state[0])}; }};
    const Value matches = (key & mask) == at(known, {{{rank_, other}}});
    return reduce(other, {matches, cast(other + 1, DType::I32)}, last, Order::Sequential)[0];
  }

  [[nodiscard]] Value bin_axis() const { return axis(0, evaluated((rank_count() + 1) * kDigits)); }

  // `earlier` is how many zeros come before each rank, or is out of their range.
  Survey survey(Value pass, Value keys, Value known, Value mask, Value shift, Value earlier,
                Value zero) {
    const Value none = like(size_, 0);
    // Once two digits are known so few keys match that a branch which skips the rest is predicted.
    const Value skips = (mask << kDigitBits) != 0;
    const auto take_batch = [&](Value batch, Values state) {
      const PathRange range{size_.id, batch, like(batch, batch_),
                            part_length(size_, batch, like(batch, batch_))};
      const Value along = range.narrowed(axis_.id);
      const std::array binding{Binding{axis_, range.index(axis_.id)}};
      const Value own =
          is_stored_ ? at(keys, binding) : Value{&graph_, slice({&keys.id, 1}, range)[0]};
      const Value digit = cast(own >> shift, DType::I32) & (kDigits - 1);
      const Value slot = slot_of(own, known, mask);
      const Value bin =
          cast(select(skips & (slot == 0), -1, slot << kDigitBits | digit), DType::I64);
      state[0] = scatter(bin_axis(), along, state[0], bin, like(batch, 1), ScatterMode::Add);
      if (!has_zeros_) return state;
      // The zeros are counted in the first two passes only.
      const Value counted = axis(0, select(pass < 2, range.length, 0));
      const Zeros zeros(at(own, {{{along, counted}}}), counted);
      const Value count = cast(zeros.count(DType::I32), DType::I64);
      const Value place = earlier - state[2];
      const Value is_here = (place >= 0) & (place < count);
      const Value has_signs = zeros.negatives(DType::I32) > 0;
      state[1] = state[1] + cast(zeros.keys_below(DType::I32), DType::I64);
      state[2] = state[2] + count;
      state[3] = zeros.key_after(place, is_here & has_signs,
                                 select(is_here, like(own, sign_bit(own.type())), state[3]));
      return state;
    };
    const Values last = counted_loop(max(size_ - 1, 0) / batch_ + 1, {none, none, none, zero},
                                     {{bin_axis()}, {}, {}, {rank_}}, take_batch);
    return {last[0], last[1], last[3]};
  }

  // The digit of each rank's key, and how many of the keys in its slot have lesser ones.
  [[nodiscard]] std::array<Value, 2> digit_of(Value counts, Value slot, Value rank) const {
    const Value own = min(max(cast(slot, DType::I64), 0), rank_count());
    const auto count_of = [&](Value digit) {
      return at(counts, std::array{Binding{bin_axis(), own * kDigits + digit}});
    };
    if (!is_for_gpu_) return bin_of_rank(kDigits, count_of, rank);
    // One thread of a GPU would take longer over all the digits than all take over the keys.
    const auto count_of_group = [&](Value group) {
      const Value within = axis(kInRunPosition, like(size_, kDigitsInGroup));
      return count_along(within, count_of(group * kDigitsInGroup + within), DType::I64);
    };
    const auto [group, before] = bin_of_rank(kDigits / kDigitsInGroup, count_of_group, rank);
    const Value first = group * kDigitsInGroup;
    const auto [digit, lesser] = bin_of_rank(
        kDigitsInGroup, [&](Value within) { return count_of(first + within); }, rank - before);
    return {first + digit, before + lesser};
  }

  Graph& graph_;
  Value keys_;
  Value axis_;
  Value rank_;  // the Axis of the list
  Value ranks_;
  Value size_;
  std::int64_t batch_;
  bool is_stored_;
  bool is_for_gpu_;
  bool has_zeros_;
};

}  // namespace

Values select_by_bisection(Value x, Value axis, const Values& ranks,
                           const std::vector<RankHint>& hints, DType count_type) {
  const DType type = exact_key(x).type();
  std::vector<std::size_t> bisected;
  Values first;
  std::vector<Values> axes;
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    if (hints[k].is_last || hints[k].follows) continue;
    bisected.push_back(k);
    first.push_back(constant(*x.graph, type, 0));
    axes.push_back(axes_of(count_along(axis, x == x, DType::I64) + ranks[k]));
  }
  // A loop that carries the keys stores them.
  first.push_back(exact_key(x));
  axes.push_back(axes_of(x));
  const Values last =
      counted_loop(like(axis, width(type)), first, axes, [&](Value step, Values state) {
        const Value bit = like(first[0], 1) << cast(width(type) - 1 - step, type);
        for (std::size_t k = 0; k < bisected.size(); ++k) {
          const Value guess = state[k] | bit;
          const Value lesser = count_along(axis, state.back() < guess, count_type);
          state[k] = select(cast(lesser, DType::I64) <= ranks[bisected[k]], guess, state[k]);
        }
        return state;
      });

  const Value keys = last.back();
  const auto extreme = [&](Op op, Value of) {
    return reduce(axis, {of}, operator_reducer(op, type, type), Order::Strided)[0];
  };
  Values exact(ranks.size(), extreme(Op::Max, keys));
  for (std::size_t k = 0; k < bisected.size(); ++k) exact[bisected[k]] = last[k];
  Values found = exact;
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    if (!hints[k].follows) continue;
    const std::size_t followed = hints[k].follows.value();
    const Value before = exact[followed];
    const Value is_first = ranks[k] < ranks[followed];
    const Value is_tied =
        cast(count_along(axis, keys <= before, count_type), DType::I64) > ranks[k];
    // The keys below this one wrap round to the greatest.
    const Value least = select(is_first, 0, before + 1);
    found[k] = select(is_tied & ~is_first, before, extreme(Op::Min, keys - least) + least);
  }
  const Zeros zeros(keys, axis);
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    if (is_float(x.type())) {
      found[k] =
          zeros.key_after(ranks[k] - cast(zeros.keys_below(count_type), DType::I64),
                          Zeros::is_zero(found[k]) & (zeros.negatives(count_type) > 0), found[k]);
    }
    found[k] = from_key(found[k], x.type());
  }
  return found;
}

Values select_by_radix(Value x, Value axis, const Values& ranks, const RadixPlan& plan) {
  const RankList list = list_of(ranks);
  const Value found = from_key(RadixSelector(x, axis, list, plan).run(), x.type());
  Values statistics;
  for (const Value place : list.places) statistics.push_back(at(found, {{{list.axis, place}}}));
  return statistics;
}

}  // namespace catenc::codegen
