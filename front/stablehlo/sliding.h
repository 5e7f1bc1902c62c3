// The sliding windows of reduce_window, select_and_scatter and convolution.
#pragma once

#include <string_view>
#include <vector>

#include "front/stablehlo/padding.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// How the windows lie along one axis.
struct Window {
  std::int64_t size;
  std::int64_t stride;
  std::int64_t dilation;
  Padding padding;

  bool operator==(const Window&) const = default;

  // How many there are along an axis of this extent.
  [[nodiscard]] std::int64_t count(std::int64_t unpadded) const;

  // Where an element of a window lies along the padded axis.
  [[nodiscard]] Value locate(Simplifier& simplifier, Value window, Value element) const;
};

// For each axis, from the site's attributes. The keys name those that dilate the operand and the
// window.
std::vector<Window> windows_of(const Site& site, const Integers& sizes,
                               std::string_view operand_key = "base_dilations",
                               std::string_view window_key = "window_dilations");

}  // namespace catenc::front::stablehlo
