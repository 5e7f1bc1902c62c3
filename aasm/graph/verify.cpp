#include "aasm/graph/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "aasm/graph/structure.h"

namespace catenc::aasm {
namespace {

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(&program), graph_(program.graph.get()) {}

  void run() {
    for (const NodeId id : reachable(*graph_, roots(*program_))) verify_node(id);
    verify_roots();
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (holds) return;
    throw std::logic_error(fmt::format("invalid graph: node {} ({} {}): {}", index(node_),
                                       name(op(node_)), name(type(node_)), what));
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
    require(type(id) == DType::I64 && is_scalar(id), "an extent must be an i64 scalar");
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
    switch (row.group) {
      case Group::Leaf: verify_leaf(); break;
      case Group::Elementwise: verify_elementwise(in); break;
      case Group::Memory: verify_memory(in[0]); break;
      case Group::Structure: verify_structure(in); break;
    }
    if (row.op == Op::Loop) return;  // its members need not have the same axes
    const Nodes axes = graph_->axes(id);
    const auto position = [&](NodeId axis) { return graph_->imm(axis); };
    require(std::ranges::adjacent_find(axes, {}, position) == axes.end(),
            "it varies with two axes at one position");
  }

  void verify_leaf() const {
    const std::uint64_t imm = graph_->imm(node_);
    const DType own = type(node_);
    switch (op(node_)) {
      case Op::Const: return require(imm <= all_ones(own), "it has bits above its width");
      case Op::Param: return require(input(imm, false).type == own, "its input has another type");
      case Op::Extent:
      case Op::Stride:
        require(field_axis(imm) < input(field_input(imm), true).is_unit.size(), "no such axis");
        return require(own == DType::I64, "it must be i64");
      case Op::Seed:
      case Op::Counter: return require(own == DType::U64, "it must be u64");
      default: return require(false, "it belongs in a blueprint");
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
    } else if (own != Op::Cast) {
      require(type(node_) == (is_comparison(own) ? DType::Bool : operand), "wrong result type");
    }
  }

  void verify_memory(NodeId offset) const {
    const std::uint64_t imm = graph_->imm(node_);
    const DType stored = op(node_) == Op::Load ? input(imm, true).type : graph_->table(imm).type;
    require(type(node_) == stored, "the memory has another type");
    require(type(offset) == DType::I64, "an offset must be i64");
  }

  void verify_structure(NodeSpan in) const {
    switch (op(node_)) {
      case Op::Axis:
        require(type(node_) == DType::I64, "it must be i64");
        return require_extent(in[0]);
      case Op::At: return verify_at(in);
      case Op::Reduce:
      case Op::Scan:
        return require(op(in[0]) == Op::Axis && in.size() > 1, "it takes an axis and elements");
      case Op::Sort:
        require(type(node_) == DType::I64, "it must be i64");
        return require(op(in[0]) == Op::Axis && is_unsigned(type(in[1])),
                       "it takes an axis and an unsigned key");
      case Op::Scatter: return verify_scatter(in);
      case Op::Step:
        require(type(node_) == DType::I64, "it must be i64");
        return require(type(in[0]) == DType::I64 && is_scalar(in[0]),
                       "a count must be an i64 scalar");
      case Op::Carried:
        require(op(in[0]) == Op::Step, "its first operand must be a step");
        for (const NodeId axis : in.subspan(1)) require(op(axis) == Op::Axis, "it takes axes");
        return;
      case Op::Loop: return verify_loop(in);
      default: return verify_result(in[0]);
    }
  }

  void verify_at(NodeSpan in) const {
    require(in.size() % 2 == 1 && type(in[0]) == type(node_), "it takes a value and bindings");
    std::set<NodeId> bound;
    for (std::size_t k = 1; k < in.size(); k += 2) {
      require(op(in[k]) == Op::Axis && type(in[k + 1]) == DType::I64,
              "a binding is an axis and an i64 index");
      require(bound.insert(in[k]).second, "it binds an axis twice");
    }
  }

