// One call of a whole program, in the form that the interpreter and every back end take. For the
// call of a maths function inside a graph, see function.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "aasm/graph/types.h"

namespace catenc::aasm {

// A scalar or an array, as the matching Input says.
struct Argument {
  Bits value = 0;
  std::byte* data = nullptr;  // element (0, 0, ...); anything, if the array is empty
  std::span<const std::int64_t> extents;
  std::span<const std::int64_t> strides;  // in elements
  bool on_gpu = false;
};

struct Call {
  std::span<const Argument> arguments;
  std::uint64_t seed = 0;
  std::uint64_t counter = 0;

  // Gives row-major memory for an output, or throws. Called once for each output, in order, after
  // the early checks have passed and before anything is written.
  std::function<std::byte*(std::size_t output, std::span<const std::int64_t> shape)> allocate;

  // If set, is called now and then on the calling thread with the share of the work that is done,
  // from 0 to 1. It stops the call by throwing.
  std::function<void(double done)> progress;

  bool outputs_on_gpu = false;  // where `allocate` puts them
};

}  // namespace catenc::aasm
