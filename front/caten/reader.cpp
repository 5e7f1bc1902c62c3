// A Caten kernel as a module: its parameters, its counter and its results.
#include "front/caten/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "front/caten/evaluator.h"
#include "front/caten/names.h"
#include "front/caten/tracer.h"

namespace catenc::front {
namespace caten {
namespace {

using namespace aasm;

void bind_number(const FreeName& free, Value given, Evaluator& state, Program& program) {
  if (free.kind == FreeName::Kind::Truth && given.type() == DType::Bool) {
    state.variables[free.name.key] = given;
    return;
  }
  // A number has the type of a literal of its kind.
  const DType type = is_float(given.type()) ? DType::F32 : DType::I32;
  state.variables[free.name.key] = cast(given, type);
  if (!is_integer(given.type())) return;
  const Value fits = is_signed(given.type()) ? cast(cast(given, type), given.type()) == given
                                             : given <= highest(type);
  program.checks.push_back({(~fits).id,
                            free.name.spelling + " is {}, which does not fit an int",
                            {given.id},
                            state.place(free.offset)});
}

void bind_name(const FreeName& free, Evaluator& state, Program& program) {
  Graph& graph = *program.graph;
  const auto is_named = [&](const Input& input) { return lower_case(input.name) == free.name.key; };
  const auto input = std::ranges::find_if(program.inputs, is_named);
  const bool is_given = input != program.inputs.end();
  if (!is_given && !free.is_required()) {
    if (free.kind == FreeName::Kind::Truth)
      state.variables[free.name.key] = constant(graph, DType::Bool, free.name.key == "t");
    return;
  }
  const bool is_array = free.kind == FreeName::Kind::Array || free.kind == FreeName::Kind::Result;
  if (!is_given || input->is_array != is_array) {
    state.fail(free.offset,
               fmt::format("{0} needs {1}; pass one as {0}={2}", free.name.spelling,
                           is_array ? "an array" : "a number", is_array ? "FILE.npy" : "VALUE"));
  }
  const auto number = static_cast<std::size_t>(input - program.inputs.begin());
  if (is_array) {
    state.memory[free.name.key] = {argument_array(graph, number, *input), true};
  } else {
    bind_number(free, {&graph, graph.make(Op::Param, input->type, {}, number)}, state, program);
  }
}

class Kernel final : public Module {
 public:
  explicit Kernel(std::shared_ptr<const Source> source)
      : source_(std::move(source)),
        kernels_(parse(source_)),
        names_(resolve_names(kernels_.statements, source_)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> found;
    for (const FreeName& free : names_.free)
      found.push_back({.name = free.name.spelling, .is_listed = free.is_required()});
    std::ranges::stable_partition(found, &Parameter::is_listed);
    return found;
  }

  [[nodiscard]] Program trace(std::span<const Input> inputs,
                              const TraceOptions& /*options*/) const override {
    Program program;
    program.graph = std::make_shared<Graph>();
    program.inputs.assign(inputs.begin(), inputs.end());
    program.remarks = kernels_.remarks;
    Evaluator state(program, source_);
    state.is_by_hand = kernels_.is_by_hand;
    for (const FreeName& free : names_.free) bind_name(free, state, program);

    const Value counter{program.graph.get(), program.graph->make(Op::Counter, DType::U64, {})};
    state.variables[std::string(kCounter)] = cast(counter, DType::U32);
    trace_statements(kernels_.statements, state, program);
    const Value low_word = state.variables.at(std::string(kCounter));
    program.counter = ((counter & ~all_ones(DType::U32)) | cast(low_word, DType::U64)).id;
    state.finish_checks();

    for (const Identifier& name : names_.written) {
      const Array& array = state.memory[name.key].array.value();
      program.outputs.push_back({name.spelling, array.elements.id, ids(array.shape)});
    }
    if (program.outputs.empty())
      state.fail(0, "the kernel stores to no array, so it has no result");
    program.form = program.outputs.size() == 1 ? ResultForm::Single : ResultForm::Dict;
    return program;
  }

 private:
  std::shared_ptr<const Source> source_;
  Kernels kernels_;
  Names names_;
};

}  // namespace
}  // namespace caten

std::unique_ptr<Module> read_caten(std::shared_ptr<const aasm::Source> source) {
  return std::make_unique<caten::Kernel>(std::move(source));
}

}  // namespace catenc::front
