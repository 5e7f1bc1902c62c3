// Random123's ARS4x32-7, with catenc's layout of the key and the counter.
#pragma once

#include <array>
#include <cstdint>

namespace catenc::test {

std::array<std::uint32_t, 4> reference_ars(std::uint64_t seed, std::uint64_t block);

}  // namespace catenc::test
