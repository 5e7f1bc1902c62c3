// Tests a sampler's fit with right parameters, and that the same test rejects slightly wrong ones.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "draws.h"

namespace catenc::test {

// The distribution function, given the parameters.
using Law = std::function<double(long double x, const Reals& parameters)>;

struct Case {
  Reals right;
  Reals wrong;
};

// The text draws `n` values, with parameters named a, b, c and d.
void check_fit(const std::string& text, const Law& law, const std::vector<Case>& cases,
               bool rounds_down = false);

inline double share(long double part, long double all) {
  return static_cast<double>(std::clamp(part / all, 0.0L, 1.0L));
}

inline double uniform_integers(long double x, const Reals& p) {
  return share(x + 1 - p[0], p[1] - p[0]);
}

inline const std::vector<std::string> kWide{"f32", "f64"};

}  // namespace catenc::test
