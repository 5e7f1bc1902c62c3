#include "runtime/cpu/workspace.h"

#include <pthread.h>

#include <array>
#include <memory>

#include "runtime/array/memory.h"

namespace catenc::runtime {

struct Workspace::Allocation {
  Memory memory;
  std::int64_t bytes = 0;
  bool is_lent = false;
  std::unique_ptr<Allocation> next;  // for a borrower that comes while this one is lent

  // Not a thread_local object, which would be gone when the destructor of a static runs a program.
  static Allocation& of_this_thread() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      if (pthread_key_create(
              &made, [](void* allocation) { delete static_cast<Allocation*>(allocation); }) != 0)
        throw std::bad_alloc();
      return made;
    }();
    if (void* const allocation = pthread_getspecific(key))
      return *static_cast<Allocation*>(allocation);
    auto allocation = std::make_unique<Allocation>();
    if (pthread_setspecific(key, allocation.get()) != 0) throw std::bad_alloc();
    return *allocation.release();
  }
};

void Workspace::borrow(std::int64_t bytes) {
  Allocation* allocation = &Allocation::of_this_thread();
  for (; allocation->is_lent; allocation = allocation->next.get()) {
    if (!allocation->next) allocation->next = std::make_unique<Allocation>();
  }
  if (allocation->bytes < bytes) {
    allocation->memory = allocate(DType::U8, std::array{bytes});
    allocation->bytes = bytes;
  }
  allocation->is_lent = true;
  allocation_ = allocation;
  data_ = allocation->memory.get();
}

void Workspace::give_back() { allocation_->is_lent = false; }

}  // namespace catenc::runtime
