// A *partial* is what one shard of a call hands to whoever combines the shards: the states of its
// subtrees, and which call they belong to. It travels as bytes.
#pragma once

#include <catenc/cipher.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace catenc::driver {

// Identifies a call, so that shards of different calls are not combined.
struct Origin {
  std::uint64_t program = 0;    // a digest
  std::uint64_t arguments = 0;  // a digest
  Cipher cipher = Cipher::Threefry;
  std::uint64_t seed = 0;
  std::uint64_t counter = 0;
  std::uint64_t shards = 0;
};

struct Partial {
  Origin origin;
  std::uint64_t shard = 0;
  std::vector<std::uint64_t> states;
};

// Folds more bytes into a digest. It guards against mistakes, not against forgery.
std::uint64_t digest(std::string_view bytes, std::uint64_t before = 0);

std::string encode(const Partial& partial);

// The partials in the order of their shards. Throws unless they are each shard of that call, once.
std::vector<Partial> decode_all(const std::vector<std::string>& encoded, const Origin& call);

}  // namespace catenc::driver
