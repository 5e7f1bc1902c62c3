// The matrix products.
#include <algorithm>

#include "front/algorithms/reducers.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

// One operand of a product, with its dimensions sorted by their part in it.
struct Factor {
  const Tensor* tensor;
  Integers batching;
  Integers contracting;

  [[nodiscard]] Integers free() const {
    return others(tensor->rank(), joined(batching, contracting));
  }
  [[nodiscard]] Integers extents(const Integers& dimensions) const {
    return pick(tensor->shape, dimensions);
  }
};

Tensors contract(const Site& site, const Factor& left, const Factor& right) {
  for (const Factor& factor : {left, right}) {
    site.require(
        std::ranges::find_first_of(factor.batching, factor.contracting) == factor.batching.end(),
        "a dimension cannot be both batching and contracting");
  }
  const Integers batch = left.extents(left.batching);
  const Integers block = left.extents(left.contracting);
  if (batch != right.extents(right.batching) || block != right.extents(right.contracting)) {
    site.fail("those dimensions of {} and {} do not match", to_text(left.tensor->type()),
              to_text(right.tensor->type()));
  }
  const DType type = site.result().element;
  const DType wide = aasm::is_half(type) ? DType::F32 : type;
  const Integers shape =
      joined(batch, joined(left.extents(left.free()), right.extents(right.free())));
  return site.produce({type, shape}, [&](const Values& index) {
    if (product(block) == 0) return aasm::constant(site.graph(), type, 0);
    const Value along = aasm::axis(shape.size(), i64(site.graph(), product(block)));
    Values elements;
    auto next = index.begin() + std::ssize(batch);
    for (const Factor& factor : {left, right}) {
      Values source(factor.tensor->rank());
      place(source, factor.batching, index);
      place(source, factor.contracting, unravel(along, block));
      for (const std::int64_t k : factor.free()) source[static_cast<std::size_t>(k)] = *next++;
      elements.push_back(cast(factor.tensor->at(site.simplifier(), source), wide));
    }
    return cast(aasm::reduce(along, elements, dot_reducer(wide, wide), aasm::Order::Sequential)[0],
                type);
  });
}

Tensors dot_general(Site& site) {
  const auto factor = [&](const Tensor& x, const std::string& side) {
    return Factor{&x, site.dimensions(side + "_batching_dimensions", x.rank()),
                  site.dimensions(side + "_contracting_dimensions", x.rank())};
  };
  return contract(site, factor(site.operand(0), "lhs"), factor(site.operand(1), "rhs"));
}

Tensors dot(Site& site) {
  const Tensors& in = site.operands();
  site.require(!in[0].shape.empty() && !in[1].shape.empty(), "it takes vectors or matrices");
  return contract(site, {&in.front(), {}, {std::ssize(in[0].shape) - 1}}, {&in.back(), {}, {0}});
}

}  // namespace

void add_products(Translations& table) {
  table["stablehlo.dot_general"] = {2, dot_general};
  table["stablehlo.dot"] = {2, dot};
}

}  // namespace catenc::front::stablehlo
