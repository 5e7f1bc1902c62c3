// Proves linear inequalities, by Fourier-Motzkin elimination. Each is a sum that is said to be at
// least 0. An atom's definition is brought in when its turn comes to be eliminated:
//
//   x - x / 8 * 8 >= 0          since 8 * (x / 8) <= x
//   max(a, b) - b >= 0          whichever of the two it is
//
// The work is bounded, so a true inequality may go unproved.
#pragma once

#include <optional>
#include <span>

#include "aasm/algebra/atoms.h"

namespace catenc::aasm::algebra {

bool proves(const Atoms& atoms, const Sum& goal, std::span<const Sum> assumed = {});

// Whether the test holds, if it or its opposite can be proved.
std::optional<bool> decide(const Atoms& atoms, const Sum& test, std::span<const Sum> assumed = {});

// Whether the sum is proved to be a value of the type.
bool fits(const Atoms& atoms, const Sum& sum, DType type);

// What holds exactly where the test does not.
inline Sum opposite(const Sum& test) { return -test - 1; }

}  // namespace catenc::aasm::algebra
