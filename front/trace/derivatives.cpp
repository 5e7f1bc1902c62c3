#include "front/trace/derivatives.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "aasm/grad/gradient.h"
#include "aasm/grad/marks.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "front/trace/breaks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

const MarkedParameter* find_marked(std::string_view name) {
  const std::vector<MarkedParameter>& marked = trace_state().derivatives->parameters;
  const auto found = std::ranges::find(marked, name, &MarkedParameter::name);
  return found == marked.end() ? nullptr : &*found;
}

void require_real(std::string_view name, const Tensor& x) {
  if (aasm::is_float(x.dtype()) || (is_weak(x) && x.dtype() != DType::Bool)) return;
  fail(fmt::format(
      "cannot differentiate by '{}', which holds {}; {}", name, aasm::name(x.dtype()),
      x.dtype() == DType::Bool ? "only floats have derivatives" : "convert it to floats"));
}

bool is_argument(const Tensor& x) {
  return std::ranges::any_of(trace_state().arguments,
                             [&](const Tensor& argument) { return is_same(argument, x); });
}

aasm::Mode chosen_mode() {
  const char* const given = std::getenv("CATENC_GRAD_MODE");
  const std::string_view mode = given == nullptr ? "" : given;
  if (mode.empty()) return aasm::Mode::Cheapest;
  if (mode == "forward") return aasm::Mode::Forward;
  if (mode == "reverse") return aasm::Mode::Reverse;
  throw Error(fmt::format("CATENC_GRAD_MODE must be forward or reverse, not '{}'", mode));
}

DType type_of_first_result(const aasm::Program& program) {
  if (program.outputs.empty()) fail("grad differentiates the first result, but there is none");
  const aasm::Output& first = program.outputs[0];
  const DType type = program.graph->type(first.value);
  if (!first.shape.empty()) {
    fail(
        fmt::format("grad differentiates the first result, which must be one number but has the "
                    "shape {}; return its sum or its mean first",
                    shape_text(values(*program.graph, first.shape))));
  }
  if (!aasm::is_float(type)) {
    fail(fmt::format("grad differentiates the first result, which must be a float but is {}",
                     aasm::name(type)));
  }
  return type;
}

}  // namespace

void require_parameters(std::string_view option, std::span<const std::string> given,
                        std::span<const Parameter> parameters) {
  for (const std::string& name : given) {
    if (std::ranges::count(given, name) > 1)
      throw Error(fmt::format("{} names '{}' twice", option, name));
    if (std::ranges::count(parameters, name, &Parameter::name) > 0) continue;
    std::string names;
    for (const Parameter& parameter : parameters)
      names += (names.empty() ? "its parameters are: " : ", ") + parameter.name;
    throw Error(fmt::format("{} names '{}', but the program has no such parameter; {}", option,
                            name, names.empty() ? "it has none" : names));
  }
}

bool awaits_variable(std::string_view name) {
  return std::ranges::count(Trace::current().options().grad, name) > 0 && !find_marked(name);
}

Tensor differentiate_by(std::string_view name, const Tensor& x) {
  if (!awaits_variable(name)) return x;
  require_real(name, x);
  std::vector<MarkedParameter>& marked = trace_state().derivatives->parameters;
  const bool is_list = has_digits(x);
  const bool takes_type = is_list || is_weak(x);
  Contents contents = contents_of(x);
  Value elements = is_list ? *contents.unrounded : contents.value;
  if (takes_type) elements = cast(elements, DType::F64);

  // A default such as full(96, 0.2) is one node for all its elements, yet each has a derivative.
  for (const Value index : aasm::indices(shape_of(x))) {
    if (index.op() == aasm::Op::Axis && !index.graph->varies_with(elements.id, index.id))
      elements = aasm::beside(elements, cast(index, elements.type()));
  }
  const Value variable = aasm::variable(elements, marked.size());
  marked.push_back({std::string(name), variable, shape_of(x),
                    takes_type ? std::nullopt : std::optional(x.dtype())});
  contents.value = is_list ? cast(variable, DType::F32) : variable;
  contents.unrounded = is_list ? std::optional(variable) : std::nullopt;

  // An argument stays the same array, so that a write to it reaches the caller.
  if (is_argument(x) && !is_weak(x)) {
    view_of(x).storage->contents = contents;
    return x;
  }
  if (!is_argument(x)) {
    const Contents before = contents_of(x);
    trace_state().derivatives->defaults.emplace(contents.value.id,
                                                cast(before.value, contents.value.type()));
    if (is_list) trace_state().derivatives->defaults.emplace(variable.id, *before.unrounded);
  }
  Tensor own = make_holding(contents, layout_of(x), is_weak(x));
  view_of(own).storage->is_default_list = is_default_list(x);
  view_of(own).storage->is_in_a_list = view_of(x).storage->is_in_a_list;
  return own;
}

