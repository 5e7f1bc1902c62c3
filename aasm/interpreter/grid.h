// The interpreter's value of a node: one scalar for each point of the axes that it varies with.
#pragma once

#include <cstddef>
#include <vector>

#include "aasm/graph/cancellation.h"
#include "aasm/graph/graph.h"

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

// Visits the points in order. One grid can take many seconds, so this can be cancelled.
template <class Visit>
void each_point(std::size_t count, Visit visit) {
  constexpr std::size_t kPointsPerCheck = 1 << 16;
  for (std::size_t point = 0; point < count; ++point) {
    if (point % kPointsPerCheck == 0) stop_if_cancelled();
    visit(point);
  }
}

// The grid whose element at each point is `element(point)`.
template <class Element>
Grid tabulate(const Domain& domain, Element element) {
  Grid grid{domain, {}};
  const std::size_t count = point_count(domain);
  grid.elements.reserve(count);
  each_point(count, [&](std::size_t point) { grid.elements.push_back(element(point)); });
  return grid;
}

// The index along one axis.
Grid count_along(Dimension dimension);

}  // namespace catenc::aasm::interpreter