  void verify_scatter(NodeSpan in) const {
    require(op(in[0]) == Op::Axis && op(in[1]) == Op::Axis, "it takes two axes");
    require(type(in[2]) == type(node_) && type(in[3]) == DType::I64 && type(in[4]) == type(node_),
            "its operands' types disagree");
    require(varies_within(in[2], in.first(1)) && varies_within(in[3], in.subspan(1, 1)) &&
                varies_within(in[4], in.subspan(1, 1)),
            "an operand varies with an axis that is not its own");
  }

  void verify_result(NodeId tuple) const {
    const std::uint64_t member = graph_->imm(node_);
    const bool of_loop = op(tuple) == Op::Loop;
    const std::size_t size =
        of_loop ? graph_->operands(tuple).size() / 3 : reducer_of(*graph_, tuple).state.size();
    require(member < size, "there is no such member");
    require(type(node_) == (of_loop ? type(graph_->operand(tuple, 1 + 3 * member))
                                    : reducer_of(*graph_, tuple).state[member]),
            "the member has another type");
  }

  void verify_loop(NodeSpan in) const {
    require(in.size() % 3 == 1 && in.size() > 1 && op(in[0]) == Op::Step,
            "it takes a step and carries");
    const NodeId step = in[0];
    require(type(in[1]) == DType::Bool, "its first carried value must be bool");
    const Nodes go_axes = graph_->axes(in[1]);
    std::set<NodeId> carried;
    for (std::size_t k = 1; k < in.size(); k += 3) {
      require(op(in[k]) == Op::Carried && graph_->operand(in[k], 0) == step &&
                  carried.insert(in[k]).second,
              "each carry needs a carried value of its own");
      const Nodes axes = graph_->axes(in[k]);
      require(go_axes.empty() || axes == go_axes, "every carried value must have the axes of go");
      require(!graph_->varies_with(in[k + 1], step), "an init varies with the step");
      for (const NodeId given : in.subspan(k + 1, 2)) {
        require(type(given) == type(in[k]), "a carried value changes its type");
        require(varies_within(given, axes), "a carried value gains an axis");
      }
    }
    verify_body(step, go_axes, carried);
  }

  // `stateful` begins as the carried values, and gains what depends on them.
  void verify_body(NodeId step, const Nodes& go_axes, std::set<NodeId> stateful) const {
    const auto is_stateful = [&](NodeId id) { return stateful.contains(id); };
    for (const NodeId id : body(step)) {
      const NodeSpan in = graph_->operands(id);
      require(op(id) != Op::Carried || in[0] != step || is_stateful(id),
              "its body uses a value that it does not carry");
      if (std::ranges::none_of(in, is_stateful)) continue;
      stateful.insert(id);
      for (const NodeId axis : go_axes) {
        require(!mixes_elements(id, axis) || (op(id) == Op::At && !is_stateful(in[0])),
                "its elements stop on their own, so its body must be elementwise");
      }
    }
  }

  [[nodiscard]] bool mixes_elements(NodeId id, NodeId axis) const {
    const NodeSpan in = graph_->operands(id);
    if (op(id) == Op::At) {
      for (std::size_t k = 1; k < in.size(); k += 2) {
        if (in[k] == axis) return true;
      }
    }
    const bool along =
        op(id) == Op::Reduce || op(id) == Op::Scan || op(id) == Op::Sort || op(id) == Op::Scatter;
    return along && in[0] == axis;
  }

  // The nodes under the loop that vary with its step, in ascending order.
  [[nodiscard]] std::set<NodeId> body(NodeId step) const {
    std::set<NodeId> found;
    for (Nodes pending{node_}; !pending.empty();) {
      const NodeSpan in = graph_->operands(pending.back());
      pending.pop_back();
      for (const NodeId id : in) {
        if (graph_->varies_with(id, step) && found.insert(id).second) pending.push_back(id);
      }
    }
    return found;
  }

  void verify_fits(NodeId id, const Nodes& shape) {
    for (const NodeId extent : shape) {
      node_ = extent;
      require_extent(extent);
    }
    node_ = id;
    for (const NodeId axis : graph_->axes(id)) {
      const std::uint64_t position = graph_->imm(axis);
      require(
          position < shape.size() && graph_->operand(axis, 0) == shape[shape.size() - 1 - position],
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

  const Program* program_;
  Graph* graph_;
  NodeId node_{};  // the one being verified
};

}  // namespace

void verify(const Program& program) { Verifier(program).run(); }

}  // namespace catenc::aasm
