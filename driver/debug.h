// What the JIT_DEBUG levels print, on stderr.
#pragma once

#include <string>

#include "aasm/fold/fold.h"
#include "codegen/blueprint.h"

namespace catenc::driver {

// Each kernel under its heading, as C. With `reasons`, also why it stores what it stores.
std::string print_blueprints(const codegen::LoweredPlan& lowered, bool reasons);

// The rules that fired, the operations before and after, and each rewrite if they were kept.
std::string print_fold_log(const aasm::Program& before, const aasm::Program& after,
                           const codegen::LoweredPlan* lowered, const aasm::FoldLog& log);

void print_debug(const std::string& text);

}  // namespace catenc::driver
