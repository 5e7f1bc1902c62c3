#include "codegen/llvm/lanes.h"

#include "plans.h"
#include "support/catch.h"

using namespace catenc;
using namespace catenc::codegen;

namespace {

// How many lanes share each run of the cipher.
int words_used(const std::string& text, Cipher cipher = Cipher::Threefry) {
  const LoweredPlan lowered = test::plan_of(text, cipher);
  const aasm::Graph& graph = *lowered.plan.program.graph;
  aasm::Facts facts(graph);
  int repeat = kMostRepeat + 1;
  each_statement(lowered.kernels.at(0).body, [&](const Statement& statement) {
    const auto* loop = std::get_if<For>(&statement.action);
    if (loop == nullptr || !loop->lanes) return;
    for (const auto& [id, shape] : analyse_lanes(graph, facts, *loop).shapes) {
      if (graph.op(id) == aasm::Op::Rotl || graph.op(id) == aasm::Op::MulHi)
        repeat = std::min(repeat, shape.repeat);
    }
  });
  return repeat;
}

}  // namespace

TEST_CASE("a draw uses every word of each block") {
  for (const char* text :
       {"rand(n)", "randn(n, m, 3)", "mean(randn(n, m))", "rand(n)[k:]",
        "mean(randn(n, m), axis=1)", "randn(n, m) + arange(m)", "cumsum(randn(n, m), axis=1)",
        "x = zeros(n)\nfor t in range(m): x += randn(n)\nx"}) {
    INFO(text);
    CHECK(words_used(text) == 2);
    CHECK(words_used(text, Cipher::Philox) == 4);
  }
  CHECK(words_used("rand(n, dtype=f64)") == 1);
  CHECK(words_used("rand(n, dtype=f64)", Cipher::Philox) == 2);
}

TEST_CASE("contiguous axes become one loop") {
  CHECK(test::plan_of("exp(randn(n, m, k))").kernels.at(0).shared.size() == 1);
  CHECK(test::plan_of("randn(n, m, k) + arange(n)[:, None, None]").kernels.at(0).shared.size() ==
        2);
}

TEST_CASE("the columns of a draw of pairs share their blocks of four words") {
  CHECK(words_used("x = rand(n, 2); x[:, 0] + x[:, 1]", Cipher::Philox) == 2);
}
