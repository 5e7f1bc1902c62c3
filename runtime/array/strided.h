// Arrays with any strides: walking them in logical order, copying them, and finding overlaps.
#pragma once

#include <catenc/array.h>

#include <functional>

#include "aasm/graph/types.h"

namespace catenc::runtime {

inline constexpr std::size_t kMaxRank = 32;

// The lowest and the highest address of a non-empty array.
std::pair<std::int64_t, std::int64_t> address_range(const Array& array);

// Visits the elements in row-major order.
void each_element(const Array& array, const std::function<void(aasm::Bits)>& visit);

// The shapes are equal and the memory is disjoint. Converts if the types differ.
void copy_elements(const Array& from, const Array& to);

// Whether two indices, of one array or of the two, name the same byte. Exact, but for strides so
// tangled that a bounded search cannot tell, which count as overlapping.
bool overlaps_itself(const Array& array);
bool overlap(const Array& first, const Array& second);

}  // namespace catenc::runtime
