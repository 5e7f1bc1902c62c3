#include "front/trace/step_counts.h"

#include <cstdlib>

#include "front/trace/checks.h"

namespace catenc::front {
namespace {

using aasm::Op;

// Past this many nodes a condition is no simple one.
constexpr int kMostVisits = 100;

bool is_negation(Value x) { return x.op() == Op::Xor && is_true(x.operand(1)); }

// What the bool x is when the test has that outcome, if that is plain.
std::optional<bool> value_when(Value x, Value test, bool outcome) {
  if (const auto known = simplified(x).constant_value()) return *known != 0;
  if (x.id == test.id) return outcome;
  if (is_negation(test) && test.operand(0).id == x.id) return !outcome;
  return std::nullopt;
}

class StepCounter {
 public:
  StepCounter(Value given, const CountingIndex& loop)
      : given_(given), index_(loop.index), begin_(loop.first), end_(loop.first + loop.count) {}

  // Keeps the steps at which x is `wanted`. False if it cannot tell which those are.
  bool keep(Value x, bool wanted) {
    if (++visits_ > kMostVisits) return false;
    if (wanted && x.id == given_.id) return true;
    if (is_settled(x)) return keep_all_if(wanted ? x : ~x);
    const Op op = x.op();
    if (is_negation(x)) return keep(x.operand(0), !wanted);
    if (op == (wanted ? Op::And : Op::Or))
      return keep(x.operand(0), wanted) && keep(x.operand(1), wanted);
    if (op == Op::Select) return keep_by_choice(x, wanted);
    if (!aasm::is_comparison(op) || x.operand(0).type() != DType::I64) return false;
    const Value a = x.operand(0);
    const Value b = x.operand(1);
    if (op == Op::Lt) return wanted ? keep_from(b, a, 1) : keep_from(a, b, 0);
    if (op == Op::Le) return wanted ? keep_from(b, a, 0) : keep_from(a, b, 1);
    return wanted == (op == Op::Eq) && (keep_remainder(a, b) || keep_remainder(b, a));
  }

  [[nodiscard]] Value count() const {
    if (!cycle_) return max(end_ - begin_, 0);
    const auto hits_below = [&](Value end) { return (end - 1 - cycle_->phase) / cycle_->period; };
    return max(hits_below(end_) - hits_below(begin_), 0);
  }

 private:
  // slope * index + offset
  struct Line {
    int slope;
    Value offset;
  };
  // The indices that differ from the phase by a multiple of the period.
  struct Cycle {
    Value phase;
    Value period;
  };

  std::optional<Line> line_of(Value x) {
    if (++visits_ > kMostVisits) return std::nullopt;
    if (x.id == index_.id) return Line{1, i64(0)};
    if (is_settled(x)) return Line{0, x};
    if (x.op() != Op::Add && x.op() != Op::Sub) return std::nullopt;
    const std::optional<Line> a = line_of(x.operand(0));
    const std::optional<Line> b = line_of(x.operand(1));
    if (!a || !b) return std::nullopt;
    return x.op() == Op::Add ? Line{a->slope + b->slope, a->offset + b->offset}
                             : Line{a->slope - b->slope, a->offset - b->offset};
  }

  bool keep_all_if(Value condition) {
    end_ = select(condition, end_, begin_);
    return true;
  }

  // Python's `and` and `or` are choices, of which one side is sure to be other than is wanted.
  bool keep_by_choice(Value x, bool wanted) {
    const Value test = x.operand(0);
    if (value_when(x.operand(2), test, false) == !wanted)
      return keep(test, true) && keep(x.operand(1), wanted);
    return value_when(x.operand(1), test, true) == !wanted && keep(test, false) &&
           keep(x.operand(2), wanted);
  }

  // Where a - b >= least.
  bool keep_from(Value a, Value b, int least) {
    const std::optional<Line> gap = line_of(a - b);
    if (!gap || std::abs(gap->slope) != 1) return false;
    if (gap->slope == 1) {
      begin_ = max(begin_, least - gap->offset);
    } else {
      end_ = min(end_, gap->offset - least + 1);
    }
    return true;
  }

  // Where x % m == rest. Python's remainder by 0 is 0 here, which takes a choice.
  bool keep_remainder(Value x, Value rest) {
    const bool is_guarded = x.op() == Op::Select && is_settled(x.operand(0)) &&
                            x.operand(1).constant_value() == aasm::Bits{0};
    const Value remainder = is_guarded ? x.operand(2) : x;
    if (cycle_ || remainder.op() != Op::Rem || !is_settled(rest)) return false;
    const Value modulus = remainder.operand(1);
    if (!is_settled(modulus)) return false;
    const Value is_zero = simplified(modulus == 0);
    if (is_guarded ? simplified(x.operand(0)).id != is_zero.id : !is_false(is_zero)) return false;
    const std::optional<Line> line = line_of(remainder.operand(0));
    if (!line || line->slope != 1) return false;
    cycle_ = {rest - line->offset, max(abs(modulus), 1)};
    return keep_all_if(select(is_zero, 0, rest % modulus) == rest);
  }

  Value given_;
  Value index_;
  Value begin_;
  Value end_;
  std::optional<Cycle> cycle_;
  int visits_ = 0;
};

}  // namespace

std::optional<Value> steps_where(Value condition, Value given, const CountingIndex& loop) {
  if (!is_settled(loop.first) || !is_settled(loop.count)) return std::nullopt;
  StepCounter counter(given, loop);
  if (!counter.keep(condition, true)) return std::nullopt;
  return simplified(counter.count());
}

}  // namespace catenc::front
