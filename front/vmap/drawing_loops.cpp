#include "front/vmap/drawing_loops.h"

#include <algorithm>
#include <unordered_set>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "aasm/random/element_stream.h"
#include "front/trace/checks.h"
#include "front/trace/derivatives.h"
#include "front/vmap/steady_steps.h"

namespace catenc::front {
namespace {

using aasm::LoopNode;
using aasm::NodeId;
using aasm::Nodes;
using aasm::Op;

// With more words or more nodes, half a block is too small a share of a step to repay its copy.
constexpr std::int64_t kMostPairedWords = 3;
constexpr std::size_t kMostPairedNodes = 200;

bool is_worth_pairing(const aasm::Graph& graph, LoopNode loop, std::int64_t words) {
  const Nodes body = reachable_while(graph, graph.operands(loop.id()),
                                     [&](NodeId id) { return graph.varies_with(id, loop.step()); });
  return words % 2 == 1 && words <= kMostPairedWords && body.size() <= kMostPairedNodes &&
         std::ranges::none_of(body, [&](NodeId id) {
           const Op op = graph.op(id);
           return op == Op::Loop || op == Op::Axis || op == Op::Sort || op == Op::Scatter;
         });
}

// The loop with carry number `position` advancing by `words`, and a last one that ends as it did.
Values steadied(LoopNode loop, std::size_t position, Value words) {
  aasm::Graph& graph = *words.graph;
  const Value step{&graph, loop.step()};
  std::vector<aasm::Carry> carries;
  for (const auto [carried, init, next] : loop.carries())
    carries.push_back({{&graph, carried}, {&graph, init}, {&graph, next}});
  const aasm::Carry old = carries[position];
  const Values axes = values(graph, graph.axes(old.carried.id));
  carries.push_back({aasm::carried(step, carries.size(), DType::U64, axes), old.init, old.next});
  carries[position].next = old.carried + words;
  return aasm::close_loop(step, carries);
}

// `words` is what a step adds to carry number `position`. A steady one need not end where the last
// step leaves it.
Values paired(LoopNode loop, std::size_t position, Value words, bool is_steady) {
  aasm::Graph& graph = *words.graph;
  Nodes wanted;
  for (const aasm::LoopCarry carry : loop.carries()) wanted.push_back(carry.next);
  wanted.push_back(words.id);
  const Nodes body =
      reachable_while(graph, wanted, [&](NodeId id) { return graph.varies_with(id, loop.step()); });
  const auto take_step = [&](Value step, const Values& state) {
    std::unordered_map<NodeId, NodeId> copies{{loop.step(), step.id}};
    for (std::size_t k = 0; k < loop.carries().size(); ++k)
      copies[loop.carries()[k].carried] = state[k].id;
    const auto copied = [&](aasm::NodeSpan nodes) {
      Nodes found;
      for (const NodeId id : nodes) found.push_back(copies.contains(id) ? copies[id] : id);
      return found;
    };
    for (const NodeId id : body) {
      if (copies.contains(id)) continue;
      copies[id] =
          graph.make(graph.op(id), graph.type(id), copied(graph.operands(id)), graph.imm(id));
      note_copy(copies[id], id);
    }
    return values(graph, copied(wanted));
  };

  const Value count{&graph, loop.count()};
  const Value pairs = simplified(count - (count >> 1));
  const Value pair{&graph, graph.make(Op::Step, DType::I64, {pairs.id}, graph.imm(loop.step()))};
  Values state;
  for (const aasm::LoopCarry carry : loop.carries()) {
    state.push_back(aasm::carried(pair, state.size(), graph.type(carry.carried),
                                  values(graph, graph.axes(carry.carried))));
  }
  const bool is_endless = count.constant_value() == aasm::highest(DType::I64);
  const Value has_second = is_endless ? truth_value(true) : pair * 2 + 1 < count;
  const Values first = take_step(pair * 2, state);
  const Values second = take_step(select(has_second, pair * 2 + 1, pair * 2), first);
  const Value goes_on = simplified(first[0] & has_second);

  std::vector<aasm::Carry> carries;
  for (std::size_t k = 0; k < state.size(); ++k) {
    const Value next = simplified(select(goes_on, second[k], first[k]));
    carries.push_back({state[k], {&graph, loop.carries()[k].init}, next});
  }
  carries[position].next = is_steady ? state[position] + simplified(words * 2)
                                     : first[position] + select(goes_on, second.back(), 0);
  return aasm::close_loop(pair, carries);
}

// The loop's results, or none if it stays as it is. A step draws `words`, which are at most `most`.
Values aligned(LoopNode loop, std::size_t position, Value words, std::int64_t most) {
  const std::optional<aasm::Bits> steady = steady_words(loop, words);
  const bool pairs =
      is_worth_pairing(*words.graph, loop, steady ? static_cast<std::int64_t>(*steady) : most);
  if (!steady) return pairs ? paired(loop, position, words, false) : Values();
  Values results = steadied(loop, position, like(words, *steady));
  const LoopNode even(*words.graph, aasm::ResultNode(results[0]).tuple());
  if (pairs) results = paired(even, position, like(words, *steady), true);
  results[position] = results.back();
  return results;
}

}  // namespace

std::unordered_map<NodeId, LoopNode> carried_positions(const aasm::Graph& graph, const Nodes& nodes,
                                                       const StreamPositions& positions) {
  std::unordered_set<NodeId> bases;
  std::unordered_map<NodeId, LoopNode> found;
  for (const NodeId id : nodes) {
    if (const auto word = aasm::match_element_word(graph, id)) {
      for (const auto& [term, factor] : positions.of(word->position).base) bases.insert(term);
    }
    if (const auto loop = aasm::match<LoopNode>(graph, id)) {
      for (const aasm::LoopCarry carry : loop->carries()) {
        if (bases.contains(carry.carried)) found.emplace(carry.carried, *loop);
      }
    }
  }
  return found;
}

Nodes align_steps(aasm::Graph& graph, aasm::NodeSpan roots, NodeId since) {
  const Nodes nodes = reachable_while(graph, roots, [&](NodeId id) { return id > since; });
  const StreamPositions positions(graph, nodes);
  const auto carried = carried_positions(graph, nodes, positions);
  aasm::Rewrite rewrite(graph);
  std::unordered_map<NodeId, Values> results;  // of each loop
  for (const NodeId root : roots) rewrite.set(root, root);
  for (const NodeId id : nodes) {
    for (const NodeId operand : graph.operands(id)) {
      if (operand <= since) rewrite.set(operand, operand);
    }
    rewrite.set(id, rewrite.rebuilt(id).id);
    note_copy(rewrite(id), id);
    if (const auto result = aasm::match<aasm::ResultNode>(graph, id)) {
      const Values& own = results[result->tuple()];
      if (!own.empty()) rewrite.set(id, own[result->member()].id);
    }
    const auto loop = aasm::match<LoopNode>(graph, id);
    for (std::size_t k = 0; loop && k < loop->carries().size(); ++k) {
      const aasm::LoopCarry carry = loop->carries()[k];
      if (!carried.contains(carry.carried)) continue;
      const StreamPosition after = positions.of(carry.next);
      if (!after.starts_at(carry.carried)) continue;
      Value words = constant(DType::U64, after.constant);
      for (const auto& [term, factor] : after.offset) words = words + Value{&graph, rewrite(term)};
      results[id] = aligned({graph, rewrite(id)}, k, words, after.most);
    }
  }
  return rewrite(roots);
}

}  // namespace catenc::front
