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

// It narrows a range of steps, which count from 0.
class StepCounter {
 public:
  StepCounter(Value given, const CountingIndex& loop)
      : given_(given), loop_(loop), begin_(i64(0)), end_(loop.count) {}

  // Keeps the steps at which x is `wanted`. False if it cannot tell which those are.
  bool keep(Value x, bool wanted) {
    if (++visits_ > kMostVisits) return false;
    if (wanted && x.id == given_.id) return true;
    if (is_settled(x)) {
      end_ = select(wanted ? x : ~x, end_, 0);
      return true;
    }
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
    const bool is_equal = wanted == (op == Op::Eq);
    return keep_remainder(a, b, is_equal) || keep_remainder(b, a, is_equal) ||
           (is_equal && keep_from(a, b, 0) && keep_from(b, a, 0));
  }

  [[nodiscard]] Value count() const {
    const Value end = max(end_, begin_);
    if (!cycle_) return end - begin_;
    const auto hits_below = [&](Value step) { return (step - 1 - cycle_->phase) / cycle_->period; };
    const Value hits = select(cycle_->is_possible, hits_below(end) - hits_below(begin_), 0);
    return cycle_->keeps_hits ? hits : end - begin_ - hits;
  }

 private:
  // start + slope * step
  struct Line {
    Value start;
    int slope;
  };
  // A step is a hit if it differs from the phase by a multiple of the period.
  struct Cycle {
    Value phase;
    Value period;
    Value is_possible;  // for any step to be one
    bool keeps_hits;    // or else the other steps
  };

  std::optional<Line> line_of(Value x) {
    if (++visits_ > kMostVisits) return std::nullopt;
    if (x.id == loop_.index.id) return Line{loop_.first, 1};
    if (is_settled(x)) return Line{x, 0};
    if (x.op() != Op::Add && x.op() != Op::Sub) return std::nullopt;
    const std::optional<Line> a = line_of(x.operand(0));
    const std::optional<Line> b = line_of(x.operand(1));
    if (!a || !b) return std::nullopt;
    return x.op() == Op::Add ? Line{a->start + b->start, a->slope + b->slope}
                             : Line{a->start - b->start, a->slope - b->slope};
  }

  // Python's `and` and `or` are choices, of which one side is sure to be other than is wanted.
  bool keep_by_choice(Value x, bool wanted) {
    const Value test = x.operand(0);
    if (value_when(x.operand(2), test, false) == !wanted)
      return keep(test, true) && keep(x.operand(1), wanted);
    return value_when(x.operand(1), test, true) == !wanted && keep(test, false) &&
           keep(x.operand(2), wanted);
  }

  // Where a >= b + margin, for a margin of 0 or 1.
  bool keep_from(Value a, Value b, int margin) {
    const std::optional<Line> upper = line_of(a);
    const std::optional<Line> lower = line_of(b);
    if (!upper || !lower || std::abs(upper->slope - lower->slope) != 1) return false;
    if (upper->slope > lower->slope) {
      begin_ = max(begin_, steps_to_pass(upper->start, lower->start, margin));
    } else {
      end_ = min(end_, steps_to_pass(lower->start, upper->start, 1 - margin));
    }
    return true;
  }

  // Until `from`, which rises by ones, is `to` + margin. They may be more than 2^63 apart.
  [[nodiscard]] Value steps_to_pass(Value from, Value to, int margin) const {
    const Value distance = min(cast(to - from, DType::U64), cast(loop_.count, DType::U64));
    return select(from <= to, cast(distance, DType::I64) + margin, 0);
  }

  // Where x % m is `rest`, or is not. Python's remainder by 0 is 0 here, which takes a choice.
  bool keep_remainder(Value x, Value rest, bool is_equal) {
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
    const Value period = max(abs(modulus), 1);
    cycle_ = {(rest - line->start % modulus) % period, period,
              select(is_zero, 0, rest % modulus) == rest, is_equal};
    return true;
  }

  Value given_;
  CountingIndex loop_;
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
