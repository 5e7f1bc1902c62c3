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

#include <memory>

#include "aasm/graph/source.h"

namespace catenc::driver {

struct ProgramText {
  std::shared_ptr<const aasm::Source> source;
  Syntax syntax;
};

// For a text that the reader of its syntax has refused with `error`. Gives the program in it, which
// may be cut short: that is for its reader to report. Throws if the text holds several or none.
ProgramText find_pasted_program(const ProgramText& whole, const Error& error);

}  // namespace catenc::driver
