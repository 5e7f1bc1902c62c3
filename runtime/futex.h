// Sleeping on an atomic word, and a lock made of one that a fork cannot leave stuck.
#pragma once

#include <atomic>
#include <cstdint>

namespace catenc::runtime {

using Word = std::atomic<std::uint32_t>;

// Sleeps if the word is still `seen`. May return for no reason.
void sleep_on(Word& word, std::uint32_t seen);
void wake(Word& word, int sleepers);

// In a forked child this is free even if one of the parent's threads, which the child lacks, held
// it. So what it guards must be valid at every moment.
class Lock {
 public:
  void lock();
  void unlock();

 private:
  Word word_ = 0;  // 0, or the holder's process generation times two, plus 1 if others wait
};

}  // namespace catenc::runtime
