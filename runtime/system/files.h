// Reading a file whole, replacing one whole, and locking one. Every failure is an Error that names
// the file and the system's reason.
#pragma once

#include <catenc/error.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/system/descriptor.h"

namespace catenc::runtime {

// "cannot <action> <path>: <errno's text>"
Error file_error(std::string_view action, const std::string& path);

// In either case: "DATA.NPY" has the extension ".npy".
bool has_extension(std::string_view path, std::string_view extension);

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

// Whether a NewFile at `written` takes the place of the file at `other`, which need not exist yet.
// Another hard link to a file keeps the old contents, and a device or a pipe is never replaced.
bool would_replace(const std::string& written, const std::string& other);

// A file that is replaced rather than rewritten is locked through another beside it, PATH.lock.
std::string lock_path(const std::string& path);

class FileLock {
 public:
  // Waits for the lock of the file at `path`, after calling `on_wait` if someone else has it.
  explicit FileLock(const std::string& path, const std::function<void()>& on_wait = {});
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  Descriptor file_;
};

}  // namespace catenc::runtime
