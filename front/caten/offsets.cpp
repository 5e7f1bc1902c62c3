#include "front/caten/offsets.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "front/caten/polynomial.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

// offset = rest + the sum of each level's index times its stride
struct Strides {
  Levels levels;
  std::vector<Polynomial> strides;
  Polynomial rest;
};

// Of the levels that have an Axis. Nothing if the offset is not affine in them.
std::optional<Strides> strides_of(Value offset, const Levels& levels) {
  Strides found{.rest = expand(offset)};
  for (const Level& level : levels) {
    if (level.index.op() != Op::Axis) continue;
    Linear parts = linear_in(found.rest, level.index.id);
    found.levels.push_back(level);
    found.strides.push_back(std::move(parts.slope));
    found.rest = std::move(parts.rest);
  }
  for (const Level& level : found.levels) {
    const auto varies = [&](const Polynomial& p) {
      return varies_with(*offset.graph, p, level.index.id);
    };
    if (varies(found.rest) || std::ranges::any_of(found.strides, varies)) return std::nullopt;
  }
  return found;
}

// The order in which each stride is the next one times that level's count, and the last is 1.
std::optional<Levels> row_major_order(Strides left) {
  Levels order;
  Polynomial stride{{{}, 1}};
  while (!left.levels.empty()) {
    const auto next = std::ranges::find(left.strides, stride);
    if (next == left.strides.end() || !is_small(stride)) return std::nullopt;
    const auto level = left.levels.begin() + (next - left.strides.begin());
    stride = times(stride, expand(level->count));
    order.insert(order.begin(), *level);
    left.levels.erase(level);
    left.strides.erase(next);
  }
  return order;
}

// Whether the strides are constants, and each passes all that the smaller ones can add up to.
bool are_far_apart(const Strides& affine) {
  std::vector<std::pair<double, double>> steps;  // each stride's size, and its level's extent
  for (std::size_t k = 0; k < affine.levels.size(); ++k) {
    const Polynomial& stride = affine.strides[k];
    if (stride.size() != 1 || !stride.contains({})) return false;
    const std::optional<Bits> extent = affine.levels[k].extent.constant_value();
    steps.emplace_back(std::abs(static_cast<double>(stride.at({}))),
                       extent ? static_cast<double>(*extent) : HUGE_VAL);
  }
  std::ranges::sort(steps);
  double span = 0;
  for (const auto& [stride, extent] : steps) {
    if (stride <= span) return false;
    span += stride * std::max(extent - 1, 0.0);
  }
  return true;
}

}  // namespace

Value over_indices(Value offset, const Levels& levels) {
  Graph& graph = *offset.graph;
  Rewrite rewrite(graph);
  for (const Level& level : levels) {
    if (level.step) rewrite.set(level.step->id, level.index.id);
  }
  const auto is_formula = [&](NodeId id) {
    return !graph.free(id).empty() && (is_elementwise(graph.op(id)) || graph.op(id) == Op::Load);
  };
  for (const NodeId id : reachable_while(graph, {&offset.id, 1}, is_formula)) {
    for (const NodeId operand : graph.operands(id)) {
      if (!rewrite.has(operand)) rewrite.set(operand, operand);
    }
    rewrite.set(id, rewrite.rebuilt(id).id);
  }
  return rewrite.has(offset.id) ? Value{&graph, rewrite(offset.id)} : offset;
}

bool is_same_offset(Value a, Value b) { return a.id == b.id || expand(a) == expand(b); }

std::optional<Levels> dense_order(Value offset, const Levels& levels) {
  std::optional<Strides> affine = strides_of(offset, levels);
  return affine && affine->rest.empty() ? row_major_order(std::move(*affine)) : std::nullopt;
}

bool is_one_to_one(Value offset, const Levels& levels) {
  const auto is_never_run = [](const Level& level) {
    return level.extent.constant_value() == Bits{0};
  };
  if (std::ranges::any_of(levels, is_never_run)) return true;
  const std::optional<Strides> affine = strides_of(offset, levels);
  if (!affine) return false;
  // What a level in order carries is not a function of its index, but varies all the same.
  const auto hides_step = [&](const Level& level) {
    return level.step && offset.graph->varies_with(offset.id, level.step->id);
  };
  return std::ranges::none_of(levels, hides_step) &&
         (row_major_order(*affine) || are_far_apart(*affine));
}

}  // namespace catenc::front::caten
