// How a program is compiled and run. Only `float_shifts`, `real` and `sobol` can change its
// results, and `grad` adds to them.
#pragma once

#include <catenc/dtype.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace catenc {

enum class Backend : std::uint8_t {
  Llvm,         // on the CPU, or as Cuda if a call has arrays on a GPU
  C,            // prints C and compiles it with $CC
  Interpreter,  // the reference: slow
  Cuda          // on the GPU that holds the call's arrays, or else on the first
};

// What becomes of uint(float(x) * 2^-k): a shift only where that is the same value, or always.
enum class FloatShifts : std::uint8_t { Exact, Intent };

struct Options {
  Backend backend = Backend::Llvm;
  int threads = 0;    // 0: CATENC_THREADS, or else the CPUs that this process may use
  std::string cpu{};  // an LLVM processor name; empty: the host
  bool fold = true;
  bool const_seed = false;                    // compile the seed in, so each seed compiles anew
  std::optional<FloatShifts> float_shifts{};  // unset: Intent for Caten kernels, else Exact

  // Is given what the compiler has to say about the program, each remark once.
  std::function<void(const std::string& text)> remark{};

  // Is called now and then during a long call, on the calling thread, with the share that is done,
  // which is 0 while the call compiles or waits for another thread. It may stop the call by
  // throwing, which leaves the generator as it was.
  std::function<void(double done)> progress{};

  // F32 or F64: the type of new float tensors, draws and lists that name none. Unset, it is F32,
  // but F64 for NumPy's names in a text.
  std::optional<DType> real{};

  // The parameter that counts the paths, if any. A draw takes scrambled Sobol points along its axis
  // of that extent.
  std::string sobol{};

  // Parameters by which to differentiate the first result, a scalar. Each adds a result d_NAME.
  std::vector<std::string> grad{};
};

}  // namespace catenc
