#include "aasm/graph/cancellation.h"

namespace catenc::aasm {
namespace {

thread_local const std::atomic<bool>* cancellation_flag = nullptr;

}  // namespace

void cancel_when(const std::atomic<bool>& flag) { cancellation_flag = &flag; }

void stop_if_cancelled() {
  const std::atomic<bool>* const flag = cancellation_flag;
  if (flag != nullptr && flag->load(std::memory_order_relaxed)) throw Cancelled{};
}

}  // namespace catenc::aasm
