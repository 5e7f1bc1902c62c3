// Built with -O3 -march=native, so that the peers get all that the compiler can give them.
#include "bench/jobs.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace catenc::bench {
namespace {

template <class Draw>
Peer standard_fill(std::string name, Draw draw) {
  return {std::move(name),
          [draw, engine = std::mt19937()](std::span<float> out, std::int64_t) mutable {
            for (float& value : out) value = static_cast<float>(draw(engine));
          }};
}

constexpr auto kShiftedWord = [](std::mt19937& engine) {
  return static_cast<float>(static_cast<std::int32_t>(engine() >> 8)) * 0x1p-24F;
};

Peer standard_european() {
  return {"std::normal_distribution",
          [engine = std::mt19937()](std::span<float> out, std::int64_t n) mutable {
            std::normal_distribution<float> normal;
            double total = 0;
            for (std::int64_t k = 0; k < n; ++k) {
              total += std::max(100 * std::exp(0.03F + 0.2F * normal(engine)) - 100, 0.0F);
            }
            out[0] = static_cast<float>(total / static_cast<double>(n));
          }};
}

}  // namespace

std::vector<Job> all_jobs() {
  return {
      {"uniform",
       "rand(n)",
       true,
       0.5,
       std::sqrt(1.0 / 12),
       {standard_fill("std::mt19937", kShiftedWord)}},
      {"normal",
       "randn(n)",
       true,
       0,
       1,
       {standard_fill("std::normal_distribution", std::normal_distribution<float>())}},
      {"gamma(2)",
       "gamma(2.0, 1.0, n)",
       true,
       2,
       std::sqrt(2.0),
       {standard_fill("std::gamma_distribution", std::gamma_distribution<float>(2))}},
      {"poisson(3)",
       "f32(poisson(3.0, n))",
       true,
       3,
       std::sqrt(3.0),
       {standard_fill("std::poisson_distribution", std::poisson_distribution<int>(3))}},
      {"poisson(100)",
       "f32(poisson(100.0, n))",
       true,
       100,
       10,
       {standard_fill("std::poisson_distribution", std::poisson_distribution<int>(100))}},
      // Black and Scholes's 10.4505836, not discounted.
      {"european",
       "mean(maximum(100 * exp(0.03 + 0.2 * randn(n)) - 100, 0))",
       false,
       10.4505836 * std::exp(0.05),
       15.5,
       {standard_european()}},
  };
}

}  // namespace catenc::bench
