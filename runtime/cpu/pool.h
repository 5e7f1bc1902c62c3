// The threads that run kernels.
#pragma once

#include <cstdint>
#include <functional>

namespace catenc::runtime {

inline constexpr int kMaxThreads = 4096;

// CATENC_THREADS if it is set, or else the CPUs that this process may use.
int default_threads();

// Runs task(0) to task(count - 1) on up to `threads` threads, the caller's among them, in the
// default floating-point mode. Tasks do not throw. After each of its own tasks, and now and then
// while it waits for the others, the caller runs `poll`, if set, with the number begun so far. If
// that throws, no more begin, and the exception passes on once those under way have ended. Safe
// from several threads at once, and after a fork.
void run_tasks(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task,
               const std::function<void(std::int64_t)>& poll);

}  // namespace catenc::runtime
