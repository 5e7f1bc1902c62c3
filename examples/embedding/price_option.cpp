// Prices a European call at two volatilities, with one compilation.
#include <catenc/catenc.h>

#include <iostream>

namespace ct = catenc;

int main() {
  const auto price = ct::jit([](const ct::Tensor& paths, const ct::Tensor& sigma) {
    const auto spot = 100 * ct::exp(0.05 - sigma * sigma / 2 + sigma * ct::randn({paths}));
    const auto payoff = ct::exp(-0.05) * ct::maximum(spot - 100, 0);
    return std::tuple(ct::mean(payoff), ct::stddev(payoff) / ct::sqrt(paths));
  });

  ct::Generator generator(42);
  for (const double sigma : {0.2, 0.3}) {
    const auto [value, error] = price(generator, 1'000'000, sigma);
    std::cout << "sigma " << sigma << ": " << value << " +- " << error << '\n';
  }
}
