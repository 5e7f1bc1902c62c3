#include <algorithm>

#include "plans.h"
#include "support/catch.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::codegen;

namespace {

std::size_t kernels(const std::string& text) { return test::plan_of(text).kernels.size(); }

// How many rotates the kernels hold, in units of one Threefry.
std::size_t ciphers(const std::string& text) {
  const LoweredPlan lowered = test::plan_of(text);
  std::size_t rotates = 0;
  for (const Blueprint& kernel : lowered.kernels) {
    each_statement(kernel.body, [&](const Statement& statement) {
      const auto* let = std::get_if<Let>(&statement.action);
      if (let != nullptr && lowered.plan.program.graph->op(let->node) == aasm::Op::Rotl) ++rotates;
    });
  }
  return (rotates + 1) / 20;
}

bool stores_because(const std::string& text, const std::string& reason) {
  return std::ranges::any_of(test::plan_of(text).plan.kernels, [&](const Kernel& kernel) {
    return std::ranges::any_of(kernel.nest.stores, [&](const Store& store) {
      return store.reason.text.find(reason) != std::string::npos;
    });
  });
}

// Whether every temporary holds the subtrees of a reduction to a scalar, of which there are few.
bool has_constant_memory(const std::string& text) {
  const Plan plan = test::plan_of(text).plan;
  return std::ranges::all_of(plan.kernels, [&](const Kernel& kernel) {
    return kernel.nest.stores.empty() ||
           (kernel.nest.domain.size() == 1 &&
            kernel.nest.stores[0].reason.text == "threads share a reduction");
  });
}

std::string example(const std::string& name) {
  return test::read_file(test::source_path("examples/" + name + ".ctn"));
}

}  // namespace

TEST_CASE("a draw, what is made of it and the counter's update are one kernel") {
  CHECK(kernels("rand(3, 3)") == 1);
  CHECK(kernels("z = randn(n, m); exp(z), z * z + rand(m)[0]") == 1);
  CHECK(kernels(example("fill")) == 1);
}

TEST_CASE("a simulation is one pass over its paths, and stores none of them") {
  for (const char* name : {"pi", "european", "asian", "heston", "losses"}) {
    INFO(name);
    CHECK(kernels(example(name)) == 1);
    CHECK(has_constant_memory(example(name)));
  }
  CHECK(ciphers(example("asian")) == 1);
  CHECK(ciphers(example("asian_cumsum")) == 1);
  CHECK(ciphers(example("heston")) == 2);
}

TEST_CASE("a loop that only writes a history stays inside its kernel") {
  const std::string walk = "s = zeros(n)\nfor t in range(m):\n    s += randn(n)\n    ";
  const std::string rows = "x = zeros((m, n))\n" + walk;
  CHECK(kernels(rows + "x[t] = s\nx") == 1);
  CHECK(stores_because("x = zeros((n, m + 1))\n" + walk + "x[:, t + 1] = s\nx", "at each step"));
  CHECK(stores_because(rows + "x[t] = s\nmean(x, axis=1)", "joins the batches"));
  CHECK(!stores_because(rows + "x[t] = s + x[t - 1]\nx", "at each step"));
}

TEST_CASE("draws are recomputed rather than stored") {
  CHECK(has_constant_memory("z = randn(n); mean((z - mean(z)) ** 4)"));
  CHECK(has_constant_memory("z = randn(n); mean(z[1:] * z[:-1])"));
}

TEST_CASE("the columns of a narrow draw share their cipher block") {
  CHECK(ciphers("p = rand(n, 2); mean(p[:, 0] ** 2 + p[:, 1] ** 2 < 1)") == 1);
}

TEST_CASE("a value that would be recomputed many times is stored, and the plan says why") {
  CHECK(stores_because("randn(n, m) @ randn(m, n)", "read many times"));
  CHECK(stores_because("z = randn(n); z + roll(z, 1) + roll(z, 2) + roll(z, 3)", "many indices"));
  CHECK(stores_because("flip(cumsum(randn(n)))", "out of order"));
  CHECK(stores_because(example("ising"), "a loop carries it"));
}

TEST_CASE("a chain of stencils grows the code in proportion to its length") {
  const auto size = [](int length) {
    std::string text = "x = randn(n)\n";
    for (int k = 0; k < length; ++k) text += "x = roll(x, 1) + roll(x, -1) * x\n";
    std::size_t operations = 0;
    for (const Blueprint& kernel : test::plan_of(text + "x").kernels)
      operations += count_operations(kernel.body, true);
    return operations;
  };
  CHECK(size(40) < 5 * size(10));
}
