// The file of a program, for a caller that keeps the text.
#pragma once

#include <catenc/program.h>

namespace catenc::driver {

struct ProgramFile {
  std::string text;
  Syntax syntax;  // by the ending of the name
};

ProgramFile read_program_file(const std::string& path);

}  // namespace catenc::driver
