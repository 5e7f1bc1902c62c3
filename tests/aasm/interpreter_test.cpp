#include <catenc/error.h>

#include "aasm/graph/structure.h"
#include "support/catch.h"
#include "support/run.h"

using namespace catenc;
using namespace catenc::aasm;
using test::elements_of;
using test::program_of;

namespace {

using Elements = std::vector<Bits>;

struct Builder {
  Graph graph;

  Value number(std::int64_t value) { return constant(graph, DType::I64, value); }
  Value truth() { return constant(graph, DType::Bool, 1); }
  Value load(Value offset) { return {&graph, graph.make(Op::Load, DType::I64, {offset.id}, 0)}; }
  Value extent() { return {&graph, graph.make(Op::Extent, DType::I64, {}, field(0, 0))}; }
};

const Input kVector{"x", DType::I64, true, {false}};

Value view(Value x, Value axis, Value index) { return at(x, std::vector<Binding>{{axis, index}}); }

Reducer sum() {
  const auto add = [](const Values& a, const Values& b) { return Values{a[0] + b[0]}; };
  return {.name = "sum i64",
          .state = {DType::I64},
          .any_order = true,
          .start = [](const Values& first) { return Values{like(first[0], 0)}; },
          .step = add,
          .merge = add};
}

// Nothing here commutes or associates, so the result spells out the order.
Reducer witness() {
  return {.name = "witness",
          .state = {DType::I64},
          .start = [](const Values& first) { return Values{first[0] + 11}; },
          .step = [](const Values& a, const Values& b) { return Values{a[0] * 3 + b[0]}; },
          .merge = [](const Values& a, const Values& b) { return Values{a[0] * 5 + b[0]}; },
          .finish = [](const Values& a, Value count) { return Values{a[0] * 13 + count}; },
          .combine = [](const Values& a, const Values& b) { return Values{a[0] * 7 + b[0]}; }};
}

}  // namespace

TEST_CASE_METHOD(Builder, "values broadcast along the axes that they do not mention") {
  const Values shape{number(2), number(3)};
  const Values i = indices(shape);
  CHECK(elements_of(i[0] * 10 + i[1], shape) == Elements{0, 1, 2, 10, 11, 12});
  CHECK(elements_of(i[0], shape) == Elements{0, 0, 0, 1, 1, 1});
  CHECK(elements_of(number(7), shape) == Elements(6, 7));
}

TEST_CASE_METHOD(Builder, "a view replaces its axes all at once") {
  const Values shape{number(2), number(2)};
  const Values i = indices(shape);
  const Value x = i[0] * 10 + i[1];
  CHECK(elements_of(at(x, std::vector<Binding>{{i[0], i[1]}, {i[1], i[0]}}), shape) ==
        Elements{0, 10, 1, 11});
  CHECK(elements_of(view(x, i[0], 1 - i[1]), {number(2)}) == Elements{10, 1});
  CHECK_THROWS_AS(elements_of(view(x, i[0], i[1] + 1), {number(2)}), std::logic_error);
}

TEST_CASE_METHOD(Builder, "an empty axis and an empty array read as zero") {
  const Value none = axis(0, number(0));
  CHECK(elements_of(view(none + 5, none, number(0))) == Elements{0});
  Program program = program_of(load(number(0)));
  program.inputs = {kVector};
  CHECK(test::run(program, {{{}, {0}}}).outputs[0].bits == Elements{0});
  const Values shape{number(0), number(1'000'000'000'000)};
  CHECK(elements_of(ravel(graph, indices(shape), shape), shape).empty());
}

TEST_CASE_METHOD(Builder, "each order of reduction folds as it is specified") {
  const auto fold = [&](std::int64_t n, Order order) {
    const Value i = axis(0, number(n));
    return elements_of(reduce(i, {i + 1}, witness(), order)[0])[0];
  };
  // The elements are 1, 2, 3, and each state starts at 12.
  CHECK(fold(3, Order::Strided) == ((37 * 5 + 39) * 5 + 38) * 13 + 3);
  CHECK(fold(3, Order::InOrder) == ((37 * 3 + 2) * 3 + 3) * 13 + 3);
  CHECK(fold(5, Order::Tree) == ((1 * 7 + 2) * 7 + (3 * 7 + 4)) * 7 + 5);
  CHECK(fold(0, Order::Strided) == 11);

  const auto chunk = [](Bits first, Bits count) {
    Bits state = first + 11;
    for (Bits j = 0; j < count; ++j) state = state * 3 + first + j;
    return state * 13 + count;
  };
  CHECK(fold(8194, Order::InOrder) ==
        (chunk(1, 4096) * 7 + chunk(4097, 4096)) * 7 + chunk(8193, 2));
  CHECK(fold(8194, Order::Sequential) == chunk(1, 8194));
}

TEST_CASE_METHOD(Builder, "reductions and scans run along any axis, varied with or not") {
  const Values shape{number(2), number(3)};
  const Values i = indices(shape);
  const Value x = i[0] * 10 + i[1];
  CHECK(elements_of(reduce(i[0], {x}, sum(), Order::InOrder)[0], {number(3)}) ==
        Elements{10, 12, 14});
  CHECK(elements_of(reduce(i[1], {number(4)}, sum(), Order::Strided)[0]) == Elements{12});
  CHECK(elements_of(scan(i[0], {x}, sum())[0], shape) == Elements{0, 1, 2, 10, 12, 14});
}

