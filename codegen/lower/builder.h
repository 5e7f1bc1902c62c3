// Writes a block of a blueprint, statement by statement, into a tree of open scopes.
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
  Builder(aasm::Graph& graph, std::vector<Local>& locals);

  [[nodiscard]] aasm::Graph& graph() const { return *graph_; }
  [[nodiscard]] Value index(std::int64_t number) const {
    return aasm::constant(*graph_, DType::I64, number);
  }
  [[nodiscard]] bool in_lanes() const { return current_->in_lanes; }

  Memory local(DType type, std::int64_t size);
  Value read(Memory from, DType type, Value index);
  void write(Memory to, Value index, Value value);

  using Body = std::function<void(Value step)>;
  using CarryingBody = std::function<Values(Value step, const Values& state)>;

  // Each returns the final state. With `has_go`, the loop ends once state[0] is false.
  Values carrying(Value count, const Values& state, bool has_go, const CarryingBody& body);
  void serial(Value count, const Body& body, std::optional<std::size_t> shared = {});
  void lanes(Value count, const Body& body, std::optional<std::size_t> shared = {});

  // Runs `build` in the outermost open scope where all the values exist.
  Values hoisted(const Values& needed, const std::function<Values()>& build);

  Block take() { return std::move(scopes_.front().block); }

 private:
  struct Scope {
    int depth;
    bool in_lanes;
    Block block;
  };

  Values add_loop(For loop, Value count, const Values& state, const CarryingBody& body);
  Value new_var(DType type);
  Scope* scope_of(NodeId id);

  aasm::Graph* graph_;
  std::vector<Local>* locals_;
  std::deque<Scope> scopes_;
  Scope* current_;
  std::unordered_map<NodeId, Scope*> homes_;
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
