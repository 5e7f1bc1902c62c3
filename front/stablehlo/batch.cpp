#include "front/stablehlo/batch.h"

#include <algorithm>
#include <utility>

#include "front/vmap/batching.h"

namespace catenc::front::stablehlo {

Tensors for_each_index(const Site& site, const Integers& batch,
                       const std::function<Tensors(const Values& index)>& body) {
  aasm::Graph& graph = site.graph();
  const Value count = i64(graph, std::max<std::int64_t>(product(batch), 1));
  const Value number = aasm::carried(aasm::new_step(count), 0, DType::I64, {});
  const bool was_in_batch = std::exchange(site.translator().in_batch, true);
  Tensors results = body(unravel(number, batch));
  site.translator().in_batch = was_in_batch;

  aasm::Nodes roots;
  for (const Tensor& result : results) roots.push_back(result.value.id);
  const Batched batched = batch_elements(roots, number, count);
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Type stacked{results[k].element(), joined(batch, results[k].shape)};
    results[k] = tabulate(graph, stacked, [&](Values index) {
      index.resize(batch.size());
      return view(site.simplifier(), {&graph, batched.roots[k]},
                  {{batched.axis, ravel(graph, index, batch)}});
    });
  }
  return results;
}

Tensors translate_batch(Site& site) {
  site.require(site.has("batch_shape"), "the attribute batch_shape is missing");
  const Integers batch = site.integers("batch_shape");
  const auto begins_with_batch = [&](const Type& type) {
    return std::ranges::mismatch(batch, type.shape).in1 == batch.end();
  };
  for (const Type& type : joined(types_of(site.operands()), site.operation().results)) {
    if (!begins_with_batch(type)) site.fail("a {} does not begin with batch_shape", to_text(type));
  }
  return for_each_index(site, batch, [&](const Values& outer) {
    Tensors arguments;
    for (const Tensor& x : site.operands()) {
      const Type own{x.element(), {x.shape.begin() + std::ssize(batch), x.shape.end()}};
      arguments.push_back(tabulate(site.graph(), own, [&](const Values& inner) {
        return x.at(site.simplifier(), joined(outer, inner));
      }));
    }
    return site.call(site.word("fn"), arguments);
  });
}

Tensors translate_map(Site& site) {
  const Integers& shape = site.operand(0).shape;
  return for_each_index(site, shape, [&](const Values& index) {
    Tensors elements;
    for (const Tensor& x : site.operands()) {
      site.require(x.shape == shape, "its inputs differ in shape");
      elements.push_back({x.at(site.simplifier(), index), {}});
    }
    return site.run_region(0, elements);
  });
}

}  // namespace catenc::front::stablehlo
