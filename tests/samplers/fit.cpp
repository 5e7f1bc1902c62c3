#include "fit.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "exact.h"

namespace {

// Bins are merged until they expect this many, so that the statistic follows its limit law.
constexpr double kLeastExpected = 40;

std::vector<double> bin_edges(std::span<const double> pilot) {
  std::vector<double> sorted(pilot.begin(), pilot.end());
  std::ranges::sort(sorted);
  std::vector<double> edges;
  for (std::size_t k = 1; k < 32; ++k) edges.push_back(sorted[sorted.size() * k / 32]);
  for (std::size_t k = 1; k < sorted.size() / 32; k *= 3) {
    edges.push_back(sorted[k - 1]);
    edges.push_back(sorted[sorted.size() - k]);
  }
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

struct Bin {
  double observed = 0;
  double expected = 0;
};

}  // namespace

double fit(std::span<const double> sample, const Distribution& distribution) {
  if (std::ranges::any_of(sample, [](double x) { return std::isnan(x); })) return 0;
  const std::vector<double> edges = bin_edges(sample.first(sample.size() / 50));
  sample = sample.subspan(sample.size() / 50);

  std::vector<double> counts(edges.size() + 1);
  for (const double x : sample) {
    std::size_t bin = 0;
    for (std::size_t step = 32; step > 0; step /= 2) {
      bin += bin + step <= edges.size() && edges[bin + step - 1] < x ? step : 0;
    }
    ++counts[bin];
  }

  std::vector<Bin> bins(1);
  double below = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const double through = k < edges.size() ? distribution(edges[k]) : 1;
    if (counts[k] > 0 && !(through > below)) return 0;
    if (bins.back().expected >= kLeastExpected) bins.emplace_back();
    bins.back().observed += counts[k];
    bins.back().expected += (through - below) * static_cast<double>(sample.size());
    below = through;
  }
  if (bins.size() > 1 && bins.back().expected < kLeastExpected) {
    bins[bins.size() - 2].observed += bins.back().observed;
    bins[bins.size() - 2].expected += bins.back().expected;
    bins.pop_back();
  }

  double statistic = 0;
  for (const auto& [observed, expected] : bins) {
    statistic += (observed - expected) * (observed - expected) / expected;
  }
  // A single bin tests nothing, so it must not pass.
  if (bins.size() == 1) return 0;
  return exact::chi_squared_tail(statistic, static_cast<double>(bins.size() - 1));
}
