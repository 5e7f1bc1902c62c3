#include "front/caten/array.h"

#include "aasm/graph/structure.h"
#include "front/caten/arithmetic.h"
#include "front/caten/folded.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

Values extents(const Levels& levels) {
  Values shape;
  for (const Level& level : levels) shape.push_back(level.extent);
  return shape;
}

Value rebound(Value x, const Values& axes, const Values& index) {
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < axes.size(); ++k) bindings.push_back({axes[k], index[k]});
  return at(x, bindings);
}

}  // namespace

Value Array::size() const {
  Value product = constant(*elements.graph, DType::I64, 1);
  for (const Value extent : shape) product = product * extent;
  return folded(product);
}

Value Array::read(Value offset) const {
  return rebound(elements, indices(shape), unravel(max(min(offset, size() - 1), 0), shape));
}

Array Array::stored(const Store& store, const Levels& levels) const {
  const Value flat = ravel(*elements.graph, indices(shape), shape);
  if (const std::optional<Levels> order = dense_order(store.offset, levels)) {
    const Array written = dense_array(store.value, *order);
    const Value is_written =
        both(flat < written.size(), dense_array(store.mask, *order).read(flat));
    return {shape, select(is_written, written.read(flat), elements)};
  }
  const bool is_masked = store.mask.constant_value() != Bits{1};
  const Value offset = is_masked ? select(store.mask, store.offset, -1) : store.offset;
  const Array values = dense_array(store.value, levels);
  const Value source = axis(0, values.size());
  const Value target = axis(0, size());
  const Value all = scatter(target, source, read(target), dense_array(offset, levels).read(source),
                            values.read(source), ScatterMode::Set);
  return {shape, rebound(all, {target}, {flat})};
}

Array Array::patched(const Store& store) const {
  return {shape,
          select(both(indices(shape)[0] == store.offset, store.mask), store.value, elements)};
}

Array Array::reshaped(const Values& other) const {
  if (ids(other) == ids(shape)) return *this;
  return {other, read(ravel(*elements.graph, indices(other), other))};
}

Array Array::grown(Value least) const {
  const Values longer{folded(max(size(), least))};
  const Value index = indices(longer)[0];
  return {longer, select(index < size(), read(index), 0)};
}

Array argument_array(Graph& graph, std::size_t number, const Input& input) {
  const auto leaf = [&](Op op, std::size_t k) {
    return Value{&graph, graph.make(op, DType::I64, {}, field(number, k))};
  };
  Values shape;
  for (std::size_t k = 0; k < input.is_unit.size(); ++k) {
    shape.push_back(input.is_unit[k] ? constant(graph, DType::I64, 1) : leaf(Op::Extent, k));
  }
  const Values index = indices(shape);
  Value offset = ravel(graph, index, shape);
  if (!input.contiguous) {
    offset = like(offset, 0);
    for (std::size_t k = 0; k < shape.size(); ++k) offset = offset + index[k] * leaf(Op::Stride, k);
  }
  return {shape, {&graph, graph.make(Op::Load, input.type, {offset.id}, number)}};
}

Array dense_array(Value value, const Levels& levels) {
  if (levels.empty()) return {{constant(*value.graph, DType::I64, 1)}, value};
  Values axes;
  for (const Level& level : levels) axes.push_back(level.index);
  return {extents(levels), rebound(value, axes, indices(extents(levels)))};
}

}  // namespace catenc::front::caten
