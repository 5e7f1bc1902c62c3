#include "front/operations/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "front/trace/bounds.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

std::optional<std::int64_t> small_constant(std::optional<Value> bound) {
  if (!bound) return 0;
  const std::optional<aasm::Bits> bits = bound->constant_value();
  if (!bits || !is_true(fits(*bound, DType::I32))) return std::nullopt;
  return aasm::to_int(DType::I64, *bits);
}

// A length in a form that later code recognises: x[1:] and x[:-1] get one node, and x[:1] is seen
// to have at most one element.
Value canonical_length(std::optional<Value> start, std::optional<Value> stop, Value extent,
                       Value general) {
  const std::optional<std::int64_t> first = small_constant(start);
  const std::optional<std::int64_t> end = small_constant(stop);
  if (!first || !end) return as_extent(general);
  if (*first >= 0 && (!stop || *end < 0)) return as_extent(extent - (*first - *end));
  if (*end - *first != 1) return as_extent(general);
  const Value length = simplified(min(general, 1));
  trace_state().extents.insert(length.id);
  return length;
}

// Adds `factor * x` to a sum of terms that only the run knows, each with its factor, and a rest.
void add_terms(Value x, Value factor, int depth, std::map<aasm::NodeId, Value>& terms,
               Value& rest) {
  using aasm::Op;
  if (aasm::known_before_launch(x)) {
    rest = simplified(rest + simplified(factor * x));
  } else if (depth > 0 && (x.op() == Op::Add || x.op() == Op::Sub)) {
    add_terms(x.operand(0), factor, depth - 1, terms, rest);
    add_terms(x.operand(1), x.op() == Op::Add ? factor : simplified(0 - factor), depth - 1, terms,
              rest);
  } else if (depth > 0 && x.op() == Op::Mul &&
             aasm::known_before_launch(x.operand(0)) != aasm::known_before_launch(x.operand(1))) {
    const std::size_t known = aasm::known_before_launch(x.operand(1)) ? 1 : 0;
    add_terms(x.operand(1 - known), simplified(factor * x.operand(known)), depth - 1, terms, rest);
  } else if (const auto [term, is_new] = terms.emplace(x.id, factor); !is_new) {
    term->second = simplified(term->second + factor);
  }
}

// x[i:i + 20] has one length wherever it starts, as long as it lies within the axis.
std::optional<Progression> window(Value start, Value stop, Value extent) {
  constexpr int kMostDepth = 6;
  std::array<std::map<aasm::NodeId, Value>, 2> terms;
  std::array rests{i64(0), i64(0)};
  add_terms(start, i64(1), kMostDepth, terms[0], rests[0]);
  add_terms(stop, i64(1), kMostDepth, terms[1], rests[1]);
  const auto is_same_term = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.id == b.second.id;
  };
  if (!std::ranges::equal(terms[0], terms[1], is_same_term)) return std::nullopt;
  const Value length = as_extent(min(simplified(rests[1] - rests[0]), extent));
  require((start >= 0) & (stop <= extent) & (stop >= 0),
          "a slice whose start depends on data must lie within its axis of {}, but is {}:{}",
          {extent, start, stop});
  const Value first = max(min(start, extent - length), 0);
  return Progression{first, first + length, i64(1), length};
}

// Whether this is the index of an axis, or of a loop, of that very extent.
bool counts_up_to(Value index, Value extent) {
  if (index.op() == aasm::Op::Axis) return aasm::AxisNode(index).extent() == extent.id;
  return index.op() == aasm::Op::Step && aasm::StepNode(index).count() == extent.id;
}

}  // namespace

Progression slice_positions(const Slice& slice, Value extent) {
  const auto given = [](const std::optional<Tensor>& bound) {
    return bound ? std::optional(whole_number(*bound, "a bound of a slice")) : std::nullopt;
  };
  const std::optional<Value> start = given(slice.start);
  const std::optional<Value> stop = given(slice.stop);
  const Value step = slice.step ? checked_step(*slice.step, "a slice") : i64(1);

  const Value falling = step < 0;
  const Value low = simplified(select(falling, i64(-1), 0));
  const Value high = simplified(extent + low);
  const auto inside = [&](std::optional<Value> bound, Value if_falling, Value if_rising) {
    if (!bound) return simplified(select(falling, if_falling, if_rising));
    return simplified(select(*bound < 0, max(*bound + extent, low), min(*bound, high)));
  };
  Progression positions = progression(inside(start, high, low), inside(stop, low, high), step);
  if (!aasm::known_before_launch(positions.count)) {
    if (const auto found =
            start && stop && is_true(step == 1) ? window(*start, *stop, extent) : std::nullopt)
      return *found;
    fail(
        "the length of a slice cannot depend on array elements, draws or a value that a loop "
        "changes; write x[start:start + length], or use a mask");
  }
  if (is_true(step == 1)) {
    positions.count = canonical_length(start, stop, extent, positions.count);
  } else {
    positions.count = !start && !stop && is_true(step == -1) ? extent : as_extent(positions.count);
  }
  if (!is_true(positions.start == 0)) positions.start = clamped(positions.start, extent);
  return positions;
}

Tensor checked_indices(const Tensor& indices, Value extent, std::size_t axis) {
  const Values& shape = shape_of(indices);
  const Value given = value_of(indices);
  if (given.type() == DType::Bool) {
    fail("cannot index with bools, because a shape cannot depend on data; use where(mask, a, b)");
  }
  if (aasm::is_float(given.type())) {
    if (!is_weak(indices) && !shape.empty()) {
      fail(fmt::format("indices must be integers, not {}; convert them with astype",
                       aasm::name(given.type())));
    }
    require(floor(given) == given, "an index must be a whole number, not {}", {given}, shape);
  }
  Value index = cast(given, DType::I64);
  if (!is_within(index, extent)) {
    if (!aasm::is_unsigned(given.type()))
      index = simplified(select(index < 0, index + extent, index));
    require(cast(index, DType::U64) < cast(extent, DType::U64),
            fmt::format("index {{}} is out of range for axis {}, of size {{}}", axis),
            {given, extent}, shape);
  }
  // Recorded bounds hold only in a call that passes its checks, so those indices are clamped too.
  const Value position = counts_up_to(index, extent) ? index : clamped(index, extent);
  return make_laid_out(position, layout_of(indices));
}

}  // namespace catenc::front
