// Opens the loops over a nest's axes. It applies the nest's window, and notes the loops that
// threads can share.
#pragma once

#include "codegen/lower/nest.h"

namespace catenc::codegen {

class DomainLoops {
 public:
  DomainLoops(Inliner& inliner, const Nest& nest, Sharing sharing)
      : inliner_(&inliner), nest_(&nest), sharing_(sharing) {}

  // How many indices of the axis the nest covers: as a tensor node, and inlined.
  [[nodiscard]] Value length(NodeId axis) const;
  [[nodiscard]] Value length(NodeId axis, const Bindings& bindings) const {
    return inliner_->value(length(axis).id, bindings);
  }
  // The bindings, with the axis at the given one of those.
  [[nodiscard]] Bindings at(NodeId axis, Value place, const Bindings& bindings) const;

  // Each of these opens a loop that threads may share, so it must lie in no other kind. The count
  // is a tensor node.
  void serial(Value count, const Bindings& bindings, const Builder::Body& body);
  void lanes(Value count, const Bindings& bindings, std::int64_t most_lanes,
             const Builder::Body& body);
  // A nest of loops, one for each axis.
  void over(aasm::NodeSpan axes, const Bindings& bindings,
            const std::function<void(const Bindings&)>& body);

  // The most lanes that are worth running at once along the traversal's axis.
  [[nodiscard]] std::int64_t most_lanes() const;

  [[nodiscard]] const std::vector<ParallelLoop>& parallel() const { return parallel_; }

 private:
  // Whether the nest stores a reduction's state of 64 bits, as that of a sum of f32 is.
  [[nodiscard]] bool has_wide_totals() const;
  std::optional<std::size_t> share(Value count, std::int64_t grain);

  Inliner* inliner_;
  const Nest* nest_;
  Sharing sharing_;
  std::vector<ParallelLoop> parallel_;
};

}  // namespace catenc::codegen
