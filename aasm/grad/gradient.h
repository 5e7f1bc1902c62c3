// Automatic differentiation, from a program to a program. It runs before calls are expanded, and
// adds outputs without touching those that there are.
//
//   mean(exp(a * z))          mean(exp(a * z)),  d_a = mean(exp(a * z) * z)
//
// Draws are held fixed, so the derivative of a simulation is that of each of its paths.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "aasm/graph/program.h"

namespace catenc::aasm {

struct Variable {
  std::string output;  // the name of its derivative
  NodeId node;         // made by `variable`, of marks.h. It varies within indices(shape)
  Nodes shape;
  DType type;  // of its derivative
};

// A variable of more than one element always takes reverse mode.
enum class Mode : std::uint8_t { Cheapest, Forward, Reverse };

// A place where a variable's derivative ends, although the result depends on what follows.
struct Break {
  enum class Kind : std::uint8_t {
    Jump,    // the value is piecewise constant there, so the derivative misses a term
    Unknown  // it has a derivative that cannot be written
  };
  Kind kind;
  NodeId node;
  std::string what;      // "a comparison", "floor", "bitcast"
  std::size_t variable;  // one that reaches it
};

struct Gradient {
  Program program;            // with an output for each variable, unless a break is Unknown
  std::vector<Break> breaks;  // in the order of their nodes, and then of their variables
  std::vector<bool> reaches;  // for each variable, whether its derivative reaches the result
};

// Differentiates the first output, which is a float scalar.
Gradient differentiate(const Program& program, std::span<const Variable> variables,
                       Mode mode = Mode::Cheapest);

}  // namespace catenc::aasm
