// Refuses C++ whose random bits would depend on the C++ compiler, which may evaluate the operands
// of an expression in any order:
//
//   randn(n) + rand(n)                  refused: either draw could come first
//   auto z = randn(n); z + rand(n)      accepted
//
// An operand holds a new draw in two cases. A sampler marks its result; operations pass the mark
// on, and naming or copying the tensor clears it. A function of the user's may name its draws and
// so lose the mark. For that case, each storage shares a token with the latest draw that it depends
// on: a temporary that is the token's only holder came from a function that drew and has returned.
#pragma once

#include <functional>
#include <initializer_list>

#include "front/trace/trace.h"

namespace catenc::front {

// Every public function passes its result and its own by-value parameters through one of these, for
// Trace::guard_draw_order. Samplers use `drawn`.
using Parameters = std::initializer_list<std::reference_wrapper<const Tensor>>;
Tensor derived(Tensor result, Parameters parameters);
Tensor drawn(Tensor result, Parameters parameters = {});

// Notes that `target` now depends on what `source` does.
void inherit_draw(const Tensor& target, const Tensor& source);

// Traces a loop or a branch, whose results count as draws if it drew.
Tensors noting_draws(const std::function<Tensors()>& trace);

}  // namespace catenc::front
