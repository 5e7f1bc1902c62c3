// What one shard of a call hands to whoever combines them, and the bytes that it travels as.
#pragma once

#include <catenc/cipher.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace catenc::driver {

// The call that a shard belongs to.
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
