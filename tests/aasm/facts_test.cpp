#include "aasm/facts/facts.h"

#include <random>

#include "aasm/facts/transfer.h"
#include "support/catch.h"
#include "support/run.h"
#include "tables.h"

using namespace catenc;
using namespace catenc::aasm;

namespace {

using Range = std::pair<std::int64_t, std::int64_t>;

Fact fact_of(Value x) { return Facts(*x.graph).of(x.id); }

Range range_of(Value x) {
  const Fact fact = fact_of(x);
  return {to_int(x.type(), fact.low), to_int(x.type(), fact.high)};
}

Value param(Graph& graph, DType type) { return {&graph, graph.make(Op::Param, type, {})}; }

}  // namespace

TEST_CASE("an index is not negative, even along a symbolic extent") {
  Graph graph;
  const Value n = param(graph, DType::I64);
  const Value extent{&graph, graph.make(Op::Extent, DType::I64, {})};
  CHECK(range_of(n).first == INT64_MIN);
  CHECK(range_of(extent) == Range{0, INT64_MAX});
  CHECK(range_of(axis(0, max(n, 0))) == Range{0, INT64_MAX - 1});
  CHECK(range_of(axis(0, extent) + 1) == Range{1, INT64_MAX});
  CHECK(range_of(new_step(min(n, 10))) == Range{0, 9});
  CHECK(range_of(axis(0, like(n, 0))) == Range{0, 0});
  CHECK(range_of(apply(Op::Row, {n, extent})).first == 0);
}

TEST_CASE("row-major arithmetic keeps the range of its shape") {
  Graph graph;
  const Values shape{constant(graph, DType::I64, 3), constant(graph, DType::I64, 5)};
  const Value flat = ravel(graph, indices(shape), shape);
  CHECK(range_of(flat) == Range{0, 14});
  CHECK(range_of(unravel(flat, shape)[0]) == Range{0, 2});
  CHECK(range_of(unravel(flat, shape)[1]) == Range{0, 4});
  CHECK(range_of(14 - flat) == Range{0, 14});
}

TEST_CASE("trailing zeros pass through sums, products and shifts") {
  Graph graph;
  const Value n = param(graph, DType::I64);
  CHECK(fact_of(n * 12).zeros == 3);
  CHECK(fact_of((n << 5) + n * 24).zeros == 7);
  CHECK(fact_of((n * 4) * (n << 3)).zeros == 31);
  CHECK(fact_of((n * 8) << n).zeros == 7);
  CHECK(fact_of(n * 8 + 5).ones == 5);
}

TEST_CASE("a lookup lies among the entries that its index can reach") {
  Graph graph;
  const Value entry = test::listed(graph, DType::I32, {4, 8, 12, from_int(DType::I32, -2)});
  CHECK(range_of(entry) == Range{-2, 12});
  const Value index = entry.operand(0);
  CHECK(range_of(at(entry, std::vector<Binding>{{index, min(index, 2)}})) == Range{4, 12});
}

// Z3 checks these at 8 bits only, or only the parts that they are composed of.
TEST_CASE("the facts of differences, products and quotients hold at every width") {
  std::mt19937_64 random(2);  // NOLINT(cert-msc51-cpp)
  for (int trial = 0; trial < 4000; ++trial) {
    Graph graph;
    const Op op =
        std::array{Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Join, Op::Row, Op::Col}.at(random() % 7);
    const bool is_index = !accepts(op, DType::U8);
    const DType type = is_index ? DType::I64 : integer_type(8 << random() % 4, random() % 2 == 0);
    const auto operand = [&](std::size_t position) {
      const Bits mask =
          (is_index ? highest(type) : all_ones(type)) >> random() % width(type) >> random() % 3;
      const Bits shift = is_index ? 0 : random() % 3;
      std::vector<Bits> entries(3);
      for (Bits& entry : entries) entry = (random() & mask) << shift & all_ones(type);
      return test::listed(graph, type, entries, position);
    };
    const Value a = operand(0);
    const Value b = operand(1);
    const Value result = op == Op::Join ? apply(op, {a, b, a % max(b, 1)}) : apply(op, {a, b});
    const StagedFact fact = to_staged(type, fact_of(result));
    bool all_hold = true;
    for (const Bits bits : test::elements_of(result, Values(2, constant(graph, DType::I64, 3)))) {
      all_hold &= holds(fact, {type, bits}).is(1);
    }
    CAPTURE(trial, name(op), name(type));
    REQUIRE(all_hold);
  }
}
