#include "cli/bars.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "aasm/graph/types.h"

namespace catenc::cli {
namespace {

constexpr int kMostBins = 24;
constexpr std::size_t kBarWidth = 48;

long double read_decimal(const std::string& text) { return std::strtold(text.c_str(), nullptr); }

// A bar's width: 1, 2 or 5 times a power of ten.
struct Width {
  int multiple;
  int exponent;

  // A whole number of widths. It goes through decimal text, so that it is rounded only once.
  [[nodiscard]] long double times(long double count) const {
    return read_decimal(fmt::format("{:.0f}e{}", count * multiple, exponent));
  }
};

Width width_of_at_least(long double least) {
  const auto exponent = static_cast<int>(std::floor(std::log10(least)));
  for (const int multiple : {1, 2, 5}) {
    if (const Width width{multiple, exponent}; width.times(1) >= least) return width;
  }
  return {1, exponent + 1};
}

// A bar's label. It has more than 14 digits only if the edge needs them.
std::string edge_text(long double edge) {
  std::string text;
  for (int digits = 14; text.empty() || read_decimal(text) != edge; ++digits) {
    text = fmt::format("{:.{}g}", edge, digits);
  }
  return text;
}

// The least element of the bar with this edge. An element counts as the number that it is printed
// as: the f32 0.7 is a little below 0.7, and still belongs to the bar that has that label.
long double least_member(long double edge, DType type) {
  if (!aasm::is_float(type)) return edge;
  const aasm::Bits nearest = aasm::from_double(type, static_cast<double>(edge));
  const bool is_printed_so = read_decimal(aasm::to_text(type, nearest)) == edge;
  return is_printed_so ? aasm::to_double(type, nearest) : edge;
}

}  // namespace

Bars::Bars(long double low, long double high, DType type) {
  const bool floats = aasm::is_float(type);
  if (low == high) {
    const aasm::Bits bits = aasm::from_double(type, static_cast<double>(low));
    bars_.push_back({edge_text(floats ? read_decimal(aasm::to_text(type, bits)) : low), low});
    return;
  }
  const long double finest = floats ? std::max(-low, high) * 0x1p-53L : 1;
  const Width width = width_of_at_least(std::max((high - low) / kMostBins, finest));
  // The divisions round, so there is a bar to spare at each end.
  const long double first = std::floor(low / width.times(1)) - 1;
  const auto count = static_cast<int>(std::floor(high / width.times(1)) - first) + 2;
  for (int k = 0; k < count; ++k) {
    const long double edge = width.times(first + k);
    bars_.push_back({edge_text(edge), least_member(edge, type)});
  }
  // Bars that are narrower than a step of the type may begin out of order.
  for (std::size_t k = bars_.size() - 1; k > 0; --k) {
    bars_[k - 1].least = std::min(bars_[k - 1].least, bars_[k].least);
  }
}

void Bars::add(long double value) {
  ++std::prev(std::ranges::upper_bound(bars_, value, {}, &Bar::least))->count;
}

std::string Bars::text() const {
  std::span<const Bar> shown = bars_;
  while (shown.front().count == 0) shown = shown.subspan(1);
  while (shown.back().count == 0) shown = shown.first(shown.size() - 1);
  std::size_t label_width = 0;
  std::size_t most = 1;
  for (const Bar& bar : shown) {
    label_width = std::max(label_width, bar.label.size());
    most = std::max(most, bar.count);
  }
  std::string text;
  for (const Bar& bar : shown) {
    const std::string marks((bar.count * kBarWidth + most / 2) / most, '#');
    text += fmt::format("{:>{}} |{:<{}} {}\n", bar.label, label_width, marks, kBarWidth, bar.count);
  }
  return text;
}

}  // namespace catenc::cli
