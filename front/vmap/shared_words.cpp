#include "front/vmap/shared_words.h"

#include <unordered_map>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "aasm/random/element_stream.h"
#include "front/trace/derivatives.h"
#include "front/trace/trace.h"
#include "front/vmap/drawing_loops.h"
#include "front/vmap/positions.h"

namespace catenc::front {
namespace {

using aasm::LoopNode;
using aasm::NodeId;
using aasm::Nodes;
using aasm::Op;

class WordSharer {
 public:
  WordSharer(aasm::Graph& graph, aasm::NodeSpan roots, NodeId since)
      : graph_(graph),
        nodes_(reachable_while(graph, roots, [&](NodeId id) { return id > since; })),
        positions_(graph, nodes_),
        loops_(carried_positions(graph, nodes_, positions_)) {}

  Nodes run(aasm::NodeSpan roots) {
    for (const NodeId id : nodes_) {
      shared_[id] = shared(id);
      note_copy(shared_[id], id);
    }
    Nodes found;
    for (const NodeId root : roots) found.push_back(of(root).id);
    return found;
  }

 private:
  // A spare is only read at an odd position, so at an even one it may be anything.
  enum class Wanted : std::uint8_t { Always, IfOdd };

  [[nodiscard]] Value of(NodeId id) const {
    const auto found = shared_.find(id);
    return {&graph_, found == shared_.end() ? id : found->second};
  }

  NodeId shared(NodeId id) {
    if (const auto parts = aasm::match_element_word(graph_, id)) {
      stream_ = {of(parts->key), of(parts->first)};
      return word(positions_.of(parts->position), Wanted::Always).id;
    }
    if (const auto loop = aasm::match<LoopNode>(graph_, id)) return shared_loop(*loop);
    Nodes operands;
    for (const NodeId operand : graph_.operands(id)) operands.push_back(of(operand).id);
    return graph_.make(graph_.op(id), graph_.type(id), operands, graph_.imm(id));
  }

  NodeId shared_loop(LoopNode loop) {
    std::vector<aasm::Carry> carries;
    std::optional<aasm::Carry> spare;
    for (const auto [carried, init, next] : loop.carries()) {
      carries.push_back({of(carried), of(init), of(next)});
      if (!loops_.contains(carried)) continue;
      const StreamPosition before = positions_.of(init);
      const StreamPosition after = positions_.of(next);
      carries.back() = {of(carried), whole(before), whole(after)};
      if (const std::optional<Value> own = spare_of({{carried, 1}}))
        spare = {*own, word(before, Wanted::IfOdd), word(after, Wanted::IfOdd)};
    }
    if (spare) carries.push_back(*spare);
    return aasm::ResultNode(aasm::close_loop(of(loop.step()), carries)[0]).tuple();
  }

  // The Carried node that holds the word at the base if that is odd, where it spares a block.
  [[nodiscard]] std::optional<Value> spare_of(const PositionTerms& base) const {
    const auto found = base.size() == 1 ? loops_.find(base.begin()->first) : loops_.end();
    if (found == loops_.end() || positions_.is_even(base)) return std::nullopt;
    const auto& [carried, loop] = *found;
    const StreamPosition after = positions_.of(loop.carries()[graph_.imm(carried)].next);
    if (after.base != base || !after.starts_at(carried) || after.most % 2 != 0) return std::nullopt;
    return aasm::carried(of(loop.step()), loop.carries().size(), DType::U32,
                         values(graph_, graph_.axes(of(carried).id)));
  }

  [[nodiscard]] Value base_of(const StreamPosition& position) const {
    Value sum = constant(DType::U64, 0);
    for (const auto& [term, factor] : position.base)
      sum = simplified(sum + simplified(of(term) * factor));
    return sum;
  }

  // The part that varies, in 32 bits, which take half as many registers.
  [[nodiscard]] Value offset_of(const StreamPosition& position) const {
    Nodes terms;
    for (const auto& [term, factor] : position.offset) terms.push_back(of(term).id);
    const auto is_sum = [&](NodeId id) {
      return graph_.type(id) == DType::U64 &&
             (graph_.op(id) == Op::Add || graph_.op(id) == Op::Select);
    };
    std::unordered_map<NodeId, Value> narrowed;
    const auto narrow = [&](Value x) {
      return narrowed.contains(x.id) ? narrowed[x.id] : cast(x, DType::U32);
    };
    for (const Value x : values(graph_, reachable_while(graph_, terms, is_sum))) {
      const Value last = narrow(x.operand(x.op() == Op::Add ? 1 : 2));
      const Value own = x.op() == Op::Add ? narrow(x.operand(0)) + last
                                          : select(x.operand(0), narrow(x.operand(1)), last);
      narrowed[x.id] = own;
    }
    Value sum = constant(DType::U32, 0);
    for (const NodeId term : terms) sum = simplified(sum + narrow({&graph_, term}));
    return sum;
  }

  [[nodiscard]] Value whole(const StreamPosition& position) const {
    const Value fixed = simplified(base_of(position) + position.constant);
    return simplified(fixed + cast(offset_of(position), DType::U64));
  }

  // Places count words from the start of block `first`. The spare is at -1.
  [[nodiscard]] Value word(const StreamPosition& position, Wanted wanted) const {
    const Value base = base_of(position);
    const std::optional<Value> spare = spare_of(position.base);
    const Value first = (spare ? base + 1 : base) >> 1;
    const auto at_place = [&](std::int64_t place) {
      if (place < 0 && spare) return *spare;
      return stream_.block(first + (place >> 1)).at(static_cast<std::size_t>(place & 1));
    };
    const bool is_even = positions_.is_even(position.base);
    const Value odd = is_even ? constant(DType::U32, 0) : cast(base, DType::U32) & 1;
    const std::int64_t least = position.least - (spare ? 1 : 0);
    const std::int64_t most = position.most + (spare || is_even ? 0 : 1);
    // The place is origin + varying.
    const Value varying = simplified(offset_of(position) + (spare ? odd ^ 1 : odd));
    const std::int64_t origin = static_cast<std::int64_t>(position.constant) - (spare ? 1 : 0);

    std::optional<Value> chosen;
    for (std::int64_t place = least; place <= most; ++place) {
      if (wanted == Wanted::IfOdd && place % 2 == 0) continue;
      const Value own = at_place(place);
      chosen = chosen ? select(varying == place - origin, own, *chosen) : own;
    }
    return chosen.value_or(constant(DType::U32, 0));
  }

  aasm::Graph& graph_;
  Nodes nodes_;
  StreamPositions positions_;
  std::unordered_map<NodeId, LoopNode> loops_;  // by the position that each carries
  std::unordered_map<NodeId, NodeId> shared_;
  aasm::ElementStream stream_;  // as soon as a word has been seen
};

}  // namespace

Nodes share_words(aasm::Graph& graph, aasm::NodeSpan roots, NodeId since) {
  const Nodes aligned = align_steps(graph, roots, since);
  return WordSharer(graph, aligned, since).run(aligned);
}

}  // namespace catenc::front
