#include "aasm/graph/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

bool verifies_each_pass() {
  static const bool is_set = std::getenv("CATENC_VERIFY") != nullptr;
  return is_set;
}

class Verifier {
 public:
  // Without a program, the nodes are those of a plan or a blueprint.
  Verifier(std::string_view pass, Graph& graph, const Program* program)
      : pass_(pass), program_(program), graph_(&graph) {}

  void run(NodeSpan roots) {
    for (const NodeId id : reachable(*graph_, roots)) verify_node(id);
    if (program_ != nullptr) verify_roots();
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (holds) return;
    throw std::logic_error(fmt::format("invalid graph after {}: node {} ({} {}): {}", pass_,
                                       index(node_), name(op(node_)), name(type(node_)), what));
  }

  [[nodiscard]] Op op(NodeId id) const { return graph_->op(id); }
  [[nodiscard]] DType type(NodeId id) const { return graph_->type(id); }
  [[nodiscard]] bool is_scalar(NodeId id) const { return graph_->axes(id).empty(); }

  [[nodiscard]] bool varies_within(NodeId id, NodeSpan axes) const {
    return std::ranges::all_of(
        graph_->axes(id), [&](NodeId axis) { return std::ranges::find(axes, axis) != axes.end(); });
  }

  [[nodiscard]] const Input& input(std::size_t number, bool is_array) const {
    require(number < program_->inputs.size(), "there is no such input");
    require(program_->inputs[number].is_array == is_array, "its input is of the other kind");
    return program_->inputs[number];
  }

  void require_extent(NodeId id) const {
    require(type(id) == DType::I64, "an extent must be i64");
    // In a plan it may lie in a buffer, and differ between the subtrees of a reduction.
    if (program_ == nullptr) return;
    require(is_scalar(id), "an extent must be a scalar");
    require(known_before_launch({graph_, id}), "an extent must be known before launch");
  }

  void verify_node(NodeId id) {
    node_ = id;
    const NodeSpan in = graph_->operands(id);
    const OpInfo& row = info(op(id));
    require(row.arity < 0 ? !in.empty() : std::ssize(in) == row.arity, "wrong number of operands");
    for (const NodeId operand : in) {
      require(is_tuple(op(operand)) == (row.op == Op::Result), "tuples are read by result alone");
    }
    verify_operation(in);
    if (row.op == Op::Loop) return;  // its members need not have the same axes
    const Nodes axes = graph_->axes(id);
    const auto position = [&](NodeId axis) { return AxisNode(*graph_, axis).position(); };
    require(std::ranges::adjacent_find(axes, {}, position) == axes.end(),
            "it varies with two axes at one position");
  }

  void verify_operation(NodeSpan in) const {
    const Graph& graph = *graph_;
    const std::uint64_t imm = graph.imm(node_);
    switch (op(node_)) {
      case Op::Const: return require(imm <= all_ones(type(node_)), "it has bits above its width");
      case Op::Param:
      case Op::Extent:
      case Op::Stride: return verify_argument(imm);
      case Op::Seed:
      case Op::Counter: return require_type(DType::U64);
      case Op::Var:
        return require(program_ == nullptr, "it belongs in a blueprint");
      CATENC_ELEMENTWISE_CASES:
        return verify_elementwise(in);
      case Op::Load:
      case Op::Table: return verify_memory(in[0]);
      case Op::Axis:
        require_type(DType::I64);
        return require_extent(AxisNode(graph, node_).extent());
      case Op::At: return verify_at(AtNode(graph, node_));
      case Op::Reduce:
      case Op::Scan: return verify_reduce(ReduceNode(graph, node_));
      case Op::Sort: return verify_sort(SortNode(graph, node_));
      case Op::Scatter: return verify_scatter(ScatterNode(graph, node_));
      case Op::Step: return verify_step(StepNode(graph, node_));
      case Op::Carried: return verify_carried(CarriedNode(graph, node_));
      case Op::Loop: return verify_loop(LoopNode(graph, node_));
      case Op::Result: return verify_result(ResultNode(graph, node_));
      case Op::Call: return verify_call(CallNode(graph, node_));
    }
  }

  void require_type(DType wanted) const {
    if (type(node_) != wanted) require(false, fmt::format("it must be {}", name(wanted)));
  }

