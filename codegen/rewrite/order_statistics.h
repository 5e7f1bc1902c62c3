// The two selection algorithms of selection.h, as loops of the graph.
#pragma once

#include "aasm/graph/structure.h"

namespace catenc::codegen {

// Each gives, for each of the ranks, the element of x that a stable sort along the axis puts there.
// A rank is an i64 below the axis's extent, and has none of x's axes.

// What is known of a rank that saves bisecting for it.
struct RankHint {
  bool is_last = false;
  // It is that rank or the next, or else the first after the last. That one follows none.
  std::optional<std::size_t> follows;
};

// `count_type` is an integer type that holds the extent.
aasm::Values select_by_bisection(aasm::Value x, aasm::Value axis, const aasm::Values& ranks,
                                 const std::vector<RankHint>& hints, DType count_type);

struct RadixPlan {
  std::int64_t batch;  // the elements that are taken at a time
  bool is_stored;      // if not, x must lie in no loop
  bool is_for_gpu;
};

// x has no other axis.
aasm::Values select_by_radix(aasm::Value x, aasm::Value axis, const aasm::Values& ranks,
                             const RadixPlan& plan);

}  // namespace catenc::codegen
