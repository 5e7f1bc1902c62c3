// Views that name the parts of the nodes whose operands have roles. No other file knows in which
// order those operands are stored, but aasm/graph/structure.cpp, which builds them.
//
//   const LoopNode loop(graph, id);               throws std::logic_error if it is no Loop
//   for (const LoopCarry carry : loop.carries()) ...
//
//   if (const auto view = match<AtNode>(graph, id)) ...
//
// A view is a pointer and an id, so pass it by value. It stays valid while the graph grows.
#pragma once

#include <iterator>
#include <optional>

#include "aasm/graph/function.h"
#include "aasm/graph/graph.h"
#include "aasm/graph/reducer.h"

namespace catenc::aasm {

[[noreturn]] void refuse_view(Op found, Op wanted);

// What every view has. The node's operation is `Wanted`, or one of `Others`.
template <Op Wanted, Op... Others>
class NodeView {
 public:
  static constexpr bool takes(Op op) { return ((op == Wanted) || ... || (op == Others)); }

  NodeView(const Graph& graph, NodeId id) : graph_(&graph), id_(id) {
    if (!takes(graph.op(id))) refuse_view(graph.op(id), Wanted);
  }
  explicit NodeView(Value value) : NodeView(*value.graph, value.id) {}

  [[nodiscard]] NodeId id() const { return id_; }

 protected:
  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] NodeSpan operands() const { return graph_->operands(id_); }
  [[nodiscard]] std::uint64_t imm() const { return graph_->imm(id_); }

 private:
  const Graph* graph_;
  NodeId id_;
};

// The view of a node, if it is of that kind.
template <class View>
std::optional<View> match(const Graph& graph, NodeId id) {
  return View::takes(graph.op(id)) ? std::optional(View(graph, id)) : std::nullopt;
}

// A run of operands, read as a list of structs that each take Item::kOperands of them.
template <class Item>
class OperandList {
 public:
  struct Iterator {
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    const NodeId* next = nullptr;

    Item operator*() const { return Item::from(next); }
    Iterator& operator++() { return *this = {next + Item::kOperands}; }
    Iterator operator++(int) { return {(next += Item::kOperands) - Item::kOperands}; }
    bool operator==(const Iterator&) const = default;
  };

  explicit OperandList(NodeSpan operands) : operands_(operands) {}

  [[nodiscard]] std::size_t size() const { return operands_.size() / Item::kOperands; }
  Item operator[](std::size_t k) const { return Item::from(&operands_[k * Item::kOperands]); }
  [[nodiscard]] Iterator begin() const { return {operands_.data()}; }
  [[nodiscard]] Iterator end() const { return {operands_.data() + size() * Item::kOperands}; }

 private:
  NodeSpan operands_;
};

// The index along one axis of a tensor.
struct AxisNode : NodeView<Op::Axis> {
  using NodeView::NodeView;
  [[nodiscard]] std::size_t position() const { return imm(); }  // 0 for the last axis
  [[nodiscard]] NodeId extent() const { return operands()[0]; }
};

struct AxisBinding {
  NodeId axis;
  NodeId index;

  static constexpr std::size_t kOperands = 2;
  static AxisBinding from(const NodeId* in) { return {in[0], in[1]}; }
};

// A value with some of its axes replaced by indices: a view or a gather.
struct AtNode : NodeView<Op::At> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId value() const { return operands()[0]; }
  [[nodiscard]] auto bindings() const { return OperandList<AxisBinding>(operands().subspan(1)); }

  // The index that replaces an axis, if one does.
  [[nodiscard]] std::optional<NodeId> index_of(NodeId axis) const {
    for (const AxisBinding binding : bindings()) {
      if (binding.axis == axis) return binding.index;
    }
    return std::nullopt;
  }
};