bool is_marked(Value value, Value argument) {
  return aasm::is_variable(value) && value.operand(0).id == argument.id;
}

std::optional<aasm::Bits> constant_without_marks(Value x) {
  const Derivatives* derivatives = trace_state().derivatives.get();
  if (derivatives == nullptr || derivatives->defaults.empty()) return x.constant_value();
  aasm::Graph& graph = *x.graph;
  aasm::Rewrite unmarked(graph);
  for (const aasm::NodeId id : reachable(graph, {&x.id, 1})) {
    const auto given = derivatives->defaults.find(id);
    Value own = given != derivatives->defaults.end() ? given->second : unmarked.rebuilt(id);
    if (const auto view = aasm::match<aasm::AtNode>(graph, own.id)) {
      std::vector<aasm::Binding> bindings;
      for (const auto [axis, index] : view->bindings())
        bindings.push_back({{&graph, axis}, {&graph, index}});
      own = aasm::at({&graph, view->value()}, bindings);
    }
    unmarked.set(id, simplified(own).id);
  }
  return graph.constant_value(unmarked(x.id));
}

void refuse_variable(Value x, std::string_view what) {
  const Derivatives* derivatives = trace_state().derivatives.get();
  if (derivatives == nullptr) return;
  const aasm::Graph& graph = *x.graph;
  aasm::walk({&x.id, 1}, [&](aasm::NodeId id, aasm::Worklist& next) {
    for (const MarkedParameter& parameter : derivatives->parameters) {
      if (parameter.variable.id != id) continue;
      fail(
          fmt::format("cannot differentiate by '{}', since {} is made of it and must be whole; "
                      "leave it out of grad",
                      parameter.name, what));
    }
    const aasm::Op op = graph.op(id);
    const bool rounds = op == aasm::Op::Floor || op == aasm::Op::Ceil || op == aasm::Op::Round;
    if (aasm::is_float(graph.type(id)) && !rounds) next.add(graph.operands(id));
  });
}

void note_copy(aasm::NodeId copy, aasm::NodeId original) {
  if (const auto& derivatives = trace_state().derivatives)
    derivatives->places.note_copy(copy, original);
}

aasm::Program with_derivatives(const aasm::Program& program) {
  const DType type = type_of_first_result(program);
  std::vector<aasm::Variable> variables;
  for (const std::string& name : Trace::current().options().grad) {
    const MarkedParameter* parameter = find_marked(name);
    if (parameter == nullptr)
      fail(fmt::format("cannot differentiate by '{0}', which has no value; pass {0}=VALUE", name));
    const std::string output = "d_" + name;
    if (std::ranges::count(program.outputs, output, &aasm::Output::name) > 0) {
      fail(fmt::format("the derivative by '{}' is called {}, but so is a result; rename the result",
                       name, output));
    }
    variables.push_back({output, parameter->variable.id, aasm::ids(parameter->shape),
                         parameter->type.value_or(type)});
  }
  aasm::verify(program);
  aasm::Gradient gradient = aasm::differentiate(program, variables, chosen_mode());
  report_breaks(gradient, variables);
  if (program.form == aasm::ResultForm::Single) gradient.program.form = aasm::ResultForm::Tuple;
  return std::move(gradient.program);
}

}  // namespace catenc::front
