#include "front/trace/trace.h"

#include <fmt/format.h>

#include "front/limits.h"
#include "front/trace/checks.h"
#include "front/trace/derivatives.h"
#include "front/trace/elements.h"
#include "front/trace/paths.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Op;

thread_local Trace* current_trace = nullptr;

Value leaf(Op op, DType type, std::uint64_t imm = 0) {
  aasm::Graph& graph = Trace::current().graph();
  return {&graph, graph.make(op, type, {}, imm)};
}

Value stride(std::size_t input, std::size_t axis) {
  return leaf(Op::Stride, DType::I64, aasm::field(input, axis));
}

// Where each element of an array argument is.
Value offset_of(std::size_t number, const aasm::Input& input, const Values& shape) {
  if (input.contiguous) return flat_index(shape);
  const Values index = aasm::indices(shape);
  Value offset = i64(0);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    offset = simplified(offset + simplified(index[k] * stride(number, k)));
  }
  return offset;
}

Value load(std::size_t number, const aasm::Input& input, const Values& shape) {
  const Value offset = offset_of(number, input, shape);
  return {offset.graph, offset.graph->make(Op::Load, input.type, {offset.id}, number)};
}

Tensor make_argument(std::size_t number, const aasm::Input& input) {
  if (!input.is_array) return make_tensor(leaf(Op::Param, input.type, number), {}, true);
  require_rank(input.is_unit.size());
  Values shape;
  for (const bool unit : input.is_unit) {
    shape.push_back(unit ? i64(1)
                         : leaf(Op::Extent, DType::I64, aasm::field(number, shape.size())));
    trace_state().extents.insert(shape.back().id);
  }
  const Value elements = load(number, input, shape);
  if (input.is_list && default_float() == DType::F32)
    return make_listed(cast(elements, DType::F32), elements, shape);
  Values strides;
  for (std::size_t k = 0; k < input.order.size(); ++k) strides.push_back(stride(number, k));
  return make_laid_out(elements, argument_layout(shape, strides, input));
}

// No two elements overlap if each axis's stride is greater than the span of all the axes whose
// strides are not.
void require_no_overlap(std::size_t number, const aasm::Input& input, const Values& shape) {
  Value apart = truth_value(true);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const Value step = abs(stride(number, k));
    Value reach = i64(0);
    for (std::size_t j = 0; j < shape.size(); ++j) {
      const Value other = abs(stride(number, j));
      if (j != k) reach = reach + select(other <= step, other * (shape[j] - 1), 0);
    }
    apart = apart & ((shape[k] <= 1) | (step > reach));
  }
  require(apart | (element_count(shape) == 0),
          fmt::format("cannot write to '{}', because its elements overlap in memory; pass a copy",
                      input.name));
}

}  // namespace

Trace::Trace(std::span<const aasm::Input> inputs, const TraceOptions& options)
    : state_(std::make_unique<TraceState>()), outer_(std::exchange(current_trace, this)) {
  try {
    state_->inputs.assign(inputs.begin(), inputs.end());
    state_->options = options;
    state_->default_float = options.real.value_or(DType::F32);
    if (!options.grad.empty())
      state_->derivatives = std::make_shared<Derivatives>(Derivatives{Places(graph())});
    state_->bodies.push_back({.taken = truth_value(true),
                              .reached = truth_value(true),
                              .counter = leaf(Op::Counter, DType::U64),
                              .blocks = constant(DType::U64, 0)});
    for (const aasm::Input& input : inputs) {
      state_->arguments.push_back(make_argument(state_->arguments.size(), input));
    }
    check_paths_parameter();
  } catch (...) {
    current_trace = outer_;
    throw;
  }
}

Trace::~Trace() {
  *state_->alive = false;
  current_trace = outer_;
}

Trace::Visit::Visit(Trace& trace) : outer_(std::exchange(current_trace, &trace)) {}
Trace::Visit::~Visit() { current_trace = outer_; }

Trace& Trace::current() {
  if (current_trace == nullptr) {
    throw Error("tensors exist only inside a function that is being traced; wrap this code in jit");
  }
  return *current_trace;
}

aasm::Graph& Trace::graph() const { return *state_->graph; }
const TraceOptions& Trace::options() const { return state_->options; }
const Tensors& Trace::arguments() const { return state_->arguments; }
const aasm::Position& Trace::position() const { return state_->position; }
void Trace::guard_draw_order() { state_->guards_draw_order = true; }

void Trace::set_position(aasm::Position position) {
  if (const auto& derivatives = state_->derivatives)
    derivatives->places.move_to({position, derivatives->places.current().jump});
  state_->position = std::move(position);
}

Value Trace::seed() const {
  const std::optional<std::uint64_t> fixed = options().const_seed;
  return state_->own_stream.seed_or(fixed ? constant(DType::U64, *fixed)
                                          : leaf(Op::Seed, DType::U64));
}

Value Trace::take_blocks(Value count) {
  TracedBody& body = state_->bodies.back();
  const Value first = simplified(body.counter + body.blocks);
  body.blocks = simplified(body.blocks + simplified(cast(count, DType::U64)));
  return first;
}

aasm::Program Trace::finish(std::span<const NamedResult> results, aasm::ResultForm form) {
  aasm::Program program{
      .graph = state_->graph, .inputs = state_->inputs, .form = form, .cipher = options().cipher};
  for (const auto& [name, tensor] : results) {
    program.outputs.push_back({name, value_of(tensor).id, aasm::ids(shape_of(tensor))});
  }
  for (std::size_t number = 0; number < arguments().size(); ++number) {
    const aasm::Input& input = program.inputs[number];
    if (!input.is_array) continue;
    const Values& shape = shape_of(arguments()[number]);
    Tensor argument = arguments()[number];
    widen(argument);
    const bool is_seen = options().reads_arguments && !input.is_list;
    const Value value =
        cast(is_seen ? value_of(argument) : contents_of(argument).value, input.type);
    const Value given = load(number, input, shape);
    if (value.id == given.id || is_marked(value, given)) continue;
    if (!input.contiguous) require_no_overlap(number, input, shape);
    program.updates.push_back(
        {number, value.id, aasm::ids(shape), offset_of(number, input, shape).id});
  }
  const TracedBody& body = state_->bodies.back();
  for (const PendingCheck& pending : body.checks) {
    const PendingCheck check = to_scalar(pending);
    program.checks.push_back(
        {check.failed.id, check.message, aasm::ids(check.values), check.position});
  }
  program.counter =
      finish_paths(state_->own_stream.callers_counter(simplified(body.counter + body.blocks))).id;
  program.remarks = state_->remarks;
  return state_->derivatives ? with_derivatives(program) : program;
}

bool differentiates() { return current_trace != nullptr && current_trace->state().derivatives; }

Value simplified(Value x) {
  TraceState& state = trace_state();
  require_graph_size(*x.graph, state.position);
  return state.simplifier.simplified(x);
}

void remark(const std::string& text) {
  trace_state().remarks.push_back(aasm::remark_at(Trace::current().position(), text));
}

void fail(const std::string& message) {
  throw aasm::error_at(Trace::current().position(), message);
}

}  // namespace catenc::front
