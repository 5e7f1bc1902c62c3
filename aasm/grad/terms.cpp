#include "aasm/grad/terms.h"

#include <cmath>

#include "aasm/graph/operator_reducer.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {
namespace {

Scale negation(Value model) { return {like(model, -1), true}; }

// Equal operands share the derivative, which is also what a central difference finds there.
Terms extreme_terms(Value node) {
  const Value a = node.operand(0);
  const Value b = node.operand(1);
  const bool is_max = node.op() == Op::Max;
  // But max(v, 0) is flat at 0. A variance that is kept from falling below 0 lands on it now and
  // then by rounding, and there the slope of its root is infinite.
  if (is_max && b.constant_value() == Bits{0}) return {{a.id, {Keep{a <= b, false}}}};
  const Scale share{select(a == b, 0.5, like(maths::widen(a), 1)), true};
  return {{a.id, {Keep{is_max ? a < b : b < a, false}, share}},
          {b.id, {Keep{is_max ? b < a : a < b, false}, share}}};
}

std::optional<Terms> call_terms(Value node) {
  const CallNode call(node);
  const Values given = values(*node.graph, call.arguments());
  if (!is_float(given[0].type())) return Terms{};
  if (call.function().derivative == nullptr) return std::nullopt;
  Values arguments;
  for (const Value argument : given) arguments.push_back(maths::widen(argument));
  const Value result = maths::widen(node);
  const Values slopes = call.function().derivative(arguments, result);
  Terms terms;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    if (slopes[k].constant_value() == Bits{0}) continue;
    terms.push_back({given[k].id, {Scale{slopes[k]}}});
  }
  return terms;
}

Terms view_terms(Value node) {
  const AtNode view(node);
  Gather gather;
  for (const auto [along, index] : view.bindings())
    gather.bindings.push_back({{node.graph, along}, {node.graph, index}});
  return {{view.value(), {gather}}};
}

bool is_plain_number(Value x) {
  const double number = to_double(x.type(), x.constant_value().value_or(0));
  return number != 0 && std::isfinite(number);
}

}  // namespace

std::optional<Terms> terms_of(Value node) {
  const auto id = [&](std::size_t k) { return node.operand(k).id; };
  const auto in = [&](std::size_t k) { return maths::widen(node.operand(k)); };
  const Value y = maths::widen(node);
  switch (node.op()) {
    case Op::Add: return Terms{{id(0), {}}, {id(1), {}}};
    case Op::Sub: return Terms{{id(0), {}}, {id(1), {negation(y)}}};
    case Op::Neg: return Terms{{id(0), {negation(y)}}};
    case Op::Mul: return Terms{{id(0), {Scale{in(1)}}}, {id(1), {Scale{in(0)}}}};
    case Op::Fma: return Terms{{id(0), {Scale{in(1)}}}, {id(1), {Scale{in(0)}}}, {id(2), {}}};
    case Op::Div: {
      const Value inverse = 1 / in(1);
      return Terms{{id(0), {Scale{inverse}}}, {id(1), {Scale{-y * inverse}}}};
    }
    case Op::Sqrt: return Terms{{id(0), {Scale{0.5 / y}}}};
    case Op::Abs:
      return Terms{{id(0), {Scale{select(in(0) < 0, -1, select(in(0) > 0, 1, in(0)))}}}};
    case Op::Min:
    case Op::Max: return extreme_terms(node);
    case Op::Select:
      return Terms{{id(1), {Keep{node.operand(0), true}}}, {id(2), {Keep{node.operand(0), false}}}};
    case Op::Cast: return is_float(node.operand(0).type()) ? Terms{{id(0), {}}} : Terms{};
    case Op::Call: return call_terms(node);
    case Op::At: return view_terms(node);
    case Op::Result: return reduction_terms(node);
    case Op::Scatter: return scatter_terms(node);
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Bitcast:
    case Op::Load:
    case Op::Table:
    CATENC_LEAF_CASES:
      return Terms{};
    case Op::Eq:
    case Op::Ne:
    case Op::Lt:
    case Op::Le:
    case Op::Axis:
    case Op::Reduce:
    case Op::Scan:
    case Op::Sort:
    case Op::Step:
    case Op::Carried:
    case Op::Loop:
    CATENC_INTEGER_ONLY_CASES:
      break;
  }
  return std::nullopt;
}

Value scaled(Value derivative, const Scale& scale) {
  const DType type = scale.factor.type() == DType::F64 ? DType::F64 : derivative.type();
  const Value d = cast(derivative, type);
  const Value factor = cast(scale.factor, type);
  if (factor.id == like(d, 1).id) return d;
  if (d.id == like(d, 1).id) return factor;
  const Value product = d * factor;
  if (scale.is_plain || is_plain_number(factor) || is_plain_number(d)) return product;
  return select((d == 0) | (factor == 0), 0, product);
}

Value kept(Value derivative, const Keep& keep) {
  return keep.wanted ? select(keep.condition, derivative, 0)
                     : select(keep.condition, 0, derivative);
}

Value recurred(Value derivative, const Recurrence& recurrence) {
  if (!recurrence.decay) {
    const Reducer sum = operator_reducer(Op::Add, derivative.type(), DType::F64);
    return scan(recurrence.axis, {derivative}, sum)[0];
  }
  const Reducer linear{
      .name = "recurrence_f64",
      .state = {DType::F64},
      .start = [](const Values& first) { return Values{like(first[0], 0)}; },
      .step = [](const Values& before,
                 const Values& in) { return Values{in[0] + scaled(before[0], {in[1]})}; }};
  return scan(recurrence.axis, {cast(derivative, DType::F64), cast(*recurrence.decay, DType::F64)},
              linear)[0];
}

}  // namespace catenc::aasm
