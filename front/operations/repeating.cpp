// Tensors that hold each element of another several times.
#include <catenc/arrange.h>
#include <fmt/format.h>

#include <algorithm>

#include "front/operations/arranging.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

constexpr std::size_t kMaxCounts = 1024;  // each element of the result is compared with them all

Value extent_times(Value extent, Value repeats) {
  require_size({extent, repeats});
  return element_count({extent, repeats});
}

// The elements of x at `source`, an index over indices(shape), as a new tensor.
Tensor copied_out(const Tensor& x, const Values& shape, const Values& source) {
  require_size(shape);
  return make_tensor(element_at(value_of(x), shape_of(x), source), shape, is_weak(x));
}

}  // namespace

Tensor added::tile(Tensor x, const Shape& repeats) {
  Values counts = extents_of(repeats);
  const Tensor from = with_rank(x, static_cast<int>(counts.size()));
  const Values& old = shape_of(from);
  counts.insert(counts.begin(), old.size() - counts.size(), i64(1));
  Values shape;
  for (std::size_t k = 0; k < old.size(); ++k) shape.push_back(extent_times(counts[k], old[k]));
  Values source = aasm::indices(shape);
  for (std::size_t k = 0; k < old.size(); ++k) {
    source[k] = aasm::unravel(source[k], {counts[k], old[k]})[1];
  }
  return derived(copied_out(from, shape, source), {x});
}

Tensor added::repeat(Tensor x, const Shape& repeats, std::optional<int> axis) {
  const Tensor from = axis ? with_rank(x, 1) : reshape(x, x.size());
  Values shape = shape_of(from);
  const std::size_t number = axis_number(axis.value_or(0), shape.size());
  const Value extent = shape[number];
  if (repeats.size() == 1) {
    const Value count = extent_of(repeats[0]);
    shape[number] = extent_times(extent, count);
    Values source = aasm::indices(shape);
    source[number] = clamped(aasm::unravel(source[number], {extent, count})[0], extent);
    return derived(copied_out(from, shape, source), {x});
  }

  if (repeats.size() > kMaxCounts) {
    fail(fmt::format("repeat takes at most {} counts, not {}; index with the positions instead",
                     kMaxCounts, repeats.size()));
  }
  require_of_shapes(extent == std::ssize(repeats),
                    fmt::format("repeat has {} counts, for an axis of {{}}", repeats.size()),
                    {{extent}});
  Values ends{i64(0)};
  for (const Tensor& count : repeats) {
    ends.push_back(simplified(ends.back() + extents_of(count)[0]));
    require_size({ends.back()});
  }
  shape[number] = as_extent(ends.back());
  Values source = aasm::indices(shape);
  Value passed = i64(-1);
  for (const Value end : ends) passed = passed + cast(source[number] >= end, DType::I64);
  source[number] = clamped(passed, extent);
  return derived(copied_out(from, shape, source), {x});
}

Tensors added::meshgrid(const Tensors& vectors, bool in_order) {
  const auto axis_of = [&](std::size_t k) {
    return in_order || k > 1 || vectors.size() < 2 ? k : 1 - k;
  };
  Values shape(vectors.size());
  Tensors grids;
  for (const Tensor& x : vectors) {
    grids.push_back(reshape(x, x.size()));
    shape[axis_of(grids.size() - 1)] = shape_of(grids.back())[0];
  }
  for (std::size_t k = 0; k < grids.size(); ++k) {
    grids[k] = copied_out(grids[k], shape, {aasm::indices(shape)[axis_of(k)]});
  }
  return grids;
}

}  // namespace catenc
