#include "runtime/system/large_stack.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "aasm/graph/cancellation.h"
#include "runtime/system/float_mode.h"
#include "runtime/system/thread.h"

namespace catenc::runtime {
namespace {

// One piece of work, shared by the thread that does it and the caller that waits for it.
class Errand {
 public:
  // The errand that the calling thread is doing, if any.
  static inline thread_local Errand* current = nullptr;

  explicit Errand(std::function<void()> work) : work_(std::move(work)) {}

  // Where the system allows no more threads, the caller's own stack has to do.
  static std::optional<pthread_t> start(const std::shared_ptr<Errand>& errand) {
    errand->self_ = errand;
    const auto body = [](void* argument) -> void* {
      const std::shared_ptr<Errand> own = std::move(static_cast<Errand*>(argument)->self_);
      current = own.get();
      aasm::cancel_when(own->cancelled_);
      own->perform();
      return nullptr;
    };
    const std::optional<pthread_t> thread = start_thread(body, errand.get());
    if (thread) return thread;
    errand->self_.reset();
    errand->perform();
    return std::nullopt;
  }

  // Returns when the work has ended, unless the poll or a callback throws.
  void wait(const Poll& poll) {
    std::unique_lock lock(mutex_);
    const auto has_news = [&] { return ended_ || request_ != nullptr; };
    while (!ended_) {
      const bool is_due = !changed_.wait_for(lock, kPollInterval, has_news);
      const std::function<void()>* const request = request_;
      lock.unlock();
      if (is_due && poll) poll();
      if (request != nullptr) (*request)();
      lock.lock();
      if (request == nullptr) continue;
      request_ = nullptr;
      changed_.notify_all();
    }
  }

  void ask_caller(const std::function<void()>& callback) {
    std::unique_lock lock(mutex_);
    request_ = &callback;
    changed_.notify_all();
    changed_.wait(lock, [&] { return request_ == nullptr || cancelled_; });
    aasm::stop_if_cancelled();
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
  }

  // Once the work has ended.
  void pass_on_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void perform() {
    try {
      const DefaultFloatMode mode;
      work_();
    } catch (...) {
      failure_ = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  }

  std::function<void()> work_;
  std::shared_ptr<Errand> self_;  // the thread's share, until it starts
  std::exception_ptr failure_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* request_ = nullptr;
  bool ended_ = false;
};

// What becomes of work that is still going on when its caller stops waiting.
enum class Leftover : std::uint8_t { Await, Abandon };

void run_errand(std::function<void()> work, const Poll& poll, Leftover leftover) {
  const auto errand = std::make_shared<Errand>(std::move(work));
  if (const std::optional<pthread_t> thread = Errand::start(errand)) {
    try {
      errand->wait(poll);
    } catch (...) {
      errand->cancel();
      leftover == Leftover::Await ? pthread_join(*thread, nullptr) : pthread_detach(*thread);
      throw;
    }
    pthread_join(*thread, nullptr);
  }
  errand->pass_on_failure();
}

}  // namespace

void on_large_stack(const std::function<void()>& work, const Poll& poll) {
  if (Errand::current != nullptr) return work();
  run_errand(std::cref(work), poll, Leftover::Await);
}

void on_calling_thread(const std::function<void()>& callback) {
  if (Errand::current == nullptr) return callback();
  Errand::current->ask_caller(callback);
}

std::string abandon_if_cancelled(std::function<std::string()> step) {
  aasm::stop_if_cancelled();
  const auto result = std::make_shared<std::string>();
  run_errand([result, step = std::move(step)] { *result = step(); }, aasm::stop_if_cancelled,
             Leftover::Abandon);
  return std::move(*result);
}

}  // namespace catenc::runtime

// An abandoned step may still be in LLVM when the process exits, and LLVM's static objects must
// outlast it. So the shared libraries are linked with --wrap=__cxa_atexit, which sends their own
// requests to destroy a static here. The host's are not affected.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}
