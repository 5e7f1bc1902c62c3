// stablehlo.convolution, as a sum over each window and each feature of its group.
#include <algorithm>

#include "front/algorithms/reducers.h"
#include "front/stablehlo/attribute_parser.h"
#include "front/stablehlo/sliding.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

// Where a layout such as [b, 0, 1, f] has the dimensions of two letters, and then 0, 1, ...
Integers in_standard_order(const Site& site, std::string_view key, std::string_view letters,
                           std::size_t rank) {
  const auto& items = site.attribute(key).items;
  Integers places;
  for (std::size_t k = 0; k < rank; ++k) {
    const std::string name = k < 2 ? std::string(1, letters[k]) : std::to_string(k - 2);
    places.push_back(std::ranges::find(items, name) - items.begin());
  }
  if (rank < 2 || items.size() != rank || std::ranges::count(places, std::ssize(items)) != 0) {
    site.fail("its dimension numbers must name {}, {} and each other dimension of rank {} once",
              letters[0], letters[1], rank);
  }
  return places;
}

// A tensor whose indices are given in that order.
struct Arranged {
  Tensor tensor;
  Integers places;

  [[nodiscard]] Integers shape() const { return pick(tensor.shape, places); }

  template <class T>
  [[nodiscard]] std::vector<T> own(const std::vector<T>& standard) const {
    std::vector<T> index = standard;
    place(index, places, standard);
    return index;
  }
};

std::vector<bool> reversals(const Site& site, std::size_t count) {
  std::vector<bool> found;
  if (site.has("window_reversal")) {
    const auto& [items, dense] = site.attribute("window_reversal");
    for (const std::string_view item : items) found.push_back(item == "true" || item == "1");
    for (std::size_t k = 0; dense && !dense->elements.empty() && k < count; ++k) {
      found.push_back(dense->elements[k % dense->elements.size()] != 0);
    }
  }
  if (found.empty()) found.resize(count);
  site.require(found.size() == count, "window_reversal needs a value for each spatial dimension");
  return found;
}

Tensors convolution(Site& site) {
  const std::size_t rank = site.operand(0).rank();
  site.require(site.operand(1).rank() == rank, "its operands differ in rank");
  const Arranged input{site.operand(0),
                       in_standard_order(site, kConvolutionLayouts[0], "bf", rank)};
  const Arranged kernel{site.operand(1),
                        in_standard_order(site, kConvolutionLayouts[1], "oi", rank)};
  const Integers output = in_standard_order(site, kConvolutionLayouts[2], "bf", rank);
  const Integers in = input.shape();
  const Integers taps = kernel.shape();
  const std::int64_t feature_groups = site.integers("feature_group_count", 1, 1)[0];
  const std::int64_t batch_groups = site.integers("batch_group_count", 1, 1)[0];
  const std::int64_t groups = std::max(feature_groups, batch_groups);
  site.require(std::min(feature_groups, batch_groups) == 1 && in[0] % batch_groups == 0 &&
                   in[1] == product({taps[1], feature_groups}) && taps[0] % groups == 0,
               "its features and its batch do not divide into those groups");

  const std::size_t spatial = rank - 2;
  const std::vector<bool> is_reversed = reversals(site, spatial);
  const std::vector<Window> windows =
      windows_of(site, {taps.begin() + 2, taps.end()}, "lhs_dilation", "rhs_dilation");
  Integers shape{in[0] / batch_groups, taps[0]};
  std::vector<Padding> padding(2, {0, 0, 1});
  for (const Window& window : windows) {
    shape.push_back(window.count(in[shape.size()]));
    padding.push_back(window.padding);
  }
  Type type{site.result().element, shape};
  place(type.shape, output, shape);

  const Integers block{taps.begin() + 1, taps.end()};
  const DType wide = aasm::is_half(type.element) ? DType::F32 : type.element;
  Simplifier& simplifier = site.simplifier();
  return site.produce(type, [&](const Values& index) {
    if (product(block) == 0) return aasm::constant(site.graph(), type.element, 0);
    const Value along = aasm::axis(rank, i64(site.graph(), product(block)));
    const Values at = pick(index, output);
    Values tap = joined({at[1]}, unravel(along, block));
    Values source{at[0], tap[1]};
    const Value group = at[1] / (taps[0] / groups);
    if (batch_groups > 1) source[0] = group * shape[0] + source[0];
    if (feature_groups > 1) source[1] = group * taps[1] + source[1];
    for (std::size_t k = 0; k < spatial; ++k) {
      source.push_back(windows[k].locate(simplifier, at[k + 2], tap[k + 2]));
      if (is_reversed[k]) tap[k + 2] = (windows[k].size - 1) - tap[k + 2];
    }
    const Values factors{cast(padded_at(simplifier, input.tensor, like(input.tensor.value, 0),
                                        input.own(padding), input.own(source)),
                              wide),
                         cast(kernel.tensor.at(simplifier, kernel.own(tap)), wide)};
    return cast(aasm::reduce(along, factors, dot_reducer(wide, wide), aasm::Order::Sequential)[0],
                type.element);
  });
}

}  // namespace

void add_convolution(Translations& table) { table["stablehlo.convolution"] = {2, convolution}; }

}  // namespace catenc::front::stablehlo
