// Compiled code kept on disk between processes. A cache that is damaged, full or read-only is only
// slower: `find` and `store` never fail.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::runtime {

class Cache {
 public:
  static constexpr std::uint64_t kDefaultLimit = 128'000'000;

  explicit Cache(std::string folder, std::uint64_t limit = kDefaultLimit)
      : folder_(std::move(folder)), limit_(limit) {}

  // The user's: CATENC_CACHE_DIR, or else under XDG_CACHE_HOME or HOME. None without any of them.
  static std::optional<Cache> of_user();

  // False if CATENC_CACHE is 0.
  static bool enabled();

  // The key must hold everything that the bytes depend on. Since they will be run, an entry that
  // someone else could have written is ignored.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;

  // Drops the entries that were used longest ago, to stay within the limit.
  void store(std::string_view key, std::string_view bytes) const;

  struct Usage {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
  };
  [[nodiscard]] Usage usage() const;

  // Removes the entries, and no other file. Throws if it cannot.
  void clear() const;

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::uint64_t limit() const { return limit_; }

 private:
  std::string folder_;
  std::uint64_t limit_;
};

}  // namespace catenc::runtime
