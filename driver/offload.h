// Moves the calls of a program off a stack that may be too small for them.
#pragma once

#include "driver/pipeline.h"

namespace catenc::driver {

// Runs each call on a large stack, while the caller reports its progress.
Executable offloaded(Executable executable);

// The same, but only when the caller's stack has no room for a stack frame of this size.
Executable with_room_for(std::size_t stack_bytes, Executable executable);

}  // namespace catenc::driver
