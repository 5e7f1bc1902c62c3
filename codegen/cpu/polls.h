// Writes loops so that the long ones count fuel (codegen/fuel.h), poll the kernel's caller when it
// runs out, and return if told to stop.
//
// A long loop that holds other loops pays at each step. An innermost one is strip-mined, so that
// its hot code has no instruction for polling:
//
//   for i in range(n):      for first in range(0, n, strip):
//     body(i)                 for i in range(first, min(first + strip, n)):
//                               body(i)
//                             fuel -= the cost of those steps
//                             if fuel < 0: refill it, and poll
#pragma once

#include "codegen/fuel.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

class PollingLoops {
 public:
  PollingLoops(IrWriter& out, StepFuel step_fuel) : out_(&out), step_fuel_(std::move(step_fuel)) {}

  // As IrWriter::loop, while the index is below `end`. `goes_on`, if set, may end it sooner.
  using Condition = std::function<Ir(const IrWriter::State&)>;
  IrWriter::State write(const For& loop, const Ir& begin, const Ir& end, std::int64_t stride,
                        const IrWriter::State& init, const Condition& goes_on,
                        const IrWriter::LoopBody& body);

 private:
  void burn(const Ir& fuel);

  IrWriter* out_;
  StepFuel step_fuel_;
  std::string fuel_left_;  // its address on the stack; empty until a loop needs it
};

}  // namespace catenc::codegen
