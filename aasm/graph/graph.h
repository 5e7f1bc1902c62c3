// The graph: an arena of immutable nodes. They are interned, or hash-consed: building a node twice
// gives the same id, which is common-subexpression elimination. A pass adds nodes and returns new
// roots; nothing is changed.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "aasm/graph/op.h"

namespace catenc::aasm {

// A node's operands have smaller ids than it has, so ascending order is a topological order.
enum class NodeId : std::uint32_t {};
constexpr std::size_t index(NodeId id) { return static_cast<std::size_t>(id); }

using Nodes = std::vector<NodeId>;
using NodeSpan = std::span<const NodeId>;

struct MathsFunction;
struct Reducer;

struct ConstantTable {
  DType type;
  std::vector<std::byte> bytes;
};

// The spans that a graph returns stay valid as long as it lives.
class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  // A graph with the same nodes under the same ids, which can grow while threads read this one.
  [[nodiscard]] std::shared_ptr<Graph> clone() const;

  // Interns a node without simplifying it. Commutative operands are ordered by id, constants last.
  // A tuple's type is Bool, and means nothing.
  NodeId make(Op op, DType type, NodeSpan operands, std::uint64_t imm = 0);
  NodeId make(Op op, DType type, std::initializer_list<NodeId> operands, std::uint64_t imm = 0) {
    return make(op, type, NodeSpan(operands.begin(), operands.size()), imm);
  }
  NodeId constant(DType type, Bits bits) { return make(Op::Const, type, {}, bits); }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Op op(NodeId id) const { return nodes_[index(id)].op; }
  [[nodiscard]] DType type(NodeId id) const { return nodes_[index(id)].type; }
  [[nodiscard]] std::uint64_t imm(NodeId id) const { return nodes_[index(id)].imm; }
  [[nodiscard]] NodeSpan operands(NodeId id) const { return nodes_[index(id)].operands; }
  [[nodiscard]] NodeId operand(NodeId id, std::size_t k) const { return operands(id)[k]; }
  [[nodiscard]] std::optional<Bits> constant_value(NodeId id) const {
    return op(id) == Op::Const ? std::optional(imm(id)) : std::nullopt;
  }

  // The free variables: the Axis and Step nodes that the value varies with, in ascending order.
  // Equal sets are the same span, so data() identifies one.
  [[nodiscard]] NodeSpan free(NodeId id) const { return nodes_[index(id)].free; }
  [[nodiscard]] bool varies_with(NodeId id, NodeId variable) const;

  // Whether a scalar follows from the scalar arguments, the extents and the steps of enclosing
  // loops alone, in a bounded time: no array element, no draw and no value being carried.
  [[nodiscard]] bool known_before_launch(NodeId id) const {
    return !nodes_[index(id)].needs_kernel && nodes_[index(id)].carriers.empty();
  }

  // The Axis nodes among free(id), first axis first.
  [[nodiscard]] Nodes axes(NodeId id) const;

  // What a Table, a Reduce or a Call names by a number in its immediate. Equal tables share a
  // number, as do reducers of equal name.
  std::uint64_t add_table(ConstantTable table);
  std::uint64_t add_reducer(const Reducer& reducer);
  std::uint64_t add_function(const MathsFunction& function);
  [[nodiscard]] const ConstantTable& table(std::uint64_t number) const;
  [[nodiscard]] const Reducer& reducer(std::uint64_t number) const;
  [[nodiscard]] const MathsFunction& function(std::uint64_t number) const;
  [[nodiscard]] bool has_calls() const;

  // A number that no Step or Var has yet. Later ones are greater, so an inner loop's is.
  std::uint64_t new_identity() { return identities_++; }

 private:
  struct Node {
    Op op;
    DType type;
    bool needs_kernel;  // it depends on an operation that the host does not evaluate
    std::uint64_t imm;
    NodeSpan operands;
    NodeSpan free;
    NodeSpan carriers;  // the free steps whose carried values it depends on, unless needs_kernel
  };
  struct Pools;

  NodeSpan find_free(NodeId id);
  [[nodiscard]] bool find_needs_kernel(NodeId id) const;
  NodeSpan find_carriers(NodeId id);
  NodeSpan intern_set(Nodes members);
  void grow_slots();

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> slots_;  // open addressing: a node's id plus one, or 0
  std::unique_ptr<Pools> pools_;
  std::uint64_t identities_ = 0;
};

}  // namespace catenc::aasm
