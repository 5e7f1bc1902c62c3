#include "driver/shards/partial.h"

#include <catenc/error.h>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "aasm/random/streams.h"
#include "runtime/generator/state_file.h"

namespace catenc::driver {
namespace {

// The format is little-endian words: these, the states, and a digest of all before it.
enum Word : std::uint8_t {
  kMagic,
  kVersion,
  kProgram,
  kArguments,
  kCipher,
  kSeed,
  kCounter,
  kShards,
  kShard,
  kHeaderWords
};
static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagicBytes = "ct-shard";
constexpr std::uint64_t kThisVersion = 1;
constexpr std::size_t kWordBytes = 8;

Partial decode(std::string_view bytes, std::size_t position) {
  const auto refusal = [&](const std::string& what) {
    return Error(fmt::format("cannot combine the shards: item {} {}", position, what));
  };
  if (!bytes.starts_with(kMagicBytes)) throw refusal("is not the partial result of a shard");
  std::vector<std::uint64_t> words(bytes.size() / kWordBytes);
  std::memcpy(words.data(), bytes.data(), words.size() * kWordBytes);
  if (words.size() > kVersion && words[kVersion] != kThisVersion) {
    throw refusal(
        fmt::format("is in format {}, and this catenc reads format {}; run one version "
                    "everywhere",
                    words[kVersion], kThisVersion));
  }
  if (words.size() <= kHeaderWords || bytes.size() % kWordBytes != 0 ||
      words.back() != digest(bytes.substr(0, bytes.size() - kWordBytes)) ||
      words[kCipher] >= aasm::ciphers().size() || words[kShard] >= words[kShards]) {
    throw refusal("is damaged or cut short");
  }
  return {{words[kProgram], words[kArguments], static_cast<Cipher>(words[kCipher]), words[kSeed],
           words[kCounter], words[kShards]},
          words[kShard],
          {words.begin() + kHeaderWords, words.end() - 1}};
}

std::string generator_text(const Origin& origin) {
  return fmt::format("{} seed {}, counter {}", aasm::info(origin.cipher).name, origin.seed,
                     origin.counter);
}

Error refusal(std::uint64_t shard, const std::string& what) {
  return Error(fmt::format("cannot combine the shards: shard {} {}", shard, what));
}

// The cipher is part of the program, so the generator is compared first.
void require_origin(const Partial& partial, const Origin& call) {
  const Origin& own = partial.origin;
  if (own.cipher != call.cipher || own.seed != call.seed || own.counter != call.counter) {
    throw refusal(partial.shard, fmt::format("drew from {}, but the generator is at {}",
                                             generator_text(own), generator_text(call)));
  }
  if (own.program != call.program)
    throw refusal(partial.shard, "ran another program, other options or another version of catenc");
  if (own.arguments != call.arguments) throw refusal(partial.shard, "was given other arguments");
  if (own.shards != call.shards)
    throw refusal(partial.shard, fmt::format("is one of {}, not of {}", own.shards, call.shards));
}

}  // namespace

std::uint64_t digest(std::string_view bytes, std::uint64_t before) {
  return XXH64(bytes.data(), bytes.size(), before);
}

std::string encode(const Partial& partial) {
  std::string bytes(kMagicBytes);
  const auto add = [&](std::uint64_t word) {
    bytes.append(reinterpret_cast<const char*>(&word), kWordBytes);
  };
  const Origin& origin = partial.origin;
  for (const std::uint64_t word :
       {kThisVersion, origin.program, origin.arguments, static_cast<std::uint64_t>(origin.cipher),
        origin.seed, origin.counter, origin.shards, partial.shard}) {
    add(word);
  }
  std::ranges::for_each(partial.states, add);
  add(digest(bytes));
  return bytes;
}

std::vector<Partial> decode_all(const std::vector<std::string>& encoded, const Origin& call) {
  std::vector<Partial> partials;
  for (const std::string& bytes : encoded) {
    partials.push_back(decode(bytes, partials.size()));
    require_origin(partials.back(), call);
  }
  std::ranges::sort(partials, {}, &Partial::shard);
  if (const auto twice = std::ranges::adjacent_find(partials, {}, &Partial::shard);
      twice != partials.end()) {
    throw refusal(twice->shard, "is given twice");
  }
  for (std::uint64_t shard = 0; shard < call.shards; ++shard) {
    if (shard < partials.size() && partials[shard].shard == shard) continue;
    throw refusal(shard,
                  fmt::format("is missing; {} of {} were given", partials.size(), call.shards));
  }
  return partials;
}

}  // namespace catenc::driver