TEST_CASE_METHOD(Builder, "a sort is stable, and a scatter skips what is out of range") {
  const Value i = axis(0, number(5));
  CHECK(elements_of(sort_order(i, cast(i % 2, DType::U8)), {number(5)}) == Elements{0, 2, 4, 1, 3});
  const Value source = axis(0, number(6));
  const Value target = axis(0, number(2));
  const auto scattered = [&](ScatterMode mode) {
    return elements_of(scatter(target, source, number(100), source % 4 - 1, source, mode),
                       {number(2)});
  };
  CHECK(scattered(ScatterMode::Set) == Elements{5, 2});
  CHECK(scattered(ScatterMode::Add) == Elements{106, 102});
}

TEST_CASE_METHOD(Builder, "a loop replaces its carried values all at once") {
  const Value step = new_step(number(10));
  const Value a = carried(step, 1, DType::I64, {});
  const Value b = carried(step, 2, DType::I64, {});
  const std::vector<Carry> carries{{carried(step, 0, DType::Bool, {}), truth(), truth()},
                                   {a, number(0), b},
                                   {b, number(1), a + b}};
  CHECK(elements_of(close_loop(step, carries)[1]) == Elements{55});
}

TEST_CASE_METHOD(Builder, "each element of a loop stops on its own") {
  const Value start = axis(0, number(6)) + 2;
  const Values last =
      loop_per_element(10, {truth(), start, number(0)}, [](Value step, const Values& state) {
        const Value next = select(state[1] % 2 == 0, state[1] / 2, state[1] * 3 + 1);
        return Values{next != 1, next, step + 1};
      });
  // Collatz stopping times; that of 7 is 16, above the limit.
  CHECK(elements_of(last[2], {number(6)}) == Elements{1, 7, 2, 5, 8, 10});
}

TEST_CASE_METHOD(Builder, "inner loops and extents may depend on the outer step") {
  const auto total = [&](Value count, const std::function<Value(Value)>& term) {
    const Value step = new_step(count);
    const Value so_far = carried(step, 1, DType::I64, {});
    const std::vector<Carry> carries{{carried(step, 0, DType::Bool, {}), truth(), truth()},
                                     {so_far, number(0), so_far + term(step)}};
    return close_loop(step, carries)[1];
  };
  const Value result = total(number(4), [&](Value outer) {
    const Value i = axis(0, outer);
    return total(outer,
                 [&](Value inner) { return reduce(i, {i + inner}, sum(), Order::Strided)[0]; });
  });
  CHECK(elements_of(result) == Elements{0 + 4 + 18});
}

TEST_CASE_METHOD(Builder, "every load sees the array as it was before the call") {
  const Value i = axis(0, extent());
  Program program = program_of(load(i), {extent()});
  program.inputs = {kVector};
  program.updates = {{0, load(extent() - 1 - i).id, {extent().id}, i.id}};
  const test::Outcome outcome = test::run(program, {{{1, 2, 3}, {3}}});
  CHECK(outcome.outputs[0].bits == Elements{1, 2, 3});
  CHECK(outcome.arguments[0].bits == Elements{3, 2, 1});
}

TEST_CASE_METHOD(Builder, "early checks come before the others and before any large tensor") {
  const Value i = axis(0, extent() * 1'000'000'000'000);
  const Value total = reduce(i, {i}, sum(), Order::Strided)[0];
  Program program = program_of(total);
  program.inputs = {kVector};
  program.checks = {{(total == 0).id, "late", {}}, {(extent() == 2).id, "early {}", {extent().id}}};
  CHECK_THROWS_WITH(test::run(program, {{{1, 2}, {2}}}), "early 2");
  CHECK_THROWS_WITH(test::run(program, {{{}, {0}}}), "late");
  CHECK_THROWS_AS(test::run(program, {{{1}, {1}}}), Error);
}

TEST_CASE_METHOD(Builder, "progress can stop a loop that never ends") {
  const Value step = new_step(number(INT64_MAX));
  const std::vector<Carry> carries{{carried(step, 0, DType::Bool, {}), truth(), truth()}};
  const Program program = program_of(close_loop(step, carries)[0]);
  const auto impatient = [&](Call call) {
    call.progress = [](double) { throw Error("stopped"); };
    return interpret(program, call);
  };
  CHECK_THROWS_WITH(test::run_with(impatient, program), "stopped");
}

TEST_CASE_METHOD(Builder, "a deep graph needs no deep stack, and the graph does not grow") {
  const Value i = axis(0, number(2));
  Value x = i;
  for (int k = 0; k < 50'000; ++k) x = x + 1;
  const Program program = program_of(reduce(i, {x}, sum(), Order::Strided)[0]);
  const std::size_t size = graph.size();
  CHECK(test::run(program).outputs[0].bits == Elements{100'001});
  CHECK(graph.size() == size);
}
