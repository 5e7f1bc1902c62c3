#include "codegen/rewrite/counted_loop.h"

namespace catenc::codegen {

using namespace aasm;

Values counted_loop(Value count, const Values& first, const std::vector<Values>& axes,
                    const LoopBody& body) {
  const Value step = new_step(count);
  const Value yes = constant(*count.graph, DType::Bool, 1);
  std::vector<aasm::Carry> carries{{carried(step, 0, DType::Bool, {}), yes, yes}};
  Values state;
  for (std::size_t k = 0; k < first.size(); ++k)
    state.push_back(carried(step, k + 1, first[k].type(), axes[k]));
  const Values next = body(step, state);
  for (std::size_t k = 0; k < first.size(); ++k) carries.push_back({state[k], first[k], next[k]});
  const Values last = close_loop(step, carries);
  return {last.begin() + 1, last.end()};
}

Value significant_bits(Value x) {
  Value bits = like(x, 0);
  for (int shift = 32; shift > 0; shift /= 2) {
    const Value has_more = (x >> shift) != 0;
    bits = select(has_more, bits + shift, bits);
    x = select(has_more, x >> shift, x);
  }
  return bits + x;
}

}  // namespace catenc::codegen
