// Sums into bins have the bits of their definition, which compares every index with every bin.
#include "aasm/graph/bins.h"

#include <cstdint>
#include <vector>

#include "aasm/graph/structure.h"
#include "comparison.h"
#include "support/catch.h"
#include "support/run.h"

namespace catenc::fuzz {
namespace {

using aasm::Order;
using aasm::Value;

// Two sums into `bins` bins, along `elements`, for each of `rows`. All three are arguments.
class BinnedSums {
 public:
  enum class Source : std::uint8_t { Formula, Stack };
  enum class Definition : std::uint8_t { Direct, Dense };

  BinnedSums(Order order, Source source, Definition definition)
      : order_(order), definition_(definition) {
    Value word = aasm::cast(row_ * 7919 + element_, DType::U32) * 2654435761U;
    if (source == Source::Stack) word = stacked(aasm::cast(element_, DType::U32));
    // Some indices are no bin's, and the values' sums round.
    const Value index = aasm::cast(word >> 8, DType::I64) % (bins_ + 2) - 1;
    const Value value = 1 / (aasm::cast(word & 0xFFFF, DType::F32) - 30000.5);
    const Value wide = aasm::cast(value, DType::F64) / 3;
    program = test::program_of(sum(index, wide), {rows_, bins_});
    program.outputs.push_back({"", sum(index + 1, value).id, aasm::ids({rows_, bins_})});
    program.inputs = {{"rows", DType::I64}, {"elements", DType::I64}, {"bins", DType::I64}};
  }

  aasm::Program program;

 private:
  Value size(std::uint64_t number) {
    return aasm::max(Value{&graph_, graph_.make(aasm::Op::Param, DType::I64, {}, number)}, 0);
  }

  // A row for each step of a loop, from the last to the first.
  Value stacked(Value first) {
    const Value step = aasm::new_step(rows_);
    const Value goes = aasm::constant(graph_, DType::Bool, 1);
    const Value state = aasm::carried(step, 1, DType::U32, {element_});
    const Value stack = aasm::carried(step, 2, DType::U32, {row_, element_});
    const Value next = state * 2654435761U + 1;
    const std::vector<aasm::Carry> carries{
        {aasm::carried(step, 0, DType::Bool, {}), goes, goes},
        {state, first, next},
        {stack, aasm::like(first, 0), aasm::select(row_ == rows_ - 1 - step, next, stack)}};
    return aasm::close_loop(step, carries)[2];
  }

  Value sum(Value index, Value value) {
    const Value direct = aasm::sum_into_bins(element_, index, bin_, value, order_);
    if (definition_ == Definition::Direct) return direct;
    aasm::Reducer dense = aasm::ReduceNode(graph_, aasm::ResultNode(direct).tuple()).reducer();
    dense.kind = aasm::ReducerKind::Custom;
    dense.name += "_dense";
    return aasm::reduce(element_, {index, bin_, value}, dense, order_)[0];
  }

  aasm::Graph graph_;
  Order order_;
  Definition definition_;
  Value rows_ = size(0);
  Value bins_ = size(2);
  Value row_ = aasm::axis(1, rows_);
  Value bin_ = aasm::axis(0, bins_);
  Value element_ = aasm::axis(2, size(1));
};

std::vector<test::Data> sizes_of(aasm::Bits rows, aasm::Bits elements, aasm::Bits bins) {
  return {{{rows}}, {{elements}}, {{bins}}};
}

TEST_CASE("the interpreter's sums into bins equal those that compare every bin") {
  const Order order = GENERATE(Order::InOrder, Order::Sequential);
  const BinnedSums direct(order, BinnedSums::Source::Formula, BinnedSums::Definition::Direct);
  const BinnedSums dense(order, BinnedSums::Source::Formula, BinnedSums::Definition::Dense);
  for (const auto& sizes : {sizes_of(2, 5 * 4096 + 9, 3), sizes_of(2, 0, 3), sizes_of(2, 9, 0)})
    CHECK(test::run(direct.program, sizes) == test::run(dense.program, sizes));
}

TEST_CASE("sums into bins have the same bits on every back end, in parts and in batches") {
  const auto [order, source] =
      GENERATE(table<Order, BinnedSums::Source>({{Order::InOrder, BinnedSums::Source::Formula},
                                                 {Order::InOrder, BinnedSums::Source::Stack},
                                                 {Order::Sequential, BinnedSums::Source::Stack}}));
  const BinnedSums sums(order, source, BinnedSums::Definition::Direct);
  const std::vector<driver::PipelineOptions> ways{
      {.threads = 1},
      {.threads = 2, .machine = kCramped},
      {.backend = driver::Backend::C, .threads = 1, .machine = kCramped},
      {.backend = driver::Backend::Cuda, .threads = 1}};
  for (std::size_t way = 0; way < ways.size(); ++way) {
    const driver::Executable compiled = driver::compile(sums.program, ways[way]);
    std::vector cases{sizes_of(2, 11 * 4096 - 5, 19), sizes_of(1, 3 * 4096, 300)};
    if (way == 1) cases.insert(cases.end(), {sizes_of(300, 40, 19), sizes_of(3, 0, 2)});
    for (const auto& sizes : cases) {
      INFO("way " << way << ", " << sizes[1].bits[0] << " elements");
      CHECK((test::run_with(compiled, sums.program, sizes) == test::run(sums.program, sizes)));
    }
  }
}

// To compare each with every bin would take 4e10 steps.
TEST_CASE("a sum into as many bins as elements takes each element once") {
  const BinnedSums sums(Order::Sequential, BinnedSums::Source::Formula,
                        BinnedSums::Definition::Direct);
  const auto sizes = sizes_of(1, 200'000, 200'000);
  CHECK((test::run_with(driver::compile(sums.program, {.threads = 2}), sums.program, sizes) ==
         test::run(sums.program, sizes)));
}

}  // namespace
}  // namespace catenc::fuzz
