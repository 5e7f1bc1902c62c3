// The words of a stream, and how draws share them out.
#include <cmath>
#include <random>
#include <set>

#include "draws.h"
#include "reference_ars.h"
#include "support/catch.h"
#include "support/processors.h"
#include "support/random123.h"

using namespace catenc;
using namespace catenc::test;
using std::uint32_t;
using std::uint64_t;

namespace {

std::vector<uint32_t> reference_words(Cipher cipher, uint64_t seed, uint64_t block,
                                      std::size_t count) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  std::vector<uint32_t> words;
  for (; words.size() < count; ++block) {
    if (cipher == Cipher::Ars) {
      const auto out = reference_ars(seed, block);
      words.insert(words.end(), out.begin(), out.end());
    } else {
      std::vector<uint32_t> counter{low(block), low(block >> 32)};
      if (cipher == Cipher::Philox) counter.resize(4);
      const auto out = random123_block({low(seed), low(seed >> 32)}, counter);
      words.insert(words.end(), out.begin(), out.end());
    }
  }
  words.resize(count);
  return words;
}

uint64_t pair(const std::vector<uint32_t>& words, std::size_t k) {
  return words[2 * k] | uint64_t{words[2 * k + 1]} << 32;
}

uint64_t words_in_block(Cipher cipher) { return cipher == Cipher::Threefry ? 2 : 4; }

}  // namespace

TEST_CASE("bits are Random123's, across the carries of the counter") {
  if (lacks_random123()) return;
  const Cipher cipher = GENERATE(Cipher::Threefry, Cipher::Philox, Cipher::Ars);
  const Options way = GENERATE(from_range(every_way()));
  const Program program = compile("bits(n)", way);
  std::mt19937_64 seeds(7);
  for (const uint64_t counter :
       {0ULL, 0xFFFFFFFDULL, 0xFFFFFFFFULL, 0x100000001ULL, ~40ULL, ~0ULL}) {
    for (const std::size_t n : {0, 1, 2, 3, 9, 64, 1001}) {
      const uint64_t seed = seeds();
      CAPTURE(cipher, way.backend, way.cpu, seed, counter, n);
      Generator generator(seed, cipher);
      generator.set_counter(counter);
      CHECK(program(generator, arg("n", n)).to_vector<uint32_t>() ==
            reference_words(cipher, seed, counter, n));
      const uint64_t size = words_in_block(cipher);
      CHECK(generator.counter() == counter + (n + size - 1) / size);
    }
  }
}

TEST_CASE("the streams begin with their published words") {
  CHECK(numbers_of("bits(2)") == Reals{0x6b200159, 0x99ba4efe});
  Generator standard(20111115, Cipher::Philox);
  CHECK(compile("bits(10000)")(standard).to_vector<uint32_t>().back() == 1955073260);
}

TEST_CASE("each element takes the words that the manual gives it") {
  if (lacks_random123()) return;
  using Wide = unsigned __int128;
  const Cipher cipher = GENERATE(Cipher::Threefry, Cipher::Philox, Cipher::Ars);
  const std::vector<uint32_t> w = reference_words(cipher, 99, 0, 4 * 35);
  const auto draw = [&](const std::string& text) -> Array {
    Generator generator(99, cipher);
    return interpreted(text)(generator);
  };
  const auto top = draw("bits((5, 7), u8)").to_vector<uint64_t>();
  const auto wide = draw("bits((5, 7), u64)").to_vector<uint64_t>();
  const auto single = draw("rand(5, 7)").to_vector<double>();
  const auto twice = draw("rand(5, 7, dtype=f64)").to_vector<double>();
  const auto small = draw("randint(-5, 2000000001, 35)").to_vector<std::int64_t>();
  const auto full = draw("randint(0, 2**32, 35, u32)").to_vector<uint64_t>();
  const auto large = draw("randint(3, 18000000000000000001, 35, u64)").to_vector<uint64_t>();
  for (std::size_t k = 0; k < 35; ++k) {
    CHECK(top[k] == w[k] >> 24);
    CHECK(wide[k] == pair(w, k));
    CHECK(single[k] == std::ldexp(w[k] >> 8, -24));
    CHECK(twice[k] == std::ldexp(static_cast<double>(pair(w, k) >> 11), -53));
    CHECK(small[k] == -5 + static_cast<std::int64_t>(Wide{pair(w, k)} * 2000000006 >> 64));
    CHECK(full[k] == w[2 * k + 1]);
    const Wide span = 17999999999999999998ULL;
    const Wide product = pair(w, 2 * k + 1) * span + (pair(w, 2 * k) * span >> 64);
    CHECK(large[k] == 3 + static_cast<uint64_t>(product >> 64));
  }
}

