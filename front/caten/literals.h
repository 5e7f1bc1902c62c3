// Numbers as Lisp prints them: 7, 1.0e-5, 1.0d0, #.sb-ext:single-float-negative-infinity.
#pragma once

#include <optional>

#include "front/caten/syntax.h"
#include "front/caten/tokens.h"

namespace catenc::front::caten {

// Takes the next token if it is a number. An integer has the first of int, int64 and uint64 that
// holds it. A float is float32, unless Lisp marks it as a double. Throws if it is malformed.
std::optional<Expression> take_literal(Tokens& in);

}  // namespace catenc::front::caten
