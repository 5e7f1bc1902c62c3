#include "codegen/rewrite/own_writes.h"

#include <algorithm>
#include <map>
#include <set>

#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/flat_views.h"
#include "codegen/analysis/positions.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Each item's value passes through every select, so the code grows as the square of this.
constexpr std::size_t kMostOwnWrites = 16;

// An index for each axis of an element's array.
using Item = std::map<NodeId, NodeId>;

// The terms `axis == index` of a conjunction, for those axes.
Item item_of(const Graph& graph, NodeId condition, const Nodes& inner) {
  const auto is_inner = [&](NodeId id) { return std::ranges::count(inner, id) > 0; };
  Item item;
  walk({&condition, 1}, [&](NodeId term, Worklist& next) {
    const NodeSpan sides = graph.operands(term);
    if (graph.op(term) == Op::And) next.add(sides);
    for (std::size_t k = 0; k < 2 && graph.op(term) == Op::Eq; ++k) {
      if (is_inner(sides[k]) && std::ranges::none_of(graph.free(sides[1 - k]), is_inner))
        item[sides[k]] = sides[1 - k];
    }
  });
  return item;
}

// The items outside which `next` is `carried`. There are none if it may differ anywhere.
std::set<Item> written_items(Value carried, Value next, const Nodes& inner) {
  const Graph& graph = *carried.graph;
  std::set<Item> items;
  bool is_patch = true;
  walk({&next.id, 1}, [&](NodeId id, Worklist& more) {
    is_patch &= id == carried.id || graph.op(id) == Op::Select;
    if (graph.op(id) != Op::Select) return;
    more.add(graph.operand(id, 2));
    Item item = item_of(graph, graph.operand(id, 0), inner);
    if (item.size() < inner.size()) return more.add(graph.operand(id, 1));
    items.insert(std::move(item));
  });
  return is_patch && items.size() <= kMostOwnWrites ? items : std::set<Item>();
}

Value axis_over(Graph& graph, std::size_t position, const Nodes& axes) {
  Value count = constant(graph, DType::I64, 1);
  for (const Value extent : shape_of(graph, axes)) count = count * extent;
  return axis(position, count);
}

}  // namespace

Value with_own_writes_scattered(Value carried, Value next, const Nodes& axes) {
  Graph& graph = *carried.graph;
  const Nodes all = graph.axes(carried.id);
  Nodes inner = all;
  std::erase_if(inner, [&](NodeId axis) { return std::ranges::count(axes, axis) > 0; });
  const std::set<Item> items =
      inner.empty() ? std::set<Item>() : written_items(carried, next, inner);
  const auto is_shared = [&](const Item& item) {
    return std::ranges::all_of(item,
                               [&](const auto& entry) { return graph.axes(entry.second).empty(); });
  };
  if (std::ranges::all_of(items, is_shared)) return next;

  const Value target = axis_over(graph, 0, all);
  const Value source = axis_over(graph, kSlicePosition, axes);
  Value row = flattened(carried, all, target);
  for (const Item& item : items) {
    Values index = values(graph, all);
    std::vector<Binding> bindings;
    for (Value& along : index) {
      if (!item.contains(along.id)) continue;
      const Value last = Value{&graph, AxisNode(along).extent()} - 1;
      bindings.push_back({along, max(min(Value{&graph, item.at(along.id)}, last), 0)});
      along = bindings.back().index;
    }
    row = scatter(target, source, row,
                  flattened(ravel(graph, index, shape_of(graph, all)), axes, source),
                  flattened(at(next, bindings), axes, source), ScatterMode::Set);
  }
  return unflattened(row, target, all);
}

}  // namespace catenc::codegen
