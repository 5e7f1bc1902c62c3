#include "codegen/storage/traversal.h"

#include <algorithm>

namespace catenc::codegen {

using namespace aasm;

Nodes with_fastest(Nodes axes, NodeId fastest) {
  std::erase(axes, fastest);
  axes.push_back(fastest);
  return axes;
}

NodeId Traversals::longest(const Nodes& axes) const {
  if (axes.size() == 1) return axes[0];
  auto found =
      std::find_if(axes.rbegin(), axes.rend(), [&](NodeId a) { return sizes_.is_long(a); });
  if (found == axes.rend())
    found = std::find_if(axes.rbegin(), axes.rend(), [&](NodeId a) { return !sizes_.is_short(a); });
  return found == axes.rend() ? axes.back() : *found;
}

std::optional<NodeId> Traversals::better_lanes(NodeId value, NodeId lanes) const {
  const Nodes& lookups = measures_.of(value).lookup_axes;
  if (std::ranges::count(lookups, lanes) == 0) return std::nullopt;
  Nodes others = graph_.axes(value);
  std::erase_if(others, [&](NodeId axis) { return std::ranges::count(lookups, axis) > 0; });
  if (others.empty() || sizes_.is_short(longest(others))) return std::nullopt;
  return longest(others);
}

Traversal Traversals::of_value(NodeId value, const Nodes& domain, NodeId fastest) const {
  if (domain.size() == 1) return {fastest};
  const Measure& measure = measures_.of(value);
  if (const auto better = better_lanes(value, fastest); better && !measure.scan)
    return along(*better);
  const bool is_row_major = fastest == domain.back();
  if (measure.is_plain && (measure.rank == domain.size() || measure.rank == 0) && is_row_major &&
      !measure.is_carried) {
    return {.lanes = fastest, .flattens = true};
  }
  Nodes candidates = domain;
  if (measure.scan) {
    // Each lane scans a row of its own, unless the rows are long and lie in order.
    const NodeId scanned = ReduceNode(graph_, *measure.scan).axis();
    std::erase(candidates, scanned);
    if (scanned == fastest && (sizes_.is_long(scanned) || sizes_.is_short(longest(candidates))))
      return {fastest};
    if (scanned == fastest) return along(longest(candidates));
  }
  // One flat loop wastes no word, and does not scatter what it stores. It gathers what is broadcast
  // along a row, which costs little only if that is hoisted out of a loop over steps.
  const bool runs_loop = graph_.op(value) == Op::Result;
  if (measure.is_light && is_row_major && !measure.is_carried &&
      (measure.is_periodic || runs_loop) && !sizes_.is_long(fastest)) {
    return {.lanes = fastest,
            .flattens = true,
            .is_periodic = !runs_loop && sizes_.is_surely_within(fastest, kLongestMedium)};
  }
  // A store across the lanes costs little beside a reduction in each of them.
  const bool suffices =
      measure.is_light || !is_row_major ? !sizes_.is_short(fastest) : sizes_.is_long(fastest);
  return along(suffices ? fastest : longest(candidates));
}

bool Traversals::has_own_lanes(ReduceNode reduction) const {
  const Nodes kept = graph_.axes(reduction.id());
  if (kept.empty()) return true;
  const NodeId axis = reduction.axis();
  const auto position = [&](NodeId id) { return AxisNode(graph_, id).position(); };
  const bool is_last = position(axis) < position(kept.back());
  const bool scans = std::ranges::any_of(reduction.elements(), [&](NodeId element) {
    const std::optional<NodeId> scan = measures_.of(element).scan;
    return scan && ReduceNode(graph_, *scan).axis() == axis;
  });
  if (std::ranges::any_of(reduction.elements(),
                          [&](NodeId element) { return better_lanes(element, axis).has_value(); }))
    return false;
  // Lanes along the kept axis suit any order, as long as that axis fills them.
  if (scans || (reduction.order() != Order::Strided && !reduction.reducer().any_order))
    return scans && sizes_.is_short(longest(kept)) && sizes_.is_long(axis);
  return (is_last && sizes_.length(axis) == Length::Long) ||
         sizes_.length(axis) > sizes_.length(longest(kept));
}

Nodes Traversals::private_axes(ReduceNode product, std::size_t factor) const {
  Nodes axes = graph_.axes(product.id());
  std::erase_if(
      axes, [&](NodeId axis) { return graph_.varies_with(product.elements()[1 - factor], axis); });
  return axes;
}

bool Traversals::is_blocked(ReduceNode reduction) const {
  return reduction.reducer().kind == ReducerKind::Dot && reduction.elements().size() == 2 &&
         !private_axes(reduction, 0).empty() && !private_axes(reduction, 1).empty() &&
         measures_.of(reduction.id()).lookup_axes.empty() && !sizes_.is_short(reduction.axis());
}

Traversal Traversals::of_reduction(ReduceNode reduction, std::optional<NodeId> fastest) const {
  if (has_own_lanes(reduction)) return {};
  const bool is_product = is_blocked(reduction);
  Nodes candidates = graph_.axes(reduction.id());
  const NodeId row = is_product ? private_axes(reduction, 0).back() : NodeId{};
  const NodeId column = is_product ? private_axes(reduction, 1).back() : NodeId{};
  if (is_product)
    std::erase_if(candidates, [&](NodeId axis) { return axis != row && axis != column; });
  const bool suffices = fastest && std::ranges::count(candidates, *fastest) > 0 &&
                        (*fastest == candidates.back() && !is_product ? sizes_.is_long(*fastest)
                                                                      : !sizes_.is_short(*fastest));
  const NodeId lanes = suffices ? *fastest : longest(candidates);
  Traversal traversal = along(better_lanes(reduction.id(), lanes).value_or(lanes));
  if (is_product) traversal.blocked = traversal.lanes == row ? column : row;
  return traversal;
}

}  // namespace catenc::codegen
