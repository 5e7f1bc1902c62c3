#include "aasm/interpreter/grid.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace catenc::aasm::interpreter {
namespace {

// How far the grid's elements are apart along each dimension of the domain.
std::vector<std::size_t> strides_in(const Grid& grid, const Domain& domain) {
  std::vector<std::size_t> strides(domain.size());
  std::size_t stride = 1;
  for (std::size_t k = grid.domain.size(); k-- > 0;) {
    const auto found = std::ranges::find(domain, grid.domain[k]);
    if (found == domain.end()) throw std::logic_error("a value varies with a stray axis");
    strides[static_cast<std::size_t>(found - domain.begin())] = stride;
    stride *= found->extent;
  }
  return strides;
}

}  // namespace

std::size_t point_count(const Domain& domain) {
  std::size_t count = 1;
  for (const Dimension dimension : domain) {
    if (__builtin_mul_overflow(count, dimension.extent, &count)) {
      count = std::numeric_limits<std::size_t>::max();
    }
  }
  return count;
}

Spread::Spread(const Grid& grid, const Domain& domain)
    : grid_(&grid), step_(grid.domain.empty() ? 0 : 1) {
  if (grid.domain.empty() || grid.domain == domain) return;
  const std::vector<std::size_t> strides = strides_in(grid, domain);
  std::vector<std::size_t> index(domain.size());
  std::size_t offset = 0;
  copy_.reserve(point_count(domain));
  each_point(point_count(domain), [&](std::size_t /*point*/) {
    copy_.push_back(grid.elements[offset]);
    for (std::size_t k = domain.size(); k-- > 0;) {
      offset += strides[k];
      if (++index[k] < domain[k].extent) break;
      offset -= strides[k] * index[k];
      index[k] = 0;
    }
  });
}

Grid count_along(Dimension dimension) {
  return tabulate({dimension}, [](std::size_t point) { return point; });
}

}  // namespace catenc::aasm::interpreter
