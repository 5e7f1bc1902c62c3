// Sleeping on a futex, which is an atomic word that Linux can wait on, and a lock made of one that
// a fork cannot leave stuck.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>

namespace catenc::runtime {

using Futex = std::atomic<std::uint32_t>;

// Is run now and then by a thread that waits, unless it is empty, and ends the wait by throwing.
using Poll = std::function<void()>;
inline constexpr std::chrono::milliseconds kPollInterval{20};

// Sleeps if the word is still `seen`. May return for no reason.
void sleep_on(Futex& word, std::uint32_t seen);
void nap_on(Futex& word, std::uint32_t seen);  // for at most kPollInterval
void wake(Futex& word, int sleepers);

// In a forked child this is free even if one of the parent's threads, which the child lacks, held
// it. So what it guards must be valid at every moment.
class Lock {
 public:
  void lock() { take({}); }
  void unlock();

  // Locks it until the result is destroyed, and polls for as long as that takes.
  [[nodiscard]] std::unique_lock<Lock> hold(const Poll& poll) {
    take(poll);
    return {*this, std::adopt_lock};
  }

 private:
  void take(const Poll& poll);

  // 0 if free. Otherwise the holder's generation, which a fork increases in the child, times two,
  // plus 1 if others wait.
  Futex word_ = 0;
};

}  // namespace catenc::runtime
