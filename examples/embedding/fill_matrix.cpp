// Fills the caller's own column-major matrix in place, from a program given as text.
#include <catenc/catenc.h>

#include <iostream>
#include <vector>

namespace ct = catenc;

int main() try {
  constexpr std::int64_t kRows = 3;
  constexpr std::int64_t kColumns = 4;
  std::vector<float> storage(kRows * kColumns);
  const auto matrix = ct::Array::view(storage.data(), {kRows, kColumns}, {1, kRows});

  const ct::Program fill = ct::compile("def main(x, spread=1.0):\n  x.normal_(0, spread)");
  ct::Generator generator(42);
  fill(generator, matrix, ct::arg("spread", 0.5));
  std::cout << matrix << '\n';
} catch (const ct::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
