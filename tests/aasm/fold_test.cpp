#include "aasm/fold/fold.h"

#include "aasm/facts/facts.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "aasm/random/ciphers.h"
#include "support/matchers.h"
#include "support/run.h"
#include "tables.h"

using namespace catenc;
using namespace catenc::aasm;
using enum DType;
using test::has;

namespace {

struct Folding {
  Graph graph;
  FoldLog log;

  Value unknown(DType type) {
    return {&graph, graph.make(Op::Var, type, {}, graph.new_identity())};
  }
  Value number(std::int64_t value) { return constant(graph, I64, value); }

  NodeId folded(Value x, FloatShifts mode = FloatShifts::Exact) {
    return fold(graph, {&x.id, 1}, mode, log)[0];
  }

  // The elementwise operations under the folded value, or those that are `op`.
  std::ptrdiff_t count(Value x, std::optional<Op> op = std::nullopt) {
    return std::ranges::count_if(reachable(graph, Nodes{folded(x)}), [&](NodeId id) {
      return op ? graph.op(id) == op : is_elementwise(graph.op(id));
    });
  }

  // The folded program, which has to be well formed and to give the same results.
  Program checked(Value value, const Values& shape = {}) {
    const Program before = test::program_of(value, shape);
    Program after = fold(before, FloatShifts::Exact, log);
    verify(after);
    CHECK(test::run(after) == test::run(before));
    return after;
  }
};

// Threefry2x32-20 as Salmon et al. give it, with the caller's spelling of a rotate.
Value threefry_by_hand(Value k0, Value k1, Value x0, Value x1, Value (*rotate)(Value, int)) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  const std::array key{k0, k1, k0 ^ k1 ^ 0x1BD11BDA};
  x0 = x0 + key[0];
  x1 = x1 + key[1];
  for (std::size_t round = 1; round <= 20; ++round) {
    x0 = x0 + x1;
    x1 = rotate(x1, kRotations.at((round - 1) % 8)) ^ x0;
    if (round % 4 != 0) continue;
    x0 = x0 + key.at(round / 4 % 3);
    x1 = x1 + (key.at((round / 4 + 1) % 3) + round / 4);
  }
  return x0 ^ x1;
}

Value float_shift(Value x, double scale) { return cast(cast(x, F32) * scale, U32); }

}  // namespace

TEST_CASE_METHOD(Folding, "a cipher folds to the built-in one, however its rotates are spelled") {
  const Value k0 = unknown(U32), k1 = unknown(U32), c0 = unknown(U32), c1 = unknown(U32);
  const auto built_in = threefry2x32(k0, k1, c0, c1);
  for (const auto rotate : {+[](Value x, int n) { return (x << n) | (x >> (32 - like(x, n))); },
                            +[](Value x, int n) { return x * (1U << n) + x / (1U << (32 - n)); },
                            +[](Value x, int n) { return (x >> (32 - n)) ^ (x << n); }}) {
    const Value by_hand = threefry_by_hand(k0, k1, c0, c1, rotate);
    CHECK(count(by_hand, Op::Rotl) == 20);
    CHECK(count(by_hand) == count(built_in[0] ^ built_in[1]));
  }
}

TEST_CASE_METHOD(Folding, "a constant seed leaves no key schedule") {
  const Value zero = constant(graph, U32, 0);
  const auto words = threefry2x32(zero, zero, unknown(U32), unknown(U32));
  // 60 for the rounds, 5 injections into the second word, and 2 into the first.
  CHECK(count(words[0] ^ words[1]) == 67 + 1);
}

TEST_CASE_METHOD(Folding, "words that are packed and unpacked are the words") {
  const Value high = unknown(U32), low = unknown(U32), wide = unknown(U64);
  for (const Value packed :
       {cast(high, U64) * 4294967296 + cast(low, U64), (cast(high, U64) << 32) | cast(low, U64)}) {
    CHECK(folded(cast((packed / 4294967296) & 0xFFFFFFFF, U32)) == high.id);
    CHECK(folded(cast(packed % 4294967296, U32)) == low.id);
    CHECK(folded(cast(packed, U32)) == low.id);
  }
  CHECK(folded((cast(cast(wide >> 32, U32), U64) << 32) | cast(cast(wide, U32), U64)) == wide.id);
}

TEST_CASE_METHOD(Folding, "an index keeps its sums, and loses its divisions") {
  const Value i = axis(1, unknown(I64)), j = axis(0, number(4)), row = axis(1, number(1000));
  CHECK(folded(i * 4 + j) == ((i << 2) + j).id);
  const Value any = unknown(I64);
  CHECK(folded(any / 8) == (any >> 3).id);
  CHECK(folded((i * 4 + j) % 4) == j.id);
  CHECK(folded((row * 4 + j) / 4) == row.id);
  CHECK(folded((row * 5 + j) / 5) == row.id);
  CHECK(folded((row * 5 + j) % 5) == j.id);
  CHECK(folded(max(min(j, 3), 0)) == j.id);
  const Value sum = cast(cast(i, U64) + unknown(U64), U32);
  CHECK(folded(sum) == sum.id);
}

