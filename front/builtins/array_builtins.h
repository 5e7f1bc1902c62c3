// The groups that tensor_builtins() takes from other files.
#pragma once

#include <optional>
#include <vector>

#include "front/builtins/builtins.h"

namespace catenc::front {

// One for each of include/catenc/arrange.h, statistics.h and linalg.h.
std::vector<Builtin> arranging_builtins();
std::vector<Builtin> statistics_builtins();
std::vector<Builtin> linalg_builtins();

// The functions that only NumPy's module reaches, from the files of others/.
std::vector<Builtin> numpy_editing();
std::vector<Builtin> numpy_summaries();
std::vector<Builtin> numpy_algebra();

// The tensor itself, or a new one for a number, a list or another type.
Tensor array_or_same(const Given& a, std::optional<DType> dtype = {});

// `ravel` in NumPy's order 'C' or 'F'.
Tensor ravel_in(Tensor a, const Given& order);

// What `diff` takes the differences of. An end that is one number is spread over the other axes.
Tensor with_ends(Tensor a, int axis, const std::optional<Tensor>& prepend,
                 const std::optional<Tensor>& append);

// The tensors that a starred parameter was given, where a list that comes alone is one of them.
Tensors each_operand(const Given& operands);

}  // namespace catenc::front
