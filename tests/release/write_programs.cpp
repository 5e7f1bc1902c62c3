// usage: write_programs FIRST_SEED
// Hands the random programs of tests/fuzz to scripts/compare-release: a line of JSON for each seed,
// until the reader closes the pipe.
#include <iostream>
#include <nlohmann/json.hpp>

#include "fuzz/programs.h"

int main(int argc, char** argv) {
  using namespace catenc::fuzz;
  if (argc != 2) {
    std::cerr << "usage: write_programs FIRST_SEED\n";
    return 2;
  }
  for (std::uint64_t seed = std::stoull(argv[1]); std::cout; ++seed) {
    Choices choices(seed);
    const std::string text = random_program(choices, seed % 7 == 0 ? Size::Large : Size::Small);
    std::cout << nlohmann::json{{"seed", seed}, {"text", text}} << '\n';
  }
}
