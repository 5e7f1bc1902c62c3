// An entry is FOLDER/S/NAME.kernel, where NAME is the key's hash and S is its first digit. It holds
// a checksum of its name and bytes, then the bytes. Each of the 16 folders S, or *shelves*, has its
// share of the limit, so that storing looks at few files.
#include "runtime/jit/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <vector>

#include "runtime/system/files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace catenc::runtime {
namespace {

constexpr std::string_view kShelves = "0123456789abcdef";
constexpr std::string_view kSuffix = ".kernel";
constexpr std::size_t kHashDigits = 32;

std::string hash(std::string_view bytes, std::uint64_t seed = 0) {
  const XXH128_hash_t value = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return fmt::format("{:016x}{:016x}", value.high64, value.low64);
}

std::string checksum(const std::string& name, std::string_view bytes) {
  return hash(bytes, XXH3_64bits(name.data(), name.size()));
}

std::string entry_name(std::string_view key) { return hash(key).append(kSuffix); }

std::string shelf_path(const std::string& folder, char shelf) { return folder + "/" + shelf; }

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void make_folders(const std::string& path) {
  for (std::size_t slash = 0; slash != std::string::npos;) {
    slash = path.find('/', slash + 1);
    mkdir(path.substr(0, slash).c_str(), 0700);
  }
}

struct Entry {
  std::string path;
  std::uint64_t bytes;
  std::pair<std::int64_t, std::int64_t> used;  // seconds and nanoseconds
};

std::vector<Entry> entries_on(const std::string& shelf) {
  std::vector<Entry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(shelf.c_str()), closedir);
  while (const dirent* file = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = file->d_name;
    struct stat status{};
    if (name.size() == kHashDigits + kSuffix.size() && name.ends_with(kSuffix) &&
        fstatat(dirfd(listing.get()), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back({fmt::format("{}/{}", shelf, name),
                         static_cast<std::uint64_t>(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
    }
  }
  return entries;
}

// However small, a file takes a block of the disk.
std::uint64_t on_disk(std::uint64_t bytes) { return (bytes + 4095) / 4096 * 4096; }

void trim(const std::string& shelf, std::uint64_t room) {
  std::vector<Entry> entries = entries_on(shelf);
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  std::uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += on_disk(entry.bytes);
    if (total > room) unlink(entry.path.c_str());
  }
}

}  // namespace

std::optional<Cache> Cache::of_user() {
  if (const auto folder = setting("CATENC_CACHE_DIR"); !folder.empty()) return Cache(folder);
  if (const auto base = setting("XDG_CACHE_HOME"); base.starts_with('/'))
    return Cache(base + "/catenc");
  if (const auto home = setting("HOME"); !home.empty()) return Cache(home + "/.cache/catenc");
  return std::nullopt;
}

bool Cache::enabled() { return setting("CATENC_CACHE") != "0"; }

std::optional<std::string> Cache::find(std::string_view key) const {
  const std::string name = entry_name(key);
  const std::string path = shelf_path(folder_, name[0]) + "/" + name;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  const bool trusted = status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!trusted || size < kHashDigits || size > limit_) return std::nullopt;

  std::string contents(size, '\0');
  if (read(file.get(), contents.data(), size) != status.st_size) return std::nullopt;
  std::string bytes = contents.substr(kHashDigits);
  if (!contents.starts_with(checksum(name, bytes))) return std::nullopt;
  futimens(file.get(), nullptr);
  return bytes;
}

void Cache::store(std::string_view key, std::string_view bytes) const {
  const std::uint64_t share = limit_ / kShelves.size();
  const std::uint64_t needed = on_disk(kHashDigits + bytes.size());
  if (needed > share) return;
  const std::string name = entry_name(key);
  const std::string shelf = shelf_path(folder_, name[0]);
  const std::string path = shelf + "/" + name;
  make_folders(shelf);
  unlink(path.c_str());  // what `find` refused may be a link or a pipe, which must not be written
  trim(shelf, share - needed);
  try {
    NewFile file(path, NewFile::Kind::Private);
    file.write(checksum(name, bytes).append(bytes));
    file.commit();
  } catch (const Error&) {
    return;  // the next process compiles it again
  }
}

Cache::Usage Cache::usage() const {
  Usage usage;
  for (const char shelf : kShelves) {
    for (const Entry& entry : entries_on(shelf_path(folder_, shelf))) {
      ++usage.entries;
      usage.bytes += entry.bytes;
    }
  }
  return usage;
}

void Cache::clear() const {
  for (const char shelf : kShelves) {
    for (const Entry& entry : entries_on(shelf_path(folder_, shelf))) {
      if (unlink(entry.path.c_str()) != 0 && errno != ENOENT)
        throw file_error("remove", entry.path);
    }
  }
}

}  // namespace catenc::runtime