  void verify_argument(std::uint64_t imm) const {
    if (op(node_) != Op::Param) require_type(DType::I64);
    if (program_ == nullptr) return;
    if (op(node_) == Op::Param) {
      require(input(imm, false).type == type(node_), "its input has another type");
    } else {
      require(field_axis(imm) < input(field_input(imm), true).is_unit.size(), "no such axis");
    }
  }

  void verify_elementwise(NodeSpan in) const {
    const Op own = op(node_);
    const DType operand = type(in.back());
    require(accepts(own, operand), "it is not defined on its operands' type");
    for (std::size_t k = 0; k < in.size(); ++k) {
      require(type(in[k]) == (own == Op::Select && k == 0 ? DType::Bool : operand),
              "its operands' types disagree");
    }
    if (own == Op::Bitcast) {
      require(width(type(node_)) == width(operand), "the widths differ");
    } else if (own == Op::Ars) {
      require(type(node_) == DType::U32 || type(node_) == DType::U64, "wrong result type");
    } else if (own != Op::Cast) {
      require(type(node_) == (is_comparison(own) ? DType::Bool : operand), "wrong result type");
    }
  }

  void verify_memory(NodeId offset) const {
    require(type(offset) == DType::I64, "an offset must be i64");
    if (op(node_) == Op::Load && program_ == nullptr) return;
    const std::uint64_t imm = graph_->imm(node_);
    const DType stored = op(node_) == Op::Load ? input(imm, true).type : graph_->table(imm).type;
    require(type(node_) == stored, "the memory has another type");
  }

  void verify_call(CallNode call) const {
    require(program_ != nullptr, "it should have been expanded");
    require(call.arguments().size() <= kMostElementwiseOperands, "it has too many arguments");
    for (const NodeId argument : call.arguments()) {
      require(type(argument) == type(call.arguments()[0]), "its arguments' types disagree");
    }
  }

  void verify_at(AtNode view) const {
    require(graph_->operands(node_).size() % AxisBinding::kOperands == 1 &&
                type(view.value()) == type(node_),
            "it takes a value and bindings");
    std::set<NodeId> bound;
    for (const auto [axis, index] : view.bindings()) {
      require(op(axis) == Op::Axis && type(index) == DType::I64,
              "a binding is an axis and an i64 index");
      require(bound.insert(axis).second, "it binds an axis twice");
    }
  }

  void verify_reduce(ReduceNode reduction) const {
    require(op(reduction.axis()) == Op::Axis && !reduction.elements().empty(),
            "it takes an axis and elements");
  }

  void verify_sort(SortNode sort) const {
    require_type(DType::I64);
    require(op(sort.axis()) == Op::Axis && is_unsigned(type(sort.key())),
            "it takes an axis and an unsigned key");
  }

  void verify_scatter(ScatterNode scatter) const {
    const NodeId target = scatter.target_axis();
    const NodeId source = scatter.source_axis();
    require(op(target) == Op::Axis && op(source) == Op::Axis, "it takes two axes");
    require(type(scatter.base()) == type(node_) && type(scatter.index()) == DType::I64 &&
                type(scatter.value()) == type(node_),
            "its operands' types disagree");
    require(varies_within(scatter.base(), {&target, 1}) &&
                varies_within(scatter.index(), {&source, 1}) &&
                varies_within(scatter.value(), {&source, 1}),
            "an operand varies with an axis that is not its own");
  }

  void verify_step(StepNode step) const {
    require_type(DType::I64);
    require(type(step.count()) == DType::I64 && is_scalar(step.count()),
            "a count must be an i64 scalar");
  }

  void verify_carried(CarriedNode carried) const {
    require(op(carried.step()) == Op::Step, "its first operand must be a step");
    for (const NodeId axis : carried.axes()) require(op(axis) == Op::Axis, "it takes axes");
  }

  void verify_result(ResultNode result) const {
    if (const auto loop = match<LoopNode>(*graph_, result.tuple())) {
      require(result.member() < loop->carries().size(), "there is no such member");
      return require(type(node_) == type(loop->carries()[result.member()].carried),
                     "the member has another type");
    }
    const std::vector<DType>& state = ReduceNode(*graph_, result.tuple()).reducer().state;
    require(result.member() < state.size(), "there is no such member");
    require(type(node_) == state[result.member()], "the member has another type");
  }

