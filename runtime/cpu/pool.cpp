#include "runtime/cpu/pool.h"

#include <catenc/error.h>
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "runtime/system/float_mode.h"
#include "runtime/system/futex.h"
#include "runtime/system/machine.h"
#include "runtime/system/thread.h"

namespace catenc::runtime {
namespace {

// How long a thread spins before it sleeps. That is about what sleeping and being woken cost, so a
// wait never costs more than twice what the better choice would have.
constexpr std::chrono::microseconds kSpin{50};

bool changes_soon(const Futex& word, std::uint32_t seen) {
  const auto deadline = std::chrono::steady_clock::now() + kSpin;
  do {
    for (int k = 0; k < 32; ++k) {
      if (word.load() != seen) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

// A word that threads wait on, which costs its writer a system call only if one of them sleeps.
struct alignas(64) Signal {
  Futex word = 0;
  std::atomic<int> sleepers = 0;

  void wait_for_change(std::uint32_t seen, decltype(sleep_on)* sleep = sleep_on) {
    if (changes_soon(word, seen)) return;
    ++sleepers;
    sleep(word, seen);
    --sleepers;
  }
  void notify(int count) {
    if (sleepers.load() > 0) wake(word, count);
  }
};

// The tasks of one call of run_tasks, with work stealing. Each thread begins in a range of its own,
// so two seldom clear the same new page, and a kernel finds in its cache what the last one left.
class TaskQueue {
 public:
  // The ranges that one thread has yet to visit.
  struct Route {
    std::size_t first;
    std::size_t emptied = 0;
  };

  TaskQueue(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task)
      : count_(count),
        task_(task),
        ranges_(static_cast<std::size_t>(std::min<std::int64_t>(count, threads))) {
    std::int64_t first = 0;
    std::int64_t parts = std::ssize(ranges_);
    for (Range& range : ranges_) {
      range.next = first;
      range.end = first += (count - first) / parts--;
    }
  }

  [[nodiscard]] std::int64_t begun() const { return begun_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::int64_t waiting() const { return count_ - begun(); }

  bool run_one(Route& route) {
    for (; route.emptied < ranges_.size(); ++route.emptied) {
      Range& range = ranges_[(route.first + route.emptied) % ranges_.size()];
      const std::int64_t number = range.next.fetch_add(1, std::memory_order_relaxed);
      if (number >= range.end) continue;
      begun_.fetch_add(1, std::memory_order_relaxed);
      task_(number);
      return true;
    }
    return false;
  }

  void clear() {
    for (Range& range : ranges_) range.next.store(range.end, std::memory_order_relaxed);
  }

 private:
  struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end = 0;
  };

  std::int64_t count_;
  const std::function<void(std::int64_t)>& task_;
  std::vector<Range> ranges_;
  alignas(64) std::atomic<std::int64_t> begun_ = 0;
};

// Works on one queue at a time. It is never destroyed, so that exit does not wait for its threads.
class Pool {
 public:
  // Lets up to `helpers` workers join in on the queue, unless they have another.
  bool try_open(TaskQueue& queue, int helpers) {
    if (busy_.load(std::memory_order_relaxed) || busy_.exchange(true)) return false;
    while (workers_ < helpers && start_worker()) ++workers_;
    queue_ = &queue;
    seats_.word = static_cast<std::uint32_t>(helpers) * kFreeSeat;
    ++bell_.word;
    bell_.notify(helpers);
    return true;
  }

  // Waits for the workers that joined, but not for those that have yet to wake.
  void wait(const Poll& poll) {
    seats_.word &= kFreeSeat - 1;
    while (const std::uint32_t working = seats_.word.load()) {
      seats_.wait_for_change(working, poll ? nap_on : sleep_on);
      if (poll) poll();
    }
  }

  void close() {
    wait({});
    busy_ = false;
  }

 private:
  static constexpr std::uint32_t kFreeSeat = 1 << 16;

  bool start_worker() {
    const std::optional<pthread_t> thread =
        start_thread([](void* pool) -> void* { static_cast<Pool*>(pool)->work(); }, this);
    if (thread) pthread_detach(*thread);
    return thread.has_value();
  }

  // Seats are numbered from 1, as the caller is thread 0.
  std::optional<std::size_t> take_seat() {
    std::uint32_t seats = seats_.word.load();
    while (seats >= kFreeSeat) {
      if (seats_.word.compare_exchange_weak(seats, seats - kFreeSeat + 1)) return seats / kFreeSeat;
    }
    return std::nullopt;
  }

  [[noreturn]] void work() {
    pthread_setname_np(pthread_self(), "catenc");
    const DefaultFloatMode mode;
    for (;;) {
      const std::uint32_t rung = bell_.word.load();
      if (const std::optional<std::size_t> seat = take_seat()) {
        for (TaskQueue::Route route{*seat}; queue_->run_one(route);) {
        }
        if (--seats_.word == 0) seats_.notify(1);
      }
      bell_.wait_for_change(rung);
    }
  }

  Signal bell_;  // counts the queues, and so wakes idle workers for a new one
  // A seat is leave for one more worker to join. This holds the free seats times kFreeSeat, plus
  // the workers that have joined, so that one atomic step takes a seat.
  Signal seats_;
  std::atomic<bool> busy_ = false;
  TaskQueue* queue_ = nullptr;
  int workers_ = 0;
};

// A forked child has none of the workers, and starts again.
Pool& the_pool() {
  static Pool* pool = [] {
    pthread_atfork(nullptr, nullptr, [] { new (pool) Pool; });
    return new Pool;
  }();
  return *pool;
}

// A caller's hold on the pool. While another caller has the pool, this one works alone, and asks
// again after each task. On destruction, no more tasks begin and the pool is freed.
class PoolLease {
 public:
  explicit PoolLease(TaskQueue& queue) : queue_(queue) {}
  PoolLease(const PoolLease&) = delete;
  PoolLease& operator=(const PoolLease&) = delete;
  ~PoolLease() {
    if (!open_) return;
    queue_.clear();
    the_pool().close();
  }

  void ask(int threads) {
    if (open_) return;
    const auto useful = std::min<std::int64_t>(threads, queue_.waiting());
    open_ = useful > 1 && the_pool().try_open(queue_, static_cast<int>(useful) - 1);
  }

  void wait(const Poll& poll) const {
    if (open_) the_pool().wait(poll);
  }

 private:
  TaskQueue& queue_;
  bool open_ = false;
};

}  // namespace

int default_threads() {
  const char* setting = std::getenv("CATENC_THREADS");
  if (setting == nullptr || *setting == '\0') return std::min(usable_cpus(), kMaxThreads);
  const std::string_view text = setting;
  int threads = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), threads);
  if (parsed.ptr != text.end() || threads < 1 || threads > kMaxThreads) {
    throw Error(fmt::format("CATENC_THREADS is '{}'; it must be a whole number from 1 to {}", text,
                            kMaxThreads));
  }
  return threads;
}

void run_tasks(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task,
               const std::function<void(std::int64_t)>& poll) {
  const DefaultFloatMode mode;
  if (count <= 1 || threads <= 1) {
    for (std::int64_t number = 0; number < count; ++number) {
      task(number);
      if (poll) poll(number + 1);
    }
    return;
  }
  threads = std::min(threads, kMaxThreads);
  TaskQueue queue(count, threads, task);
  TaskQueue::Route route{0};
  PoolLease lease(queue);
  for (lease.ask(threads); queue.run_one(route); lease.ask(threads)) {
    if (poll) poll(queue.begun());
  }
  if (poll) lease.wait([&] { poll(count); });
}

}  // namespace catenc::runtime
