#include "front/limits.h"

#include <fmt/format.h>

namespace catenc::front {

void require_source_size(const aasm::Source& source, std::size_t limit) {
  if (source.text.size() <= limit) return;
  throw Error(fmt::format("{} has {} bytes, and the limit is {} MB; pass data as a .npy file",
                          source.name, source.text.size(), limit / 1'000'000));
}

void require_graph_size(const aasm::Graph& graph, const aasm::Position& position) {
  if (graph.size() <= kMaxNodes) return;
  throw aasm::error_at(position,
                       fmt::format("the program is too large: its graph has over {} nodes; repeat "
                                   "work with a loop, not by writing it out",
                                   kMaxNodes));
}

}  // namespace catenc::front
