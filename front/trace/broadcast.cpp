#include "front/trace/broadcast.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

// Which of several equal extents becomes the result's: the one whose Preference is least.
struct Preference {
  bool is_unit;
  bool at_most_one;
  bool is_not_carried;  // to rename a carried value's axis keeps its loop from running per element
  bool is_not_constant;
  aasm::NodeId id;

  auto operator<=>(const Preference&) const = default;
};

Preference preference(Value extent) {
  const Values& carried = trace_state().bodies.back().carried_extents;
  const bool is_carried = std::ranges::find(carried, extent.id, &Value::id) != carried.end();
  return {is_unit(extent), at_most_one(extent), !is_carried, !extent.constant_value(), extent.id};
}

void require_stretch(Value from, Value to, const std::string& message,
                     const std::vector<Values>& shapes) {
  if (is_unit(from) || from.id == to.id) return;
  if (at_most_one(from)) {  // it stretches as the constant would
    require_of_shapes((from == to) | (from == 1), message, shapes);
    return;
  }
  if (!is_unit(to)) {
    require_of_shapes((from == to) | ((from != 1) & (to != 1)),
                      message + ": a size that comes from a parameter does not stretch", shapes);
  }
  require_of_shapes(from == to, message, shapes);
}

}  // namespace

Values common_shape(const std::vector<Values>& shapes, std::string_view verb) {
  std::size_t rank = 0;
  for (const Values& shape : shapes) rank = std::max(rank, shape.size());
  Values common(rank, i64(1));
  for (const Values& shape : shapes) {
    for (std::size_t k = 0; k < shape.size(); ++k) {
      Value& chosen = common[rank - shape.size() + k];
      chosen = std::ranges::min(chosen, shape[k], {}, preference);
    }
  }

  std::string message = fmt::format("cannot {} shapes", verb);
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    message += k == 0 ? " {}" : k + 1 < shapes.size() ? ", {}" : " and {}";
  }
  bool grows = true;
  for (const Values& shape : shapes) {
    bool stretches = shape.size() < rank;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const Value to = common[rank - shape.size() + k];
      require_stretch(shape[k], to, message, shapes);
      stretches |= shape[k].id != to.id;
    }
    grows &= stretches;
  }
  if (grows) require_size(common);
  return common;
}

Values common_shape(const Tensors& tensors, std::string_view verb) {
  std::vector<Values> shapes;
  for (const Tensor& x : tensors) shapes.push_back(shape_of(x));
  return common_shape(shapes, verb);
}

Values broadcast_index(const Values& from, const Values& to) {
  const Values axes = aasm::indices(to);
  Values index(from.size(), i64(0));
  for (std::size_t back = 1; back <= from.size(); ++back) {
    const Value extent = from[from.size() - back];
    if (is_unit(extent)) continue;
    const Value target = back <= to.size() ? to[to.size() - back] : i64(1);
    require_stretch(extent, target, "cannot broadcast shape {} to {}", {from, to});
    if (back > to.size()) continue;
    const Value along = axes[to.size() - back];
    if (extent.id == target.id) {
      index[from.size() - back] = along;
    } else if (!at_most_one(extent)) {
      index[from.size() - back] = refit(along, extent);
    }
  }
  return index;
}

Value broadcast_value(const Tensor& x, const Values& shape) {
  const Value value = value_of(x);
  return element_at(value, shape_of(x), broadcast_index(shape_of(x), shape));
}

}  // namespace catenc::front
