// Writes the statements of a blueprint, as an IR builder does. A loop's body is a callback:
//
//   out.lanes(n, [&](Value i) {                   for i < n, as lanes:
//     out.write(y, i, out.read(x, F32, i) * 2);     v = x[i]
//   });                                             y[i] = v * 2
//
// Expressions are plain nodes, and have no place among the statements until hoist.h gives them one.
#pragma once

#include <deque>
#include <unordered_map>

#include "aasm/graph/value.h"
#include "codegen/blueprint.h"

namespace catenc::codegen {

using aasm::Value;
using aasm::Values;

class Builder {
 public:
  Builder(aasm::Graph& graph, std::vector<Local>& locals, bool is_for_gpu = false);

  [[nodiscard]] aasm::Graph& graph() const { return *graph_; }
  [[nodiscard]] Value index(std::int64_t number) const {
    return aasm::constant(*graph_, DType::I64, number);
  }
  [[nodiscard]] bool in_lanes() const { return current_->in_lanes; }
  // Whether a lanes loop here would be shared among the threads of a GPU's block.
  [[nodiscard]] bool has_block() const { return is_for_gpu_ && !in_lanes(); }
  // Whether the value is made inside the lanes loop, and so may differ from lane to lane.
  [[nodiscard]] bool is_made_in_lanes(Value value) { return home_of(value.id)->in_lanes; }

  Memory local(DType type, std::int64_t size);
  Value read(Memory from, DType type, Value index);
  void write(Memory to, Value index, Value value);
  void add_atomically(Memory to, Value index, Value value);  // as Write::adds

  using Body = std::function<void(Value step)>;
  using CarryingBody = std::function<Values(Value step, const Values& state)>;

  // A loop that carries a state, and returns the last. With `has_go` it ends once state[0] is
  // false.
  Values carrying(Value count, const Values& state, bool has_go, const CarryingBody& body);
  // Of the loop that has just been written.
  std::vector<Carry>& last_carries() {
    return std::get<For>(current_->block.back().action).carries;
  }
  // Loops with no state. `shared` is their For::shared. Inside a lanes loop, both are serial.
  void serial(Value count, const Body& body, std::optional<std::size_t> shared = {});
  void lanes(Value count, const Body& body, std::optional<std::size_t> shared = {},
             std::int64_t most_lanes = kGrain);
  // A loop of one step or none.
  void when(Value condition, const std::function<void()>& body) {
    serial(cast(condition, DType::I64), [&](Value) { body(); });
  }

  // Runs `build` in the outermost block that has all the needed values. So a reduction that does
  // not vary with a loop is written ahead of that loop.
  Values hoisted(const Values& needed, const std::function<Values()>& build);

  // Runs `build`, during which nothing is hoisted out of the current block, since its memory
  // changes from step to step.
  void keeping_order(const std::function<void()>& build);

  // Statements that were written elsewhere. `hoisted` knows nothing of their values.
  void append(Block block);

  Block take() { return std::move(blocks_.front().block); }

 private:
  // The outermost block, or the body of a loop that is being written.
  struct OpenBlock {
    int depth;
    bool in_lanes;
    Block block;
  };

  Values add_loop(For loop, Value count, const Values& state, const CarryingBody& body);
  Value new_var(DType type);
  OpenBlock* home_of(NodeId id);

  aasm::Graph* graph_;
  std::vector<Local>* locals_;
  bool is_for_gpu_;
  std::deque<OpenBlock> blocks_;
  OpenBlock* current_;
  OpenBlock* floor_;  // the outermost block that anything may be hoisted to
  std::unordered_map<NodeId, OpenBlock*> homes_;  // the outermost block where each node can be
};

// One local array for each member of a tuple.
class TupleArray {
 public:
  TupleArray(Builder& builder, std::vector<DType> types, std::int64_t size);

  [[nodiscard]] Values read(Value index) const;
  void write(Value index, const Values& tuple) const;

 private:
  Builder* builder_;
  std::vector<DType> types_;
  std::vector<Memory> arrays_;
};

}  // namespace catenc::codegen
