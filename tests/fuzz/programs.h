// Writes a random program, as text that the command line runs as it is.
#pragma once

#include <cstdint>
#include <string>

#include "choices.h"

namespace catenc::fuzz {

// Only a large program has enough work to be shared among threads. A scalable one takes no
// array, and suits its default sizes n and m as well as a tenth of them.
enum class Size : std::uint8_t { Small, Large, Scalable };

inline constexpr int kScalableN = 600;
inline constexpr int kScalableM = 60;

// The release can run a program that keeps to its vocabulary, and so can be compared with today.
enum class Vocabulary : std::uint8_t { Released, Whole };

// If it takes an array, its first line is a comment that holds the argument, as NAME=VALUE.
std::string random_program(Choices& choices, Size size = Size::Small,
                           Vocabulary vocabulary = Vocabulary::Released);

}  // namespace catenc::fuzz
