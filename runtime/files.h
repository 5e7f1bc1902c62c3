// Reading a file whole, replacing one whole, and locking one. Every failure is an Error that names
// the file and the system's reason.
#pragma once

#include <catenc/error.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace catenc::runtime {

// "cannot <action> <path>: <errno's text>"
Error file_error(std::string_view action, const std::string& path);

// In either case: "DATA.NPY" has the extension ".npy".
bool has_extension(std::string_view path, std::string_view extension);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A file of more than `limit` bytes is refused.
std::string read_file(const std::string& path, std::size_t limit);

// Writes all the bytes; `name` is for the error.
void write_all(int descriptor, std::string_view bytes, const std::string& name);

// The next version of a file, which no one sees until `commit`. A link is followed and permissions
// are kept. A device or a pipe cannot be replaced, and is written directly.
class NewFile {
 public:
  // Durable: on the disk when `commit` returns. Private: for its owner alone, and a crash of the
  // machine may damage it.
  enum class Kind : std::uint8_t { Durable, Private };

  explicit NewFile(std::string path, Kind kind = Kind::Durable);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes);

  // Does every step of `commit` that a full disk can fail, so that several files go together.
  void prepare();
  void commit();

 private:
  std::string path_;       // as the user gave it
  std::string target_;     // with links followed; empty for a device or a pipe
  std::string temporary_;  // empty while the new file has no name
  Descriptor file_;
  Kind kind_;
  bool prepared_ = false;
};

// Waits for, and holds until the descriptor closes, the lock of a file that is replaced rather
// than rewritten. That lock is on PATH.lock. With `wait` false, a lock that is taken gives none.
Descriptor lock_file(const std::string& path, bool wait = true);

}  // namespace catenc::runtime
