// Runs a Caten kernel in the interpreter, on plain numbers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aasm/fold/fold.h"
#include "aasm/graph/verify.h"
#include "front/caten/reader.h"
#include "support/catch.h"
#include "support/run.h"

namespace catenc::test::caten {

using aasm::Bits;
using aasm::Input;
using aasm::Program;
using aasm::Source;

using Numbers = std::vector<double>;
using Shape = std::vector<std::int64_t>;

struct Given {
  std::string name;
  DType type;
  Numbers numbers;
  Shape shape = {};  // empty for a scalar
};

inline std::unique_ptr<front::Module> read(const std::string& text) {
  return front::read_caten(std::make_shared<Source>(Source{"k.blueprint", text}));
}

inline Numbers numbers(const Program& program, const test::Outcome& outcome,
                       std::size_t output = 0) {
  Numbers found;
  for (const Bits bits : outcome.outputs.at(output).bits) {
    found.push_back(aasm::to_double(program.graph->type(program.outputs[output].value), bits));
  }
  return found;
}

struct Ran {
  Numbers numbers;  // of the last array that is stored to
  Shape shape;
  std::uint64_t counter;
  std::vector<std::string> remarks;
};

// Runs the kernel folded and not, which have to agree.
inline Ran run(const std::string& text, const std::vector<Given>& arguments = {},
               std::uint64_t counter = 0) {
  std::vector<Input> inputs;
  std::vector<test::Data> data;
  for (const Given& given : arguments) {
    Input& input = inputs.emplace_back(Input{given.name, given.type, !given.shape.empty()});
    for (const std::int64_t extent : given.shape) input.is_unit.push_back(extent == 1);
    data.push_back({{}, given.shape});
    for (const double number : given.numbers)
      data.back().bits.push_back(aasm::from_double(given.type, number));
  }
  const Program program = read(text)->trace(inputs, {});
  aasm::FoldLog log;
  const Program folded = fold(program, aasm::FloatShifts::Exact, log);
  verify(program);
  verify(folded);
  const test::Outcome outcome = test::run(program, data, 0, counter);
  CHECK(test::run(folded, data, 0, counter) == outcome);
  return {numbers(program, outcome, outcome.outputs.size() - 1), outcome.outputs.back().shape,
          outcome.counter, program.remarks};
}

inline double value_of(const std::string& expression) {
  return run("{ out[0] = " + expression + "; }").numbers.at(0);
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace catenc::test::caten
