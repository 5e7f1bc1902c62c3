#include "front/stablehlo/sliding.h"

#include <algorithm>

namespace catenc::front::stablehlo {

std::int64_t Window::count(std::int64_t unpadded) const {
  const std::int64_t slack = padding.extent(unpadded) - (product({size - 1, dilation}) + 1);
  return slack < 0 ? 0 : slack / stride + 1;
}

Value Window::locate(Simplifier& simplifier, Value window, Value element) const {
  const Value start = affine(simplifier, window, stride, 0);
  return size > 1 ? start + affine(simplifier, element, dilation, 0) : start;
}

std::vector<Window> windows_of(const Site& site, const Integers& sizes,
                               std::string_view operand_key, std::string_view window_key) {
  const std::size_t rank = sizes.size();
  const Integers strides = site.integers("window_strides", rank, 1);
  const Integers dilations = site.integers(window_key, rank, 1);
  const Integers spacings = site.integers(operand_key, rank, 1);
  const Integers edges = site.integers("padding", 2 * rank, 0);
  std::vector<Window> windows;
  for (std::size_t k = 0; k < rank; ++k) {
    site.require(std::min({sizes[k], strides[k], dilations[k], spacings[k]}) > 0,
                 "window dimensions, strides and dilations must be positive");
    windows.push_back(
        {sizes[k], strides[k], dilations[k], {edges[2 * k], edges[2 * k + 1], spacings[k]}});
  }
  site.require(product(sizes) <= kMaxElements, "a window may have 2^48 elements");
  return windows;
}

}  // namespace catenc::front::stablehlo
