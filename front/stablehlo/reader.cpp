// A parsed module's @main as a program: its arguments, with their checks, and its results.
#include "front/stablehlo/reader.h"

#include <algorithm>

#include "front/stablehlo/parser.h"
#include "front/stablehlo/translator.h"

namespace catenc::front {
namespace stablehlo {
namespace {

using aasm::Op;

// One input of the program, read as the tensor that @main declares.
class ArgumentArray {
 public:
  ArgumentArray(aasm::Program& program, std::size_t input, const Type& type,
                aasm::Position position)
      : program_(&program),
        graph_(program.graph.get()),
        input_(input),
        type_(&type),
        position_(std::move(position)) {}

  Tensor read() { return program_->inputs[input_].is_array ? array() : number(); }

 private:
  [[nodiscard]] std::string mismatch(const std::string& given) const {
    return fmt::format("func.func: {} of @main is a {}, but was given {}",
                       program_->inputs[input_].name, to_text(*type_), given);
  }

  [[nodiscard]] Value leaf(Op op, std::size_t axis) const {
    return {graph_, graph_->make(op, DType::I64, {}, aasm::field(input_, axis))};
  }

  Tensor number() {
    if (!type_->shape.empty()) throw aasm::error_at(position_, mismatch("a number"));
    const Value given{graph_, graph_->make(Op::Param, program_->inputs[input_].type, {}, input_)};
    const Value value = cast(given, type_->element);
    if (!aasm::is_float(value.type()) && value.id != given.id) {
      const auto is_negative = [](Value x) { return cast(x, DType::F64) < 0; };
      const Value changed =
          (cast(value, given.type()) != given) | (is_negative(value) != is_negative(given));
      program_->checks.push_back({changed.id, mismatch("{}"), {given.id}, position_});
    }
    return {value, {}};
  }

  Tensor array() {
    const aasm::Input& input = program_->inputs[input_];
    const Integers& shape = type_->shape;
    if (input.type != type_->element || input.is_unit.size() != shape.size()) {
      throw aasm::error_at(
          position_, mismatch(fmt::format("an array of {} with {} axes", aasm::name(input.type),
                                          input.is_unit.size())));
    }
    if (!shape.empty()) check_shape();
    return tabulate(*graph_, *type_, [&](const Values& index) {
      Value offset = ravel(*graph_, index, shape);
      for (std::size_t k = 0; k < shape.size() && !input.contiguous; ++k) {
        const Value term = index[k] * leaf(Op::Stride, k);
        offset = k == 0 ? term : offset + term;
      }
      return Value{graph_, graph_->make(Op::Load, input.type, {offset.id}, input_)};
    });
  }

  void check_shape() {
    Value differs = aasm::constant(*graph_, DType::Bool, 0);
    Values given;
    std::string text;
    for (const std::int64_t extent : type_->shape) {
      given.push_back(leaf(Op::Extent, given.size()));
      differs = differs | (given.back() != extent);
      text += text.empty() ? "{}" : ", {}";
    }
    program_->checks.push_back({differs.id,
                                mismatch("shape (" + text + (given.size() == 1 ? ",)" : ")")),
                                aasm::ids(given), position_});
  }

  aasm::Program* program_;
  aasm::Graph* graph_;
  std::size_t input_;
  const Type* type_;
  aasm::Position position_;
};

class StableHloModule final : public Module {
 public:
  explicit StableHloModule(std::shared_ptr<const aasm::Source> source)
      : source_(std::move(source)),
        functions_(
            parse(source_, [](std::string_view name) { return translations().contains(name); })) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> found;
    for (const Type& type : functions_.at("main").body.arguments) {
      found.push_back({fmt::format("arg{}", found.size()), std::nullopt, type.element});
    }
    return found;
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> inputs,
                                    const TraceOptions& /*options*/) const override {
    aasm::Program program{std::make_shared<aasm::Graph>(), {inputs.begin(), inputs.end()}};
    aasm::Graph& graph = *program.graph;
    program.counter = graph.make(Op::Counter, DType::U64, {});
    Translator translator{source_, &functions_, &program, Simplifier(graph),
                          aasm::constant(graph, DType::Bool, 1)};
    for (const Tensor& result : translator.call(functions_.at("main"), arguments(program))) {
      program.outputs.push_back({std::to_string(program.outputs.size()), result.value.id,
                                 aasm::ids(extents(graph, result.shape))});
    }
    if (program.outputs.size() != 1) program.form = aasm::ResultForm::Tuple;
    return program;
  }

 private:
  Tensors arguments(aasm::Program& program) const {
    const Function& main = functions_.at("main");
    const aasm::Position position{source_, main.offset};
    Tensors tensors;
    for (const Parameter& parameter : parameters()) {
      const Type& type = main.body.arguments[tensors.size()];
      const auto found = std::ranges::find(program.inputs, parameter.name, &aasm::Input::name);
      if (found == program.inputs.end()) {
        throw aasm::error_at(position,
                             fmt::format("func.func: @main needs {0}, a {1}; pass {0}=VALUE",
                                         parameter.name, to_text(type)));
      }
      const auto input = static_cast<std::size_t>(found - program.inputs.begin());
      tensors.push_back(ArgumentArray(program, input, type, position).read());
    }
    return tensors;
  }

  std::shared_ptr<const aasm::Source> source_;
  Functions functions_;
};

}  // namespace
}  // namespace stablehlo

std::unique_ptr<Module> read_stablehlo(std::shared_ptr<const aasm::Source> source) {
  return std::make_unique<stablehlo::StableHloModule>(std::move(source));
}

}  // namespace catenc::front
