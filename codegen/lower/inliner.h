// Turns tensor nodes into the scalar expressions and statements that give one element, by
// substituting loop indices for axes. This is where fusion happens.
#pragma once

#include <map>

#include "aasm/fold/facts.h"
#include "codegen/lower/builder.h"

namespace catenc::codegen {

// The index that each Axis and Step stands for, sorted by that variable.
using Bindings = std::vector<std::pair<NodeId, NodeId>>;

Bindings bind(Bindings bindings, NodeId variable, Value index);

class Inliner {
 public:
  Inliner(Builder& builder, aasm::Facts& facts) : builder_(&builder), facts_(&facts) {}

  [[nodiscard]] Builder& builder() const { return *builder_; }
  [[nodiscard]] aasm::Graph& graph() const { return builder_->graph(); }

  // The greatest value of a count.
  [[nodiscard]] std::int64_t most(Value count) const;

  Value value(NodeId id, const Bindings& bindings);
  Values values(aasm::NodeSpan nodes, const Bindings& bindings);

  // Gives a node's value, or a tuple's members, at these indices.
  void define(NodeId id, const Bindings& bindings, Values members);

 private:
  using Key = std::pair<NodeId, Bindings>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };

  [[nodiscard]] Key key_of(NodeId id, NodeId user, const Bindings& bindings) const;
  const Values* find(const Key& key, std::vector<Key>& missing) const;
  std::optional<Value> try_node(const Key& key, std::vector<Key>& missing);
  std::optional<Value> try_result(const Key& key, std::vector<Key>& missing);
  Values inline_loop(NodeId loop, const Bindings& bindings);

  Builder* builder_;
  aasm::Facts* facts_;
  std::unordered_map<Key, Values, KeyHash> known_;
};

}  // namespace catenc::codegen
