// Runs the z3 program on SMT-LIB scripts.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "support/catch.h"
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {

// The lines that it prints. The scripts are dealt out to a process for each CPU, so only the lines
// of one script are in order. There is no time limit on a query: no answer depends on the clock.
inline std::vector<std::string> run_z3(const std::vector<std::string>& scripts) {
  std::vector<std::string> shares(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  for (std::size_t k = 0; k < scripts.size(); ++k) shares[k % shares.size()] += scripts[k];
  const Shell shell;
  for (std::size_t k = 0; k < shares.size(); ++k)
    write_file(shell.path(fmt::format("{}.smt", k)), shares[k]);
  const Finished finished =
      shell(R"(for f in *.smt; do z3 -smt2 "$f" >"$f.out" & done; wait; cat *.out)");
  REQUIRE(finished.err.empty());
  REQUIRE(finished.status == 0);
  std::vector<std::string> lines;
  std::istringstream out(finished.out);
  for (std::string line; std::getline(out, line);) lines.push_back(line);
  return lines;
}

// The queries that Z3 did not answer as was due.
inline std::vector<std::string> z3_failures(const std::vector<std::string>& scripts) {
  std::size_t queries = 0;
  for (const std::string& script : scripts) {
    queries += static_cast<std::size_t>(occurrences("(check-sat", script));
  }
  const std::vector<std::string> lines = run_z3(scripts);
  REQUIRE(queries > 0);
  REQUIRE(lines.size() == 2 * queries);
  std::vector<std::string> failed;
  for (std::size_t k = 0; k < lines.size(); k += 2) {
    if (!lines[k].ends_with(": " + lines[k + 1])) failed.push_back(lines[k]);
  }
  return failed;
}

}  // namespace catenc::test
