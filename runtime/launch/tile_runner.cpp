#include "runtime/launch/tile_runner.h"

namespace catenc::runtime {

TileRunner::TileRunner(const Device& device, const Device::Progress& progress)
    : device_(device), progress_(progress) {
  free_seats_.reserve(static_cast<std::size_t>(device.threads()));
  if (!progress) return;
  poll_ = [this](double /*within*/) {
    if (stops_) throw Stopped{};
    if (std::this_thread::get_id() == caller_) progress_(done_);
  };
}

std::size_t TileRunner::take_seat() {
  const std::lock_guard lock(mutex_);
  if (free_seats_.empty()) return seats_++;
  const std::size_t seat = free_seats_.back();
  free_seats_.pop_back();
  return seat;
}

void TileRunner::stop() {
  const std::lock_guard lock(mutex_);
  if (!stops_.exchange(true)) reason_ = std::current_exception();
}

void TileRunner::run(std::int64_t count, const Tile& tile) {
  const auto task = [&](std::int64_t number) {
    if (stops_) return;
    try {
      const std::size_t seat = take_seat();
      tile(seat, number);
      const std::lock_guard lock(mutex_);
      free_seats_.push_back(seat);
    } catch (...) {
      stop();
    }
  };
  const auto between_tiles = [&](std::int64_t begun) {
    done_ = static_cast<double>(begun) / static_cast<double>(count);
    try {
      if (progress_ && !stops_) progress_(done_);
    } catch (...) {
      stop();
    }
    if (stops_) throw Stopped{};
  };
  try {
    device_.share(count, std::cref(task), std::cref(between_tiles));
  } catch (const Stopped&) {
    std::rethrow_exception(reason_);
  }
  if (stops_) std::rethrow_exception(reason_);
}

}  // namespace catenc::runtime
