// C++ evaluates the operands of an expression in no fixed order, so two operands that each made a
// draw would give bits that depend on the compiler. Such an operand is recognised in two ways. A
// sampler's result has a mark, which operations pass on and which naming or copying clears. And
// each storage shares a token with the latest draw that it depends on, so a temporary that alone
// holds its token came from a function that drew, and whose variables are gone.
#pragma once

#include <functional>

#include "front/trace/trace.h"

namespace catenc::front {

// Notes that `target` now depends on what `source` does.
void inherit_draw(const Tensor& target, const Tensor& source);

// Traces a loop or a branch, whose results count as draws if it drew.
Tensors noting_draws(const std::function<Tensors()>& trace);

}  // namespace catenc::front
