// Counts the scalar operations that the text of `catenc emit c` executes, by adding a counter to
// each of its statements, compiling it and running it. It knows nothing of the plan behind the
// text.
//
//   y[i] = min_i64(a + 1, b);          operations += 3; y[i] = min_i64(a + 1, b);
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/shell.h"

namespace catenc::test {

// An operator, a call and a subscript each count as one, as does a loop's step. A cast is free.
class CountedC {
 public:
  // A run that takes more is cut short, and gives a count just above this.
  static constexpr std::uint64_t kMostOperations = 2'000'000'000;

  // The entry function is catenc_run, and has this many parameters of the program's, all scalars.
  CountedC(const std::string& source, std::size_t parameters);

  // With a seed and a counter of 0. Throws if the call fails.
  [[nodiscard]] std::uint64_t operations(std::span<const double> arguments) const;

 private:
  Shell shell_;
};

}  // namespace catenc::test
