#include "aasm/random/direction_numbers.h"

#include <bit>
#include <boost/random/detail/sobol_table.hpp>
#include <cstddef>

namespace catenc::aasm {
namespace {

using JoeKuo = boost::random::detail::qrng_tables::sobol;
static_assert(JoeKuo::max_dimension >= kSobolDimensions);

std::uint32_t reverse_digits(std::uint32_t digits, std::size_t count) {
  std::uint32_t reversed = 0;
  for (std::size_t k = 0; k < count; ++k) reversed = reversed << 1 | (digits >> k & 1);
  return reversed;
}

}  // namespace

std::array<std::uint32_t, kSobolIndexBits> direction_numbers(std::int64_t dimension) {
  std::array<std::uint32_t, kSobolIndexBits> numbers{};
  // The first dimension is van der Corput's sequence, which has no polynomial.
  if (dimension == 0) {
    for (std::size_t j = 0; j < numbers.size(); ++j) numbers.at(j) = 1U << j;
    return numbers;
  }
  const auto row = static_cast<std::size_t>(dimension - 1);
  const std::uint32_t polynomial = JoeKuo::polynomial(row);
  const auto degree = static_cast<std::size_t>(std::bit_width(polynomial) - 1);
  for (std::size_t j = 0; j < degree; ++j)
    numbers.at(j) = reverse_digits(JoeKuo::minit(row, j), j + 1);
  for (std::size_t j = degree; j < numbers.size(); ++j) {
    numbers.at(j) = numbers.at(j - degree) << degree;
    for (std::size_t k = 1; k <= degree; ++k)
      numbers.at(j) ^= numbers.at(j - k) * (polynomial >> (degree - k) & 1);
  }
  return numbers;
}

}  // namespace catenc::aasm
