// Applies a function of values to arrays of bit patterns.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aasm/graph/structure.h"
#include "support/run.h"

namespace catenc::test {

using Column = std::vector<aasm::Bits>;
using Elementwise = std::function<aasm::Value(const aasm::Values& operands)>;

// The program that takes `arity` vectors of one type and length.
inline aasm::Program elementwise_program(const Elementwise& function, DType type,
                                         std::size_t arity) {
  const auto graph = std::make_shared<aasm::Graph>();
  const aasm::Value length{graph.get(), graph->make(aasm::Op::Extent, DType::I64, {}, 0)};
  const aasm::Value index = aasm::axis(0, length);
  aasm::Values operands;
  for (std::size_t k = 0; k < arity; ++k) {
    operands.push_back({graph.get(), graph->make(aasm::Op::Load, type, {index.id}, k)});
  }
  aasm::Program program = program_of(function(operands), {length});
  program.graph = graph;
  for (std::size_t k = 0; k < arity; ++k) {
    program.inputs.push_back({"x" + std::to_string(k), type, true, {false}});
  }
  return program;
}

inline std::vector<Data> as_vectors(const std::vector<Column>& columns) {
  std::vector<Data> arguments;
  arguments.reserve(columns.size());
  for (const Column& column : columns) arguments.push_back({column, {std::ssize(column)}});
  return arguments;
}

// With the reference interpreter.
inline Column map_elements(const Elementwise& function, DType type,
                           const std::vector<Column>& columns) {
  const aasm::Program program = elementwise_program(function, type, columns.size());
  return run(program, as_vectors(columns)).outputs[0].bits;
}

inline Column map_elements(aasm::Value (*function)(aasm::Value), DType type, const Column& x) {
  return map_elements([&](const aasm::Values& v) { return function(v[0]); }, type, {x});
}

inline Column map_elements(aasm::Value (*function)(aasm::Value, aasm::Value), DType type,
                           const Column& x, const Column& y) {
  return map_elements([&](const aasm::Values& v) { return function(v[0], v[1]); }, type, {x, y});
}

}  // namespace catenc::test
