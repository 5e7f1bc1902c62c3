// Specialisation, or partial evaluation: makes a call's numbers and sizes constants of its program,
// since StableHLO's shapes are fixed. It also spells out ARS, which StableHLO lacks.
//
//   x * scale, over x.shape[0] elements        x * 0.5, over 1000 elements
#pragma once

#include <span>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::codegen {

// Every array is taken to be row-major. Throws the first early check that fails, and drops the
// others that are early.
aasm::Program specialise(const aasm::Program& program, std::span<const aasm::Argument> arguments);

}  // namespace catenc::codegen
