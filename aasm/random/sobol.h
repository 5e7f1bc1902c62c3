// Sobol points with Owen's scrambling, as words that a sampler can take in place of a cipher's.
// docs/random.md defines their bits, which are frozen.
//
// The top word of a point is a Call. Its own expansion suits any call of the program: it has the
// whole table of direction numbers, tests all 32 bits of the index, and encrypts a block in case
// the dimension is past the table. Few calls need all that, so a program records how far it
// reaches, and can be narrowed to the reach of the call in hand with no change to its bits:
//
//   sobol(d, i, key)       scramble(table[0, d] & mask(i) ^ ... ^ table[5, d] & mask(i >> 14))
//                          for up to 2^16 paths, with a table of 512 dimensions
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"
#include "aasm/graph/value.h"
#include "aasm/random/direction_numbers.h"

namespace catenc::aasm {

// The u32 words of one coordinate, the least significant first. `dimension` and its `key` are u64,
// and `index` is an i64 below 2^32.
Values sobol_words(Value dimension, Value index, Value key, int count);

// Stands for a number of dimensions that nothing bounds before the call.
inline constexpr double kUnboundedDimensions = 1e18;

// `counter`, marked with two f64 that are known before launch: the program's number of paths, and
// the most dimensions that it can take.
Value with_sobol_reach(Value counter, Value paths, Value dimensions);

// What a narrowed program provides for.
struct SobolLimits {
  int index_bits = kSobolIndexBits;
  std::int64_t dimensions = kSobolDimensions;
  bool goes_past_table = true;

  auto operator<=>(const SobolLimits&) const = default;
};

class SobolReach {
 public:
  // None unless the program's counter has that mark.
  static std::optional<SobolReach> of(const Program& program);

  [[nodiscard]] double dimensions(std::span<const Argument> arguments) const;

  // One of a few classes, so that calls of similar sizes share their code.
  [[nodiscard]] SobolLimits limits(std::span<const Argument> arguments) const;

 private:
  SobolReach(const Graph& graph, NodeId paths, NodeId dimensions)
      : graph_(&graph), paths_(paths), dimensions_(dimensions) {}

  const Graph* graph_;
  NodeId paths_;
  NodeId dimensions_;
};

// The same program for the calls within the limits, in a graph of its own.
Program narrow_sobol(Program program, const SobolLimits& limits);

}  // namespace catenc::aasm