TEST_CASE_METHOD(Folding, "an index needs no clamp to its own extent, even an unknown one") {
  const Value n = max(unknown(I64), 0), i = axis(0, n);
  CHECK(folded(max(min(i, n - 1), 0)) == i.id);
  CHECK(count(min(i, n - 1), Op::Min) == 1);  // the axis is 0 if it is empty
}

TEST_CASE_METHOD(Folding, "the indices of a tile cancel") {
  const Value tile = unknown(I64), span = unknown(I64), lane = axis(0, span);
  const auto place = [&](Value row) { return apply(Op::Join, {row, span, lane}); };
  CHECK(folded(place(number(0))) == lane.id);
  CHECK(folded(place(tile) - tile * span) == lane.id);
  CHECK(folded(place(tile + 1) - place(tile)) == span.id);
}

TEST_CASE_METHOD(Folding, "a sum that something else needs is not written out again") {
  const Value a = unknown(I64), b = unknown(I64), c = unknown(I64), d = unknown(I64);
  const Value all = a + b + c + d;
  CHECK(count(all - a) == 2);
  CHECK(count((all - a) ^ all) == 5);
}

TEST_CASE_METHOD(Folding, "terms that a loop does not change are added before those that it does") {
  const Value a = unknown(I64), b = unknown(I64), t = new_step(number(9));
  CHECK(folded(t + a + 1 + b + 2) == (a + 3 + b + t).id);
}

TEST_CASE_METHOD(Folding, "an extent keeps the bound that its facts give") {
  const Value n = unknown(I64), bounded = select(n <= 8, min(n, 8), 0);
  CHECK(count(bounded, Op::Min) == 0);
  CHECK(Facts(graph).of(folded(axis(0, bounded))).high == 7);
  const Value twin = axis(0, select(n <= 8, min(n + 0, 8), 0));
  CHECK(Facts(graph).of(fold(graph, ids({bounded, twin}), FloatShifts::Exact, log)[1]).high == 7);
}

TEST_CASE_METHOD(Folding, "a float is made from an i32 where the range allows") {
  const Value word = unknown(U32);
  CHECK(folded(cast(word >> 8, F32)) == cast(cast(word >> 8, I32), F32).id);
  CHECK(folded(cast(cast(word >> 8, U64), F64)) == cast(cast(word >> 8, I32), F64).id);
  CHECK(folded(cast(word, F32)) == cast(word, F32).id);
}

TEST_CASE_METHOD(Folding, "float arithmetic that a special value could tell apart stays") {
  const Value x = unknown(F32), y = unknown(F32);
  for (const Value kept :
       {x + 0.0, x * 0.0, x - x, x / 3.0, (x + 1.0) + 2.0, (x * 0.5) * 2.0, x == x, ~(x < y),
        select(x < y, x, y), cast(cast(x, F16), F32), x / 0x1p127}) {
    CHECK(folded(kept) == kept.id);
  }
}

TEST_CASE_METHOD(Folding, "a float shift of a full word stays, with a counterexample") {
  const Value shift = float_shift(unknown(U32), 0x1p-19);
  CHECK(folded(shift) == shift.id);
  folded(float_shift(unknown(U32), 0x1p-3));
  REQUIRE(log.remarks.size() == 1);
  CHECK_THAT(log.remarks[0],
             has("x = 0xFFFFFFFF gives 8192, and the shift 8191") && has("--float-shifts intent"));
}

TEST_CASE_METHOD(Folding, "a float shift of what the float holds exactly is a shift") {
  const Value x = unknown(U32);
  CHECK(folded(float_shift(x & 0xFFFFFF, 0x1p-19)) == ((x & 0xFFFFFF) >> 19).id);
  CHECK(folded(float_shift(x & 0xFFFFFF00, 0x1p-19)) == (x >> 19).id);
  CHECK(folded(cast(cast(x, F64) / 8.0, U32)) == (x >> 3).id);
  CHECK(log.remarks.empty());
}

TEST_CASE_METHOD(Folding, "the intent mode makes every float shift a shift, and says so once") {
  const Value x = unknown(U32);
  CHECK(folded(float_shift(x, 0x1p-19) + float_shift(x, 0x1p-3), FloatShifts::Intent) ==
        folded((x >> 19) + (x >> 3)));
  REQUIRE(log.remarks.size() == 1);
  CHECK_THAT(log.remarks[0], has("changes values") && has("--float-shifts exact"));
}

TEST_CASE_METHOD(Folding, "each rewrite is counted, and described if that is asked for") {
  log.keep_rewrites = true;
  folded(unknown(U32) * 8);
  CHECK(log.fired == std::map<std::string, std::size_t>{{"mul-pow2", 1}});
  REQUIRE(log.rewrites.size() == 1);
  CHECK(log.rewrites[0].text == "%2 -> %4 by mul-pow2: x * c -> x << log2(c), with x = %0, c = 8");
}

