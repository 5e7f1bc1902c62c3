// Writes a random program, as text that the command line runs as it is.
#pragma once

#include <string>

#include "choices.h"

namespace catenc::fuzz {

// Only a large program has enough work to be shared among threads.
enum class Size : std::uint8_t { Small, Large };

// If it takes an array, its first line is a comment that holds the argument, as NAME=VALUE.
std::string random_program(Choices& choices, Size size = Size::Small);

}  // namespace catenc::fuzz