// A Reduce, which gives the reducer's last state, or a Scan, which gives every state.
struct ReduceNode : NodeView<Op::Reduce, Op::Scan> {
  using NodeView::NodeView;
  [[nodiscard]] bool is_scan() const { return graph().op(id()) == Op::Scan; }
  [[nodiscard]] NodeId axis() const { return operands()[0]; }
  [[nodiscard]] NodeSpan elements() const { return operands().subspan(1); }
  [[nodiscard]] const Reducer& reducer() const { return graph().reducer(imm() >> 2); }
  [[nodiscard]] Order order() const { return static_cast<Order>(imm() & 3); }

  static constexpr std::uint64_t immediate(std::uint64_t reducer, Order order) {
    return reducer << 2 | static_cast<std::uint64_t>(order);
  }
};

// The permutation that sorts the keys along an axis.
struct SortNode : NodeView<Op::Sort> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId axis() const { return operands()[0]; }
  [[nodiscard]] NodeId key() const { return operands()[1]; }
};

enum class ScatterMode : std::uint8_t { Set, Add, Mul, Min, Max };

// base[index] = value, or base[index] += value and so on, for each element along the source axis.
struct ScatterNode : NodeView<Op::Scatter> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId target_axis() const { return operands()[0]; }
  [[nodiscard]] NodeId source_axis() const { return operands()[1]; }
  [[nodiscard]] NodeId base() const { return operands()[2]; }
  [[nodiscard]] NodeId index() const { return operands()[3]; }
  [[nodiscard]] NodeId value() const { return operands()[4]; }
  [[nodiscard]] ScatterMode mode() const { return static_cast<ScatterMode>(imm()); }

  // The operation that joins the old element and the value, unless the value replaces it.
  [[nodiscard]] std::optional<Op> combiner() const;
};

// The number of the step that a loop is at: its induction variable.
struct StepNode : NodeView<Op::Step> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId count() const { return operands()[0]; }
  [[nodiscard]] std::uint64_t identity() const { return imm(); }  // an inner loop's is greater
};

// A carried value as the loop's body sees it, at the start of a step: a phi node.
struct CarriedNode : NodeView<Op::Carried> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId step() const { return operands()[0]; }
  [[nodiscard]] NodeSpan axes() const { return operands().subspan(1); }
  [[nodiscard]] std::size_t number() const { return imm(); }  // among the loop's carries
};

struct LoopCarry {
  NodeId carried;  // the Carried node
  NodeId init;     // its value before the first step
  NodeId next;     // its value after a step

  static constexpr std::size_t kOperands = 3;
  static LoopCarry from(const NodeId* in) { return {in[0], in[1], in[2]}; }
};

struct LoopNode : NodeView<Op::Loop> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId step() const { return operands()[0]; }
  [[nodiscard]] NodeId count() const { return StepNode(graph(), step()).count(); }
  [[nodiscard]] auto carries() const { return OperandList<LoopCarry>(operands().subspan(1)); }

  // The first carry, a bool: the loop goes on while it is true.
  [[nodiscard]] LoopCarry go() const { return carries()[0]; }
};

// One member of the tuple that a Reduce, a Scan or a Loop gives.
struct ResultNode : NodeView<Op::Result> {
  using NodeView::NodeView;
  [[nodiscard]] NodeId tuple() const { return operands()[0]; }
  [[nodiscard]] std::size_t member() const { return imm(); }
};

// A maths function that has yet to be expanded.
struct CallNode : NodeView<Op::Call> {
  using NodeView::NodeView;
  [[nodiscard]] const MathsFunction& function() const {
    return graph().function(static_cast<std::uint32_t>(imm()));
  }
  [[nodiscard]] NodeSpan arguments() const { return operands(); }

  // Calls that differ only in their occurrence are different nodes until expansion merges them. It
  // is 0 unless a reader must tell equal calls apart.
  [[nodiscard]] std::uint64_t immediate_for(std::uint64_t occurrence) const {
    return occurrence << 32 | static_cast<std::uint32_t>(imm());
  }
};

}  // namespace catenc::aasm
