// Where NumPy would keep a tensor's elements in memory. catenc stores few tensors, and never in
// this layout. It follows the layout only because that decides whether a reshape is a view or a
// copy:
//
//   y = x.T * 2          NumPy gives y the order of x.T, by columns,
//   y.reshape(-1)        so this is a copy,
//   y.T.reshape(-1)      and this is a view.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

struct Layout {
  // How much is known. The rest depends on run-time sizes, or on the way that control took.
  enum class Known : std::uint8_t { Nothing, Order, Strides };

  Known known = Known::Nothing;
  Values shape;
  // For each axis, its place in the order: 1 for the least stride, then 2, and so on. An axis that
  // is broadcast, or has at most one element, has 0.
  std::vector<int> ranks;
  // In elements. Empty if the elements are dense, which makes the strides follow from the order.
  Values strides;

  [[nodiscard]] bool same_as(const Layout& other) const;
};

// New memory.
Layout row_major(const Values& shape);
Layout unknown_layout(const Values& shape);

// An array argument, whose strides are the run-time `strides`.
Layout argument_layout(const Values& shape, const Values& strides, const aasm::Input& input);

// New memory in the order of the operands, which is NumPy's order "K". NumPy has two methods, which
// differ where the operands are broadcast or disagree. An operand's axes are the result's last.
Layout computed_from(const Values& shape, std::span<const Layout> operands);  // as a ufunc's result
Layout copied_from(const Values& shape, std::span<const Layout> operands);    // as by astype

// New memory in the order of `outer`, each of whose elements is a block in the order of `inner`.
Layout nested(const Layout& outer, const Layout& inner);

// Where one axis of a view comes from: every `step`th element of an axis of the parent, or none.
struct AxisSource {
  std::optional<std::size_t> axis;
  std::optional<Value> step = std::nullopt;
};
std::vector<AxisSource> whole_axes(std::size_t count);  // the parent's first, as they are
Layout viewed(const Layout& parent, const Values& shape, std::span<const AxisSource> sources);

// What holds for a tensor that may have either layout.
Layout either(const Layout& a, const Layout& b);

struct Reshaped {
  Layout layout;
  bool is_view;    // whatever the run-time sizes are
  Value may_view;  // otherwise a scalar bool, which is false in a call where NumPy surely copies
};
Reshaped reshaped(const Layout& from, const Values& shape);

}  // namespace catenc::front
