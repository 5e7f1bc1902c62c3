#include "driver/offload.h"

#include <catenc/error.h>

#include <atomic>

#include "aasm/graph/cancellation.h"
#include "runtime/system/large_stack.h"
#include "runtime/system/thread.h"

namespace catenc::driver {
namespace {

// Every caller is taken to have room for this, as any C library would take it.
constexpr std::size_t kOrdinaryStackFrame = 32 << 10;

// For what is on the stack beside a kernel: the launcher, a progress callback, a signal handler.
constexpr std::size_t kStackMargin = 64 << 10;

std::uint64_t run_offloaded(const Executable& executable, const aasm::Call& call) {
  std::atomic<double> done = 0;
  aasm::Call moved = call;
  runtime::Poll poll;
  if (call.progress) {
    moved.progress = [&](double share) {
      done.store(share, std::memory_order_relaxed);
      aasm::stop_if_cancelled();
    };
    poll = [&] { call.progress(done.load(std::memory_order_relaxed)); };
  }
  std::uint64_t counter = 0;
  runtime::on_large_stack([&] { counter = executable(moved); }, poll);
  if (poll) poll();  // so that even a short call is heard from
  return counter;
}

}  // namespace

Executable offloaded(Executable executable) {
  return std::bind_front(run_offloaded, std::move(executable));
}

Executable with_room_for(std::size_t stack_bytes, Executable executable) {
  if (stack_bytes <= kOrdinaryStackFrame) return executable;
  if (stack_bytes > runtime::kLargeStack / 2) {
    throw Error("the program is too large: one of its loops holds too many values at once");
  }
  return [stack_bytes, executable = std::move(executable)](const aasm::Call& call) {
    return runtime::stack_room() >= stack_bytes + kStackMargin ? executable(call)
                                                               : run_offloaded(executable, call);
  };
}

}  // namespace catenc::driver
