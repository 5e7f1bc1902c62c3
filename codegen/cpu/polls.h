// Writes the long loops of codegen/fuel.h, which poll the kernel's caller and may return early.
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
  std::string tank_;  // the address of the fuel that is left, once a loop needs it
};

}  // namespace catenc::codegen
