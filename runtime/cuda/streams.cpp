#include "runtime/cuda/streams.h"

#include <catenc/stream.h>

#include <utility>

namespace catenc::runtime::cuda {
namespace {

struct Choice {
  int gpu;
  Handle stream;
  const Choice* outer;
};

// A plain pointer, since a static Array is dropped after its thread's objects have been destroyed.
thread_local const Choice* innermost = nullptr;

}  // namespace

std::optional<Handle> chosen_stream(int gpu) {
  for (const Choice* choice = innermost; choice != nullptr; choice = choice->outer) {
    if (choice->gpu == gpu) return choice->stream;
  }
  return std::nullopt;
}

std::uintptr_t identity_of(Handle stream) {
  const auto number = reinterpret_cast<std::uintptr_t>(stream);
  if (number == kPerThreadStream) return reinterpret_cast<std::uintptr_t>(&innermost);
  return number == 0 ? kLegacyStream : number;
}

}  // namespace catenc::runtime::cuda

namespace catenc {

OnStream::OnStream(int device, void* stream) {
  using runtime::cuda::innermost;
  innermost = new runtime::cuda::Choice{device, stream, innermost};
}

OnStream::~OnStream() {
  using runtime::cuda::innermost;
  delete std::exchange(innermost, innermost->outer);
}

}  // namespace catenc
