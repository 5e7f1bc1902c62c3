// The stream that a thread has chosen for each GPU. catenc::OnStream is defined here too.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/cuda/driver.h"

namespace catenc::runtime::cuda {

// That of the innermost OnStream for this GPU.
std::optional<Handle> chosen_stream(int gpu);

// Equal for two handles exactly if, in the threads that ask, they stand for one stream. Never 0.
std::uintptr_t identity_of(Handle stream);

}  // namespace catenc::runtime::cuda
