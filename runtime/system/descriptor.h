// An open file that belongs to one process.
#pragma once

#include <sys/types.h>

#include <utility>

namespace catenc::runtime {

// A forked child closes every one of these at once, and then sees them as empty. It lacks the
// threads that would have closed them, and meanwhile its copies would keep a lock taken, a replaced
// file on the disk, and the reader of a pipe waiting.
class Descriptor {
 public:
  explicit Descriptor(int number = -1);
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), owner_(other.owner_) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(owner_, other.owner_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const;  // -1 if empty
  explicit operator bool() const { return get() >= 0; }

 private:
  int number_;
  pid_t owner_;
};

}  // namespace catenc::runtime
