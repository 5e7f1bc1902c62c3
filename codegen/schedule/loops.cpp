#include "codegen/schedule/loops.h"

#include <algorithm>
#include <unordered_set>

namespace catenc::codegen {

using namespace aasm;

namespace {

// `axis == index`, for a scalar index that moves with the step.
std::optional<Pin> as_pin(const Graph& graph, NodeId term, NodeId step) {
  if (graph.op(term) != Op::Eq) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const Pin pin{graph.operand(term, side), graph.operand(term, 1 - side)};
    if (graph.op(pin.axis) == Op::Axis && graph.axes(pin.index).empty() &&
        graph.varies_with(pin.index, step)) {
      return pin;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<LoopCarry> carries_of(const Graph& graph, NodeId loop) {
  const NodeSpan in = graph.operands(loop);
  std::vector<LoopCarry> carries;
  for (std::size_t k = 1; k < in.size(); k += 3) carries.push_back({in[k], in[k + 1], in[k + 2]});
  return carries;
}

std::vector<Pin> written_slice(const Graph& graph, NodeId loop, const LoopCarry& carry) {
  const bool stops_as_one = graph.axes(graph.operand(loop, 1)).empty();
  if (!stops_as_one || graph.op(carry.next) != Op::Select ||
      graph.operand(carry.next, 2) != carry.carried) {
    return {};
  }
  std::vector<Pin> pins;
  Nodes others{graph.operand(carry.next, 1)};
  std::unordered_set<NodeId> seen;
  for (Nodes terms{graph.operand(carry.next, 0)}; !terms.empty();) {
    const NodeId term = terms.back();
    terms.pop_back();
    if (!seen.insert(term).second) continue;
    if (graph.op(term) == Op::And) {
      terms.insert(terms.end(), graph.operands(term).begin(), graph.operands(term).end());
    } else if (const auto pin = as_pin(graph, term, graph.operand(loop, 0));
               pin && std::ranges::count(pins, pin->axis, &Pin::axis) == 0) {
      pins.push_back(*pin);
    } else {
      others.push_back(term);
    }
  }
  std::erase_if(pins, [&](const Pin& pin) {
    return std::ranges::any_of(others, [&](NodeId id) { return graph.varies_with(id, pin.axis); });
  });
  return pins;
}

bool is_counted(const Graph& graph, NodeId loop) {
  const LoopCarry go = carries_of(graph, loop)[0];
  const auto is_true = [&](NodeId id) { return graph.constant_value(id) == Bits{1}; };
  return is_true(go.init) && (is_true(go.next) || go.next == go.carried);
}

bool lies_within(const Graph& graph, NodeId carried, NodeSpan variables) {
  return std::ranges::all_of(graph.operands(carried).subspan(1), [&](NodeId axis) {
    return std::ranges::find(variables, axis) != variables.end();
  });
}

Nodes sources_of(const Graph& graph, NodeId result) {
  const NodeId tuple = graph.operand(result, 0);
  if (graph.op(tuple) != Op::Loop)
    return {graph.operands(tuple).begin() + 1, graph.operands(tuple).end()};
  Nodes sources;
  for (const LoopCarry& carry : carries_of(graph, tuple)) {
    if (lies_within(graph, carry.carried, graph.free(result)))
      sources.insert(sources.end(), {carry.init, carry.next});
  }
  return sources;
}

Nodes scans_along(const Graph& graph, NodeId axis, NodeSpan values) {
  Nodes scans;
  Nodes pending(values.begin(), values.end());
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!graph.varies_with(id, axis) || !seen.insert(id).second) continue;
    NodeSpan in = graph.operands(id);
    if (graph.op(id) == Op::Result && graph.op(in[0]) == Op::Loop) {
      std::ranges::copy(sources_of(graph, id), std::back_inserter(pending));
      continue;
    }
    if (graph.op(id) == Op::Scan && in[0] == axis) scans.push_back(id);
    if (graph.op(id) == Op::At) {
      for (std::size_t k = 1; k < in.size(); k += 2) {
        if (in[k] == axis) {
          in = in.subspan(1);  // beneath this, the axis stands for another index
          break;
        }
      }
    }
    pending.insert(pending.end(), in.begin(), in.end());
  }
  std::ranges::sort(scans);
  return scans;
}

}  // namespace catenc::codegen
