#include "front/caten/evaluator.h"

#include <fmt/core.h>

#include <utility>

#include "front/caten/arithmetic.h"
#include "front/caten/folded.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

Value pop(Values& stack) {
  const Value top = stack.back();
  stack.pop_back();
  return top;
}

std::size_t fault_code(const Position& position) {
  return position.source->text.size() - position.offset;
}

}  // namespace

Evaluator::Evaluator(Program& program, std::shared_ptr<const Source> source)
    : memory([this](const Access& access, Value size) { require_within(access, size); }),
      fault(constant(*program.graph, DType::I64, 0)),
      program_(&program),
      source_(std::move(source)) {}

Value Evaluator::evaluate(const Expression& expression) {
  Graph& graph = *program_->graph;
  Values stack;
  for (const Item& item : expression) {
    require_graph_size(graph, {source_, item.offset});
    switch (item.kind) {
      case Item::Kind::Number:
        stack.push_back({&graph, graph.constant(item.type, item.bits)});
        break;
      case Item::Kind::Name: stack.push_back(variables.at(item.name.key)); break;
      case Item::Kind::Load: {
        const Access element = access(item.name, pop(stack), item.offset);
        stack.push_back(item.name.key == kCounter ? variables.at(item.name.key)
                                                  : memory.load(element));
        break;
      }
      case Item::Kind::Cast: stack.back() = cast(stack.back(), item.type); break;
      case Item::Kind::Not: stack.back() = ~truth(stack.back()); break;
      case Item::Kind::Operation: stack.push_back(operation(item, stack)); break;
      case Item::Kind::Then: conditions_.push_back(truth(stack.back())); break;
      case Item::Kind::Else: conditions_.back() = ~conditions_.back(); break;
      case Item::Kind::Choose: {
        conditions_.pop_back();
        const Value no = pop(stack);
        const Value yes = pop(stack);
        const DType type = common_type(yes.type(), no.type());
        stack.back() = select(truth(stack.back()), cast(yes, type), cast(no, type));
        break;
      }
    }
  }
  return stack.back();
}

Value Evaluator::operation(const Item& item, Values& stack) const {
  if (info(item.op).arity == 1) return c_unary(item.op, pop(stack));
  Value b = pop(stack);
  Value a = pop(stack);
  if (item.swapped) std::swap(a, b);
  const std::optional<Value> result = c_binary(item.op, a, b);
  if (!result || (item.name.key == "idiv" && is_float(result->type()))) {
    fail(item.offset,
         fmt::format("this takes integers, not {} and {}", name(a.type()), name(b.type())));
  }
  return *result;
}

Access Evaluator::access(const Identifier& array, Value index, std::size_t offset) const {
  if (is_float(index.type())) {
    fail(offset, fmt::format("the index of {} is {}; cast it to an integer", array.spelling,
                             name(index.type())));
  }
  if (array.key == kCounter && folded(index).constant_value() != Bits{0}) {
    fail(offset, fmt::format("{} has one element, so its index must be 0", array.spelling));
  }
  return {array, cast(index, DType::I64), {source_, offset}};
}

void Evaluator::store(const Statement& statement) {
  const Value value = evaluate(statement.value);
  const Access element = access(statement.name, evaluate(statement.index), statement.offset);
  if (statement.name.key == kCounter) {
    variables.at(statement.name.key) = cast(value, DType::U32);
  } else {
    memory.store(element, value);
  }
}

void Evaluator::require_within(const Access& access, Value size) {
  Value outside = (access.offset < 0) | (access.offset >= size);
  for (const Value condition : conditions_) outside = outside & condition;
  fault = max(fault, select(outside, like(fault, fault_code(access.position)), 0));
  bounds_[access.position.offset] = {
      {},
      fmt::format("this index is outside the {{}} elements of {}", access.array.spelling),
      {size.id},
      access.position};
}

void Evaluator::finish_checks() {
  for (auto& [offset, check] : bounds_) {
    check.failed = (fault == fault_code(check.position)).id;
    program_->checks.push_back(check);
  }
}

void Evaluator::fail(std::size_t offset, const std::string& message) const {
  throw error_at({source_, offset}, message);
}

}  // namespace catenc::front::caten
