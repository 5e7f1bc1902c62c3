#include "aasm/random/ciphers.h"

#include <random>
#include <sstream>

#include "support/catch.h"
#include "support/paths.h"
#include "support/random123.h"
#include "support/run.h"

using namespace catenc;
using namespace catenc::aasm;
using namespace catenc::test;

namespace {

using Words = std::vector<std::uint32_t>;

// A counter of two words selects Threefry, and one of four Philox.
Words encrypt(const Words& key, const Words& counter) {
  Graph graph;
  Values v;
  for (const Words& words : {key, counter}) {
    for (const std::uint32_t word : words) v.push_back(constant(graph, DType::U32, word));
  }
  const auto evaluated = [](const auto& block) {
    Words words;
    for (const Value word : block) {
      words.push_back(static_cast<std::uint32_t>(test::elements_of(word)[0]));
    }
    return words;
  };
  if (counter.size() == 2) return evaluated(threefry2x32(v[0], v[1], v[2], v[3]));
  return evaluated(philox4x32(v[0], v[1], v[2], v[3], v[4], v[5]));
}

Words ars_words(decltype(&ars) form, DType type, const Words& key, const Words& counter) {
  Graph graph;
  const auto wide = [&](const Words& x) {
    return constant(graph, DType::U64, x[0] | Bits{x[1]} << 32);
  };
  Words words;
  while (words.size() < 4) {
    const Value place = constant(graph, DType::U64, words.size() * 32 / width(type));
    const Bits word = test::elements_of(form(wide(key), wide(counter), place, type))[0];
    for (int shift = 0; shift < width(type); shift += 32)
      words.push_back(static_cast<std::uint32_t>(word >> shift));
  }
  return words;
}

Words parse_words(const std::string& text) {
  std::istringstream stream(text);
  Words words;
  for (std::uint32_t word = 0; stream >> std::hex >> word;) words.push_back(word);
  return words;
}

}  // namespace

TEST_CASE("the ciphers give their known answers") {
  std::istringstream table(test::read_file(test::source_path("tests/data/ciphers.tsv")));
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    std::istringstream row(line);
    std::array<std::string, 5> fields;  // cipher, name, key, counter, output
    for (std::string& field : fields) std::getline(row, field, '\t');
    INFO(line);
    const Words key = parse_words(fields[2]);
    const Words counter = parse_words(fields[3]);
    if (fields[0] != "ars4x32-7") {
      CHECK(encrypt(key, counter) == parse_words(fields[4]));
      continue;
    }
    for (const auto form : {ars, ars_by_tables}) {
      for (const DType type : {DType::U32, DType::U64})
        CHECK(ars_words(form, type, key, counter) == parse_words(fields[4]));
    }
  }
  CHECK(rows == 32);
}

TEST_CASE("Threefry and Philox equal Random123 on random keys and counters") {
  if (lacks_random123()) return;
  std::mt19937 engine(1);
  const auto word = [&] { return static_cast<std::uint32_t>(engine()); };
  for (int trial = 0; trial < 50; ++trial) {
    const Words k{word(), word()};
    const Words c{word(), word(), word(), word()};
    CHECK(encrypt(k, {c[0], c[1]}) == random123_block(k, {c[0], c[1]}));
    CHECK(encrypt(k, c) == random123_block(k, c));
  }
}
