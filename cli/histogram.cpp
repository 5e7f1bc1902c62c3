#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "aasm/types.h"
#include "cli/formats.h"

namespace catenc::cli {
namespace {

constexpr double kMostBins = 24;
constexpr std::size_t kBarWidth = 48;

std::string moments_text(std::span<const double> values) {
  const auto count = static_cast<long double>(values.size());
  long double sum = 0;
  for (const double value : values) sum += value;
  const long double mean = sum / count;
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return fmt::format("mean {:.6g}  std {:.6g}", static_cast<double>(mean),
                     static_cast<double>(std::sqrt(squares / count)));
}

// NumPy's linear rule. Each search starts where the last one ended, so all of them take linear
// time.
std::string quantiles_text(std::span<double> values) {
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
    const double above =
        below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
    text += fmt::format("{}{} {:.6g}", text.empty() ? "" : "  ", name,
                        std::lerp(*below, above, place - std::floor(place)));
    from = below;
  }
  return text;
}

// The least of 1, 2 and 5 times a power of ten that cuts the range into few enough bins.
double round_width(double low, double high) {
  const double least = std::max(high / kMostBins - low / kMostBins, 1e-300);
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

// Each bar is labelled with its lower edge.
std::string bars_text(std::span<const double> values, bool integers) {
  const auto [low, high] = std::ranges::minmax(values);
  const double width = std::max({round_width(low, high), integers ? 1.0 : 0.0,
                                 std::fabs(low) * 0x1p-50});  // finer edges are not distinct
  const double first = std::floor(low / width);
  const auto bin = [&](double value) {
    return static_cast<std::size_t>(std::floor(value / width) - first);
  };
  std::vector<std::size_t> counts(bin(high) + 1);
  for (const double value : values) ++counts[bin(value)];

  std::vector<std::string> labels;
  std::size_t label_width = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const double edge = low == high ? low : (first + static_cast<double>(k)) * width;
    label_width = std::max(label_width, labels.emplace_back(fmt::format("{:.14g}", edge)).size());
  }
  const std::size_t most = std::ranges::max(counts);
  std::string text;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const std::string bar((counts[k] * kBarWidth + most / 2) / most, '#');
    text += fmt::format("{:>{}} |{:<{}} {}\n", labels[k], label_width, bar, kBarWidth, counts[k]);
  }
  return text;
}

}  // namespace

std::string histogram_text(const Array& array) {
  const Array copy = array.astype(DType::F64);
  const std::span all(copy.data<double>(), static_cast<std::size_t>(copy.size()));
  const auto others = std::ranges::partition(all, [](double x) { return std::isfinite(x); });
  const std::span finite = all.first(all.size() - others.size());

  std::string text = fmt::format("count {}", all.size());
  if (!others.empty()) {
    const auto nans = std::ranges::count_if(others, [](double x) { return std::isnan(x); });
    text += fmt::format(" ({} nan and {} infinite are left out)", nans, std::ssize(others) - nans);
  }
  if (finite.empty()) return text + "\n";
  text += "  " + moments_text(finite) + "\n";
  text += quantiles_text(finite) + "\n";
  return text + bars_text(finite, !aasm::is_float(array.dtype()));
}

}  // namespace catenc::cli
