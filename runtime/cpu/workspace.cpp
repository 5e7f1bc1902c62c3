#include "runtime/cpu/workspace.h"

#include <pthread.h>

#include <array>
#include <memory>

#include "runtime/system/memory.h"

namespace catenc::runtime {

struct Workspace::Block {
  Memory memory;
  std::int64_t bytes = 0;
  bool is_lent = false;
  std::unique_ptr<Block> next;  // for a borrower that comes while this one is lent

  // Not a thread_local object, which would be gone when the destructor of a static runs a program.
  static Block& of_this_thread() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      if (pthread_key_create(&made, [](void* block) { delete static_cast<Block*>(block); }) != 0)
        throw std::bad_alloc();
      return made;
    }();
    if (void* const block = pthread_getspecific(key)) return *static_cast<Block*>(block);
    auto block = std::make_unique<Block>();
    if (pthread_setspecific(key, block.get()) != 0) throw std::bad_alloc();
    return *block.release();
  }
};

void Workspace::borrow(std::int64_t bytes) {
  Block* block = &Block::of_this_thread();
  for (; block->is_lent; block = block->next.get()) {
    if (!block->next) block->next = std::make_unique<Block>();
  }
  if (block->bytes < bytes) {
    block->memory = allocate(DType::U8, std::array{bytes});
    block->bytes = bytes;
  }
  block->is_lent = true;
  block_ = block;
  data_ = block->memory.get();
}

void Workspace::give_back() { block_->is_lent = false; }

}  // namespace catenc::runtime
