// Runs an aasm::Program on plain vectors of bit patterns.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "aasm/graph/expansion.h"
#include "aasm/graph/value.h"
#include "aasm/interpreter/interpreter.h"

namespace catenc::test {

// A row-major array. A scalar has no extents and one element.
struct Data {
  std::vector<aasm::Bits> bits;
  std::vector<std::int64_t> shape;

  bool operator==(const Data&) const = default;
};

struct Outcome {
  std::vector<Data> outputs;
  std::vector<Data> arguments;  // as the call left them
  std::uint64_t counter = 0;

  bool operator==(const Outcome&) const = default;
};

// The interpreter, or what the driver compiled.
using Runner = std::function<std::uint64_t(const aasm::Call&)>;

inline std::vector<aasm::Bits> unpack(DType type, const std::vector<std::byte>& bytes) {
  std::vector<aasm::Bits> bits(bytes.size() / aasm::size_of(type));
  for (std::size_t k = 0; k < bits.size(); ++k) {
    bits[k] = aasm::read_element(type, bytes.data(), static_cast<std::int64_t>(k));
  }
  return bits;
}

inline Outcome run_with(const Runner& runner, const aasm::Program& program,
                        const std::vector<Data>& arguments = {}, std::uint64_t seed = 0,
                        std::uint64_t counter = 0) {
  std::deque<std::vector<std::byte>> inputs;
  std::deque<std::vector<std::int64_t>> strides;
  std::vector<aasm::Argument> passed;
  for (const Data& data : arguments) {
    const DType type = program.inputs.at(passed.size()).type;
    auto& bytes = inputs.emplace_back(data.bits.size() * aasm::size_of(type));
    for (std::size_t k = 0; k < data.bits.size(); ++k) {
      aasm::write_element(type, bytes.data(), static_cast<std::int64_t>(k), data.bits[k]);
    }
    auto& stride = strides.emplace_back(data.shape.size(), 1);
    for (std::size_t k = stride.size(); k-- > 1;) stride[k - 1] = stride[k] * data.shape[k];
    passed.push_back({data.bits.empty() ? 0 : data.bits[0], bytes.data(), data.shape, stride});
  }

  Outcome outcome{{}, arguments};
  std::deque<std::vector<std::byte>> outputs;
  const auto type_of = [&](std::size_t k) { return program.graph->type(program.outputs[k].value); };
  const auto allocate = [&](std::size_t k, std::span<const std::int64_t> shape) {
    std::size_t size = aasm::size_of(type_of(k));
    for (const std::int64_t extent : shape) size *= static_cast<std::size_t>(extent);
    outcome.outputs.push_back({{}, {shape.begin(), shape.end()}});
    return outputs.emplace_back(size).data();
  };
  outcome.counter = runner({passed, seed, counter, allocate});

  for (std::size_t k = 0; k < outputs.size(); ++k) {
    outcome.outputs[k].bits = unpack(type_of(k), outputs[k]);
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    outcome.arguments[k].bits = unpack(program.inputs[k].type, inputs[k]);
  }
  return outcome;
}

// With the reference interpreter.
inline Outcome run(const aasm::Program& program, const std::vector<Data>& arguments = {},
                   std::uint64_t seed = 0, std::uint64_t counter = 0) {
  const aasm::Program expanded = aasm::expand_calls(program);
  const auto interpret = [&](const aasm::Call& call) { return aasm::interpret(expanded, call); };
  return run_with(interpret, program, arguments, seed, counter);
}

// A program with one output, which leaves the counter alone. It borrows the value's graph.
inline aasm::Program program_of(aasm::Value value, const aasm::Values& shape = {}) {
  aasm::Program program;
  program.graph = std::shared_ptr<aasm::Graph>(value.graph, [](aasm::Graph*) {});
  program.outputs.push_back({"", value.id, aasm::ids(shape)});
  program.counter = value.graph->make(aasm::Op::Counter, DType::U64, {});
  return program;
}

// The elements of a value that needs no arguments.
inline std::vector<aasm::Bits> elements_of(aasm::Value value, const aasm::Values& shape = {}) {
  return run(program_of(value, shape)).outputs[0].bits;
}

}  // namespace catenc::test
