#include "runtime/system/descriptor.h"

#include <pthread.h>
#include <unistd.h>

#include <mutex>
#include <vector>

namespace catenc::runtime {
namespace {

// A fork holds the mutex, so the child finds the list whole.
std::mutex open_numbers_mutex;

// Never destroyed: other threads may use files during exit.
std::vector<int>& open_numbers() {
  static auto* const numbers = new std::vector<int>;
  return *numbers;
}

void close_inherited() {
  for (const int number : open_numbers()) close(number);
  open_numbers().clear();
  open_numbers_mutex.unlock();
}

[[maybe_unused]] const int closes_in_children = pthread_atfork(
    [] { open_numbers_mutex.lock(); }, [] { open_numbers_mutex.unlock(); }, close_inherited);

}  // namespace

Descriptor::Descriptor(int number) : number_(number), owner_(getpid()) {
  if (number_ < 0) return;
  const std::lock_guard guard(open_numbers_mutex);
  open_numbers().push_back(number_);
}

Descriptor::~Descriptor() {
  if (!*this) return;
  {
    const std::lock_guard guard(open_numbers_mutex);
    std::erase(open_numbers(), number_);
  }
  close(number_);
}

int Descriptor::get() const { return owner_ == getpid() ? number_ : -1; }

}  // namespace catenc::runtime
