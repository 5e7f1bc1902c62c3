#include "front/stablehlo/windows.h"

#include <algorithm>
#include <utility>

namespace catenc::front::stablehlo {

void require_window(const Site& site, const Integers& sizes, const Tensor& x) {
  const auto fits = [](std::int64_t size, std::int64_t extent) {
    return 0 <= size && size <= extent;
  };
  if (!std::ranges::equal(sizes, x.shape, fits)) {
    site.fail("the window {} does not fit in a {}", to_text({x.element(), sizes}),
              to_text(x.type()));
  }
}

Value offset_by(Value index, Value start) {
  if (index.constant_value() == aasm::Bits{0}) return start;
  return start.constant_value() == aasm::Bits{0} ? index : index + start;
}

Windows::Windows(const Site& site, const WindowKeys& keys, Tensor starts, const Integers& stacked)
    : simplifier_(&site.simplifier()),
      starts_(std::move(starts)),
      rank_(site.operand(0).rank()),
      window_(site.dimensions(keys.window, stacked.size())),
      batch_(others(stacked.size(), window_)),
      operand_batching_(site.dimensions(keys.operand_batching, rank_)),
      indices_batching_(site.dimensions(keys.indices_batching, starts_.rank())),
      start_map_(site.dimensions(keys.start_map, rank_)),
      spanned_(others(rank_, joined(site.dimensions(keys.dropped, rank_), operand_batching_))),
      vector_(site.has("index_vector_dim") ? site.dimension("index_vector_dim", starts_.rank() + 1)
                                           : 0),
      sizes_(rank_, 1) {
  site.require(aasm::is_integer(starts_.element()), "the indices must be integers");
  if (vector_ == starts_.rank())
    starts_ = reshape(*simplifier_, starts_, joined(starts_.shape, {1}));
  listing_ = others(starts_.rank(), {static_cast<std::int64_t>(vector_)});
  site.require(starts_.shape[vector_] == std::ssize(start_map_),
               "each index vector needs one index for each dimension that it starts");
  site.require(pick(starts_.shape, listing_) == pick(stacked, batch_),
               "the indices do not have the shape of the batch dimensions");
  site.require(spanned_.size() == window_.size(),
               "the window dimensions do not account for the operand's");
  site.require(
      pick(site.operand(0).shape, operand_batching_) == pick(starts_.shape, indices_batching_) &&
          std::ranges::count(indices_batching_, vector_) == 0 &&
          std::ranges::find_first_of(start_map_, operand_batching_) == start_map_.end(),
      "the batching dimensions do not match");
  place(sizes_, spanned_, pick(stacked, window_));
}

Values Windows::locate(
    const Values& index,
    const std::function<Value(Value start, std::size_t dimension)>& admit) const {
  aasm::Graph& graph = *starts_.value.graph;
  Values which(starts_.rank());
  place(which, listing_, pick(index, batch_));
  Values located(rank_, i64(graph, 0));
  place(located, spanned_, pick(index, window_));
  place(located, operand_batching_, pick(which, indices_batching_));
  for (std::int64_t k = 0; const std::int64_t mapped : start_map_) {
    const auto dimension = static_cast<std::size_t>(mapped);
    which[vector_] = i64(graph, k++);
    located[dimension] =
        offset_by(located[dimension], admit(starts_.at(*simplifier_, which), dimension));
  }
  return located;
}

}  // namespace catenc::front::stablehlo