TEST_CASE("a draw advances the counter by its words, whatever its parameters are") {
  const std::pair<const char*, uint64_t> draws[] = {
      {"rand(3, 3)", 9},
      {"randn(9, dtype=f64)", 18},
      {"uniform(1, 2, 9, f16)", 9},
      {"bernoulli(1, 9)", 9},
      {"dropout(ones(9, f64), 0.1)", 9},
      {"stochastic_round(ones(9), f64)", 9},
      {"randint(0, 2, 9, u8)", 18},
      {"randint(0, 2, 9, i64)", 36},
      {"truncated_normal(-2, 2, 9)", 18},
      {"truncated_normal(8, 9, 9, dtype=f64)", 18},
      {"gamma(0.1, 1, 9)", 18},
      {"beta(1, 1, 9, f64)", 18},
      {"poisson(0, 9)", 18},
      {"poisson(1e9, 9)", 18},
      {"binomial(100, 0.5, 9)", 18},
      {"categorical(zeros((9, 100)))", 18},
      {"permutation(3, 3)", 18},
      {"jax.normal(jax.key(0), 9)", 0},
  };
  for (const Cipher cipher : {Cipher::Threefry, Cipher::Philox, Cipher::Ars}) {
    for (const auto& [text, words] : draws) {
      CAPTURE(cipher, text);
      Generator generator(3, cipher);
      interpreted(text)(generator);
      CHECK(generator.counter() == (words + words_in_block(cipher) - 1) / words_in_block(cipher));
    }
  }
}

TEST_CASE("a draw can be cut in two at a block's edge") {
  for (const std::string call :
       {"normal(0, 1, ", "gamma(0.5, 1, ", "poisson(50, ", "randint(0, 9, "}) {
    CAPTURE(call);
    CHECK(numbers_of("concatenate([" + call + "12), " + call + "12)])") ==
          numbers_of(call + "24)"));
  }
}

TEST_CASE("a tensor of parameters gives each element what its scalar would") {
  const std::pair<std::string, std::vector<std::string>> samplers[] = {
      {"gamma(p, 1, 60, f32)", {"0.25", "1.0", "300.0"}},
      {"beta(p, 2, 60, f32)", {"0.25", "1.0", "300.0"}},
      {"poisson(p, 60)", {"0.0", "3.0", "1e6"}},
      {"binomial(200, p, 60)", {"0.03125", "0.5", "0.9375"}},
      {"truncated_normal(p, 9, 60, dtype=f32)", {"-2.0", "0.5", "6.0"}},
      {"bernoulli(p, 60)", {"0.0", "0.25", "1.0"}},
      {"randint(p, 1000, 60)", {"-7", "0", "999"}},
  };
  for (const auto& [text, each] : samplers) {
    CAPTURE(text);
    const Reals mixed = compiled_numbers_of("p = array([" + each[0] + ", " + each[1] + ", " +
                                            each[2] + "])[arange(60) % 3]; " + text);
    for (std::size_t k = 0; k < 3; ++k) {
      const Reals alone = numbers_of("p = " + each[k] + "; " + text);
      for (std::size_t i = k; i < 60; i += 3) CHECK(mixed[i] == alone[i]);
    }
  }
}

TEST_CASE("a child's seed is a block of the stream that the split constant selects") {
  if (lacks_random123()) return;
  const Cipher cipher = GENERATE(Cipher::Threefry, Cipher::Philox, Cipher::Ars);
  std::set<uint64_t> seeds;
  for (const uint64_t seed : {0ULL, 5ULL, 0x100000005ULL}) {
    for (const uint64_t index : {0ULL, 1ULL, 0x100000000ULL, ~0ULL}) {
      Generator parent(seed, cipher);
      parent.set_counter(77);
      const Generator child = parent.split(index);
      CHECK(child.seed() == pair(reference_words(cipher, seed ^ 0x6A09E667F3BCC908, index, 2), 0));
      CHECK(child.counter() == 0);
      CHECK(child.cipher() == cipher);
      seeds.insert(child.seed());
    }
  }
  CHECK(seeds.size() == 12);
}

TEST_CASE("a fill is its sampler in the target's logical order") {
  CHECK(numbers_of("x = full((3, 4, 5), 0.0); x.rand_(); x") == numbers_of("rand(3, 4, 5)"));
  const std::pair<std::string, std::string> fills[] = {
      {"uniform_(-1, 3)", "uniform(-1, 3, (8, 8), T)"},
      {"normal_(1, 2)", "normal(1, 2, (8, 8), T)"},
      {"random_(-2, 2)", "randint(-2, 2, (8, 8), T)"},
      {"bernoulli_(0.3)", "bernoulli(0.3, (8, 8))"},
  };
  for (const std::string type : {"f16", "bf16", "f32", "f64"}) {
    for (const auto& [fill, sampler] : fills) {
      CAPTURE(type, fill);
      CHECK(numbers_of("x = empty((8, 8), " + type + "); x.T." + fill + "; x.T") ==
            numbers_of("T = " + type + "; " + sampler));
    }
  }
}
