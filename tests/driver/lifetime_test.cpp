// Compiled code is freed with its program.
#include <catenc/program.h>
#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/catch.h"

namespace catenc {
namespace {

// Counted exactly, unlike resident memory, so that a short run can show a small leak.
struct Footprint {
  std::size_t heap = mallinfo2().uordblks;
  std::size_t code = 0;

  Footprint() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      std::size_t first = 0;
      std::size_t last = 0;
      char dash = 0;
      std::string permissions;
      std::istringstream(line) >> std::hex >> first >> dash >> last >> permissions;
      if (permissions.at(2) == 'x') code += last - first;
    }
  }
};

void compile_and_drop(int first, int count) {
  for (int k = first; k < first + count; ++k) {
    REQUIRE(compile("n + " + std::to_string(k))(1).item<int>() == k + 1);
  }
}

void check_flat(int count) {
  compile_and_drop(0, 20);
  const Footprint before;
  compile_and_drop(20, count);
  const Footprint after;
  CHECK(after.code == before.code);
  CHECK(after.heap < before.heap + 64'000);
}

TEST_CASE("compiling and dropping programs leaves memory flat") { check_flat(100); }

TEST_CASE("compiling and dropping 5,000 programs leaves memory flat", "[.long]") {
  check_flat(5000);
}

}  // namespace
}  // namespace catenc
