// How large a program may be, for every reader. docs/limits.md states these. Each is far above real
// use, and low enough that a program past it is refused within two seconds and a gigabyte.
#pragma once

#include "aasm/graph/graph.h"
#include "aasm/graph/source.h"

namespace catenc::front {

inline constexpr std::size_t kMaxSourceBytes = 1'000'000;
inline constexpr std::size_t kMaxStableHloBytes = 256'000'000;  // a module holds its constants

// Of brackets, blocks, operators, regions or attributes. It bounds the recursion of a parser.
inline constexpr std::size_t kMaxNesting = 200;

inline constexpr std::size_t kMaxRank = 32;

// The expressions that inlining adds to a text, or a module's operations before and after it.
inline constexpr std::size_t kMaxInlined = 250'000;

// In the graph while it is traced.
inline constexpr std::size_t kMaxNodes = 1'000'000;

// Each throws an Error if its limit is passed.
void require_source_size(const aasm::Source& source, std::size_t limit);
void require_graph_size(const aasm::Graph& graph, const aasm::Position& position);

}  // namespace catenc::front
