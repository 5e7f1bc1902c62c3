// Shares the tiles of a parallel loop between threads, and stops them all if one fails or the call
// is stopped.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/launch/device.h"

namespace catenc::runtime {

class TileRunner {
 public:
  // Only the thread that makes this runs `progress`.
  TileRunner(const Device& device, const Device::Progress& progress);

  // A seat is a number below the device's threads and the count, which no other tile has at the
  // same time. Seat 0 is always used. Throws the first exception of a tile or of `progress`.
  using Tile = std::function<void(std::size_t seat, std::int64_t tile)>;
  void run(std::int64_t count, const Tile& tile);

  // What a long tile calls now and then. It throws if the tile should end.
  [[nodiscard]] const Device::Progress& poll() const { return poll_; }

 private:
  struct Stopped {};

  std::size_t take_seat();
  void stop();

  const Device& device_;
  const Device::Progress& progress_;
  Device::Progress poll_;
  std::thread::id caller_ = std::this_thread::get_id();
  double done_ = 0;
  std::atomic<bool> stops_ = false;
  std::mutex mutex_;  // over the rest
  std::exception_ptr reason_;
  std::size_t seats_ = 0;
  std::vector<std::size_t> free_seats_;
};

}  // namespace catenc::runtime
