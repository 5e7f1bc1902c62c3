#include "front/stablehlo/tensor.h"
#include "aasm/graph/constants.h"

#include <algorithm>

namespace catenc::front::stablehlo {
namespace {

using aasm::Binding;
using aasm::Graph;
using aasm::NodeId;
using aasm::Op;
using Bindings = std::vector<Binding>;

// Rebuilds a small expression. The budget bounds the time, the growth and the recursion.
class Substitution {
 public:
  Substitution(std::span<const Binding> bindings, std::optional<Value> step)
      : bindings_(bindings), step_(step) {}

  std::optional<Value> of(Value x) {
    for (const auto& [from, to] : bindings_) {
      if (from.id == x.id) return to;
    }
    if (!is_affected(x)) return x;
    const bool is_memory = aasm::info(x.op()).group == aasm::Group::Memory;
    if (--budget_ < 0 || !(aasm::is_elementwise(x.op()) || x.op() == Op::Call || is_memory))
      return std::nullopt;
    Values operands;
    for (const NodeId id : x.graph->operands(x.id)) {
      const std::optional<Value> operand = of({x.graph, id});
      if (!operand) return std::nullopt;
      if (x.op() == Op::Select && operands.empty() && operand->constant_value()) {
        return of(x.operand(operand->constant_value() == aasm::Bits{1} ? 1 : 2));
      }
      operands.push_back(*operand);
    }
    return rebuild(x, operands);
  }

 private:
  [[nodiscard]] bool is_affected(Value x) const {
    if (step_) return x.graph->varies_with(x.id, step_->id);
    if (bindings_.empty()) return x.op() != Op::Const;
    return std::ranges::any_of(bindings_, [&](const Binding& binding) {
      return x.graph->varies_with(x.id, binding.axis.id);
    });
  }

  static Value rebuild(Value x, const Values& operands) {
    Graph& graph = *x.graph;
    const NodeId id = graph.make(x.op(), x.type(), aasm::ids(operands), graph.imm(x.id));
    const auto bits =
        aasm::evaluate_if_known(graph, id, [&](NodeId from) { return graph.constant_value(from); });
    return {&graph, bits ? graph.constant(x.type(), *bits) : id};
  }

  std::span<const Binding> bindings_;
  std::optional<Value> step_;
  int budget_ = 64;
};

// The bindings that take the operand of the view `x` straight to `outer`.
std::optional<Bindings> compose(Value x, const Bindings& outer) {
  Bindings composed;
  for (std::size_t k = 1; k < x.graph->operands(x.id).size(); k += 2) {
    const std::optional<Value> index = substitute(x.operand(k + 1), outer);
    if (!index) return std::nullopt;
    composed.push_back({x.operand(k), *index});
  }
  for (const Binding& binding : outer) {
    const auto same_axis = [&](const Binding& inner) { return inner.axis.id == binding.axis.id; };
    if (std::ranges::none_of(composed, same_axis)) composed.push_back(binding);
  }
  return composed;
}

// aasm::at, after going through views and into the piece of a concatenation that is meant.
Value view(Value x, Bindings bindings) {
  while (true) {
    std::erase_if(bindings, [&](const Binding& binding) {
      return binding.axis.op() != Op::Axis || binding.axis.id == binding.index.id ||
             !x.graph->varies_with(x.id, binding.axis.id);
    });
    if (bindings.empty()) return x;
    if (x.op() == Op::At) {
      std::optional<Bindings> composed = compose(x, bindings);
      if (!composed) break;
      bindings = std::move(*composed);
      x = x.operand(0);
    } else if (x.op() == Op::Select) {
      const std::optional<Value> condition = substitute(x.operand(0), bindings);
      if (!condition || !condition->constant_value()) break;
      x = x.operand(condition->constant_value() == aasm::Bits{1} ? 1 : 2);
    } else {
      break;
    }
  }
  const std::optional<Value> direct = substitute(x, bindings);
  return direct ? *direct : aasm::at(x, bindings);
}

template <class T>
std::vector<T> part(const std::vector<T>& whole, std::size_t begin, std::size_t end) {
  return {whole.begin() + static_cast<std::ptrdiff_t>(begin),
          whole.begin() + static_cast<std::ptrdiff_t>(end)};
}

}  // namespace

std::optional<Value> substitute(Value x, std::span<const Binding> bindings,
                                std::optional<Value> step) {
  return Substitution(bindings, step).of(x);
}

Value settled(Value x) { return substitute(x, {}).value_or(x); }

Value Tensor::at(const Values& index) const {
  const Values axes = indices(*value.graph, shape);
  Bindings bindings;
  for (std::size_t k = 0; k < axes.size(); ++k) bindings.push_back({axes[k], settled(index[k])});
  return view(value, std::move(bindings));
}

Value Tensor::at_flat(Value flat) const { return at(unravel(flat, shape)); }
Value Tensor::at_flat(std::int64_t flat) const { return at_flat(i64(*value.graph, flat)); }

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
Tensor reshape(const Tensor& x, const Integers& shape) {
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
    return x.at(source);
  });
}

Value affine(Value index, std::int64_t stride, std::int64_t offset) {
  if (stride != 1) index = index * stride;
  return settled(offset == 0 ? index : index + offset);
}

Value clamp_index(Value index, std::int64_t last) {
  if (last <= 0) return i64(*index.graph, 0);
  if (index.type() == DType::U64) return settled(cast(min(index, last), DType::I64));
  return settled(min(max(cast(index, DType::I64), 0), last));
}

Integers others(std::size_t rank, const Integers& dimensions) {
  Integers rest;
  for (std::int64_t k = 0; k < static_cast<std::int64_t>(rank); ++k) {
    if (std::ranges::find(dimensions, k) == dimensions.end()) rest.push_back(k);
  }
  return rest;
}

}  // namespace catenc::front::stablehlo
