// Inlining, which is what fuses operations: turns a tensor node into the scalar code for one of its
// elements, by substituting loop indices for axes. With the binding {axis: i},
//
//   at(x[axis] * 2, axis := axis + 1) + x[axis]          x[i + 1] * 2 + x[i]
//
// A view only changes the bindings beneath it, and leaves no code. A reduction or a loop becomes
// statements, which go to the builder. A node is built once for each set of indices that it is
// needed at.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "aasm/facts/facts.h"
#include "aasm/graph/nodes.h"
#include "codegen/lower/builder.h"

namespace catenc::codegen {

// The index that an Axis or a Step node stands for.
struct VariableBinding {
  NodeId variable;
  NodeId index;

  bool operator==(const VariableBinding&) const = default;
};
using Bindings = std::vector<VariableBinding>;  // sorted by variable

// The same bindings, with this one added or replaced.
Bindings bind(Bindings bindings, NodeId variable, Value index);

// The buffers that the block being written both reads and writes, which a Load must not read.
struct WrittenMemory {
  std::map<BufferId, Value> cells;  // what each holds now
  std::set<BufferId> changing;      // arrays
};

class Inliner {
 public:
  Inliner(Builder& builder, aasm::Facts& facts, const SizeBounds& bounds,
          const WrittenMemory* written = nullptr)
      : builder_(&builder), facts_(&facts), bounds_(&bounds), written_(written) {}

  // One that starts afresh, on another builder.
  [[nodiscard]] Inliner trial(Builder& builder) const { return {builder, *facts_, *bounds_}; }

  [[nodiscard]] Builder& builder() const { return *builder_; }
  [[nodiscard]] aasm::Graph& graph() const { return builder_->graph(); }

  // The greatest value that a count can have.
  [[nodiscard]] std::int64_t most(Value count) const;

  // The element of a node at the bound indices. Every variable that it varies with must be bound.
  Value value(NodeId id, const Bindings& bindings);
  Values values(aasm::NodeSpan nodes, const Bindings& bindings);
  // It is clamped to its bound, if it has one, so that a short loop needs no chunks and no polls.
  Value extent(NodeId axis, const Bindings& bindings);

  // Supplies a node's value, or a tuple's members, at these indices, so that it is not built.
  void define(NodeId id, const Bindings& bindings, Values members);

  // Writes the loop that has this result, here and now, and calls `each_step` in its body.
  using EachStep = std::function<void(const Bindings& in_step)>;
  void run_loop(aasm::ResultNode result, const Bindings& bindings, const EachStep& each_step);

 private:
  // A node at some indices.
  struct Instance {
    NodeId id;
    Bindings bindings;

    bool operator==(const Instance&) const = default;
  };
  struct InstanceHash {
    std::size_t operator()(const Instance& instance) const;
  };
  using Instances = std::vector<Instance>;

  [[nodiscard]] Instance instance_of(NodeId id, const Bindings& bindings) const;

  // Each of these gives its result, or else adds to `missing` what must be built first.
  std::optional<Value> find(NodeId id, const Bindings& bindings, Instances& missing) const;
  std::optional<Value> try_node(const Instance& instance, Instances& missing);
  std::optional<Value> try_view(aasm::AtNode view, const Bindings& bindings,
                                Instances& missing) const;
  std::optional<Value> try_result(aasm::ResultNode result, const Bindings& bindings,
                                  Instances& missing);

  Value load(NodeId id, Value offset);
  Values inline_loop(aasm::LoopNode loop, const Bindings& bindings, const EachStep& each_step = {});

  Builder* builder_;
  aasm::Facts* facts_;
  const SizeBounds* bounds_;
  const WrittenMemory* written_;
  std::unordered_map<Instance, Values, InstanceHash> known_;
};

}  // namespace catenc::codegen
