// Arrays on their way between main memory and a GPU. Array::on_gpu is defined here too.
#pragma once

#include <catenc/array.h>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"
#include "runtime/cuda/gpu.h"

namespace catenc::runtime::cuda {

// Row-major and uninitialised.
Array empty_on_gpu(int gpu, Array::Extents shape, DType type);

// Of a row-major array on a GPU, made on the thread's stream.
Array copy_on_gpu(const Array& array);

// Gives `run` the call with all its arrays on the GPU, and copies back those that came from main
// memory and were written. Its kernels may still be running when it returns, but only on a stream
// that the thread has chosen, and not if `run` throws.
std::uint64_t call_on_gpu(Gpu& gpu, const aasm::Program& program, const aasm::Call& call,
                          const std::function<std::uint64_t(const aasm::Call&)>& run);

}  // namespace catenc::runtime::cuda
