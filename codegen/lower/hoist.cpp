#include "codegen/lower/hoist.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/lower/liveness.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Copies the live statements. Ahead of each, it computes the nodes that the statement needs, each
// at the end of the outermost open block that has its operands.
class Hoister {
 public:
  Hoister(const Graph& graph, const Block& block) : graph_(graph), live_(graph, block) {}

  // `owner` is the loop whose body this is, if any.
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
    For kept{loop.step, loop.lanes, loop.has_go, loop.shared, loop.most_lanes};
    demand(StepNode(graph_, loop.step).count());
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
    const auto is_new = [&](NodeId id) {
      return !graph_.operands(id).empty() && !depths_.contains(id);
    };
    for (const NodeId id : reachable_while(graph_, {&root, 1}, is_new)) {
      std::size_t depth = 0;
      for (const NodeId operand : graph_.operands(id)) depth = std::max(depth, depths_[operand]);
      depths_[id] = depth;
      open_[depth].push_back({Let{id}});
    }
  }

  const Graph& graph_;
  Liveness live_;
  std::deque<Block> open_;                          // the blocks being written, outermost first
  std::unordered_map<NodeId, std::size_t> depths_;  // the place in open_ of each computed node
};

}  // namespace

Block hoist(Graph& graph, const Block& block) {
  Block hoisted = Hoister(graph, block).copy(block, nullptr);
  verify_after("hoisting", graph, nodes_of(hoisted));
  return hoisted;
}

}  // namespace catenc::codegen
