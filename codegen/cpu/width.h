// Chooses the width of a lanes loop, or vectorisation factor: how many of its steps run at once.
//
// A cipher or a polynomial is one long chain, in which each instruction waits for the one before.
// So a vector is usually several registers wide, which gives the processor several chains to
// overlap. Counted in registers of 32-bit lanes, it has:
//
//   2           for a short body, which is bound by memory
//   8           for one that waits for the rounds of ARS, or tests each vector for a run
//   16          for a long body of 32-bit values, so that codegen/cpu/batch.h can overlap its parts
//   4           for any other long body, or one that holds a loop
//   8           the same, if much of it has repeating lanes, and so fills fewer registers
//   8 or 16     twice those, where the target has 32 registers and the body leaves them free
//   1, 2 or 4   where more would not repay its code: just enough that repeating lanes fill one
//
// It is halved while the sums of an inner loop, such as a matrix product's, overflow the registers.
#pragma once

#include "codegen/llvm/lanes.h"
#include "codegen/target.h"

namespace catenc::codegen {

// The 32-bit lanes of one register.
inline int register_lanes(const Target& target) { return target.vector_bits / 32; }

// A power of two, from 8 to kGrain. The loop has at most `steps` steps, and the loops around it
// enter it at most `entries` times.
int choose_width(const BodySummary& body, std::int64_t steps, double entries, const Target& target);

}  // namespace catenc::codegen
