// Tensors made of others, side by side along an axis: concatenate and stack.
#include <fmt/format.h>

#include <algorithm>

#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

// Above any extent, and safe to add one to.
constexpr std::int64_t kTooLong = std::int64_t{1} << 62;

// The parts must agree on every axis but `except`.
void require_alike(const Tensors& parts, std::string_view verb, std::optional<std::size_t> except) {
  const std::string message = fmt::format("cannot {} shapes {{}} and {{}}", verb);
  const Values& first = shape_of(parts[0]);
  for (const Tensor& part : parts) {
    const Values& shape = shape_of(part);
    require_of_shapes(truth_value(shape.size() == first.size()), message, {first, shape});
    for (std::size_t k = 0; k < shape.size(); ++k) {
      if (k != except) require_of_shapes(shape[k] == first[k], message, {first, shape});
    }
  }
}

// An index in `model` as one in a shape that has been required to equal it.
Values index_in(const Values& shape, const Values& model, Values index) {
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (shape[k].id != model[k].id) index[k] = refit(index[k], shape[k]);
  }
  return index;
}

// pieces[k] for the first k at which the index is below ends[k], as a balanced tree of selects.
Value choose(Value index, std::span<const Value> ends, std::span<const Value> pieces) {
  if (pieces.size() == 1) return pieces[0];
  const std::size_t half = pieces.size() / 2;
  const Value low = choose(index, ends.first(half), pieces.first(half));
  const Value high = choose(index, ends.subspan(half), pieces.subspan(half));
  return simplified(select(index < ends[half - 1], low, high));
}

std::optional<Value> table_of(const Values& items, Value index) {
  const DType type = items[0].type();
  aasm::ConstantTable table{type, std::vector<std::byte>(items.size() * aasm::size_of(type))};
  std::int64_t next = 0;
  for (const Value item : items) {
    const std::optional<aasm::Bits> bits = item.constant_value();
    if (!bits) return std::nullopt;
    aasm::write_element(type, table.bytes.data(), next++, *bits);
  }
  aasm::Graph& graph = *index.graph;
  return Value{&graph,
               graph.make(aasm::Op::Table, type, {index.id}, graph.add_table(std::move(table)))};
}

}  // namespace

Tensor concatenate(const Tensors& parts, int axis) {
  if (parts.empty()) fail("concatenate needs at least one tensor");
  if (parts[0].ndim() == 0) fail("cannot concatenate scalars; use stack");
  const Values& first = shape_of(parts[0]);
  const std::size_t number = axis_number(axis, first.size());
  require_alike(parts, "concatenate", number);
  const Type type = common_type(parts);

  Values ends{i64(0)};
  for (const Tensor& part : parts) {
    ends.push_back(
        simplified(aasm::min(simplified(ends.back() + shape_of(part)[number]), kTooLong)));
  }
  Values shape = first;
  shape[number] = as_extent(ends.back());
  require_size(shape);
  const Values index = aasm::indices(shape);
  Values pieces;
  for (const Tensor& part : parts) {
    const Values& own = shape_of(part);
    Values source = index_in(own, shape, index);
    source[number] = clamped(simplified(index[number] - ends[pieces.size()]), own[number]);
    pieces.push_back(element_at(value_of(convert(part, type)), own, source));
  }
  return make_laid_out(choose(index[number], std::span(ends).subspan(1), pieces),
                       copied_from(shape, layouts_of(parts)), type.weak);
}

Tensor stack(const Tensors& parts, int axis) {
  if (parts.empty()) fail("stack needs at least one tensor");
  const Values& first = shape_of(parts[0]);
  const auto number = static_cast<std::ptrdiff_t>(axis_number(axis, first.size() + 1));
  require_alike(parts, "stack", std::nullopt);
  const Type type = common_type(parts);

  Values shape = first;
  shape.insert(shape.begin() + number, i64(std::ssize(parts)));
  require_size(shape);
  Values index = aasm::indices(shape);
  const Value which = index.begin()[number];
  index.erase(index.begin() + number);
  std::vector<AxisSource> sources = whole_axes(first.size());
  sources.insert(sources.begin() + number, AxisSource{});
  Values slab = shape;
  slab.begin()[number] = i64(1);
  std::vector<Layout> slabs;
  Values pieces;
  Values ends;
  for (const Tensor& part : parts) {
    const Values& own = shape_of(part);
    pieces.push_back(element_at(value_of(convert(part, type)), own, index_in(own, first, index)));
    ends.push_back(i64(std::ssize(pieces)));
    if (!own.empty()) slabs.push_back(viewed(layout_of(part), slab, sources));
  }
  const std::optional<Value> table = table_of(pieces, which);
  return make_laid_out(table ? *table : choose(which, ends, pieces), copied_from(shape, slabs),
                       type.weak);
}

}  // namespace catenc
