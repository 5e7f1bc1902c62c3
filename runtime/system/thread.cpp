#include "runtime/system/thread.h"

#include <csignal>
#include <cstdint>

namespace catenc::runtime {
namespace {

struct StackBounds {
  void* low = nullptr;
  std::size_t bytes = 0;
};

StackBounds find_stack_bounds() {
  StackBounds bounds;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return bounds;
  pthread_attr_getstack(&attributes, &bounds.low, &bounds.bytes);
  pthread_attr_destroy(&attributes);
  return bounds;
}

}  // namespace

std::optional<pthread_t> start_thread(void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kLargeStack);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started ? std::optional(thread) : std::nullopt;
}

std::size_t stack_room() {
  thread_local const StackBounds bounds = find_stack_bounds();
  const std::uintptr_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(bounds.low);
  return room < bounds.bytes ? room : 0;
}

}  // namespace catenc::runtime
