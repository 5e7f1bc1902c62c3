// Calls on a CUDA stream of the caller's.
#pragma once

namespace catenc {

// While one lives, this thread's calls on that GPU, and its copies from there, take their turn on
// the stream, a cudaStream_t or a CUstream. They wait for no other, and a call may return before
// its kernels have run. So use its arrays and results on that stream, or after waiting for it.
// Without one, a call on a GPU's arrays waits for the whole GPU before it begins and as it ends.
class OnStream {
 public:
  OnStream(int device, void* stream);
  OnStream(const OnStream&) = delete;
  OnStream& operator=(const OnStream&) = delete;
  ~OnStream();
};

}  // namespace catenc
