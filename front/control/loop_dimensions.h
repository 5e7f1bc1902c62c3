// Gives each step of a loop Sobol dimensions of its own. If all steps take as many, the first
// follows from the step, and otherwise it is carried. Like the loop tracer's other assumptions, the
// number is guessed, and corrected after each trace of the body.
#pragma once

#include "front/control/loop_carries.h"
#include "front/trace/dimensions.h"

namespace catenc::front {

class LoopDimensions {
 public:
  LoopDimensions(Value step, bool takes_every_step)
      : step_(step), takes_every_step_(takes_every_step) {}

  // As the body is entered: tells it what the earlier steps took.
  void enter(LoopCarries& carries);

  // Given what the body took, says whether the guess held.
  bool check(const Dimensions& taken);

  // Before the carries are closed, and after: the latter gives what the whole loop took.
  void leave(LoopCarries& carries) const;
  [[nodiscard]] Dimensions total(const LoopCarries& carries) const;

 private:
  [[nodiscard]] bool is_carried() const { return each_ && !(is_steady_ && takes_every_step_); }

  Value step_;
  bool takes_every_step_;
  Dimensions each_;  // of one step, in the latest trace
  bool is_steady_ = true;
  int guesses_ = 0;
  Value carried_;
};

}  // namespace catenc::front
