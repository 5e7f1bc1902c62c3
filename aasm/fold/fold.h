// The folder, an algebraic simplifier: evaluates constants, applies the rules of aasm/fold/rules.h
// until none fits, and takes the steps of aasm/algebra/algebra.h that make the program cheaper. No
// bit of any result changes.
//
//   t = x * 8192 + x / 524288         t = rotl(x, 13)        for a u32 x
//   y = t + (2 + 3)                   y = t + 5
//
// It runs twice: on the whole graph, and on each blueprint, once lowering has made the indices.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::aasm {

// What to do with uint(float(x) * 2^-k). Intent is the only setting under which bits may change.
enum class FloatShifts : std::uint8_t { Exact, Intent };

struct FoldStep {
  NodeId from;
  NodeId to;
  std::string text;
};

// What folding did, added up over every call that is given the same log.
struct FoldLog {
  bool keep_rewrites = false;
  std::map<std::string, std::size_t> fired;  // by rule
  std::vector<FoldStep> rewrites;            // if kept
  std::vector<std::string> remarks;          // for the user; no duplicates
};

// The folded form of each root. Axis, Step, Carried and Var nodes stay what they are, over folded
// operands, so a root or an operand that binds one still does.
Nodes fold(Graph& graph, NodeSpan roots, FloatShifts float_shifts, FoldLog& log);

// Also drops the checks that can never fail.
Program fold(const Program& program, FloatShifts float_shifts, FoldLog& log);

}  // namespace catenc::aasm
