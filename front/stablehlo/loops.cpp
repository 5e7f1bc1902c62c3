#include "front/stablehlo/loops.h"

#include <utility>

#include "front/stablehlo/substitution.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Op;

constexpr std::size_t kMaxUnrolledTrips = 8;
constexpr std::size_t kMaxUnrolledOperations = 2000;

// An integer tensor this small, a key above all, is carried as scalars. Its elements are read one
// by one, which as a tensor would keep the loop from fusing.
constexpr std::int64_t kMaxScalars = 4;

// One value of the loop's state.
struct Member {
  bool is_invariant = false;
  std::optional<Value> increment;  // a constant, if the member is a counter
};

class While {
 public:
  explicit While(Site& site)
      : site_(&site), graph_(&site.graph()), inits_(site.operands()), members_(inits_.size()) {
    const Region& body = site.operation().regions[1];
    for (std::size_t k = 0; k < members_.size() && k < body.returned.size(); ++k) {
      members_[k].is_invariant =
          body.returned[k] == body.first_argument + k || product(inits_[k].shape) == 0;
    }
  }

  Tensors translate() {
    const Value enters = condition(inits_);
    Value& reached = site_->translator().reached;
    const Value outer = std::exchange(reached, both(reached, enters));

    // A first pass, with everything carried, shows what the loop does.
    const Value step = aasm::new_step(i64(*graph_, INT64_MAX));
    std::vector<aasm::Carry> carries;
    const Tensors state = open(step, carries);
    const std::size_t before = site_->translator().operations;
    const Tensors next = body(state);
    const std::size_t size = site_->translator().operations - before;
    const Value goes = condition(state);

    Tensors last = inits_;
    const std::optional<std::size_t> trips = constant_trips(step, state, goes, next);
    if (trips && (*trips < 2 || *trips * size <= kMaxUnrolledOperations)) {
      for (std::size_t trip = 0; trip < *trips; ++trip) last = body(last);
    } else {
      classify(state, next);
      last = close(trip_count(step, state, goes));
    }
    reached = outer;
    return last;
  }

 private:
  [[nodiscard]] Value both(Value a, Value b) const {
    if (a.constant_value() == aasm::Bits{1}) return b;
    return b.constant_value() == aasm::Bits{1} ? a : site_->simplified(a & b);
  }

  [[nodiscard]] static bool is_split(const Tensor& x) {
    return aasm::is_integer(x.element()) && product(x.shape) <= kMaxScalars;
  }

  [[nodiscard]] Values parts_of(const Tensor& x) const {
    if (!is_split(x)) return {x.value};
    Values parts;
    for (std::int64_t k = 0; k < product(x.shape); ++k)
      parts.push_back(x.at_flat(site_->simplifier(), k));
    return parts;
  }

  [[nodiscard]] static Tensor from_parts(const Values& parts, const Tensor& model) {
    return is_split(model) ? from_scalars(parts, model.shape) : Tensor{parts[0], model.shape};
  }

  [[nodiscard]] bool is_carried(std::size_t k) const {
    return !members_[k].is_invariant && !members_[k].increment;
  }

  Value condition(const Tensors& state) {
    const Tensors result = site_->run_region(0, state);
    site_->require_types(result, {{DType::Bool, {}}}, "condition result");
    return result[0].value;
  }

  Tensors body(const Tensors& state) {
    Tensors next = site_->run_region(1, state);
    site_->require_types(next, types_of(inits_), "body result");
    return next;
  }

  // A counter, after so many trips.
  [[nodiscard]] Tensor counter(std::size_t k, Value trips) const {
    const Value increment = members_[k].increment.value();
    Value value = cast(trips, increment.type());
    if (increment.constant_value() != aasm::Bits{1}) value = value * increment;
    if (inits_[k].value.constant_value() != aasm::Bits{0}) value = value + inits_[k].value;
    return {site_->simplified(value), inits_[k].shape};
  }

  // The state as the body sees it. Adds the carries, `go` first, without their next values.
  Tensors open(Value step, std::vector<aasm::Carry>& carries) const {
    const Value truth = aasm::constant(*graph_, DType::Bool, 1);
    carries.push_back({aasm::carried(step, 0, DType::Bool, {}), truth, truth});
    Tensors state = inits_;
    for (std::size_t k = 0; k < state.size(); ++k) {
      if (members_[k].increment) state[k] = counter(k, step);
      if (!is_carried(k)) continue;
      const Values axes = is_split(inits_[k]) ? Values{} : indices(*graph_, inits_[k].shape);
      Values parts;
      for (const Value init : parts_of(inits_[k])) {
        parts.push_back(aasm::carried(step, carries.size(), init.type(), axes));
        carries.push_back({parts.back(), init, init});
      }
      state[k] = from_parts(parts, inits_[k]);
    }
    return state;
  }

