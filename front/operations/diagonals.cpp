// The diagonals and triangles of matrices.
#include <catenc/arrange.h>
#include <fmt/format.h>

#include "front/operations/arranging.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/storage.h"

namespace catenc {
namespace {

using namespace front;

// Held within a range in which no sum with an extent overflows.
Value diagonal_number(const Tensor& k) {
  constexpr std::int64_t far = std::int64_t{1} << 61;
  return simplified(min(max(whole_number(k, "the number of a diagonal"), -far), far));
}

// Which diagonal each element of the last two axes lies on.
Value diagonal_of_each(const Values& shape) {
  const Values index = aasm::indices(shape);
  return index.back() - index.rbegin()[1];
}

Tensor triangle_of(const Tensor& x, const Tensor& k, bool is_lower) {
  if (x.ndim() == 0) fail(fmt::format("{} needs a matrix", is_lower ? "tril" : "triu"));
  const Tensor square = x.ndim() == 1 ? broadcast_to(x, {x.size(), x.size()}) : x;
  const Values& shape = shape_of(square);
  const Value place = diagonal_of_each(shape);
  const Value kept = is_lower ? place <= diagonal_number(k) : place >= diagonal_number(k);
  return make_tensor(select(kept, value_of(square), 0), shape, is_weak(x));
}

}  // namespace

Tensor front::diagonal_view(const Tensor& x, const Tensor& k) {
  const Values& old = shape_of(x);
  const Value rows = old.rbegin()[1];
  const Value number = diagonal_number(k);
  const Value down = simplified(max(-number, 0));
  const Value across = simplified(max(number, 0));
  Values shape(old.begin(), old.end() - 1);
  const Value height = simplified(rows - down);
  const Value width = simplified(old.back() - across);
  shape.back() = as_extent(height.id == width.id ? height : min(height, width));
  if (!aasm::known_before_launch(shape.back())) {
    fail(
        "the number of a diagonal decides its size, so it cannot depend on array elements or "
        "draws");
  }
  Values source = aasm::indices(shape);
  const Value place = source.back();
  source.back() = clamped(simplified(place + down), rows);
  source.push_back(clamped(simplified(place + across), old.back()));
  return make_view(x, unknown_layout(shape), source);
}

Tensor added::eye(Tensor rows, const std::optional<Tensor>& columns, Tensor k, DType dtype) {
  const Values shape = extents_of({rows, columns.value_or(rows)});
  return derived(make_tensor(cast(diagonal_of_each(shape) == diagonal_number(k), dtype), shape),
                 {k});
}

Tensor added::diag(Tensor x, Tensor k) {
  if (x.ndim() == 2) return derived(diagonal_view(x, k), {x});
  if (x.ndim() != 1) {
    fail(fmt::format("diag needs a vector or a matrix, not a tensor of shape {}",
                     shape_text(shape_of(x))));
  }
  const Value length = shape_of(x)[0];
  const Value number = diagonal_number(k);
  const Tensor size = make_tensor(simplified(length + simplified(abs(number))));
  const Values shape = extents_of({size, size});
  const Values index = aasm::indices(shape);
  const Value element =
      element_at(value_of(x), {length}, {clamped(min(index[0], index[1]), length)});
  return derived(
      make_tensor(select(diagonal_of_each(shape) == number, element, 0), shape, is_weak(x)), {x});
}

Tensor added::tril(Tensor x, Tensor k) { return derived(triangle_of(x, k, true), {x, k}); }
Tensor added::triu(Tensor x, Tensor k) { return derived(triangle_of(x, k, false), {x, k}); }

}  // namespace catenc
