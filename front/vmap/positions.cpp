#include "front/vmap/positions.h"

#include <algorithm>
#include <utility>

#include "aasm/graph/nodes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Bits;
using aasm::NodeId;
using aasm::Op;

// To choose among more words than this costs about as much as the cipher that it would spare.
constexpr Bits kWidestOffset = 16;

}  // namespace

// An optimistic fixed point: a carried value is even until its init or its next may be odd.
StreamPositions::StreamPositions(const aasm::Graph& graph, const aasm::Nodes& nodes)
    : graph_(graph) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (const NodeId id : nodes) {
      if (graph.type(id) == DType::U64) odd_[id] |= gives_odd(id);
      if (graph.op(id) != Op::Loop) continue;
      for (const auto [carried, init, next] : aasm::LoopNode(graph, id).carries()) {
        if (graph.type(carried) == DType::U64 && (may_be_odd(init) || may_be_odd(next)))
          changed |= !std::exchange(odd_[carried], true);
      }
    }
  }
}

bool StreamPositions::may_be_odd(NodeId id) const {
  const auto found = odd_.find(id);
  return found != odd_.end() ? found->second : (trace_state().facts.of(id).zeros & 1) == 0;
}

bool StreamPositions::gives_odd(NodeId id) const {
  const Op op = graph_.op(id);
  const aasm::NodeSpan in = graph_.operands(id);
  const auto is_odd = [&](NodeId operand) { return may_be_odd(operand); };
  if (op == Op::Carried) return false;
  if (op == Op::Add || op == Op::Sub || op == Op::Select)
    return std::ranges::any_of(in.last(2), is_odd);
  if (const auto result = aasm::match<aasm::ResultNode>(graph_, id)) {
    const auto loop = aasm::match<aasm::LoopNode>(graph_, result->tuple());
    return !loop || may_be_odd(loop->carries()[result->member()].carried);
  }
  return (trace_state().facts.of(id).zeros & 1) == 0;
}

bool StreamPositions::is_even(const PositionTerms& sum) const {
  return std::ranges::none_of(
      sum, [&](const auto& term) { return term.second % 2 == 1 && may_be_odd(term.first); });
}

StreamPosition StreamPositions::of(NodeId position) const {
  StreamPosition found;
  Bits least = 0;
  Bits most = 0;
  // The latest node is taken first, so each is taken once, with all of its factor.
  for (PositionTerms pending{{position, 1}}; !pending.empty();) {
    const auto [id, factor] = *pending.rbegin();
    pending.erase(id);
    if (factor == 0) continue;
    const Op op = graph_.op(id);
    const aasm::Fact fact = trace_state().facts.of(id);
    if (op == Op::Add || op == Op::Sub) {
      pending[graph_.operand(id, 0)] += factor;
      pending[graph_.operand(id, 1)] += op == Op::Add ? factor : -factor;
    } else if (fact.low == fact.high) {
      found.constant += factor * fact.low;
    } else if (factor == 1 && fact.high <= kWidestOffset) {
      found.offset[id] = factor;
      least += fact.low;
      most += fact.high;
    } else {
      found.base[id] = factor;
    }
  }
  if (most - least > kWidestOffset) {
    found.base.merge(found.offset);
    least = most = 0;
  }
  found.least = static_cast<std::int64_t>(found.constant + least);
  found.most = static_cast<std::int64_t>(found.constant + most);
  return found;
}

}  // namespace catenc::front
