// Cuts a block of a blueprint into phases between barriers, for the threads of one GPU block.
//
// Lanes loops are shared out among the threads. Outside them all threads compute the same values,
// and the first alone writes to memory.
#pragma once

#include <set>

#include "codegen/blueprint.h"

namespace catenc::codegen {

struct Phase {
  enum class Kind : std::uint8_t {
    Barrier,
    Everyone,  // each thread runs the statement
    First,     // the first thread runs it, and posts its results if it is a loop
    Fetch,     // each thread takes those results
    Lanes,     // each thread runs some of the loop's steps
    Loop,      // all go round the loop together, through the phases of its body
  };

  Kind kind;
  const Statement* statement = nullptr;
  std::vector<Phase> body;
};

// The phases point into the block.
std::vector<Phase> cut_into_phases(const aasm::Graph& graph, const Blueprint& kernel,
                                   const Block& block);

// The local, beyond the blueprint's own, through which results are posted.
inline Memory mailbox_of(const Blueprint& kernel) { return {true, kernel.locals.size()}; }

// Whether the host's frame holds the value, so that a GPU function has it as a parameter.
inline bool is_cell(const Plan& plan, Memory memory) {
  return !memory.is_local && plan.buffers[memory.number].is_in_frame();
}

struct Accesses {
  std::set<Memory> reads;
  std::set<Memory> writes;

  void add(const aasm::Graph& graph, const Statement& statement);
  void add(const Accesses& other);
};

Accesses accesses_of(const aasm::Graph& graph, const Block& block);

}  // namespace catenc::codegen
