#include "aasm/grad/checkpoints.h"

#include "aasm/grad/axes.h"

namespace catenc::aasm {
namespace {

// The state at step t is kept under t's number of set bits, so these serve for 2^40 - 1 steps.
constexpr int kCheckpoints = 40;

Value count_set_bits(Value index) {
  Value x = cast(index, DType::U64);
  x = x - ((x >> 1) & 0x5555555555555555U);
  x = (x & 0x3333333333333333U) + ((x >> 2) & 0x3333333333333333U);
  x = ((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U;
  return cast(min(x >> 56, kCheckpoints - 1), DType::I64);
}

}  // namespace

// Runs the loop from the last checkpoint that is still good up to step t, and saves each state that
// it passes. The latest state with k set bits is then that at t with only its first k bits kept.
void replay(LoopNode loop, std::size_t carries, Value taken, Value t, OpenLoop& backward,
            Rewrite& state) {
  Graph& graph = *t.graph;
  const Value first = select(backward.step == 0, 0, t & (t + 1));
  OpenLoop again(new_step(t - first));
  const Value now = first + again.step;

  struct Saved {
    Value slot;
    std::size_t outer, table, value;  // carries, of the backward loop and then of this one
  };
  std::vector<Saved> saved;
  Rewrite inside(graph);
  inside.set(loop.step(), now.id);
  inside.set(loop.go().carried, (now < taken).id);  // inner loops test it
  Values nexts;
  for (std::size_t k = 1; k < carries; ++k) {
    const auto [own, init, next] = loop.carries()[k];
    Nodes axes = graph.axes(own);
    const Value slot = axis(position_before(graph, axes), like(t, kCheckpoints));
    axes.push_back(slot.id);
    const std::size_t outer = backward.carry({&graph, init}, axes);
    const Value table = backward.carries[outer].carried;
    const Value start = at(table, {{{slot, count_set_bits(first)}}});
    saved.push_back({slot, outer, again.carry(table, axes), again.carry(start, graph.axes(own))});
    inside.set(own, again.carries.back().carried.id);
    nexts.push_back({&graph, next});
  }
  nexts = moved_out_of(loop.step(), nexts, inside);
  for (std::size_t k = 0; k < saved.size(); ++k) {
    Carry& table = again.carries[saved[k].table];
    table.next = select(saved[k].slot == count_set_bits(now + 1), nexts[k], table.carried);
    again.carries[saved[k].value].next = nexts[k];
  }
  const Values last = again.close();
  for (std::size_t k = 0; k < saved.size(); ++k) {
    backward.carries[saved[k].outer].next = last[saved[k].table];
    state.set(loop.carries()[k + 1].carried, last[saved[k].value].id);
  }
}

}  // namespace catenc::aasm