  void verify_loop(LoopNode loop) const {
    require(graph_->operands(node_).size() % LoopCarry::kOperands == 1 &&
                loop.carries().size() > 0 && op(loop.step()) == Op::Step,
            "it takes a step and carries");
    require(type(loop.go().carried) == DType::Bool, "its first carried value must be bool");
    const Nodes go_axes = graph_->axes(loop.go().carried);
    std::set<NodeId> all_carried;
    for (const auto [carried, init, next] : loop.carries()) {
      const auto own = match<CarriedNode>(*graph_, carried);
      require(own && own->step() == loop.step() && all_carried.insert(carried).second,
              "each carry needs a carried value of its own");
      const Nodes axes = graph_->axes(carried);
      require(varies_within(loop.go().carried, axes),
              "every carried value must have the axes of go");
      require(!graph_->varies_with(init, loop.step()), "an init varies with the step");
      for (const NodeId given : {init, next}) {
        require(type(given) == type(carried), "a carried value changes its type");
        require(varies_within(given, axes), "a carried value gains an axis");
      }
    }
    verify_body(loop.step(), go_axes, all_carried);
  }

  // `stateful` begins as the carried values, and gains what depends on them.
  void verify_body(NodeId step, const Nodes& go_axes, std::set<NodeId> stateful) const {
    const auto is_stateful = [&](NodeId id) { return stateful.contains(id); };
    const auto is_in_body = [&](NodeId id) { return graph_->varies_with(id, step); };
    for (const NodeId id : reachable_while(*graph_, graph_->operands(node_), is_in_body)) {
      const auto carried = match<CarriedNode>(*graph_, id);
      require(!carried || carried->step() != step || is_stateful(id),
              "its body uses a value that it does not carry");
      if (std::ranges::none_of(graph_->operands(id), is_stateful)) continue;
      stateful.insert(id);
      // A gather from what the loop does not change is elementwise in its indices.
      const auto view = match<AtNode>(*graph_, id);
      if (view && !is_stateful(view->value())) continue;
      for (const NodeId axis : go_axes) {
        require(!mixes_elements(id, axis),
                "its elements stop on their own, so its body must be elementwise");
      }
    }
  }

  [[nodiscard]] bool mixes_elements(NodeId id, NodeId axis) const {
    if (const auto view = match<AtNode>(*graph_, id)) return view->index_of(axis).has_value();
    if (const auto reduction = match<ReduceNode>(*graph_, id)) return reduction->axis() == axis;
    if (const auto sort = match<SortNode>(*graph_, id)) return sort->axis() == axis;
    const auto scatter = match<ScatterNode>(*graph_, id);
    return scatter && scatter->target_axis() == axis;
  }

  void verify_fits(NodeId id, const Nodes& shape) {
    for (const NodeId extent : shape) {
      node_ = extent;
      require_extent(extent);
    }
    node_ = id;
    for (const NodeId variable : graph_->axes(id)) {
      const AxisNode axis(*graph_, variable);
      require(axis.position() < shape.size() &&
                  axis.extent() == shape[shape.size() - 1 - axis.position()],
              "it varies with an axis that is not in its shape");
    }
  }

  void verify_roots() {
    for (const NodeId id : roots(*program_)) {
      node_ = id;
      require(!is_tuple(op(id)), "tuples are read by result alone");
      require(graph_->free(id).size() == graph_->axes(id).size(), "a step has left its loop");
    }
    for (const Output& output : program_->outputs) verify_fits(output.value, output.shape);
    for (const Update& update : program_->updates) {
      verify_fits(update.offset, update.shape);
      require(type(update.offset) == DType::I64, "an offset must be i64");
      verify_fits(update.value, update.shape);
      require(type(update.value) == input(update.input, true).type, "the array has another type");
    }
    for (const Check& check : program_->checks) {
      for (const NodeId value : check.values) verify_fits(value, {});
      verify_fits(check.failed, {});
      require(type(check.failed) == DType::Bool, "a check must be bool");
    }
    verify_fits(program_->counter, {});
    require(type(program_->counter) == DType::U64, "the counter must be u64");
  }

  std::string_view pass_;
  const Program* program_;
  Graph* graph_;
  NodeId node_{};  // the one being verified
};

}  // namespace

void verify(const Program& program) {
  Verifier("tracing", *program.graph, &program).run(roots(program));
}

Program verified(std::string_view pass, Program result) {
  if (verifies_each_pass()) Verifier(pass, *result.graph, &result).run(roots(result));
  return result;
}

void verify_after(std::string_view pass, Graph& graph, NodeSpan roots) {
  if (verifies_each_pass()) Verifier(pass, graph, nullptr).run(roots);
}

}  // namespace catenc::aasm
