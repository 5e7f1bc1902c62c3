#include "codegen/stablehlo/printer.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "aasm/graph/nodes.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/stablehlo/elementwise.h"

namespace catenc::codegen::stablehlo {
namespace {

using aasm::Op;
using aasm::Value;
using aasm::Values;

std::int64_t dimension_of(aasm::NodeId axis, const aasm::Nodes& axes) {
  return std::ranges::find(axes, axis) - axes.begin();
}

bool adds_constant(Value x) {
  if (!aasm::is_float(x.type())) return false;
  if (x.op() == Op::Fma) return x.operand(2).op() == Op::Const;
  return (x.op() == Op::Add || x.op() == Op::Sub) &&
         (x.operand(0).op() == Op::Const || x.operand(1).op() == Op::Const);
}

// A reducer as StableHLO has them: one associative operation, with an identity.
struct Monoid {
  Values elements;
  Values identity;
  std::function<Values(const Values& left, const Values& right)> combine;
};

// Treats each element as a chunk of its own, so that only the combining of states is left. Not
// every reducer has a constant identity. Then the state gets one more member, a flag that is false
// in the identity, and `combine` ignores a side whose flag is false.
Monoid as_monoid(const aasm::Reducer& reducer, const Values& elements, bool scans) {
  aasm::Graph& graph = *elements[0].graph;
  Values zeros;
  for (const Value element : elements) zeros.push_back(like(element, 0));
  const Values start = reducer.start(scans ? zeros : elements);
  Monoid monoid{reducer.step(start, elements), start, reducer.merge};
  const auto is_constant = [](Value x) { return x.op() == Op::Const; };
  if (!reducer.finish && !reducer.combine && std::ranges::all_of(start, is_constant)) return monoid;

  if (!scans) monoid.elements = reducer.finished(monoid.elements, constant(graph, DType::I64, 1));
  monoid.elements.push_back(constant(graph, DType::Bool, 1));
  monoid.identity.clear();
  for (const Value element : monoid.elements) monoid.identity.push_back(like(element, 0));
  monoid.combine = [&reducer, scans](const Values& left, const Values& right) {
    const Values a(left.begin(), left.end() - 1);
    const Values b(right.begin(), right.end() - 1);
    Values both = scans ? reducer.merge(a, b) : reducer.combined(a, b);
    for (std::size_t k = 0; k < both.size(); ++k) {
      both[k] = select(left.back(), select(right.back(), both[k], a[k]), b[k]);
    }
    both.push_back(left.back() | right.back());
    return both;
  };
  return monoid;
}

// The attributes of a `reduce_window` that is a scan: each window is a prefix of the axis `along`.
std::string prefix_windows(const Integers& shape, std::int64_t along) {
  Integers sizes;
  std::string padding;
  for (const std::int64_t extent : shape) {
    sizes.push_back(std::ssize(sizes) == along ? extent : 1);
    padding += fmt::format("{}[{}, 0]", padding.empty() ? "" : ", ", sizes.back() - 1);
  }
  return fmt::format("padding = dense<[{}]> : tensor<{}x2xi64>, window_dimensions = array<i64: {}>",
                     padding, shape.size(), list(sizes));
}

}  // namespace

Printer::Printer(aasm::Graph& graph, Writer& out, Ssa state, std::map<std::size_t, Ssa> arrays)
    : graph_(&graph), out_(&out), state_(std::move(state)), arrays_(std::move(arrays)) {}

void Printer::print(aasm::NodeSpan roots) {
  const Nodes missing =
      reachable_while(*graph_, roots, [&](NodeId id) { return !symbols_.nodes.contains(id); });
  const auto is_unopened_loop = [&](NodeId variable) {
    return graph_->op(variable) == Op::Step && !symbols_.nodes.contains(variable);
  };
  for (const NodeId id : missing) {
    // `spread` makes constants and indices, at the shape that is wanted.
    const bool is_made_on_use = graph_->op(id) == Op::Const || graph_->op(id) == Op::Axis;
    if (is_made_on_use || std::ranges::any_of(graph_->free(id), is_unopened_loop)) continue;
    Ssas values = print_node(id);
    symbols_.nodes.emplace(id, std::move(values));
  }
}

Integers Printer::shape_of(const Nodes& axes) const {
  Integers shape;
  for (const NodeId axis : axes) {
    const std::optional<aasm::Bits> extent = graph_->constant_value(extent_of(axis));
    if (!extent) {
      throw Error(
          "cannot export to StableHLO: a size depends on the step of a loop, and "
          "StableHLO's shapes are fixed");
    }
    shape.push_back(static_cast<std::int64_t>(*extent));
  }
  return shape;
}

Ssa Printer::spread(const Ssa& x, const Nodes& from, const Nodes& to) {
  Integers dimensions;
  for (const NodeId axis : from) dimensions.push_back(dimension_of(axis, to));
  return out_->broadcast(x, dimensions, shape_of(to));
}

Ssa Printer::spread(NodeId id, const Nodes& axes) {
  const auto known = symbols_.spreads.find({id, axes});
  if (known != symbols_.spreads.end()) return known->second;
  const auto made = [&] {
    const TensorType type{graph_->type(id), shape_of(axes)};
    if (graph_->op(id) == Op::Const) return out_->constant(type, graph_->imm(id));
    if (graph_->op(id) != Op::Axis) return spread(symbols_.nodes.at(id)[0], graph_->axes(id), axes);
    return out_->iota(type.shape, static_cast<std::size_t>(dimension_of(id, axes)));
  };
  return symbols_.spreads.emplace(SpreadNode{id, axes}, made()).first->second;
}

Ssas Printer::spread(aasm::NodeSpan nodes, const Nodes& axes) {
  Ssas values;
  for (const NodeId id : nodes) values.push_back(spread(id, axes));
  return values;
}

Ssas Printer::within(SymbolTable symbols, const Nodes& nodes, const Ssas& values,
                     const std::function<Ssas()>& write) {
  for (std::size_t k = 0; k < nodes.size(); ++k) symbols.nodes[nodes[k]] = {values[k]};
  symbols.spreads.clear();  // so that a loop does not hold on to tensors that are cheap to make
  std::swap(symbols, symbols_);
  Ssas results = write();
  symbols_ = std::move(symbols);
  return results;
}

Ssas Printer::print_node(NodeId id) {
  const aasm::Graph& graph = *graph_;
  switch (graph.op(id)) {
    case Op::Seed: return {state_word(0)};
    case Op::Counter: return {state_word(1)};
    case Op::Load:
    case Op::Table: return {memory(id)};
    case Op::At: return {at(aasm::AtNode(graph, id))};
    case Op::Reduce:
    case Op::Scan: return reduce_or_scan(aasm::ReduceNode(graph, id));
    case Op::Sort: return {sort(aasm::SortNode(graph, id))};
    case Op::Scatter: return {scatter(aasm::ScatterNode(graph, id))};
    case Op::Loop: return loop(aasm::LoopNode(graph, id));
    case Op::Result: {
      const aasm::ResultNode result(graph, id);
      return {symbols_.nodes.at(result.tuple()).at(result.member())};
    }
    CATENC_ELEMENTWISE_CASES:
      return {elementwise(id)};

    // `spread` makes these two, and `within` names the next three.
    case Op::Const:
    case Op::Axis:
    case Op::Var:
    case Op::Step:
    case Op::Carried:
    // Specialising and expansion have replaced these.
    case Op::Param:
    case Op::Extent:
    case Op::Stride:
    case Op::Call: break;
  }
  throw std::logic_error(fmt::format("cannot print {} as StableHLO", aasm::name(graph.op(id))));
}

// XLA takes (x + a) + b for x + (a + b) when a and b are constants, which undoes the maths
// functions' rounding by a large constant.
Ssa Printer::elementwise(NodeId id) {
  const Value x{graph_, id};
  Ssas in = spread(graph_->operands(id), graph_->axes(id));
  if (adds_constant(x) && x.op() != Op::Fma) {
    for (std::size_t k = 0; k < in.size(); ++k) {
      if (adds_constant(x.operand(k))) in[k] = out_->same("optimization_barrier", {in[k]});
    }
  }
  return write_elementwise(*out_, x.op(), x.type(), in);
}

Ssa Printer::state_word(std::int64_t k) {
  const std::string range = fmt::format(
      "start_indices = array<i64: {}>, limit_indices = array<i64: {}>, strides = array<i64: 1>", k,
      k + 1);
  return out_->reshape(out_->generic("slice", {state_}, range, {{DType::U64, {1}}})[0], {});
}

Ssa Printer::memory(NodeId id) {
  const std::uint64_t imm = graph_->imm(id);
  const Ssa whole = graph_->op(id) == Op::Load ? arrays_.at(imm) : out_->table(graph_->table(imm));
  const Nodes axes = graph_->axes(id);
  const TensorType type{graph_->type(id), shape_of(axes)};
  Values extents;
  for (const NodeId axis : axes) extents.push_back({graph_, extent_of(axis)});
  const NodeId offset = graph_->operand(id, 0);
  const bool is_all_in_order = type.size() == whole.type.size() &&
                               offset == ravel(*graph_, values(*graph_, axes), extents).id;
  return is_all_in_order ? out_->reshape(whole, type.shape)
                         : out_->take(whole, spread(offset, axes));
}

// A view that only permutes axes is a broadcast, and any other is a gather.
Ssa Printer::at(aasm::AtNode view) {
  const Nodes from = graph_->axes(view.value());
  const Nodes to = graph_->axes(view.id());
  const Ssa x = spread(view.value(), from);
  Nodes index;
  for (const NodeId axis : from) index.push_back(view.index_of(axis).value_or(axis));
  if (index.empty() ||
      (std::ranges::is_permutation(index, to) && shape_of(index) == x.type.shape)) {
    return spread(x, index, to);
  }
  Ssa offset = spread(index[0], to);
  for (std::size_t k = 1; k < index.size(); ++k) {
    offset = write_elementwise(*out_, Op::Join, DType::I64,
                               {offset, spread(extent_of(from[k]), to), spread(index[k], to)});
  }
  return out_->take(x, offset);
}

Ssa Printer::sort(aasm::SortNode node) {
  const Nodes axes = graph_->axes(node.id());
  const NodeId along = node.axis();
  const Ssas inputs{spread(node.key(), axes), spread(along, axes)};
  const TensorType key{inputs[0].type.element, {}};
  const TensorType index{DType::I64, {}};
  const auto less = [&](const Ssas& in) { return Ssas{out_->compare("LT", in[0], in[1])}; };
  return out_->generic(
      "sort", inputs,
      fmt::format("dimension = {} : i64, is_stable = true", dimension_of(along, axes)),
      types_of(inputs), {{{key, key, index, index}, less}})[1];
}

Ssa Printer::scatter(aasm::ScatterNode node) {
  const Ssas operands{spread(node.base(), {node.target_axis()}),
                      spread(node.index(), {node.source_axis()}),
                      spread(node.value(), {node.source_axis()})};
  if (operands[0].type.size() == 0) return operands[0];
  const TensorType element{graph_->type(node.id()), {}};
  const std::optional<Op> op = node.combiner();
  const auto update = [&](const Ssas& pair) {
    return Ssas{op ? write_elementwise(*out_, *op, element.element, pair) : pair[1]};
  };
  return out_->generic("scatter", operands,
                       "scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], "
                       "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>",
                       {operands[0].type}, {{{element, element}, update}})[0];
}

Ssas Printer::reduce_or_scan(aasm::ReduceNode node) {
  const bool scans = node.is_scan();
  const aasm::Reducer& reducer = node.reducer();
  const NodeId along = node.axis();
  Values elements = values(*graph_, node.elements());
  const Nodes kept = graph_->axes(node.id());
  if (shape_of({along})[0] == 0) {
    for (Value& element : elements) element = like(element, 0);
    const Nodes empty = ids(reducer.start(elements));
    print(empty);
    return spread(empty, kept);
  }
  if (!reducer.merge) {
    throw Error(fmt::format("cannot export to StableHLO: '{}' works only in order", reducer.name));
  }
  Nodes axes = kept;
  if (!scans) axes.push_back(along);

  const Monoid monoid = as_monoid(reducer, elements, scans);
  print(ids(monoid.elements));
  Ssas operands = spread(ids(monoid.elements), axes);
  Types results;
  Values left;
  Values right;
  for (const Value identity : monoid.identity) {
    operands.push_back(spread(identity.id, {}));
    results.push_back({identity.type(), shape_of(kept)});
    for (Values* side : {&left, &right}) {
      side->push_back({graph_, graph_->make(Op::Var, identity.type(), {}, graph_->new_identity())});
    }
  }
  const Nodes combined = ids(monoid.combine(left, right));
  left.insert(left.end(), right.begin(), right.end());
  Writer::Region region{{}, [&](const Ssas& arguments) {
                          return within({}, ids(left), arguments, [&] {
                            print(combined);
                            return spread(combined, {});
                          });
                        }};
  for (const Value variable : left) region.arguments.push_back({variable.type(), {}});
  const std::int64_t dimension = dimension_of(along, axes);
  return out_->generic(scans ? "reduce_window" : "reduce", operands,
                       scans ? prefix_windows(shape_of(axes), dimension)
                             : fmt::format("dimensions = array<i64: {}>", dimension),
                       results, {region});
}

// A `while` over the carried values and the step. If each element stops on its own, it runs while
// any goes on, and those that have stopped keep their values.
Ssas Printer::loop(aasm::LoopNode node) {
  const Value step{graph_, node.step()};
  const aasm::LoopCarry flag = node.go();
  const Value go{graph_, flag.carried};
  const bool is_counted = graph_->constant_value(flag.init) == 1 &&
                          (flag.next == flag.carried || flag.next == flag.init);
  const Nodes go_axes = is_counted ? Nodes{} : graph_->axes(go.id);

  Nodes state;
  Nodes next;
  Ssas inits;
  for (const aasm::LoopCarry carry : node.carries()) {
    state.push_back(carry.carried);
    next.push_back(go_axes.empty()
                       ? carry.next
                       : select(go, Value{graph_, carry.next}, Value{graph_, carry.carried}).id);
    inits.push_back(spread(carry.init, graph_->axes(carry.carried)));
  }
  state.push_back(step.id);
  next.push_back((step + 1).id);
  inits.push_back(spread(like(step, 0).id, {}));

  const auto condition = [&] {
    const Ssa below = out_->compare("LT", spread(step.id, {}), spread(node.count(), {}));
    if (is_counted) return Ssas{below};
    Ssa any = spread(go.id, go_axes);
    if (!go_axes.empty()) {
      const auto either = [&](const Ssas& pair) { return Ssas{out_->same("or", pair)}; };
      any = out_->generic(
          "reduce", {out_->reshape(any, {any.type.size()}), spread(like(go, 0).id, {})},
          "dimensions = array<i64: 0>", {below.type}, {{{below.type, below.type}, either}})[0];
    }
    return Ssas{out_->same("and", {below, any})};
  };
  const auto body = [&] {
    print(next);
    Ssas after;
    for (std::size_t k = 0; k < state.size(); ++k)
      after.push_back(spread(next[k], graph_->axes(state[k])));
    return after;
  };
  const auto region = [&](const std::function<Ssas()>& write) {
    return Writer::Region{types_of(inits), [&, write](const Ssas& arguments) {
                            return within(symbols_, state, arguments, write);
                          }};
  };
  return out_->generic("while", inits, "", types_of(inits), {region(condition), region(body)});
}

}  // namespace catenc::codegen::stablehlo
