#include "codegen/cpu/polls.h"

#include <algorithm>

namespace catenc::codegen {
namespace {

bool is_innermost(const For& loop) {
  return std::ranges::none_of(loop.body, [](const Statement& statement) {
    return std::holds_alternative<For>(statement.action);
  });
}

}  // namespace

IrWriter::State PollingLoops::write(const For& loop, const Ir& begin, const Ir& end,
                                    std::int64_t stride, const IrWriter::State& init,
                                    const Condition& goes_on, const IrWriter::LoopBody& body) {
  using State = IrWriter::State;
  IrWriter& out = *out_;
  Ir reached;  // the index of the loop just written, which says after it how far it got
  const auto below = [&](const Ir& limit) {
    return [&, limit](const Ir& index, const State& state) {
      reached = index;
      const Ir more = out.compare("slt", index, limit);
      return goes_on ? out.binary("and", more, goes_on(state)) : more;
    };
  };
  const auto found = step_fuel_.find(&loop);
  if (found == step_fuel_.end()) return out.loop(begin, stride, init, below(end), body);
  const std::int64_t step_fuel = found->second;
  if (!is_innermost(loop)) {
    return out.loop(begin, stride, init, below(end), [&](const Ir& index, const State& state) {
      burn(ir_index(step_fuel * stride));
      return body(index, state);
    });
  }

  // A strip burns about all the fuel, and is a whole number of strides.
  const std::int64_t strip = (kFuel / step_fuel + stride - 1) / stride * stride;
  return out.loop(begin, strip, init, below(end), [&](const Ir& first, const State& state) {
    const Ir steps = out.intrinsic("smin", {out.binary("sub", end, first), ir_index(strip)});
    State last = out.loop(first, stride, state, below(out.binary("add", first, steps)), body);
    burn(out.binary("mul", out.binary("sub", reached, first), ir_index(step_fuel)));
    return last;
  });
}

void PollingLoops::burn(const Ir& fuel) {
  IrWriter& out = *out_;
  if (fuel_left_.empty()) {
    fuel_left_ = out.stack(sizeof kFuel, sizeof kFuel);
    out.in_entry([&] { out.store(fuel_left_, ir_index(kFuel)); });
  }
  const Ir left = out.binary("sub", out.load(fuel_left_, DType::I64, 0), fuel);
  out.store(fuel_left_, left);
  out.seldom(out.compare("slt", left, ir_index(0)), [&] {
    out.store(fuel_left_, ir_index(kFuel));
    const std::string function = out.pointer("load ptr, ptr %poll");
    out.return_if(out.define(DType::Bool, 0, fmt::format("call i1 {}(ptr %poll) cold", function)));
  });
}

}  // namespace catenc::codegen
