// Finds *obstacles*: work on all the paths that is left in a part or in the rest, such as the sort
// in `median(x)`. The results would be right, but would come no sooner than on one machine, so the
// call is refused with the reason.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "codegen/shards/sizes.h"
#include "codegen/storage/storage.h"

namespace catenc::codegen {

// The longest axis that the shards share.
struct Paths {
  aasm::NodeId axis;
  std::set<aasm::NodeId> kept;  // the extents of the axes that the reductions over it keep
};

class Obstacles {
 public:
  // Without paths nothing is shared, and any tensor is an obstacle.
  Obstacles(const aasm::Graph& graph, const Sizes& sizes, std::optional<Paths> paths);

  // Each gives the reason. `narrowed` are the extents of the part's own share of the paths. A
  // program's mere length is no reason to refuse it, so what that would store does not count.
  [[nodiscard]] std::optional<std::string> in_part(const aasm::Program& part,
                                                   aasm::NodeSpan narrowed) const;
  [[nodiscard]] std::optional<std::string> in_rest(const aasm::Program& rest) const;

  // Whether the part, as it will be scheduled, does work on all the paths.
  [[nodiscard]] bool slow_down(const aasm::Program& part, aasm::NodeSpan narrowed) const;

 private:
  [[nodiscard]] std::optional<std::string> first_in(const aasm::Program& part,
                                                    aasm::NodeSpan narrowed,
                                                    LongBodies long_bodies) const;
  [[nodiscard]] bool spans_paths(const aasm::Nodes& axes) const;

  const aasm::Graph* graph_;
  const Sizes* sizes_;
  std::optional<Paths> paths_;
  aasm::Nodes factors_;  // the nodes that the number of paths is computed from
};

}  // namespace catenc::codegen
