// Sleeping on an atomic word, and a lock made of one that a fork cannot leave stuck.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>

namespace catenc::runtime {

using Word = std::atomic<std::uint32_t>;

// Is run now and then by a thread that waits, unless it is empty, and ends the wait by throwing.
using Poll = std::function<void()>;
inline constexpr std::chrono::milliseconds kPollInterval{20};

// Sleeps if the word is still `seen`. May return for no reason.
void sleep_on(Word& word, std::uint32_t seen);
void nap_on(Word& word, std::uint32_t seen);  // for at most kPollInterval
void wake(Word& word, int sleepers);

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

  Word word_ = 0;  // 0, or the holder's process generation times two, plus 1 if others wait
};

}  // namespace catenc::runtime
