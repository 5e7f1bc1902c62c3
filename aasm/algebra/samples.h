// Each atom's value at a few fixed inputs. Most inequalities that the algebra asks about are false,
// and a counterexample among these shows that far sooner than a failed proof would. No result rests
// on them: they can only stop a proof from being tried.
#pragma once

#include <span>

#include "aasm/algebra/atoms.h"

namespace catenc::aasm::algebra {

// For an atom whose arguments have theirs. `number` seeds those of an unknown.
Samples samples_of(const Atoms& atoms, const Atom& atom, std::size_t number);

// Whether the goal is negative at an input where no assumed sum is.
bool has_counterexample(const Atoms& atoms, const Sum& goal, std::span<const Sum> assumed);

}  // namespace catenc::aasm::algebra
