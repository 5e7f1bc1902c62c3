// The interpreter's value of a node: one scalar for each point of the axes that it varies with.
#pragma once

#include <cstddef>
#include <vector>

#include "aasm/graph.h"

namespace catenc::aasm::interpreter {

struct Dimension {
  NodeId axis;
  std::size_t extent;

  bool operator==(const Dimension&) const = default;
};

// Its points are numbered row-major.
using Domain = std::vector<Dimension>;

// Saturates instead of overflowing.
std::size_t point_count(const Domain& domain);

struct Grid {
  Domain domain;
  std::vector<Bits> elements;
};

// A grid read at the points of a domain that has all of its axes, in any order, and maybe others.
class Spread {
 public:
  Spread(const Grid& grid, const Domain& domain);

  Bits operator[](std::size_t point) const {
    return copy_.empty() ? grid_->elements[point * step_] : copy_[point];
  }

 private:
  const Grid* grid_;
  std::size_t step_;
  std::vector<Bits> copy_;  // only where neither step 0 nor step 1 will do
};

// The grid whose element at each point is `element(point)`.
template <class Element>
Grid tabulate(const Domain& domain, Element element) {
  Grid grid{domain, std::vector<Bits>(point_count(domain))};
  for (std::size_t point = 0; point < grid.elements.size(); ++point) {
    grid.elements[point] = element(point);
  }
  return grid;
}

// The index along one axis.
Grid count_along(Dimension dimension);

}  // namespace catenc::aasm::interpreter
