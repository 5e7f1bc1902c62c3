#include "front/caten/evaluator.h"

#include <fmt/format.h>

#include <utility>

#include "front/caten/chains.h"
#include "front/caten/folded.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

// A loop may be traced twice or more, and so a deep nest very often, with few new nodes each time.
constexpr std::size_t kMaxEvaluated = 2 * kMaxSourceBytes;

std::size_t fault_code(const Position& position) {
  return position.source->text.size() - position.offset;
}

}  // namespace

Evaluator::Evaluator(Program& program, std::shared_ptr<const Source> source)
    : mask(constant(*program.graph, DType::Bool, 1)),
      fault(constant(*program.graph, DType::I64, 0)),
      program_(&program),
      source_(std::move(source)) {}

Value Evaluator::evaluate(const Expression& expression) {
  const Operand x = operand_of(expression, expression.is_printed);
  fault = first_fault(fault, fault_if(mask, x.fault));
  return x.value;
}

Operand Evaluator::operand_of(const Expression& x, bool is_printed) {
  Graph& graph = *program_->graph;
  require_graph_size(graph, place(x.offset));
  if (++evaluated_ > kMaxEvaluated)
    fail(x.offset, "too many loops round this both carry values and store; nest fewer of them");
  is_printed &= !is_by_hand;
  const Value none = like(fault, 0);
  switch (x.kind) {
    case Expression::Kind::Number: return {{&graph, graph.constant(x.type, x.bits)}, none};
    case Expression::Kind::Name: return {variables.at(x.name.key), none};
    case Expression::Kind::Cast: return c_cast(operand_of(x.operands[0], is_printed), x.type);
    case Expression::Kind::Chain: return chain(x, is_printed);
    case Expression::Kind::Call: {
      std::vector<Operand> operands;
      for (const Expression& operand : x.operands)
        operands.push_back(operand_of(operand, is_printed));
      Operand called = c_call(x.function, operands, place(x.offset));
      if (called.fraction) called.fraction->is_reciprocal &= is_printed;
      return called;
    }
    case Expression::Kind::Load: break;
  }
  const Operand offset = offset_of(x);
  if (x.name.key == kCounter) return {variables.at(x.name.key), offset.fault};
  const Access element{x.name, offset.value, place(x.offset)};
  const Value value = memory.load(element);
  return {value, first_fault(offset.fault, fault_outside(element))};
}

Operand Evaluator::chain(const Expression& x, bool is_printed) {
  std::vector<Link> links;
  for (const Expression& operand : x.operands) {
    std::vector<DType> casts;
    const Expression* inner = &operand;
    for (; inner->kind == Expression::Kind::Cast; inner = inner->operands.data())
      casts.push_back(inner->type);
    links.push_back({std::move(casts), operand_of(*inner, is_printed)});
  }
  const Reading reading = read_chain(x, links, is_printed, source_);
  if (!grouping_) grouping_ = reading.remark;
  return reading.result;
}

// Several indices are one for each axis. If any is out of range, so is the offset.
Operand Evaluator::offset_of(const Expression& element) {
  const std::string& spelling = element.name.spelling;
  Operand offset{like(fault, 0), like(fault, 0)};
  Values index;
  for (const Expression& operand : element.operands) {
    const Operand own = operand_of(operand, operand.is_printed);
    if (is_float(own.value.type())) {
      fail(element.offset, fmt::format("the index of {} is {}; cast it to an integer", spelling,
                                       name(own.value.type())));
    }
    index.push_back(cast(own.value, DType::I64));
    offset.fault = first_fault(offset.fault, own.fault);
  }
  if (element.name.key == kCounter) {
    if (index.size() > 1 || (!index.empty() && folded(index[0]).constant_value() != Bits{0}))
      fail(element.offset, fmt::format("{} has one element, so its index must be 0", spelling));
    return offset;
  }
  if (index.size() == 1) return {index[0], offset.fault};

  const std::optional<Array>& array = memory[element.name.key].array;
  if (index.empty()) {
    if (!array || array->size().constant_value() == Bits{1}) return offset;
    fail(element.offset, fmt::format("Caten printed no index for {}, which has more than one "
                                     "element; write one in the place of the ?",
                                     spelling));
  }
  if (!array || array->shape.size() != index.size()) {
    fail(element.offset, fmt::format("{0} has {1} indices here; pass an array of {1} axes as "
                                     "{0}=FILE.npy, or use one row-major index",
                                     spelling, index.size()));
  }
  Value inside = like(mask, 1);
  for (std::size_t k = 0; k < index.size(); ++k) {
    offset.value = offset.value * array->shape[k] + index[k];
    inside = both(inside, (index[k] >= 0) & (index[k] < array->shape[k]));
  }
  return {select(inside, offset.value, -1), offset.fault};
}

Access Evaluator::access(const Expression& target) {
  return {target.name, offset_of(target).value, place(target.offset)};
}

void Evaluator::store(const Statement& statement) {
  const Expression& target = statement.target;
  const Value value = evaluate(statement.value);
  const Operand offset = offset_of(target);
  if (target.name.key == kCounter) {
    variables.at(target.name.key) = cast(value, DType::U32);
    return;
  }
  const Access element{target.name, offset.value, place(target.offset)};
  memory.store(element, value, mask);
  fault = first_fault(fault, fault_if(mask, first_fault(offset.fault, fault_outside(element))));
}

Value Evaluator::fault_outside(const Access& access) {
  // An array that has no elements yet is being made by stores that fill it exactly.
  const std::optional<Array>& array = memory[access.array.key].array;
  if (!array) return like(fault, 0);
  const Value size = array->size();
  bounds_[access.position.offset] = {
      {},
      fmt::format("this index is outside the {{}} elements of {}", access.array.spelling),
      {size.id},
      access.position};
  return select((access.offset < 0) | (access.offset >= size),
                like(fault, fault_code(access.position)), 0);
}

void Evaluator::finish_checks() {
  for (auto& [offset, check] : bounds_) {
    check.failed = (fault == fault_code(check.position)).id;
    program_->checks.push_back(check);
  }
  if (grouping_) program_->remarks.push_back(*grouping_);
}

void Evaluator::fail(std::size_t offset, const std::string& message) const {
  throw error_at(place(offset), message);
}

}  // namespace catenc::front::caten
