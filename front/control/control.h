// Tracing `for`, `while` and `if` whose counts and conditions are known only at run time. A loop
// becomes a Loop node, and a branch becomes selects (if-conversion):
//
//   if c: y = a               y = select(c, a, b)
//   else: y = b
//
// The caller passes only the variables that it rebinds. Draws, checks and writes in place are found
// here, and act as they would in Python.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

// Gives the variables' values at the end of a step, from those at its start. It is traced once or
// several times, and the tensors that it makes cannot be used after it has returned.
using ForBody = std::function<Tensors(const Tensor& index, const Tensors& variables)>;
using WhileBody = std::function<Tensors(const Tensors& variables)>;
using WhileCondition = std::function<Tensor(const Tensors& variables)>;

// The names, if given, are those of the variables, for errors.
using Names = std::vector<std::string>;

struct Range {
  Tensor start;
  Tensor stop;
  Tensor step;
};

// Each gives the variables after the loop. A variable keeps its shape and type, but a weak start
// takes the body's; a weak False takes any. A body that is known never to run is not traced.
// `goes_on`, if given, is asked after each step of a `for` whether to take another.
Tensors trace_for(const Range& range, const Tensors& variables, const ForBody& body,
                  const Names& names = {}, const WhileCondition& goes_on = {});
Tensors trace_while(const WhileCondition& condition, const Tensors& variables,
                    const WhileBody& body, const Names& names = {});

// The truth of a condition, as a scalar bool. Refuses a tensor that has axes.
Tensor scalar_truth(const Tensor& condition);

// Traces both sides, or only the one that a constant condition takes. The tensors that either made
// stay usable, and mean something where that side was taken.
void trace_if(const Tensor& condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false);

// The variables after trace_if, from what each side left in them. Shapes and types must agree, but
// a weak value takes the other side's.
Tensors merge(const Tensor& condition, const Tensors& if_true, const Tensors& if_false,
              const Names& names = {});

}  // namespace catenc::front
