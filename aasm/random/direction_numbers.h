// The direction numbers of Sobol's sequence. Point i of a dimension is the xor of the numbers that
// the set bits of i choose.
//
// They are those of S. Joe and F. Y. Kuo, "Constructing Sobol sequences with better two-dimensional
// projections" (2008), as Boost.Random tabulates them under the Boost Software License 1.0.
#pragma once

#include <array>
#include <cstdint>

namespace catenc::aasm {

inline constexpr std::int64_t kSobolDimensions = 3667;
inline constexpr int kSobolIndexBits = 32;

// Each is a binary fraction with its first digit in bit 0, so number j is below 2^(j + 1).
std::array<std::uint32_t, kSobolIndexBits> direction_numbers(std::int64_t dimension);

}  // namespace catenc::aasm
