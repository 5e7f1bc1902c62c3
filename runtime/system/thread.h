// The threads that the library starts, and their stacks.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <optional>

namespace catenc::runtime {

// Of each of our threads, whatever `ulimit -s` says. Only the pages that are used take memory.
inline constexpr std::size_t kLargeStack = 16 << 20;

// Starts a thread with a large stack. It blocks every signal, so that the host's handlers run on
// the host's threads. Gives none if the system allows no more threads.
std::optional<pthread_t> start_thread(void* (*body)(void*), void* argument);

// The bytes of the calling thread's stack that are still free, or 0 on a stack that is not the
// thread's own, such as a fiber's.
std::size_t stack_room();

}  // namespace catenc::runtime
