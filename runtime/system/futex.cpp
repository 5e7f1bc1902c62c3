#include "runtime/system/futex.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace catenc::runtime {
namespace {

constexpr std::uint32_t kWaiting = 1;

// What a lock holds while a thread of this process has it.
std::uint32_t held_here() {
  static std::uint32_t mark = 2;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { mark += 2; });
  return mark;
}

}  // namespace

void sleep_on(Futex& word, std::uint32_t seen) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
}

void nap_on(Futex& word, std::uint32_t seen) {
  const timespec longest{.tv_nsec = std::chrono::nanoseconds(kPollInterval).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, &longest, nullptr, 0);
}

void wake(Futex& word, int sleepers) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, sleepers, nullptr, nullptr, 0);
}

void Lock::take(const Poll& poll) {
  const std::uint32_t held = held_here();
  std::uint32_t seen = 0;
  if (word_.compare_exchange_strong(seen, held, std::memory_order_acquire)) return;
  while ((word_.exchange(held | kWaiting, std::memory_order_acquire) & ~kWaiting) == held) {
    // Here the word says that others wait, so a waiter that gives up strands none of them.
    if (poll) poll();
    (poll ? nap_on : sleep_on)(word_, held | kWaiting);
  }
}

void Lock::unlock() {
  if ((word_.exchange(0, std::memory_order_release) & kWaiting) != 0) wake(word_, 1);
}

}  // namespace catenc::runtime
