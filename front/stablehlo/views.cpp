// Constants, and the operations that rearrange elements in a way known from the text.
#include <algorithm>

#include "front/stablehlo/padding.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

Tensors constant(Site& site) {
  const std::optional<Dense>& dense = site.attribute("value").dense;
  if (!dense) site.fail("its value must be a dense constant");
  const Type& type = dense->type;
  const std::vector<aasm::Bits>& elements = dense->elements;
  aasm::Graph& graph = site.graph();
  Tensors& known = site.translator().constants[&site.operation()];
  if (!known.empty()) return known;
  known = site.produce(type, [&](const Values& index) -> Value {
    if (std::ranges::adjacent_find(elements, std::not_equal_to()) == elements.end()) {
      return {&graph, graph.constant(type.element, elements[0])};
    }
    aasm::ConstantTable table{type.element, {}};
    table.bytes.resize(elements.size() * aasm::size_of(type.element));
    for (std::int64_t k = 0; const aasm::Bits bits : elements) {
      aasm::write_element(type.element, table.bytes.data(), k++, bits);
    }
    const Value offset = ravel(graph, index, type.shape);
    return {&graph, graph.make(aasm::Op::Table, type.element, {offset.id},
                               graph.add_table(std::move(table)))};
  });
  return known;
}

Tensors iota(Site& site) {
  const Type& type = site.result();
  const std::size_t along = site.dimension("iota_dimension", type.shape.size());
  return site.produce(
      type, [&](const Values& index) { return site.simplified(cast(index[along], type.element)); });
}

Tensors get_dimension_size(Site& site) {
  const Tensor& x = site.operand(0);
  return {{aasm::constant(site.graph(), DType::I32, x.shape[site.dimension("dimension", x.rank())]),
           {}}};
}

Tensors broadcast_in_dim(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers& shape = site.result().shape;
  const Integers places = site.dimensions("broadcast_dimensions", shape.size());
  const auto fits = [](std::int64_t from, std::int64_t to) { return from == to || from == 1; };
  if (!std::ranges::equal(x.shape, pick(shape, places), fits)) {
    site.fail("a {} does not fit those dimensions of a {}", to_text(x.type()),
              to_text(site.result()));
  }
  return site.produce({x.element(), shape}, [&](const Values& index) {
    return x.at(site.simplifier(), pick(index, places));
  });
}

Tensors broadcast(Site& site) {
  const Tensor& x = site.operand(0);
  return {{x.value, joined(site.integers("broadcast_sizes"), x.shape)}};
}

Tensors reshape_elements(Site& site) {
  const Tensor& x = site.operand(0);
  if (product(x.shape) != product(site.result().shape)) {
    site.fail("a {} cannot become a {}", to_text(x.type()), to_text(site.result()));
  }
  return {reshape(site.simplifier(), x, site.result().shape)};
}

Tensors transpose(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers permutation = site.dimensions("permutation", x.rank());
  site.require(permutation.size() == x.rank(), "the permutation must name every dimension");
  return site.produce({x.element(), pick(x.shape, permutation)}, [&](const Values& index) {
    Values source = index;
    place(source, permutation, index);
    return x.at(site.simplifier(), source);
  });
}

Tensors reverse(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers reversed = site.dimensions("dimensions", x.rank());
  return site.produce(x.type(), [&](Values index) {
    for (const std::int64_t dimension : reversed) {
      const auto k = static_cast<std::size_t>(dimension);
      index[k] = (x.shape[k] - 1) - index[k];
    }
    return x.at(site.simplifier(), index);
  });
}

Tensors slice(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers starts = site.integers("start_indices", x.rank());
  const Integers limits = site.integers("limit_indices", x.rank());
  const Integers strides = site.integers("strides", x.rank());
  Integers shape;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    if (starts[k] < 0 || starts[k] > limits[k] || limits[k] > x.shape[k] || strides[k] < 1) {
      site.fail("{}:{}:{} is not a range of an axis of extent {}", starts[k], limits[k], strides[k],
                x.shape[k]);
    }
    shape.push_back((limits[k] - starts[k] + strides[k] - 1) / strides[k]);
  }
  return site.produce({x.element(), shape}, [&](Values index) {
    for (std::size_t k = 0; k < x.rank(); ++k)
      index[k] = affine(site.simplifier(), index[k], strides[k], starts[k]);
    return x.at(site.simplifier(), index);
  });
}

Tensors concatenate(Site& site) {
  Type type = site.operand(0).type();
  const std::size_t along = site.dimension("dimension", type.shape.size());
  std::int64_t total = 0;
  for (const Tensor& piece : site.operands()) {
    if (piece.rank() == type.shape.size()) type.shape[along] = piece.shape[along];
    if (piece.type() != type) {
      site.fail("a {} cannot follow a {}", to_text(piece.type()), to_text(site.operand(0).type()));
    }
    total = std::min(total + type.shape[along], 2 * kMaxElements);
  }
  type.shape[along] = total;
  return site.produce(type, [&](Values index) {
    const Value position = index[along];
    std::optional<Value> so_far;
    std::int64_t begin = 0;
    for (const Tensor& piece : site.operands()) {
      const std::int64_t extent = piece.shape[along];
      if (extent == 0) continue;
      index[along] = clamp_index(site.simplifier(), affine(site.simplifier(), position, 1, -begin),
                                 extent - 1);
      so_far = so_far ? select(position < begin, *so_far, piece.at(site.simplifier(), index))
                      : piece.at(site.simplifier(), index);
      begin += extent;
    }
    return so_far.value();
  });
}

Tensors pad(Site& site) {
  const Tensor& x = site.operand(0);
  site.require_types(site.operands(), {x.type(), {x.element(), {}}}, "operand");
  const Integers low = site.integers("edge_padding_low", x.rank());
  const Integers high = site.integers("edge_padding_high", x.rank());
  const Integers interior = site.integers("interior_padding", x.rank());
  std::vector<Padding> padding;
  Integers shape;
  for (std::size_t k = 0; k < x.rank(); ++k) {
    site.require(interior[k] >= 0, "interior padding cannot be negative");
    padding.push_back({low[k], high[k], interior[k] + 1});
    shape.push_back(padding[k].extent(x.shape[k]));
  }
  return site.produce({x.element(), shape}, [&](const Values& index) {
    return padded_at(site.simplifier(), x, site.operand(1).value, padding, index);
  });
}

}  // namespace

void add_views(Translations& table) {
  table["stablehlo.constant"] = table["chlo.constant"] = {0, constant};
  table["stablehlo.iota"] = {0, iota};
  table["stablehlo.get_dimension_size"] = {1, get_dimension_size};
  table["stablehlo.broadcast_in_dim"] = {1, broadcast_in_dim};
  table["stablehlo.broadcast"] = {1, broadcast};
  table["stablehlo.reshape"] = {1, reshape_elements};
  table["stablehlo.transpose"] = {1, transpose};
  table["stablehlo.reverse"] = {1, reverse};
  table["stablehlo.slice"] = {1, slice};
  table["stablehlo.concatenate"] = {kAny, concatenate};
  table["stablehlo.pad"] = {2, pad};
}

}  // namespace catenc::front::stablehlo
