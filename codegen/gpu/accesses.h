// Read and write sets: which arrays and cells a part of a blueprint touches.
#pragma once

#include <set>

#include "codegen/blueprint.h"

namespace catenc::codegen {

// Whether it is one scalar that the host keeps, so that a GPU function takes it as a parameter.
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
