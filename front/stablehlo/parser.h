// Reads StableHLO text, in the pretty form, the generic form or a mixture.
#pragma once

#include <functional>

#include "aasm/graph/source.h"
#include "front/stablehlo/syntax.h"

namespace catenc::front::stablehlo {

// Checks that every value is defined before its use and has the type stated there. An operation
// that is not supported is refused before its operands, whose pretty form is then unknown.
Functions parse(std::shared_ptr<const aasm::Source> source,
                const std::function<bool(std::string_view operation)>& is_supported);

}  // namespace catenc::front::stablehlo
