// How the dimension numbers of a gather or a scatter map its windows to the operand's elements.
#pragma once

#include <functional>
#include <string_view>

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// Fails unless a window of these sizes fits in `x`.
void require_window(const Site& site, const Integers& sizes, const Tensor& x);

// index + start, unless one of them is 0.
Value offset_by(Value index, Value start);

// What gather and scatter call the same things.
struct WindowKeys {
  std::string_view window, dropped, operand_batching, indices_batching, start_map;
};

// Windows in operand 0 that begin where `starts` says. They are stacked in one tensor, which is
// the result of a gather and the updates of a scatter.
class Windows {
 public:
  Windows(const Site& site, const WindowKeys& keys, Tensor starts, const Integers& stacked);

  // Of one window, along each dimension of the operand.
  [[nodiscard]] const Integers& sizes() const { return sizes_; }

  // The index into the operand for one into the stack, given what to make of each start.
  Values locate(const Values& index,
                const std::function<Value(Value start, std::size_t dimension)>& admit) const;

 private:
  Simplifier* simplifier_;
  Tensor starts_;
  std::size_t rank_;
  Integers window_;  // these two are dimensions of the stack
  Integers batch_;
  Integers operand_batching_;
  Integers indices_batching_;
  Integers start_map_;
  Integers spanned_;  // the dimensions of the operand that `window_` run along
  std::size_t vector_;
  Integers listing_;  // the dimensions of `starts_` that `batch_` run along
  Integers sizes_;
};

}  // namespace catenc::front::stablehlo
