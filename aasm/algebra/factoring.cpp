#include "aasm/algebra/factoring.h"

namespace catenc::aasm::algebra {
namespace {

// Two binary operations that differ in one operand.
struct Twins {
  Value shared;
  Value first;
  Value second;
  bool is_shared_left;
};

std::optional<Twins> as_twins(Value x, Value y) {
  const Graph& graph = *x.graph;
  if (x.op() != y.op() || !is_elementwise(x.op()) || info(x.op()).arity != 2 ||
      !is_integer(x.operand(0).type()))
    return std::nullopt;
  for (const std::size_t i : {0U, 1U}) {
    for (const std::size_t j : {0U, 1U}) {
      if (x.operand(i).id != y.operand(j).id || (i != j && !info(x.op()).commutative)) continue;
      const Twins twins{x.operand(i), x.operand(1 - i), y.operand(1 - j), i == 0};
      if (graph.free(twins.first.id).data() == graph.free(twins.second.id).data()) return twins;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> factored(Value choice) {
  const Op op = choice.op();
  if (op != Op::Select && op != Op::And && op != Op::Or) return std::nullopt;
  const std::size_t arms = op == Op::Select ? 1 : 0;
  const Op inner = choice.operand(arms).op();
  const std::optional<Twins> twins = as_twins(choice.operand(arms), choice.operand(arms + 1));
  if (!twins) return std::nullopt;
  const auto [shared, first, second, is_shared_left] = *twins;

  std::optional<Value> other;
  if (op == Op::Select) {
    // Division by a constant is far cheaper than by a choice of two.
    if (!is_shared_left || (inner != Op::Div && inner != Op::Rem))
      other = select(choice.operand(0), first, second);
  } else if (inner == Op::Lt || inner == Op::Le) {
    other = (op == Op::And) == is_shared_left ? min(first, second) : max(first, second);
  }
  if (!other) return std::nullopt;
  return is_shared_left ? apply(inner, {shared, *other}) : apply(inner, {*other, shared});
}

}  // namespace catenc::aasm::algebra
