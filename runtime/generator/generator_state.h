// A generator as a call sees it.
#pragma once

#include <catenc/generator.h>

#include "runtime/system/futex.h"

namespace catenc {

// `turn` is the lock by which calls take turns. A call holds it from reading the counter until
// storing it, and so does every other writer. The fields are atomic so that reading one need not
// wait for a long call.
struct Generator::State {
  runtime::Lock turn;
  std::atomic<Cipher> cipher;
  std::atomic<std::uint64_t> seed;
  std::atomic<std::uint64_t> counter;

  static State& of(const Generator& generator) { return *generator.state_; }
};

}  // namespace catenc
