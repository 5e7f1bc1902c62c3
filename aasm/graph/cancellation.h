// Cooperative cancellation: how long work on one thread is stopped by another.
#pragma once

#include <atomic>

namespace catenc::aasm {

// Unwinds cancelled work. It is no std::exception, so that nothing takes it for a failure.
struct Cancelled {};

// From this call on, the calling thread's work is cancelled once the flag is set. The flag must
// live for as long as the thread works.
void cancel_when(const std::atomic<bool>& flag);

// Throws Cancelled if this thread's work is cancelled. Making a node and walking a graph both ask,
// so only a long loop that does neither needs to.
void stop_if_cancelled();

}  // namespace catenc::aasm
