// NumPy's ways to arrange a tensor's elements anew, beyond those of tensor.h.
#pragma once

#include <catenc/tensor.h>

#include <optional>

namespace catenc::added {  // see tensor.h

// Views. `asarray` copies to change the type, and `ravel` unless the elements lie in order.
Tensor asarray(Tensor x, std::optional<DType> dtype = {});
Tensor ravel(Tensor x);
Tensor squeeze(Tensor x,
               const Axes& axes = {});  // by default, those whose extent is the constant 1
Tensor expand_dims(Tensor x, const Axes& axes);
Tensor swapaxes(Tensor x, int first, int second);

// Repeating. `repeats` is one count, or one for each element along the axis.
Tensor tile(Tensor x, const Shape& repeats);
Tensor repeat(Tensor x, const Shape& repeats, std::optional<int> axis = {});

// A grid's coordinates. As in a plot, the first vector runs along the second axis and the second
// along the first, unless `in_order`.
Tensors meshgrid(const Tensors& vectors, bool in_order = false);

// Joining.
Tensor vstack(const Tensors& parts);
Tensor hstack(const Tensors& parts);
Tensor column_stack(const Tensors& parts);

// Diagonal k lies k places above the main one. `diag` makes a matrix of a vector, and gives a
// read-only view of a matrix.
Tensor eye(Tensor rows, const std::optional<Tensor>& columns = {}, Tensor k = 0,
           DType dtype = detail::default_float());
Tensor diag(Tensor x, Tensor k = 0);
Tensor tril(Tensor x, Tensor k = 0);
Tensor triu(Tensor x, Tensor k = 0);

}  // namespace catenc::added
