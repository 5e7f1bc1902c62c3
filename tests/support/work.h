// How many scalar operations a program in the language takes, compiled and interpreted. The counts
// are exact and the same on every machine, so a test can bound them where it could not bound a
// time.
//
//   const Work work("def main(n=10): return sum(rand(n))");
//   work.compiled({{"n", 1000}}) <= 2 * work.interpreted({{"n", 1000}})
//
// To count what another build compiles, such as the release, set CATENC_COUNTED to its command.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aasm/graph/program.h"
#include "support/counted_c.h"

namespace catenc::test {

// Values for some integer parameters. The others keep their defaults.
using Sizes = std::map<std::string, std::int64_t>;

class Work {
 public:
  // The text has a `main` whose parameters all have a number as their default. Throws an Error if
  // the front end refuses it.
  explicit Work(std::string text);

  // Of the printed C, which is compiled at the first call: see support/counted_c.h.
  [[nodiscard]] std::uint64_t compiled(const Sizes& sizes) const;

  // Of the folded graph: see aasm/interpreter/interpreter.h. Throws an Error if the call fails.
  [[nodiscard]] std::uint64_t interpreted(const Sizes& sizes) const;

 private:
  [[nodiscard]] std::vector<aasm::Bits> arguments(const Sizes& sizes) const;

  std::string text_;
  std::vector<aasm::Bits> defaults_;
  aasm::Program folded_;
  mutable std::optional<CountedC> counted_;
};

}  // namespace catenc::test