TEST_CASE_METHOD(Folding, "a view of what no longer varies is dropped, and a table is read") {
  const Value entry = test::listed(graph, U32, {10, 20, 30});
  const Value i = entry.operand(0);
  CHECK(folded(at(entry * 0 + 7, std::vector<Binding>{{i, 2 - i}})) == like(entry, 7).id);
  CHECK(folded(at(entry + 0, std::vector<Binding>{{i, number(3) - 1}})) == like(entry, 30).id);
}

TEST_CASE_METHOD(Folding, "an extent that folds to 1 leaves no axis in the output") {
  const Values shape{number(3) - 2, number(2) + 2};
  const Values index = indices(shape);
  const Program program =
      checked(index[0] + sort_order(index[0], cast(index[0], U32)) + index[1], shape);
  CHECK(graph.axes(program.outputs[0].value).size() == 1);
}

TEST_CASE_METHOD(Folding, "a check that cannot fail is dropped, and one that can is kept") {
  Program program = test::program_of(number(0));
  const Value n = cast(Value{&graph, graph.make(Op::Seed, U64, {})}, I64);
  program.checks = {
      {(max(n, 0) < 0).id, "never"}, {(n < 0).id, "sometimes"}, {(n == n).id, "always"}};
  const std::vector<Check> checks = fold(program, FloatShifts::Exact, log).checks;
  REQUIRE(checks.size() == 2);
  CHECK(checks[0].message == "sometimes");
  CHECK(checks[1].message == "always");
}

TEST_CASE_METHOD(Folding, "a loop carries only what its used results need") {
  const Value step = new_step(number(5)), go = constant(graph, Bool, 1);
  const Value unused = carried(step, 1, I64, {}), feeder = carried(step, 2, I64, {}),
              sum = carried(step, 3, I64, {});
  const Values last =
      close_loop(step, std::vector<Carry>{{carried(step, 0, Bool, {}), go, go},
                                          {unused, number(1), unused * 3 + sum},
                                          {feeder, number(2), feeder + step},
                                          {sum, number(0), sum + feeder + unused * 0}});
  const NodeId result = checked(last[3]).outputs[0].value;
  CHECK(graph.operands(graph.operand(result, 0)).size() == 1 + 3 * 3);
  CHECK(count(last[1], Op::Carried) == 4);
}

TEST_CASE_METHOD(Folding, "a rare path stays in its loop, and goes if it is never taken") {
  const Value x = test::listed(graph, U32, {1, 5, 9});
  const auto slow = [](const Values& in) { return Values{in[0] * in[0]}; };
  const NodeId result = checked(rarely(x > 6, {x}, {x}, slow)[0], {number(3)}).outputs[0].value;
  CHECK(graph.op(graph.operand(graph.operands(graph.operand(result, 0)).back(), 0)) == Op::Carried);
  CHECK(folded(rarely(x > 9, {x}, {x}, slow)[0]) == x.id);
}

TEST_CASE_METHOD(Folding, "a chain of 100,000 nodes takes work in proportion, and no deep stack") {
  const Value start = unknown(U32);
  Value x = start;
  Value ors = start << 16;
  for (int k = 0; k < 20000; ++k) {
    x = ((x * 8 + x / (1U << 29)) ^ start) + 0;
    ors = ors | (unknown(U32) << 16);
  }
  const std::size_t before = graph.size();
  CHECK(Facts(graph).of(x.id).high == 0xFFFFFFFF);
  CHECK(count(x) == 40000);
  CHECK(folded((ors | start) & 0xFFFF) == (start & 0xFFFF).id);
  CHECK(graph.size() < 3 * before);
}

TEST_CASE_METHOD(Folding, "long chains of sums and choices make a bounded number of nodes each") {
  const Value start = unknown(I64) & 0xFFFF;
  Value sum = start, least = start, any = start < 0;
  for (int k = 1; k < 1000; ++k) {
    const Value x = unknown(I64) & 0xFF;
    sum = (sum * 3 + x - start) / 2 % 1000003 + x;
    least = select(least < x, max(least, x - k), min(least + 1, start));
    any = (any | (x < k % 200)) & (least != x);
  }
  const std::size_t before = graph.size();
  CHECK(count(select(any, sum, least)) < std::ssize(reachable(graph, ids({any, sum, least}))));
  CHECK(graph.size() < 12 * before);
}

TEST_CASE_METHOD(Folding, "so does a rolling hash, whose remainders could all be merged") {
  for (const int modulus : {1 << 30, 1000003}) {
    const std::size_t first = graph.size();
    Value hash = unknown(U64);
    for (int k = 0; k < 1000; ++k) hash = (hash * 31 + (unknown(U64) & 255)) % modulus;
    const std::size_t source = graph.size() - first;
    folded(hash);
    CHECK(graph.size() - first < 12 * source);
  }
}
