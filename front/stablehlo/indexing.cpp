// The slices and gathers whose indices are data. A window that is out of range is moved into it.
#include <algorithm>

#include "front/stablehlo/windows.h"

namespace catenc::front::stablehlo {
namespace {

// The scalar operands from `first` on, as the start of a window of these sizes in operand 0.
Values window_start(const Site& site, std::size_t first, const Integers& sizes) {
  const Tensor& x = site.operand(0);
  require_window(site, sizes, x);
  site.require(site.operands().size() == first + x.rank(), "it needs an index for each dimension");
  Values start;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    const Tensor& index = site.operand(first + k);
    if (!index.shape.empty() || !aasm::is_integer(index.element())) {
      site.fail("an index must be an integer scalar, not a {}", to_text(index.type()));
    }
    start.push_back(clamp_index(site.simplifier(), index.value, x.shape[k] - sizes[k]));
  }
  return start;
}

Tensors dynamic_slice(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers sizes = site.integers("slice_sizes", x.rank());
  const Values start = window_start(site, 1, sizes);
  return site.produce({x.element(), sizes}, [&](Values index) {
    std::ranges::transform(index, start, index.begin(), offset_by);
    return x.at(site.simplifier(), index);
  });
}

Tensors dynamic_update_slice(Site& site) {
  const Tensor& x = site.operand(0);
  const Tensor& update = site.operand(1);
  site.require(update.element() == x.element(), "the update has another element type");
  const Values start = window_start(site, 2, update.shape);
  if (product(update.shape) == 0) return {x};
  return site.produce(x.type(), [&](Values index) {
    std::optional<Value> inside;
    for (std::size_t k = 0; k < x.rank(); ++k) {
      if (update.shape[k] == x.shape[k]) continue;
      const Value offset = index[k] - start[k];
      const Value holds =
          update.shape[k] == 1 ? index[k] == start[k] : cast(offset, DType::U64) < update.shape[k];
      inside = inside ? *inside & holds : holds;
      index[k] = clamp_index(site.simplifier(), offset, update.shape[k] - 1);
    }
    return inside ? select(*inside, update.at(site.simplifier(), index), x.value) : update.value;
  });
}

constexpr WindowKeys kGather{"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                             "start_indices_batching_dims", "start_index_map"};

Tensors gather(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers& shape = site.result().shape;
  const Windows windows(site, kGather, site.operand(1), shape);
  const Integers sizes = site.integers("slice_sizes", x.rank());
  require_window(site, sizes, x);
  site.require(sizes == windows.sizes() || product(shape) == 0,
               "slice_sizes does not agree with the result's shape");
  return site.produce({x.element(), shape}, [&](const Values& index) {
    return x.at(site.simplifier(), windows.locate(index, [&](Value start, std::size_t k) {
      return clamp_index(site.simplifier(), start, x.shape[k] - sizes[k]);
    }));
  });
}

}  // namespace

void add_indexing(Translations& table) {
  table["stablehlo.dynamic_slice"] = {kAny, dynamic_slice};
  table["stablehlo.dynamic_update_slice"] = {kAny, dynamic_update_slice};
  table["stablehlo.gather"] = {2, gather};
}

}  // namespace catenc::front::stablehlo
