#include "front/stablehlo/tensor.h"

#include <algorithm>

#include "front/stablehlo/substitution.h"

namespace catenc::front::stablehlo {
namespace {

using aasm::Binding;
using aasm::Graph;
using aasm::Op;
using Bindings = std::vector<Binding>;

// A view of a view as one: the bindings that give `inner.value()` what `outer` gives `inner`.
std::optional<Bindings> compose(Simplifier& simplifier, aasm::AtNode inner, const Bindings& outer) {
  Graph* graph = &simplifier.graph();
  Bindings composed;
  for (const auto [axis, old_index] : inner.bindings()) {
    const std::optional<Value> index = substitute(simplifier, {graph, old_index}, outer);
    if (!index) return std::nullopt;
    composed.push_back({{graph, axis}, *index});
  }
  for (const Binding& binding : outer) {
    if (!inner.index_of(binding.axis.id)) composed.push_back(binding);
  }
  return composed;
}

template <class T>
std::vector<T> part(const std::vector<T>& whole, std::size_t begin, std::size_t end) {
  return {whole.begin() + static_cast<std::ptrdiff_t>(begin),
          whole.begin() + static_cast<std::ptrdiff_t>(end)};
}

}  // namespace

Value view(Simplifier& simplifier, Value x, Bindings bindings) {
  while (true) {
    std::erase_if(bindings, [&](const Binding& binding) {
      return binding.axis.op() != Op::Axis || binding.axis.id == binding.index.id ||
             !x.graph->varies_with(x.id, binding.axis.id);
    });
    if (bindings.empty()) return x;
    if (const auto inner = aasm::match<aasm::AtNode>(*x.graph, x.id)) {
      std::optional<Bindings> composed = compose(simplifier, *inner, bindings);
      if (!composed) break;
      bindings = std::move(*composed);
      x.id = inner->value();
    } else if (x.op() == Op::Select) {
      const std::optional<Value> condition = substitute(simplifier, x.operand(0), bindings);
      if (!condition || !condition->constant_value()) break;
      x = x.operand(condition->constant_value() == aasm::Bits{1} ? 1 : 2);
    } else {
      break;
    }
  }
  const std::optional<Value> direct = substitute(simplifier, x, bindings);
  return direct ? *direct : aasm::at(x, bindings);
}

Value Tensor::at(Simplifier& simplifier, const Values& index) const {
  const Values axes = indices(*value.graph, shape);
  Bindings bindings;
  for (std::size_t k = 0; k < axes.size(); ++k)
    bindings.push_back({axes[k], simplifier.simplified(index[k])});
  return view(simplifier, value, std::move(bindings));
}

Value Tensor::at_flat(Simplifier& simplifier, Value flat) const {
  return at(simplifier, unravel(flat, shape));
}
Value Tensor::at_flat(Simplifier& simplifier, std::int64_t flat) const {
  return at_flat(simplifier, i64(*value.graph, flat));
}

Values extents(Graph& graph, const Integers& shape) {
  Values found;
  for (const std::int64_t extent : shape) found.push_back(i64(graph, extent));
  return found;
}

Values indices(Graph& graph, const Integers& shape) { return aasm::indices(extents(graph, shape)); }

Value ravel(Graph& graph, const Values& index, const Integers& shape) {
  return aasm::ravel(graph, index, extents(graph, shape));
}

Values unravel(Value flat, const Integers& shape) {
  return aasm::unravel(flat, extents(*flat.graph, shape));
}

Tensor tabulate(Graph& graph, const Type& type, const std::function<Value(Values)>& element) {
  if (product(type.shape) == 0) return {aasm::constant(graph, type.element, 0), type.shape};
  return {element(indices(graph, type.shape)), type.shape};
}

Tensor from_scalars(const Values& scalars, const Integers& shape) {
  Graph& graph = *scalars[0].graph;
  const Value flat = ravel(graph, indices(graph, shape), shape);
  Value value = scalars.back();
  for (std::size_t k = scalars.size() - 1; k-- > 0;) value = select(flat == k, scalars[k], value);
  return {value, shape};
}

// Axes are split or merged only within the shortest runs that have equally many elements.
Tensor reshape(Simplifier& simplifier, const Tensor& x, const Integers& shape) {
  Graph& graph = *x.value.graph;
  return tabulate(graph, {x.element(), shape}, [&](const Values& index) {
    Values source;
    std::size_t begin = 0;
    for (std::size_t end = 0; source.size() < x.rank(); begin = end) {
      Integers run{x.shape[source.size()]};
      for (std::int64_t count = 1; count != product(run);) {
        if (count < product(run)) {
          count *= shape[end++];
        } else {
          run.push_back(x.shape[source.size() + run.size()]);
        }
      }
      const Value flat = ravel(graph, part(index, begin, end), part(shape, begin, end));
      source = joined(source, unravel(flat, run));
    }
    return x.at(simplifier, source);
  });
}

Value affine(Simplifier& simplifier, Value index, std::int64_t stride, std::int64_t offset) {
  if (stride != 1) index = index * stride;
  return simplifier.simplified(offset == 0 ? index : index + offset);
}

Value clamp_index(Simplifier& simplifier, Value index, std::int64_t last) {
  if (last <= 0) return i64(*index.graph, 0);
  if (index.type() == DType::U64) return simplifier.simplified(cast(min(index, last), DType::I64));
  return simplifier.simplified(min(max(cast(index, DType::I64), 0), last));
}

Integers others(std::size_t rank, const Integers& dimensions) {
  Integers rest;
  for (std::int64_t k = 0; k < static_cast<std::int64_t>(rank); ++k) {
    if (std::ranges::find(dimensions, k) == dimensions.end()) rest.push_back(k);
  }
  return rest;
}

}  // namespace catenc::front::stablehlo
