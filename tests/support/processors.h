// The instruction sets that tests can run on this machine.
#pragma once

#include <catenc/options.h>

#include <string>
#include <vector>

#include "runtime/jit/processor.h"

namespace catenc::test {

// The host, and those that it can stand in for of: no AES, AES-NI at each width of vector, and VAES
// at 256 bits, by either maker.
inline std::vector<std::string> runnable_processors() {
  std::vector<std::string> names{""};
  for (const char* name :
       {"x86-64", "haswell", "goldmont", "skylake", "skylake-avx512", "alderlake", "znver3"}) {
    if (runtime::find_processor(name).missing.empty()) names.emplace_back(name);
  }
  return names;
}

// Those, and every other back end.
inline std::vector<Options> every_way() {
  std::vector<Options> ways{
      {.backend = Backend::Interpreter}, {.backend = Backend::C}, {.backend = Backend::Cuda}};
  for (const std::string& name : runnable_processors()) ways.push_back({.threads = 2, .cpu = name});
  return ways;
}

}  // namespace catenc::test
