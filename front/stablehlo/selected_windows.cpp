// stablehlo.select_and_scatter, the gradient of pooling: each element of the source goes to the
// place that the first region chooses in its window. Padding is never chosen.
#include "front/stablehlo/batch.h"
#include "front/stablehlo/scatter.h"
#include "front/stablehlo/sliding.h"

namespace catenc::front::stablehlo {
namespace {

// The flat place in operand 0 that is chosen in one window, or -1 if that is all padding.
Value chosen_place(Site& site, const std::vector<Window>& windows, const Integers& sizes,
                   const Values& window) {
  aasm::Graph& graph = site.graph();
  const Tensor& x = site.operand(0);
  const Value step = aasm::new_step(i64(graph, product(sizes)));
  Values index = unravel(step, sizes);
  std::vector<Padding> padding;
  for (std::size_t k = 0; k < index.size(); ++k) {
    index[k] = windows[k].locate(site.simplifier(), window[k], index[k]);
    padding.push_back(windows[k].padding);
  }
  const Tensor places = tabulate(graph, {DType::I64, x.shape},
                                 [&](const Values& own) { return ravel(graph, own, x.shape); });
  const Value none = i64(graph, -1);
  const Value zero = like(x.value, 0);
  const Value place = padded_at(site.simplifier(), places, none, padding, index);
  const Value element = padded_at(site.simplifier(), x, zero, padding, index);

  const Value best_place = aasm::carried(step, 1, DType::I64, {});
  const Value best = aasm::carried(step, 2, x.element(), {});
  const Tensors keeps = site.run_region(0, {{best, {}}, {element, {}}});
  site.require_types(keeps, {{DType::Bool, {}}}, "selection result");
  const Value takes = (place >= 0) & ((best_place < 0) | ~keeps[0].value);
  const Value always = like(takes, true);
  const std::vector<aasm::Carry> carries{{aasm::carried(step, 0, DType::Bool, {}), always, always},
                                         {best_place, none, select(takes, place, best_place)},
                                         {best, zero, select(takes, element, best)}};
  return aasm::close_loop(step, carries)[1];
}

Tensors select_and_scatter(Site& site) {
  const Tensor& x = site.operand(0);
  const Integers sizes = site.integers("window_dimensions", x.rank(), 1);
  const std::vector<Window> windows = windows_of(site, sizes);
  Integers shape;
  for (const Window& window : windows) shape.push_back(window.count(x.shape[shape.size()]));
  site.require_types(site.operands(), {x.type(), {x.element(), shape}, {x.element(), {}}},
                     "operand");
  const Tensors places = for_each_index(site, shape, [&](const Values& window) {
    return Tensors{{chosen_place(site, windows, sizes, window), {}}};
  });
  return scatter_with_region(
      site, 1, {{site.operand(2).value, x.shape}}, {site.operand(1)},
      [&](Value update) { return places[0].at_flat(site.simplifier(), update); });
}

}  // namespace

void add_selected_windows(Translations& table) {
  table["stablehlo.select_and_scatter"] = {3, select_and_scatter, 2};
}

}  // namespace catenc::front::stablehlo
