#include "runtime/system/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "runtime/system/bytes_text.h"

namespace catenc::runtime {
namespace {

// With its final slash.
std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// The file that a path leads to, whether or not that exists yet.
std::string follow_links(std::string path) {
  std::array<char, PATH_MAX> text{};
  for (int hops = 0; hops < 40; ++hops) {
    const ssize_t length = readlink(path.c_str(), text.data(), text.size());
    if (length <= 0) break;
    path = text[0] == '/' ? "" : folder_of(path);
    path.append(text.data(), static_cast<std::size_t>(length));
  }
  return path;
}

std::string unused_name(const std::string& folder) {
  static std::atomic<unsigned> made = 0;
  return fmt::format("{}.catenc-{:x}-{:x}-{:x}.tmp", folder, getpid(), made++,
                     std::chrono::system_clock::now().time_since_epoch().count());
}

// A process may start with stdout or stderr closed. A file that took its number would be given
// whatever is printed.
Descriptor open_to_write(const std::string& path, int flags, mode_t mode = 0) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file || file.get() > STDERR_FILENO) return file;
  return Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace

Error file_error(std::string_view action, const std::string& path) {
  return Error(
      fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(errno)));
}

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         strncasecmp(path.end() - extension.size(), extension.data(), extension.size()) == 0;
}

std::string read_file(const std::string& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw file_error("read", path);
  std::string text;
  std::array<char, 16384> chunk;
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw file_error("read", path);
    text.append(chunk.data(), static_cast<std::size_t>(count));
    if (text.size() > limit) {
      throw Error(
          fmt::format("cannot read {}: it is over the limit of {}", path, bytes_text(limit)));
    }
  }
  return text;
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw file_error("write", name);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

NewFile::NewFile(std::string path, Kind kind) : path_(std::move(path)), kind_(kind) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (path_.empty() || (!exists && errno != ENOENT)) throw file_error("write", path_);
  if (exists && !S_ISREG(old.st_mode)) {
    file_ = open_to_write(path_, O_WRONLY);
    if (!file_) throw file_error("write", path_);
    return;
  }
  if (exists && access(path_.c_str(), W_OK) != 0) throw file_error("write", path_);
  target_ = follow_links(path_);
  const std::string folder = folder_of(target_);
  const mode_t mode = kind == Kind::Private ? 0600 : 0666;
  // A file without a name leaves nothing behind if the process is killed. Naming it takes /proc.
  if (access("/proc/self/fd", X_OK) == 0) {
    file_ = open_to_write(folder, O_TMPFILE | O_WRONLY, mode);
  }
  if (!file_) {
    temporary_ = unused_name(folder);
    file_ = open_to_write(temporary_, O_CREAT | O_EXCL | O_WRONLY, mode);
    if (!file_) throw file_error("write", path_);
  }
  if (exists && kind != Kind::Private) fchmod(file_.get(), old.st_mode & 0777);
}

NewFile::~NewFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void NewFile::write(std::string_view bytes) { write_all(file_.get(), bytes, path_); }

void NewFile::prepare() {
  if (target_.empty() || prepared_) return;
  if (kind_ == Kind::Durable && fsync(file_.get()) != 0) throw file_error("write", path_);
  if (temporary_.empty()) {
    std::string name = unused_name(folder_of(target_));
    const std::string handle = fmt::format("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw file_error("write", path_);
    }
    temporary_ = std::move(name);
  }
  prepared_ = true;
}

void NewFile::commit() {
  if (target_.empty()) return;
  prepare();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw file_error("replace", path_);
  temporary_.clear();
  if (kind_ != Kind::Durable) return;
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder && fsync(folder.get()) != 0 && errno != EINVAL) throw file_error("sync", path_);
}

bool would_replace(const std::string& written, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(written, ignored) && !fs::is_regular_file(written, ignored)) return false;
  // This finds names that differ only in case, where the file system ignores that.
  if (fs::equivalent(written, other, ignored) && fs::hard_link_count(written, ignored) == 1) {
    return true;
  }
  const std::string a = follow_links(written);
  const std::string b = follow_links(other);
  return fs::path(a).filename() == fs::path(b).filename() &&
         fs::equivalent(folder_of(a), folder_of(b), ignored);
}

std::string lock_path(const std::string& path) { return follow_links(path) + ".lock"; }

FileLock::FileLock(const std::string& path, const std::function<void()>& on_wait) {
  if (struct stat file{}; stat(path.c_str(), &file) == 0 && !S_ISREG(file.st_mode)) {
    throw Error(fmt::format("cannot lock {}: it is not a regular file", path));
  }
  const std::string name = lock_path(path);
  file_ = open_to_write(name, O_CREAT | O_RDWR, 0666);
  if (!file_) throw file_error("open the lock file", name);
  if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK && on_wait) on_wait();
  while (flock(file_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw file_error("lock", name);
  }
}

// Closing frees the lock only if no child has a copy of the descriptor. One may, if it was forked
// just as the file was opened, or without the handlers of pthread_atfork.
FileLock::~FileLock() {
  if (file_) flock(file_.get(), LOCK_UN);
}

}  // namespace catenc::runtime
