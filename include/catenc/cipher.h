// The block ciphers that a generator can draw from.
#pragma once

#include <cstdint>

namespace catenc {

enum class Cipher : std::uint8_t { Threefry, Philox, Ars };

}  // namespace catenc