  // The trip count, if it is small and constants decide it. This runs the loop on those members of
  // the state whose values are constants.
  [[nodiscard]] std::optional<std::size_t> constant_trips(Value step, const Tensors& state,
                                                          Value goes, const Tensors& next) const {
    std::vector<std::optional<Value>> now;
    for (const Tensor& init : inits_) now.emplace_back(init.value);
    for (std::size_t trips = 0; trips <= kMaxUnrolledTrips; ++trips) {
      std::vector<aasm::Binding> known;
      for (std::size_t k = 0; k < state.size(); ++k) {
        if (state[k].value.op() == Op::Carried && now[k] && now[k]->op() == Op::Const) {
          known.push_back({state[k].value, *now[k]});
        }
      }
      const std::optional<Value> decided = substitute(site_->simplifier(), goes, known, step);
      if (!decided || decided->op() != Op::Const) return std::nullopt;
      if (decided->constant_value() == aasm::Bits{0}) return trips;
      for (std::size_t k = 0; k < state.size(); ++k)
        now[k] = substitute(site_->simplifier(), next[k].value, known, step);
    }
    return std::nullopt;
  }

  // Finds the members that are invariant, and those that are counters.
  void classify(const Tensors& state, const Tensors& next) {
    for (std::size_t k = 0; k < state.size(); ++k) {
      const Value before = state[k].value;
      const Value after = next[k].value;
      if (after.id == before.id) members_[k].is_invariant = true;
      const bool counts = (after.op() == Op::Add || after.op() == Op::Sub) &&
                          after.operand(0).id == before.id && after.operand(1).op() == Op::Const;
      if (counts && !members_[k].is_invariant && aasm::is_integer(after.type()) &&
          state[k].shape.empty()) {
        members_[k].increment =
            after.op() == Op::Add ? after.operand(1) : site_->simplified(-after.operand(1));
      }
    }
  }

  // For `counter < bound` counting up by one, and `bound < counter` counting down.
  [[nodiscard]] std::optional<Value> trip_count(Value step, const Tensors& state,
                                                Value goes) const {
    if (goes.op() != Op::Lt) return std::nullopt;
    std::vector<aasm::Binding> invariants;
    for (std::size_t k = 0; k < state.size(); ++k) {
      if (members_[k].is_invariant) invariants.push_back({state[k].value, inits_[k].value});
    }
    for (std::size_t k = 0; k < state.size(); ++k) {
      const std::optional<Value>& increment = members_[k].increment;
      const bool rises = goes.operand(0).id == state[k].value.id;
      if (!increment || increment->id != like(*increment, rises ? 1 : -1).id) continue;
      if (!rises && goes.operand(1).id != state[k].value.id) continue;
      const std::optional<Value> bound =
          substitute(site_->simplifier(), goes.operand(rises ? 1 : 0), invariants, step);
      if (!bound) return std::nullopt;
      const Value low = rises ? inits_[k].value : *bound;
      const Value high = rises ? *bound : inits_[k].value;
      const Value distance = cast(max(low, high), DType::U64) - cast(low, DType::U64);
      return clamp_index(site_->simplifier(), distance, INT64_MAX);
    }
    return std::nullopt;
  }

  Tensors close(std::optional<Value> count) {
    const Value reached = site_->translator().reached;
    if (count && reached.constant_value() != aasm::Bits{1}) count = select(reached, *count, 0);
    // The elements of a batch share a loop's count, so one that might differ becomes a condition.
    if (count && site_->translator().in_batch && !graph_->free(count->id).empty() &&
        !aasm::known_before_launch(*count)) {
      count.reset();
    }
    const Value step = aasm::new_step(count.value_or(i64(*graph_, INT64_MAX)));
    std::vector<aasm::Carry> carries;
    const Tensors next = body(open(step, carries));
    std::size_t number = 1;
    for (std::size_t k = 0; k < next.size(); ++k) {
      if (!is_carried(k)) continue;
      for (const Value part : parts_of(next[k])) carries[number++].next = part;
    }
    if (!count) {
      carries[0].init = reached;
      carries[0].next = condition(next);
      const Value trips = aasm::carried(step, number, DType::I64, {});
      carries.push_back({trips, like(step, 0), step + 1});
    }

    const Values results = aasm::close_loop(step, carries);
    Tensors last = inits_;
    auto result = results.begin() + 1;
    for (std::size_t k = 0; k < last.size(); ++k) {
      if (members_[k].increment) last[k] = counter(k, count.value_or(results.back()));
      if (!is_carried(k)) continue;
      const auto end = result + (is_split(last[k]) ? product(last[k].shape) : 1);
      last[k] = from_parts({result, end}, last[k]);
      result = end;
    }
    return last;
  }

  Site* site_;
  aasm::Graph* graph_;
  Tensors inits_;
  std::vector<Member> members_;
};

}  // namespace

Tensors translate_while(Site& site) { return While(site).translate(); }

}  // namespace catenc::front::stablehlo
