// choice, permuted and shuffle.
#include <numeric>

#include "check_fit.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// Of the rank among `b` outcomes, of which the wrong sampler moves a share `c` to the first.
void check_even(const std::string& rank, double outcomes) {
  check_fit(rank + "\nwhere(bernoulli(c, n), i64(a), rank % i64(b))", uniform_integers,
            {{{0, outcomes, 0}, {0, outcomes, 0.02}}});
}

// The first places of a Fisher-Yates shuffle, whose partners are those of the manual.
Reals shuffled_by_hand(std::int64_t population, std::int64_t count) {
  const Reals offsets =
      numbers_of("randint(0, n - arange(k))", {arg("n", population), arg("k", count)});
  Reals items(static_cast<std::size_t>(population));
  std::iota(items.begin(), items.end(), 0);
  for (std::size_t t = 0; t < offsets.size(); ++t)
    std::swap(items[t], items[t + static_cast<std::size_t>(offsets[t])]);
  items.resize(offsets.size());
  return items;
}

}  // namespace

TEST_CASE("choice is even over any number of items, in its low digits too") {
  check_fit("choice(b, n) + i64(a)", uniform_integers,
            {{{0, 6}, {0, 7}},
             {{0, 0x1p32 - 1}, {0, 0x0.fcp32}},
             {{0, 0x1p32}, {0, 0x0.fcp32}},
             {{0, 0x3p61}, {0, 0x2.f8p61}}});
  check_even("rank = choice(3 * 2**61, n)", 3);
}

TEST_CASE("choice follows p, with replacement and without") {
  check_fit("choice([0, 10, 20, 30], n, p=[a, 0, b, 1 - a - b])",
            [](long double x, const Reals& p) { return x < 20   ? p[0]
                                                       : x < 30 ? p[0] + p[1]
                                                                : 1; },
            {{{0.7, 0.2}, {0.7, 0.21}}, {{0.001, 0.5}, {0.002, 0.5}}});
  // The ordered pair (i, j) is 3 i + j, and has probability p[i] p[j] / (1 - p[i]).
  const Law pairs = [](long double x, const Reals& given) {
    const Reals p{given[0], given[1], 1 - given[0] - given[1]};
    double sum = 0;
    for (std::size_t k = 0; k <= static_cast<std::size_t>(x); ++k)
      sum += k / 3 == k % 3 ? 0 : p[k / 3] * p[k % 3] / (1 - p[k / 3]);
    return sum;
  };
  check_fit(
      "x = zeros(n, i64)\n"
      "for t in range(n): x[t] = choice(3, 2, False, [a, b, 1 - a - b]) @ array([3, 1])\n"
      "x",
      pairs, {{{0.7, 0.2}, {0.7, 0.21}}});
}

TEST_CASE("choice without replacement is a Fisher-Yates shuffle, by each of its methods") {
  const Program general = compile("choice(n, k, replace=False)");
  for (const auto& [n, k] : {std::pair{1, 1},
                             {9, 0},
                             {5, 5},
                             {16, 16},
                             {52, 5},
                             {80, 16},
                             {17, 17},
                             {3000, 3000},
                             {3000, 2999},
                             {3000, 750},
                             {3000, 749},
                             {100'000, 20'000}}) {
    CAPTURE(n, k);
    const Reals expected = shuffled_by_hand(n, k);
    Generator generator(0);
    CHECK(Array(general(generator, arg("n", n), arg("k", k))).to_vector<double>() == expected);
    if (n > 100) continue;
    const std::string sizes = std::to_string(n) + ", " + std::to_string(k);
    CHECK(numbers_of("choice(" + sizes + ", replace=False)") == expected);
  }
  // A population that depends on data gets no array, so here the chains of swaps are long.
  CHECK(numbers_of("choice(n[0], 3000, replace=False)", {arg("n", Array::of(Reals{3000}))}, {}) ==
        shuffled_by_hand(3000, 3000));
}

TEST_CASE("a few items of a huge population need no array") {
  for (const std::string count : {"5", "k"}) {
    const std::string text = "k = m; x = sort(choice(n, " + count +
                             ", replace=False)); x.size, all(diff(x) > 0), x[0] > 2**32";
    CHECK(numbers_of(text, {arg("n", 4'000'000'000'000'000'000), arg("m", 5)}, {}) ==
          Reals{5, 1, 1});
  }
}

