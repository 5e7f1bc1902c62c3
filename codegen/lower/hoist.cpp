#include "codegen/lower/hoist.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace catenc::codegen {
namespace {

using namespace aasm;

class Liveness {
 public:
  Liveness(const Graph& graph, const Block& block) : graph_(graph) {
    std::size_t before = 0;
    do {
      before = nodes_.size() + locals_.size();
      mark(block);
    } while (nodes_.size() + locals_.size() != before);
  }

  [[nodiscard]] bool needs(NodeId id) const { return nodes_.contains(id); }
  [[nodiscard]] bool needs(const Write& write) const {
    return !write.to.is_local || locals_.contains(write.to.number);
  }
  [[nodiscard]] bool needs(const Carry& carry) const {
    return needs(carry.var) || needs(carry.result);
  }

 private:
  void mark(NodeId root) {
    Nodes pending{root};
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (!nodes_.insert(id).second) continue;
      pending.insert(pending.end(), graph_.operands(id).begin(), graph_.operands(id).end());
    }
  }

  // Says whether the block writes anything that is needed.
  bool mark(const Block& block) {
    bool writes = false;
    for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
      if (const auto* write = std::get_if<Write>(&statement->action);
          write != nullptr && needs(*write)) {
        mark(write->index);
        mark(write->value);
        writes = true;
      } else if (const auto* read = std::get_if<Read>(&statement->action);
                 read != nullptr && needs(read->var)) {
        mark(read->index);
        if (read->from.is_local) locals_.insert(read->from.number);
      } else if (const auto* loop = std::get_if<For>(&statement->action)) {
        writes |= mark(*loop);
      }
    }
    return writes;
  }

  bool mark(const For& loop) {
    for (const Carry& carry : loop.carries) {
      if (!needs(carry)) continue;
      mark(loop.step);
      mark(carry.init);
      mark(carry.next);
    }
    const bool writes = mark(loop.body);
    if (writes) mark(loop.step);
    if (loop.has_go && needs(loop.step)) mark(loop.carries[0].var);
    return writes;
  }

  const Graph& graph_;
  std::unordered_set<NodeId> nodes_;
  std::unordered_set<std::size_t> locals_;
};

class Placer {
 public:
  Placer(const Graph& graph, const Block& block) : graph_(graph), live_(graph, block) {}

  Block copy(const Block& block, const For* owner) {
    open_.emplace_back();
    if (owner != nullptr) {
      define(owner->step);
      for (const Carry& carry : owner->carries) define(carry.var);
    }
    for (const Statement& statement : block) {
      std::visit([&](const auto& action) { add(action); }, statement.action);
    }
    if (owner != nullptr) {
      for (const Carry& carry : owner->carries) demand(carry.next);
    }
    Block placed = std::move(open_.back());
    open_.pop_back();
    return placed;
  }

 private:
  void define(NodeId id) { depths_[id] = open_.size() - 1; }

  void add(const Let& let) { demand(let.node); }

  void add(const Read& read) {
    if (!live_.needs(read.var)) return;
    demand(read.index);
    open_.back().push_back({read});
    define(read.var);
  }

  void add(const Write& write) {
    if (!live_.needs(write)) return;
    demand(write.value);
    demand(write.index);
    open_.back().push_back({write});
  }

  void add(const For& loop) {
    if (!live_.needs(loop.step)) return;
    For kept{loop.step, loop.lanes, loop.has_go, loop.shared};
    demand(graph_.operand(loop.step, 0));
    for (const Carry& carry : loop.carries) {
      if (!live_.needs(carry)) continue;
      kept.carries.push_back(carry);
      demand(carry.init);
    }
    kept.body = copy(loop.body, &kept);
    for (const Carry& carry : kept.carries) define(carry.result);
    open_.back().push_back({std::move(kept)});
  }

  // Ascending order keeps the order in which the program's author wrote the operations.
  void demand(NodeId root) {
    Nodes fresh;
    Nodes pending{root};
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (graph_.operands(id).empty() || !depths_.try_emplace(id, 0).second) continue;
      fresh.push_back(id);
      pending.insert(pending.end(), graph_.operands(id).begin(), graph_.operands(id).end());
    }
    std::ranges::sort(fresh);
    for (const NodeId id : fresh) {
      std::size_t depth = 0;
      for (const NodeId operand : graph_.operands(id)) depth = std::max(depth, depths_[operand]);
      depths_[id] = depth;
      open_[depth].push_back({Let{id}});
    }
  }

  const Graph& graph_;
  Liveness live_;
  std::deque<Block> open_;
  std::unordered_map<NodeId, std::size_t> depths_;
};

}  // namespace

Block place(const Graph& graph, const Block& block) {
  return Placer(graph, block).copy(block, nullptr);
}

}  // namespace catenc::codegen
