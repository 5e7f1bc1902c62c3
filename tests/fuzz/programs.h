// Writes a random program, as text that the command line runs as it is.
#pragma once

#include <string>

#include "choices.h"

namespace catenc::fuzz {

std::string random_program(Choices& choices);

}  // namespace catenc::fuzz
