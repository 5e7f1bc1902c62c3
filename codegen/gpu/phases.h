// Barrier placement: decides which threads of a GPU block run each statement, and where they must
// wait for each other.
//
// The steps of a lanes loop are shared among the threads. Outside such loops every thread computes
// the same values, and the first alone writes to memory. A statement together with who runs it is a
// phase. A barrier goes between two phases if one writes memory that another thread uses in the
// other:
//
//   for i in lanes(4096): tile[i] = f(i)      Lanes
//                                             Barrier
//   for k in range(4096): s += tile[k]        First, which leaves s in the mailbox
//                                             Barrier
//                                             Fetch, of s
//   m = s / 4096                              Everyone
//   out[0] = m                                First
#pragma once

#include <vector>

#include "codegen/blueprint.h"

namespace catenc::codegen {

struct Phase {
  enum class Kind : std::uint8_t {
    Barrier,
    Everyone,  // each thread runs the statement
    First,     // the first thread runs it, and leaves a loop's results in the mailbox
    Fetch,     // each thread reads those results
    Lanes,     // each thread runs some of the loop's steps
    Loop,      // a loop around lanes loops: all go through the phases of its body together
  };

  Kind kind;
  const Statement* statement = nullptr;
  std::vector<Phase> body;
};

// The phases point into the block.
std::vector<Phase> cut_into_phases(const aasm::Graph& graph, const Blueprint& kernel,
                                   const Block& block);

// The mailbox is one more local than the blueprint has, with a 64-bit slot for each result.
inline Memory mailbox_of(const Blueprint& kernel) { return {true, kernel.locals.size()}; }

}  // namespace catenc::codegen
