#include "front/trace/layout.h"

#include <algorithm>
#include <numeric>

#include "front/trace/checks.h"
#include "front/trace/shapes.h"
#include "front/trace/strides.h"

namespace catenc::front {
namespace {

using Known = Layout::Known;
using AxisList = std::vector<std::size_t>;

AxisList all_axes(const Values& shape) {
  AxisList axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// The axes that may have several elements. No other axis has a say in a layout.
AxisList long_axes(const Values& shape) {
  AxisList axes = all_axes(shape);
  std::erase_if(axes, [&](std::size_t k) { return at_most_one(shape[k]); });
  return axes;
}

AxisList fastest_first(const Layout& layout) {
  AxisList axes = long_axes(layout.shape);
  std::ranges::stable_sort(axes, {}, [&](std::size_t k) { return layout.ranks[k]; });
  return axes;
}

Layout dense(const Values& shape, const AxisList& fastest_first) {
  Layout layout{Known::Strides, shape, std::vector(shape.size(), 0)};
  int rank = 0;
  for (const std::size_t k : fastest_first) {
    if (!at_most_one(shape[k])) layout.ranks[k] = ++rank;
  }
  return layout;
}

// Empty unless they are known.
Values strides_of(const Layout& layout) {
  if (layout.known != Known::Strides || !layout.strides.empty()) return layout.strides;
  Values strides(layout.shape.size(), i64(0));
  Value stride = i64(1);
  for (const std::size_t k : fastest_first(layout)) {
    strides[k] = stride;
    stride = simplified(stride * layout.shape[k]);
  }
  return strides;
}

// Numbers the ranks from 1, and drops the strides if they say nothing more.
Layout normalised(Layout layout) {
  if (layout.known == Known::Nothing) return unknown_layout(layout.shape);
  const AxisList axes = fastest_first(layout);
  std::vector ranks(layout.shape.size(), 0);
  int rank = 0;
  bool is_dense = layout.known == Known::Strides || axes.size() <= 1;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    if (layout.ranks[axes[n]] > 0) ranks[axes[n]] = ++rank;
    is_dense = is_dense && ranks[axes[n]] > 0 &&
               (n == 0 || continues(layout.strides[axes[n]], layout.strides[axes[n - 1]],
                                    layout.shape[axes[n - 1]]));
  }
  layout.ranks = std::move(ranks);
  if (is_dense) layout.known = Known::Strides;
  if (is_dense || layout.known != Known::Strides) layout.strides.clear();
  return layout;
}

// What the operands say about putting one axis of the result on the other side of a second.
struct Votes {
  bool swap = false;
  bool keep = false;
};
using Ballot = std::function<Votes(std::size_t moving, std::size_t other)>;

// Whether the order stands if a run-time size turns out to be 1. An axis of one element gets no
// votes, so other axes may then pass it where they otherwise would not.
bool is_same_for_all_sizes(const Values& shape, const AxisList& axes, const Ballot& ballot) {
  const auto is_literal = [&](std::size_t k) { return shape[k].constant_value().has_value(); };
  if (axes.size() <= 2 || std::ranges::all_of(axes, is_literal)) return true;
  bool moves = false;
  bool is_unanimous = true;
  for (std::size_t n = 0; n < axes.size(); ++n) {
    for (std::size_t m = 0; m < n; ++m) {
      const Votes votes = ballot(axes[n], axes[m]);
      moves |= votes.swap && !votes.keep;
      is_unanimous &= votes.swap != votes.keep;
    }
  }
  return !moves || is_unanimous;
}

// NumPy orders a result's axes by an insertion sort, in which each operand votes on each pair of
// axes by its own strides. An axis moves past those on which nobody votes, and stops at the first
// that any operand keeps it behind. A ufunc begins with the last axis, and an operand does not vote
// on an axis along which it is broadcast. A copy begins with the first, and takes such an axis for
// the fastest.
Layout in_order_of(const Values& shape, std::span<const Layout> operands, bool is_ufunc) {
  AxisList axes = long_axes(shape);
  if (axes.size() <= 1) return row_major(shape);
  if (std::ranges::count(operands, Known::Nothing, &Layout::known) > 0)
    return unknown_layout(shape);
  const auto ballot = [&](std::size_t moving, std::size_t other) {
    Votes votes;
    for (const Layout& operand : operands) {
      const auto rank = [&](std::size_t k) -> std::optional<int> {
        if (k + operand.shape.size() < shape.size()) return std::nullopt;
        const std::size_t own = k + operand.shape.size() - shape.size();
        const bool abstains = is_ufunc ? operand.ranks[own] == 0 : at_most_one(operand.shape[own]);
        return abstains ? std::nullopt : std::optional(operand.ranks[own]);
      };
      if (!rank(moving) || !rank(other)) continue;
      const bool swaps = is_ufunc ? rank(moving) < rank(other) : rank(moving) > rank(other);
      (swaps ? votes.swap : votes.keep) = true;
    }
    return votes;
  };
  if (is_ufunc) std::ranges::reverse(axes);
  if (!is_same_for_all_sizes(shape, axes, ballot)) return unknown_layout(shape);
  for (auto moving = axes.begin(); moving != axes.end(); ++moving) {
    auto place = moving;
    for (auto other = moving; other != axes.begin();) {
      const Votes votes = ballot(*moving, *--other);
      if (votes.keep) break;
      if (votes.swap) place = other;
    }
    std::rotate(place, moving, moving + 1);
  }
  if (!is_ufunc) std::ranges::reverse(axes);
  return dense(shape, axes);
}

}  // namespace

bool Layout::same_as(const Layout& other) const {
  return known == other.known && ranks == other.ranks &&
         aasm::ids(strides) == aasm::ids(other.strides);
}

Layout row_major(const Values& shape) {
  AxisList axes = all_axes(shape);
  std::ranges::reverse(axes);
  return dense(shape, axes);
}

Layout unknown_layout(const Values& shape) {
  Layout layout = row_major(shape);
  if (long_axes(shape).size() > 1) layout.known = Known::Nothing;
  return layout;
}

Layout argument_layout(const Values& shape, const Values& strides, const aasm::Input& input) {
  if (input.contiguous) return row_major(shape);
  if (input.order.empty()) return unknown_layout(shape);
  Layout layout{Known::Strides, shape, {}, strides};
  for (const aasm::AxisOrder& axis : input.order) layout.ranks.push_back(axis.rank);
  std::optional<std::size_t> faster;
  for (const std::size_t k : fastest_first(layout)) {
    if (layout.ranks[k] == 0) layout.strides[k] = i64(0);
    if (input.order[k].continues) layout.strides[k] = layout.strides[*faster] * shape[*faster];
    faster = k;
  }
  return normalised(std::move(layout));
}

Layout computed_from(const Values& shape, std::span<const Layout> operands) {
  return in_order_of(shape, operands, true);
}

Layout copied_from(const Values& shape, std::span<const Layout> operands) {
  return in_order_of(shape, operands, false);
}

Layout nested(const Layout& outer, const Layout& inner) {
  Values shape = outer.shape;
  shape.insert(shape.end(), inner.shape.begin(), inner.shape.end());
  if (std::min(outer.known, inner.known) == Known::Nothing) return unknown_layout(shape);
  AxisList axes = fastest_first(inner);
  for (std::size_t& k : axes) k += outer.shape.size();
  std::ranges::copy(fastest_first(outer), std::back_inserter(axes));
  return dense(shape, axes);
}

std::vector<AxisSource> whole_axes(std::size_t count) {
  std::vector<AxisSource> sources;
  for (std::size_t k = 0; k < count; ++k) sources.push_back({k});
  return sources;
}

Layout viewed(const Layout& parent, const Values& shape, std::span<const AxisSource> sources) {
  const Values strides = strides_of(parent);
  Layout layout{parent.known, shape};
  for (const auto& [axis, step] : sources) {
    layout.ranks.push_back(axis ? parent.ranks[*axis] : 0);
    const Value stride = axis && !strides.empty() ? strides[*axis] : i64(0);
    layout.strides.push_back(step ? simplified(stride * *step) : stride);
  }
  return normalised(std::move(layout));
}

Layout either(const Layout& a, const Layout& b) {
  if (a.same_as(b)) return a;
  if (a.ranks != b.ranks || std::min(a.known, b.known) == Known::Nothing)
    return unknown_layout(a.shape);
  return {Known::Order, a.shape, a.ranks};
}

Reshaped reshaped(const Layout& from, const Values& shape) {
  const Values strides = strides_of(from);
  const AxisList old_axes = long_axes(from.shape);
  const AxisList new_axes = long_axes(shape);

  // From the last axis back, the old axes fall into runs that one stride steps through. The result
  // is a view if each run ends where a new axis does; the new axes then share out that run.
  Layout view{from.known, shape, std::vector(shape.size(), 0), Values(shape.size(), i64(0))};
  bool is_view = true;
  std::size_t left = new_axes.size();
  for (std::size_t end = old_axes.size(), begin = 0; end > 0 && is_view; end = begin) {
    for (begin = end - 1; begin > 0 && !strides.empty(); --begin) {
      const std::size_t k = old_axes[begin];
      if (!continues(strides[old_axes[begin - 1]], strides[k], from.shape[k])) break;
    }
    const std::size_t fastest = old_axes[end - 1];
    Value stride = strides.empty() ? i64(1) : strides[fastest];
    int rank = from.ranks[fastest] * static_cast<int>(shape.size());
    const auto is_done = [&] {
      if (left == 0) return begin == 0;
      const std::size_t cut = left < new_axes.size() ? new_axes[left] : shape.size();
      return begin > 0 && cuts_alike(from.shape, old_axes[begin], shape, cut);
    };
    while (!is_done() && left > 0) {
      const std::size_t k = new_axes[--left];
      view.strides[k] = std::exchange(stride, simplified(stride * shape[k]));
      view.ranks[k] = rank == 0 ? 0 : rank++;
    }
    is_view = is_done();
  }
  if (old_axes.empty()) return {row_major(shape), true, truth_value(true)};
  if (is_view) return {normalised(std::move(view)), true, truth_value(true)};

  const Value may_view =
      strides.empty() ? truth_value(true) : reshapes_in_place(from.shape, strides, shape);
  Layout layout = row_major(shape);
  if (!is_false(may_view)) {
    // A view would keep the order of a parent that is in the order of a copy.
    const bool keeps_order =
        from.known != Known::Nothing && from.ranks == row_major(from.shape).ranks;
    layout.known = keeps_order ? Known::Order : Known::Nothing;
  }
  return {is_false(may_view) ? layout : normalised(layout), false, may_view};
}

}  // namespace catenc::front
