// Reads what the pretty form of an operation writes among its operands, as generic attributes.
#pragma once

#include "front/stablehlo/scanner.h"
#include "front/stablehlo/syntax.h"

namespace catenc::front::stablehlo {

// `key = value`, or a bare word such as a comparison's direction.
void parse_pretty_attribute(Scanner& scanner, Operation& operation);

// `[start:limit:stride, ...]`
void parse_slice_ranges(Scanner& scanner, Operation& operation);

}  // namespace catenc::front::stablehlo
