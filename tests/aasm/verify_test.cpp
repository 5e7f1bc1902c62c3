#include "aasm/graph/verify.h"

#include "aasm/graph/print.h"
#include "aasm/graph/structure.h"
#include "support/catch.h"
#include "support/matchers.h"
#include "support/run.h"

using namespace catenc;
using namespace catenc::aasm;
using test::has;
using test::program_of;

namespace {

struct Sample {
  Graph graph;
  Value four = constant(graph, DType::I64, 4);
  Value truth = constant(graph, DType::Bool, 1);
  Value i = axis(0, four);

  Value raw(Op op, DType type, const Values& operands, std::uint64_t imm = 0) {
    return {&graph, graph.make(op, type, ids(operands), imm)};
  }

  // What the verifier says of a value of shape (4,), without the node's name.
  std::string verdict(Value value) {
    try {
      verify(program_of(value, {four}));
    } catch (const std::logic_error& error) {
      const std::string message = error.what();
      return message.substr(message.find("): ") + 3);
    }
    return "valid";
  }
};

}  // namespace

TEST_CASE_METHOD(Sample, "the verifier refuses wrong types and operands") {
  CHECK(verdict(i * i + 1) == "valid");
  CHECK(verdict(raw(Op::Sub, DType::I64, {i, truth})) == "it is not defined on its operands' type");
  CHECK(verdict(raw(Op::Sub, DType::I64, {truth, i})) == "its operands' types disagree");
  CHECK(verdict(raw(Op::Sub, DType::I64, {i})) == "wrong number of operands");
  CHECK(verdict(raw(Op::Lt, DType::I64, {i, i})) == "wrong result type");
  CHECK(verdict(raw(Op::Bitcast, DType::F32, {i})) == "the widths differ");
  CHECK(verdict(raw(Op::Const, DType::U8, {}, 256)) == "it has bits above its width");
  CHECK(verdict(raw(Op::Load, DType::F32, {i})) == "there is no such input");
  CHECK(verdict(raw(Op::Result, DType::I64, {i})) == "tuples are read by result alone");
  CHECK(verdict(sort_order(i, i)) == "it takes an axis and an unsigned key");
}

TEST_CASE_METHOD(Sample, "the verifier refuses axes that clash, stray or depend on a draw") {
  CHECK(verdict(i + axis(0, four + 1)) == "it varies with two axes at one position");
  CHECK(verdict(axis(1, four)) == "it varies with an axis that is not in its shape");
  CHECK(verdict(axis(0, four + 1)) == "it varies with an axis that is not in its shape");
  CHECK(verdict(axis(0, cast(raw(Op::Seed, DType::U64, {}), DType::I64))) ==
        "an extent must be known before launch");
}

TEST_CASE_METHOD(Sample, "the verifier refuses loops that break their scope") {
  const Value step = new_step(four);
  const Value x = carried(step, 1, DType::I64, {i});
  const auto loop = [&](const Values& go_axes, Value init, Value next) {
    const std::vector<Carry> carries{{carried(step, 0, DType::Bool, go_axes), truth, truth},
                                     {x, init, next}};
    return verdict(close_loop(step, carries)[1]);
  };
  const Value flipped = at(x, std::vector<Binding>{{i, 3 - i}});
  CHECK(loop({}, i, flipped) == "valid");
  CHECK(loop({i}, i, x + step) == "valid");
  CHECK(loop({i}, i, flipped) == "its elements stop on their own, so its body must be elementwise");
  CHECK(loop({}, step, x) == "an init varies with the step");
  CHECK(loop({}, i, axis(1, four)) == "a carried value gains an axis");
  CHECK(loop({}, i, carried(step, 2, DType::I64, {})) ==
        "its body uses a value that it does not carry");
  CHECK(verdict(x) == "a step has left its loop");
}

TEST_CASE_METHOD(Sample, "a graph prints as numbered lines, with constants in place") {
  (void)(i - 9);  // unreachable, so it takes no number
  Program program = program_of(rotl(raw(Op::Load, DType::U32, {i}), 13), {four});
  program.inputs = {{"x", DType::U32, true, {false}, false}};
  CHECK(print_graph(program) ==
        "input x: u32[?] strided\n"
        "%0: i64 = axis -1 of 4\n"
        "%1: u32 = load x[%0]\n"
        "%2: u32 = rotl %1, 13\n"
        "%3: u64 = counter\n"
        "output 0: u32[4] = %2\n"
        "counter = %3\n");
}

TEST_CASE_METHOD(Sample, "a drawing has an edge for each use, and escapes names") {
  Program program = program_of(i + 1, {four});
  program.outputs[0].name = "a\"b\\";
  const std::string dot = print_dot(program);
  CHECK(dot.find("n0 -> n1;") != std::string::npos);
  CHECK(dot.find(R"(n3 [label="output a\"b\\: i64[4] = %1"];)") != std::string::npos);
}

TEST_CASE_METHOD(Sample, "in the tests, a pass that breaks the graph is named") {
  const Value wrong = raw(Op::Lt, DType::I64, {i, i});
  CHECK_THROWS_WITH(verified("a bad pass", program_of(wrong, {four})), has("after a bad pass"));
  CHECK_THROWS_WITH(verify_after("a bad pass", graph, {&wrong.id, 1}), has("after a bad pass"));
}
