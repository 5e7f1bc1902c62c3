// Traces the statements of a Caten kernel. The results are always those of running them in order,
// and a loop takes the first of these forms that gives them:
//
//   carries   stores   becomes
//   no        yes      an axis, whose iterations threads and vectors share
//   yes       no       a counted loop of the graph, as a reduction does
//   yes       yes      both (loop fission). The counted loop keeps the history of what it carries,
//                      and the axis stores from that; a history that no store needs is dropped
//
// If one iteration may touch an element that another stores, the outermost loop of the nest is
// ordered instead: a counted loop that carries the arrays too. Its inner loops choose afresh.
//
// A branch masks its stores, and selects between the values of its variables.
#pragma once

#include "front/caten/evaluator.h"

namespace catenc::front::caten {

void trace_statements(const Block& block, Evaluator& state, aasm::Program& program);

}  // namespace catenc::front::caten
