#include "aasm/grad/marks.h"

#include "aasm/graph/nodes.h"

namespace catenc::aasm {
namespace {

Value first_argument(const Values& in) { return in[0]; }

constexpr MathsFunction kVariable{"variable", first_argument,
                                  [](const Values&, Value x) { return Values{like(x, 1)}; }};
constexpr MathsFunction kHeld{"held", first_argument,
                              [](const Values&, Value x) { return Values{like(x, 0)}; }};
constexpr MathsFunction kStepwise{"stepwise", first_argument, kHeld.derivative};
constexpr MathsFunction kBeside{"beside", first_argument, [](const Values&, Value x) {
                                  return Values{like(x, 1), like(x, 0)};
                                }};
constexpr MathsFunction kWithSlope{"with_slope", first_argument, [](const Values& in, Value x) {
                                     return Values{like(x, 1), in[2], like(x, 0)};
                                   }};

Value occurrence(const MathsFunction& mark, Value x, std::size_t number) {
  const CallNode first(call(mark, x.type(), {x}));
  return {x.graph, x.graph->make(Op::Call, x.type(), {x.id}, first.immediate_for(number))};
}

}  // namespace

Value variable(Value x, std::size_t number) { return occurrence(kVariable, x, number); }

bool is_variable(Value x) { return x.op() == Op::Call && &CallNode(x).function() == &kVariable; }

Value beside(Value x, Value other) { return call(kBeside, x.type(), {x, other}); }

Value held(Value x) { return call(kHeld, x.type(), {x}); }

Value stepwise(Value x) { return occurrence(kStepwise, x, x.graph->size()); }

Value with_slope(Value x, Value parameter, Value slope) {
  return call(kWithSlope, x.type(), {x, parameter, slope});
}

bool gives_derivative(Value x) {
  return is_variable(x) || (x.op() == Op::Call && &CallNode(x).function() == &kWithSlope);
}

}  // namespace catenc::aasm
