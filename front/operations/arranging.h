// Views that several operations are made of.
#pragma once

#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

// The axes in the order given, or all of them, counted from the first.
std::vector<int> listed_axes(const Axes& axes, std::size_t rank);

// With the axes `from` at the places `to`, and the others in their old order.
Tensor move_axes(const Tensor& x, const std::vector<int>& from, const std::vector<int>& to);

// With new axes in front, until it has that many.
Tensor with_rank(const Tensor& x, int rank);

// Diagonal k of the last two axes, which cannot be written to.
Tensor diagonal_view(const Tensor& x, const Tensor& k);

}  // namespace catenc::front
