// Pearson's test of a sample against an exact distribution.
#pragma once

#include <functional>
#include <span>

// The probability that the sampler gives x or less, for an x that it can give.
using Distribution = std::function<double(double x)>;

// The p-value. The first fiftieth of the sample only places the bins: 32 of equal weight, and ever
// finer ones towards both ends. A NaN, or a value in a bin of no probability, gives 0.
double fit(std::span<const double> sample, const Distribution& distribution);
