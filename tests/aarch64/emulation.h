// Runs a program's AArch64 code under qemu. The launcher stays here, and sends each kernel's call
// over.
#pragma once

#include "driver/pipeline.h"

namespace catenc::test {

// Whether qemu-aarch64 and aarch64-linux-gnu-gcc are on the PATH.
bool can_emulate();

// The outputs' memory must come from malloc, which is asked for its size. So must array arguments.
std::uint64_t emulate(const aasm::Program& program, const aasm::Call& call);

}  // namespace catenc::test
