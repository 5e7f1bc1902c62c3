// Finds the StableHLO module or the Caten kernels in a transcript, a bug report or a log. All else
// becomes blank, so that the reader's errors keep their lines and columns.
//
//   julia> @code_hlo seven()
//   module {                       module {
//     func.func @main() ...          func.func @main() ...
//   }                              }
//   Is this right?
#pragma once

#include <catenc/error.h>
#include <catenc/program.h>

#include <functional>
#include <memory>
#include <string_view>

#include "aasm/graph/source.h"

namespace catenc::driver {

struct ProgramText {
  std::shared_ptr<const aasm::Source> source;
  Syntax syntax;
};

// Throws an Error if the text is malformed.
using ReadProgram = std::function<void(const ProgramText&)>;

// Reads the text as it stands, or else the one module or the one run of kernels in it, whatever
// syntax the text was taken for. Unless this throws, the last call of `read` has succeeded.
void read_whole_or_part(const ProgramText& text, const ReadProgram& read);

// For an error in a text that was read as the language. If the text holds a module, the error also
// says how to run that: `julia> f("""module ...""")` happens to parse, as a comparison.
Error with_syntax_advice(std::string_view text, const Error& error);

}  // namespace catenc::driver
