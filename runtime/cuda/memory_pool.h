// A GPU's memory, which is kept for reuse when it is dropped: a stream-ordered caching allocator.
//
// Kernels may still be using what is dropped. So the pool notes the streams that each allocation
// has been used on. If there is only one, that stream may have it again at once, since its work
// runs in order. Any other reuse, and any freeing, comes after a wait. The pool only compares the
// streams that it has noted, so their owners may destroy them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/cuda/gpu.h"
#include "runtime/system/futex.h"

namespace catenc::runtime::cuda {

class MemoryPool {
 public:
  MemoryPool(const Gpu& gpu, std::size_t total_bytes);

  // The pointers are addresses on the GPU, for use on the thread's stream. What is borrowed is
  // never seen elsewhere. What is lent is a result, and may be used on any stream, unless the
  // thread has chosen one.
  [[nodiscard]] std::shared_ptr<void> borrow(std::size_t bytes) { return take(bytes, false); }
  [[nodiscard]] std::shared_ptr<void> lend(std::size_t bytes) { return take(bytes, true); }

  // These three do nothing unless the address lies in memory that is lent. The first marks the end
  // of our work on it, so far, on the thread's stream. The second makes a stream wait for that
  // mark. The third makes the thread wait for it, for a user whose stream is unknown.
  void mark_used(const void* address);
  void use_on(Handle stream, const void* address);
  void use_anywhere(const void* address);

  // Waits for all the work in the context, after which any stream may have what had been dropped.
  Result settle();

 private:
  struct Allocation {
    Address address = 0;
    std::size_t bytes = 0;
    Handle mark = nullptr;             // an event, once it needs one
    std::set<std::uintptr_t> streams;  // by identity
    std::uint64_t dropped_after = 0;   // so many waits had begun
  };
  using Allocations = std::vector<Allocation>;

  std::shared_ptr<void> take(std::size_t bytes, bool is_lent);
  Allocation reuse_or_allocate(std::size_t bytes);
  Allocation allocate(std::size_t bytes);
  void drop(Allocation allocation);
  void free(const Allocations& allocations);

  // For these the caller holds the lock.
  [[nodiscard]] bool is_idle(const Allocation& spare) const;
  [[nodiscard]] bool is_only_on_own_stream(const Allocation& allocation) const;
  [[nodiscard]] Allocation* lent_at(const void* address);
  Allocations keep_at_most(std::size_t bytes);  // gives up the largest first

  const Gpu* gpu_;
  std::size_t most_kept_;
  std::size_t largest_kept_;
  Lock lock_;
  std::multimap<std::size_t, Allocation> spare_;  // by size
  std::map<Address, Allocation> lent_;
  std::size_t kept_bytes_ = 0;
  std::uint64_t waits_begun_ = 0;
  std::uint64_t last_wait_ended_ = 0;
};

}  // namespace catenc::runtime::cuda
