#include "runtime/cpu/pool.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "runtime/system/futex.h"
#include "runtime/system/thread.h"
#include "support/catch.h"
#include "support/child.h"

namespace catenc::runtime {
namespace {

bool runs_each_once(std::int64_t count, int threads) {
  std::vector<int> runs(static_cast<std::size_t>(count));
  run_tasks(count, threads, [&](std::int64_t k) { ++runs[static_cast<std::size_t>(k)]; }, {});
  return std::ranges::count(runs, 1) == count;
}

// Ends only if three threads take part.
void on_three_threads(const std::function<void()>& work) {
  std::latch all_here(3);
  const auto task = [&](std::int64_t) {
    all_here.arrive_and_wait();
    work();
  };
  run_tasks(3, 3, task, {});
}

TEST_CASE("every task runs once, also when several threads use the pool", "[threads]") {
  std::atomic<int> failures = 0;
  std::vector<std::jthread> callers;
  for (int threads = 1; threads <= 4; ++threads) {
    callers.emplace_back([&, threads] {
      for (int count = 0; count < 300; ++count) failures += runs_each_once(count, threads) ? 0 : 1;
    });
  }
  callers.clear();
  CHECK(failures == 0);
}

TEST_CASE("tasks round to nearest, workers block signals, and the caller's mode is restored",
          "[threads]") {
  const auto caller = std::this_thread::get_id();
  std::atomic<int> nearest = 0;
  std::atomic<int> blocking = 0;
  std::fesetround(FE_UPWARD);
  on_three_threads([&] {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    if (std::fegetround() == FE_TONEAREST) ++nearest;
    if ((sigismember(&mask, SIGINT) == 1) == (std::this_thread::get_id() != caller)) ++blocking;
  });
  const int after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(after == FE_UPWARD);
  CHECK(nearest == 3);
  CHECK(blocking == 3);
}

TEST_CASE("a poll that throws stops the job once its running tasks have ended", "[threads]") {
  for (const int threads : {1, 3}) {
    std::atomic<int> running = 0;
    const auto task = [&](std::int64_t) {
      ++running;
      std::this_thread::yield();
      --running;
    };
    CHECK_THROWS_AS(run_tasks(1LL << 60, threads, task, [](std::int64_t) { throw 7; }), int);
    CHECK(running == 0);
  }
  CHECK(runs_each_once(100, 3));
}

TEST_CASE("the caller polls while it waits for a worker", "[threads]") {
  const auto caller = std::this_thread::get_id();
  std::latch both_here(2);
  std::atomic<int> polls = 0;
  const auto task = [&](std::int64_t) {
    both_here.arrive_and_wait();
    while (std::this_thread::get_id() != caller && polls < 3) std::this_thread::yield();
  };
  const auto poll = [&](std::int64_t) {
    if (++polls == 3) throw 7;
  };
  CHECK_THROWS_AS(run_tasks(2, 2, task, poll), int);
}

TEST_CASE("workers have large stacks, whatever the default for new threads is") {
  CHECK(test::holds_in_child([] {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_setattr_default_np(&small);
    const auto caller = std::this_thread::get_id();
    std::atomic<int> roomy = 0;
    on_three_threads([&] {
      if (std::this_thread::get_id() != caller && stack_room() > 8 << 20) ++roomy;
    });
    return roomy == 2;
  }));
}

TEST_CASE("a forked child gets workers of its own, and locks that the parent held") {
  on_three_threads([] {});
  Lock lock;
  const std::lock_guard held(lock);
  CHECK(test::holds_in_child([&] {
    const std::lock_guard again(lock);
    on_three_threads([] {});
    return true;
  }));
}

}  // namespace
}  // namespace catenc::runtime
