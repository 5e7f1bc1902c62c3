// Values that the folder knows the facts of and nothing more, and that the interpreter can list.
#pragma once

#include <vector>

#include "aasm/graph/structure.h"

namespace catenc::test {

// The entries, along the axis at `position`.
inline aasm::Value listed(aasm::Graph& graph, DType type, const std::vector<aasm::Bits>& entries,
                          std::size_t position = 0) {
  aasm::ConstantTable table{type, std::vector<std::byte>(entries.size() * aasm::size_of(type))};
  std::int64_t count = 0;
  for (const aasm::Bits entry : entries)
    aasm::write_element(type, table.bytes.data(), count++, entry);
  const aasm::Value index = aasm::axis(position, aasm::constant(graph, DType::I64, count));
  return {&graph, graph.make(aasm::Op::Table, type, {index.id}, graph.add_table(std::move(table)))};
}

}  // namespace catenc::test
