// Decides how a chain of operators groups. Caten brackets each of its operators but ?:, and no
// cast, so C's precedence misreads what it prints:
//
//   text                  Caten printed           C reads
//   (a+c ? x : y)         a + (c ? x : y)         (a + c) ? x : y
//   (c ? x : y*a)         (c ? x : y) * a         c ? x : (y * a)
//   (int)c ? x : y        (int)(c ? x : y)        ((int)c) ? x : y
//
// A text that Caten could have printed has Caten's meaning, and any other has C's. Caten's
// conditions are bools and its operands agree in type, which leaves few texts with two readings.
// Those are refused.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "front/caten/arithmetic.h"
#include "front/caten/syntax.h"

namespace catenc::front::caten {

// An operand of a chain, and the casts in front of it, which have not been applied.
struct Link {
  std::vector<DType> casts;
  Operand operand;
};

struct Reading {
  Operand result;
  std::optional<std::string> remark = {};  // if its writer may have meant something else
};

// `is_printed` is that of the whole expression that the chain is in. Throws a positioned Error.
Reading read_chain(const Expression& chain, const std::vector<Link>& links, bool is_printed,
                   const std::shared_ptr<const aasm::Source>& source);

}  // namespace catenc::front::caten
