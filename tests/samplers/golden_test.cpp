// Users publish results that depend on these bits. A hash in tests/data/golden.tsv never changes;
// a new sampler adds rows.
#include <fmt/format.h>

#include <sstream>

#include "draws.h"
#include "support/catch.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// A hash like FNV-1a, a value at a time, of the elements' bits and then the counter.
std::string hash_of(const Program& program, Cipher cipher) {
  Generator generator(0x0123456789ABCDEF, cipher);
  generator.set_counter(0xFFFFFF00);
  const Array result = program(generator, arg("n", 2001));
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](std::uint64_t value) {
    hash = (hash ^ value ^ value >> 32) * 0x100000001B3;
  };
  for (std::int64_t k = 0; k < result.size(); ++k) {
    add(aasm::read_element(result.dtype(), result.bytes(), k));
  }
  add(generator.counter());
  return fmt::format("{:016x}", hash);
}

}  // namespace

TEST_CASE("every sampler gives the bits that it always has") {
  std::istringstream rows(read_file(source_path("tests/data/golden.tsv")));
  std::string row;
  std::getline(rows, row);
  int count = 0;
  for (; std::getline(rows, row); ++count) {
    const std::string text = row.substr(0, row.find('\t'));
    const Program reference = interpreted(text);
    constexpr std::array kCiphers{Cipher::Threefry, Cipher::Philox, Cipher::Ars};
    std::vector<std::string> hashes;
    for (const Cipher cipher : kCiphers) hashes.push_back(hash_of(reference, cipher));
    CHECK(fmt::format("{}\t{}\t{}\t{}", text, hashes[0], hashes[1], hashes[2]) == row);

    // Compiling is the slow part, so the CPU and the GPU each take every fifth row, and one cipher.
    if (count % 5 > 1) continue;
    CAPTURE(text);
    const std::size_t turn = count % kCiphers.size();
    CHECK(hash_of(compile(text, {count % 5 == 0 ? Backend::Llvm : Backend::Cuda}),
                  kCiphers[turn]) == hashes[turn]);
  }
  CHECK(count >= 188);
}
