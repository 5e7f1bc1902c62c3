// Where in the program each node was made. Nodes hold no positions, but their ids grow as the trace
// goes, so it is enough to be told each time that the position changes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "aasm/graph/graph.h"
#include "aasm/graph/source.h"

namespace catenc::front {

struct Place {
  aasm::Position position;
  std::string_view jump;  // what to call a jump there, if not by its operation: "argmax"
};

class Places {
 public:
  // The graph must outlive this.
  explicit Places(const aasm::Graph& graph) : graph_(&graph) {}

  // Where nodes are made from now on.
  [[nodiscard]] const Place& current() const { return places_.back(); }
  void move_to(Place place);

  // For a pass that builds a node again from other operands.
  void note_copy(aasm::NodeId copy, aasm::NodeId original);

  [[nodiscard]] const Place& of(aasm::NodeId id) const;

 private:
  void catch_up();

  const aasm::Graph* graph_;
  std::vector<Place> places_{Place{}};
  std::vector<std::uint32_t> numbers_;  // in `places_`, by node. Later nodes are at the last
};

}  // namespace catenc::front
