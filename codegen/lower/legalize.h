// Legalisation: rewrites the operations that processors lack into those that they have, so that no
// printer needs to.
//
//   a % b                       a - (a / b) * b
//   a / b, which floors         an unsigned division, with the signs put right
//   max(a, b) on floats         comparisons and selects, which get NaN and -0 right
//   a + b on f16                narrow(widen(a) + widen(b))
//
// Afterwards no node is a Rem, a Col, a signed Div, or a float Min or Max, and f16 and bf16 are
// only moved, selected and bitcast, except that a target may convert between f16 and f32.
#pragma once

#include "aasm/facts/facts.h"
#include "codegen/target.h"

namespace catenc::codegen {

aasm::Nodes legalize(aasm::Graph& graph, aasm::Facts& facts, const aasm::Nodes& roots,
                     const Target& target);

}  // namespace catenc::codegen
