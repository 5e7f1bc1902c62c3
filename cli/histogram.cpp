#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aasm/graph/types.h"
#include "cli/bars.h"
#include "cli/formats.h"

namespace catenc::cli {
namespace {

template <class T>
std::string moments_text(std::span<T> values) {
  const auto count = static_cast<long double>(values.size());
  long double sum = 0;
  for (const long double value : values) sum += value;
  const long double mean = sum / count;
  long double drift = 0;  // from the rounding of the mean, which matters if the values are close
  long double squares = 0;
  for (const long double value : values) {
    drift += value - mean;
    squares += (value - mean) * (value - mean);
  }
  const long double variance = std::max(squares - drift * drift / count, 0.0L) / count;
  return fmt::format("mean {:.6g}  std {:.6g}", static_cast<double>(mean),
                     static_cast<double>(std::sqrt(variance)));
}

// NumPy's linear rule. Each search starts where the last one ended, so all of them take linear
// time.
template <class T>
std::string quantiles_text(std::span<T> values) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kLevels{{{"min", 0},
                                                                        {"1%", 0.01},
                                                                        {"25%", 0.25},
                                                                        {"50%", 0.5},
                                                                        {"75%", 0.75},
                                                                        {"99%", 0.99},
                                                                        {"max", 1}}};
  std::string text;
  auto from = values.begin();
  for (const auto& [name, level] : kLevels) {
    const double place = level * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
    std::nth_element(from, below, values.end());
    const T above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
    text += fmt::format("{}{} {:.6g}", text.empty() ? "" : "  ", name,
                        std::lerp(static_cast<double>(*below), static_cast<double>(above),
                                  place - std::floor(place)));
    from = below;
  }
  return text;
}

// T holds each of the array's elements exactly.
template <class T>
std::string histogram_of(const Array& array) {
  const Array copy = array.astype(dtype_of<T>());
  const std::span all(copy.data<T>(), static_cast<std::size_t>(copy.size()));
  const auto others = std::ranges::partition(all, [](T x) { return std::isfinite(x); });
  const std::span finite = all.first(all.size() - others.size());

  std::string text = fmt::format("count {}", all.size());
  if (!others.empty()) {
    const auto nans = std::ranges::count_if(others, [](T x) { return std::isnan(x); });
    text += fmt::format(" ({} nan and {} infinite are left out)", nans, std::ssize(others) - nans);
  }
  if (finite.empty()) return text + "\n";
  text += "  " + moments_text(finite) + "\n";
  text += quantiles_text(finite) + "\n";
  const auto [low, high] = std::ranges::minmax(finite);
  Bars bars(low, high, array.dtype());
  for (const T value : finite) bars.add(value);
  return text + bars.text();
}

}  // namespace

std::string histogram_text(const Array& array) {
  if (aasm::is_float(array.dtype())) return histogram_of<double>(array);
  return aasm::is_signed(array.dtype()) ? histogram_of<std::int64_t>(array)
                                        : histogram_of<std::uint64_t>(array);
}

}  // namespace catenc::cli
