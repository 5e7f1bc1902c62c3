// What the simulated driver offers besides the functions that catenc calls, for tests that play
// another library.
#pragma once

#include "runtime/cuda/driver.h"

namespace catenc::runtime::cuda {

inline constexpr unsigned kNonBlocking = 1;  // the only kind of stream that it creates

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Result cuMemcpyHtoD_v2(Address to, const void* from, std::size_t size);
Result cuStreamCreate(Handle* stream, unsigned flags);
Result cuStreamBeginCapture_v2(Handle stream, int mode);
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace catenc::runtime::cuda
