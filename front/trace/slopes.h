// How a function tells differentiation what its formula hides: that a comparison makes no jump,
// that it does make one, or what the derivative is. See aasm/grad/marks.h.
//
// All these leave the value as it is, and add no node unless the trace differentiates.
#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "front/trace/trace.h"

namespace catenc::front {

// Whether there is a current trace, and it has the option `grad`.
bool differentiates();

// x with no derivative, for a comparison or a key across which the function is continuous.
Value hold(Value x);
Tensor hold(const Tensor& x);

// x with no derivative, for a function that is a step in it. A remark calls the step `name`.
Value jump(Value x, std::string_view name);
void jump(std::initializer_list<std::reference_wrapper<Tensor>> operands, std::string_view name);

// While it lives, a remark on any jump that is made gives this name. The outermost one counts.
class JumpName {
 public:
  explicit JumpName(std::string_view name);
  JumpName(const JumpName&) = delete;
  JumpName& operator=(const JumpName&) = delete;
  ~JumpName();

 private:
  bool is_outermost_;
};

// x, with the derivative of a smoother formula, whose own value is not used.
Value differentiated_as(Value x, const std::function<Value()>& formula);
Tensor differentiated_as(const Tensor& x, const std::function<Tensor()>& formula);

// x, with these partial derivatives and no others. Each is of any float type.
struct Slope {
  Value parameter;
  Value slope;
};
using Slopes = std::vector<Slope>;
Value with_slopes(Value x, const std::function<Slopes()>& slopes);

}  // namespace catenc::front