TEST_CASE("choice takes slices along an axis, and a list keeps its digits") {
  CHECK(outcome_of("choice(arange(24).reshape(2, 4, 3), (5, 2), axis=1)") ==
        outcome_of("arange(24).reshape(2, 4, 3)[:, choice(4, (5, 2))]"));
  CHECK(numbers_of("choice(zeros((3, 4))).shape, choice(zeros(0), 0).shape") == Reals{4, 0});
  CHECK(numbers_of("f64(choice([0.1, 0.1]))") == Reals{0.1});
}

TEST_CASE("permuted gives each line an even order of its own") {
  const std::string rank =
      "\nrank = 6 * p[:, 0] + 2 * (p[:, 1] - (p[:, 1] > p[:, 0])) + (p[:, 2] > p[:, 3])";
  check_even("p = permuted(broadcast_to(arange(4), (n, 4)), 1)" + rank, 24);
  check_even("p = permuted(broadcast_to(arange(4)[:, None], (4, n)), 0).T" + rank, 24);
  check_even("rank = permuted(broadcast_to(arange(i64(b)), (n, i64(b))), 1)[:, 3]", 64);
}

TEST_CASE("permuted ranks the keys of a short line and sorts those of a long one") {
  const Program general = compile("permuted(broadcast_to(arange(n), (3, n)), 1)");
  for (const int n : {0, 1, 2, 64, 65, 300}) {
    CAPTURE(n);
    const std::string start = "n = " + std::to_string(n) + "; ";
    const Reals expected =
        numbers_of(start + (n <= 64 ? "argsort(permutation(n, 3))" : "permutation(n, 3)"));
    Generator generator(0);
    CHECK(Array(general(generator, arg("n", n))).to_vector<double>() == expected);
    CHECK(numbers_of(start + "permuted(broadcast_to(arange(n), (3, n)), 1)") == expected);
  }
}

TEST_CASE("shuffle and permuted write in place, through views") {
  const std::string x = "x = arange(12).reshape(3, 4); ";
  CHECK(outcome_of(x + "shuffle(x, 1); x") == outcome_of(x + "x[:, permutation(4)]"));
  CHECK(outcome_of(x + "shuffle(x[1]); x") == outcome_of(x + "x[1] = x[1][permutation(4)]; x"));
  CHECK(outcome_of(x + "permuted(x, out=x); x") == outcome_of("permutation(12).reshape(3, 4)"));
}

TEST_CASE("numpy.random's older functions give the bits of the samplers that they stand for") {
  const std::pair<std::string, std::string> calls[] = {
      {"rand(2, 3)", "rand(2, 3, dtype=f64)"},
      {"randn(3)", "randn(3, dtype=f64)"},
      {"random_sample(3)", "rand(3, dtype=f64)"},
      {"ranf()", "rand(dtype=f64)"},
      {"sample((1, 2))", "rand(1, 2, dtype=f64)"},
      {"uniform(5, 1, 3)", "uniform(1, 5, 3, f64)"},
      {"randint(9, size=5)", "randint(0, 9, 5, i64)"},
      {"random_integers(9, size=5)", "randint(1, 10, 5, i64)"},
      {"permutation([5, 6, 7])", "permutation(3) + 5"},
  };
  for (const auto& [theirs, ours] : calls)
    CHECK(outcome_of("import numpy as np; np.random." + theirs) == outcome_of(ours));
}

TEST_CASE("a choice that cannot be made is an error that says why") {
  const std::pair<std::string, std::string> refused[] = {
      {"choice(0)", "at least one item"},
      {"choice(-3, 2)", "at least one item"},
      {"choice(2.5)", "whole number"},
      {"choice(3, 4, replace=False)", "cannot take 4 of 3"},
      {"choice(3, 3, False, [0.5, 0.5, 0])", "only 2 have a p above 0"},
      {"choice(3, p=[0.5, 0.5])", "2 probabilities for 3 items"},
      {"choice(2, p=[1, 2])", "divide it by its sum"},
      {"choice(2, p=[[0.5, 0.5]])", "one axis"},
      {"permuted([1, 2], out=[1, 2])", "changed in place"},
      {"shuffle(randn())", "at least one axis"},
      {"permuted(zeros(3), out=zeros(4))", "'out' must have the shape (3,)"},
      {"random(3, f64, zeros(3))", "an array of f64"},
      {"integers(3, dtype=f32)", "integers or bools"},
  };
  for (const auto& [text, message] : refused) CHECK_THAT(error_of(text), has(message));
}
