// x[mask], a selection. How many elements it has depends on data, so it is no tensor. It is kept as
// all of x beside the mask, and what is done with it is done to all of x:
//
//   x[m] = 2 * y[m]           x[...] = where(m, 2 * y, x)
//   mean(x[m])                sum(where(m, x, 0)) / sum(m)
//
// Its parts are in masks.cpp and masked_reductions.cpp.
#pragma once

#include <functional>
#include <optional>

#include "front/builtins/object.h"

namespace catenc::front {

class Builtin;

inline constexpr std::string_view kSelectionAdvice =
    "reduce it, as in x[mask].mean(), or keep its shape with where(mask, x, 0)";

// Whether it is a Masked, or a List whose length depends on data.
bool is_selection(const Object& x);

// How many are selected.
Tensor count_of(const Masked& x);

// x[..., None, None], for a count of 2.
Tensor with_axes_after(const Tensor& x, int count);

// The mask with as many axes as the values.
Tensor spread_mask(const Masked& x);

// The selected rows first, in their order.
List compacted(const Masked& x);

// Fails the call unless the two have one mask.
void require_same_mask(const Masked& a, const Masked& b);

// x[index] and x[index] = value, if x is a selection or the index holds a mask or a selection.
std::optional<Object> masked_subscript(const Object& x, const Object& index);
bool assign_masked(const Object& x, const Object& index, const Object& value);

using Operation = std::function<Object(const Objects& operands)>;

// An elementwise operation, some of whose operands may be selections. It is given whole tensors for
// those, and its checks count only for the selected elements.
Object on_each_selected(const Objects& operands, const Operation& operation);

// The same for any built-in, given an operand for each parameter. A selection that it has no way
// to take is passed on, to be refused.
Object call_on_selections(const Builtin& builtin, const Objects& operands,
                          const Operation& operation);

}  // namespace catenc::front
