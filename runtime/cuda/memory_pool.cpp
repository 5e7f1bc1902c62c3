#include "runtime/cuda/memory_pool.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "runtime/cuda/streams.h"
#include "runtime/system/bytes_text.h"

namespace catenc::runtime::cuda {
namespace {

// The driver takes far longer to free memory than to launch a kernel, so up to one part in
// kKeptShare of the GPU's memory is kept. Sizes are rounded up, so that they recur.
constexpr std::size_t kKeptShare = 32;
constexpr std::size_t kSizesPerDoubling = 8;

constexpr std::uintptr_t kUnknownStream = 0;

std::size_t rounded_up(std::size_t bytes) {
  const std::size_t grain = std::max<std::size_t>(std::bit_floor(bytes) / kSizesPerDoubling, 1);
  return (std::max<std::size_t>(bytes, 1) + grain - 1) / grain * grain;
}

}  // namespace

MemoryPool::MemoryPool(const Gpu& gpu, std::size_t total_bytes)
    : gpu_(&gpu), most_kept_(total_bytes / kKeptShare), largest_kept_(rounded_up(most_kept_ / 2)) {}

std::shared_ptr<void> MemoryPool::take(std::size_t bytes, bool is_lent) {
  Allocation taken = bytes > largest_kept_ ? allocate(bytes) : reuse_or_allocate(rounded_up(bytes));
  const bool is_known = !is_lent || gpu_->has_chosen_stream();
  taken.streams = {is_known ? identity_of(gpu_->stream()) : kUnknownStream};
  void* const data = std::bit_cast<void*>(taken.address);
  if (!is_lent) return {data, [this, taken](void*) { drop(taken); }};
  {
    const std::lock_guard guard(lock_);
    lent_.emplace(address_of(data), std::move(taken));
  }
  return {data, [this](void* dropped) {
            std::unique_lock guard(lock_);
            const auto returned = lent_.extract(address_of(dropped));
            guard.unlock();
            drop(std::move(returned.mapped()));
          }};
}

MemoryPool::Allocation MemoryPool::reuse_or_allocate(std::size_t bytes) {
  for (;;) {
    // What another stream alone has used is left to that one. What several have used would pile up.
    bool is_worth_a_wait = false;
    std::unique_lock guard(lock_);
    for (auto [spare, end] = spare_.equal_range(bytes); spare != end; ++spare) {
      const Allocation& own = spare->second;
      if (is_idle(own) || is_only_on_own_stream(own)) {
        kept_bytes_ -= bytes;
        return std::move(spare_.extract(spare).mapped());
      }
      is_worth_a_wait |= own.streams.size() > 1 || own.streams.contains(kUnknownStream);
    }
    guard.unlock();
    if (!is_worth_a_wait) return allocate(bytes);
    gpu_->wait_for_all();
  }
}

MemoryPool::Allocation MemoryPool::allocate(std::size_t bytes) {
  Allocation made{.bytes = bytes};
  const auto attempt = [&](const Driver& cu) { return cu.cuMemAlloc(&made.address, bytes); };
  Result result = gpu_->in_context(attempt);
  if (result == kOutOfMemory) {
    std::unique_lock guard(lock_);
    const Allocations all = keep_at_most(0);
    guard.unlock();
    free(all);
    result = gpu_->in_context(attempt);
  }
  if (result == kOutOfMemory) {
    throw Error(
        fmt::format("an array needs {}, which the GPU does not have free", bytes_text(bytes)));
  }
  check(result, "allocate memory");
  return made;
}

void MemoryPool::drop(Allocation allocation) {
  std::unique_lock guard(lock_);
  allocation.dropped_after = waits_begun_;
  Allocations unwanted;
  if (const std::size_t bytes = allocation.bytes; bytes > largest_kept_) {
    unwanted.push_back(std::move(allocation));
  } else {
    unwanted = keep_at_most(most_kept_ - bytes);
    spare_.emplace(bytes, std::move(allocation));
    kept_bytes_ += bytes;
  }
  guard.unlock();
  free(unwanted);
}

// The driver does not promise to wait for the kernels that use what it frees. Destructors call
// this, so it leaves any error for the next call to meet.
void MemoryPool::free(const Allocations& allocations) {
  for (const Allocation& allocation : allocations) {
    std::unique_lock guard(lock_);
    const bool is_busy = !is_idle(allocation);
    const bool is_own = is_only_on_own_stream(allocation);
    guard.unlock();
    if (is_busy && !is_own) settle();
    gpu_->in_context([&](const Driver& cu) {
      if (is_busy && is_own) cu.cuStreamSynchronize(gpu_->stream());
      if (allocation.mark != nullptr) cu.cuEventDestroy(allocation.mark);
      return cu.cuMemFree(allocation.address);
    });
  }
}

void MemoryPool::mark_used(const void* address) {
  const std::lock_guard guard(lock_);
  Allocation* const lent = lent_at(address);
  if (lent == nullptr) return;
  check(gpu_->in_context([&](const Driver& cu) {
    const Result made =
        lent->mark != nullptr ? kSuccess : cu.cuEventCreate(&lent->mark, kUntimedEvent);
    return made != kSuccess ? made : cu.cuEventRecord(lent->mark, gpu_->stream());
  }),
        "record an event");
}

void MemoryPool::use_on(Handle stream, const void* address) {
  const std::lock_guard guard(lock_);
  Allocation* const lent = lent_at(address);
  if (lent == nullptr) return;
  lent->streams.insert(identity_of(stream));
  if (lent->streams.size() == 1 || lent->mark == nullptr) return;
  check(gpu_->in_context(
            [&](const Driver& cu) { return cu.cuStreamWaitEvent(stream, lent->mark, 0); }),
        "make a stream wait");
}

void MemoryPool::use_anywhere(const void* address) {
  std::unique_lock guard(lock_);
  Allocation* const lent = lent_at(address);
  if (lent == nullptr) return;
  lent->streams.insert(kUnknownStream);
  Handle mark = lent->mark;
  guard.unlock();
  if (mark == nullptr) return;
  check(gpu_->in_context([&](const Driver& cu) { return cu.cuEventSynchronize(mark); }),
        "run a kernel");
}

Result MemoryPool::settle() {
  std::unique_lock guard(lock_);
  const std::uint64_t own = ++waits_begun_;
  guard.unlock();
  const Result result = gpu_->in_context([](const Driver& cu) { return cu.cuCtxSynchronize(); });
  guard.lock();
  if (result == kSuccess) last_wait_ended_ = std::max(last_wait_ended_, own);
  return result;
}

// What is dropped during a wait may have been used since that began.
bool MemoryPool::is_idle(const Allocation& spare) const {
  return spare.dropped_after < last_wait_ended_;
}

bool MemoryPool::is_only_on_own_stream(const Allocation& allocation) const {
  return allocation.streams.size() == 1 && allocation.streams.contains(identity_of(gpu_->stream()));
}

MemoryPool::Allocation* MemoryPool::lent_at(const void* address) {
  const auto after = lent_.upper_bound(address_of(address));
  if (after == lent_.begin()) return nullptr;
  Allocation& before = std::prev(after)->second;
  return address_of(address) - before.address < before.bytes ? &before : nullptr;
}

MemoryPool::Allocations MemoryPool::keep_at_most(std::size_t bytes) {
  Allocations unwanted;
  while (kept_bytes_ > bytes) {
    unwanted.push_back(std::move(spare_.extract(std::prev(spare_.end())).mapped()));
    kept_bytes_ -= unwanted.back().bytes;
  }
  return unwanted;
}

}  // namespace catenc::runtime::cuda
