// What grows with the program, and what must not grow with the paths.
#include <algorithm>

#include "plans.h"
#include "support/catch.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::codegen {
namespace {

std::string repeated(const std::string& line, int count) {
  std::string text;
  for (int k = 0; k < count; ++k) text += line;
  return text;
}

struct CodeSize {
  std::size_t total = 0;
  std::size_t longest = 0;  // kernel
};

CodeSize code_size(const std::string& text) {
  CodeSize size;
  for (const Blueprint& kernel : test::plan_of(text).kernels) {
    const std::size_t own =
        count_operations(kernel.body, false) + count_operations(kernel.finish, false);
    size = {size.total + own, std::max(size.longest, own)};
  }
  return size;
}

// The temporaries that are allocated with an element for each of the `n` paths, or more.
std::size_t whole_arrays(const Plan& plan, const std::vector<HostStep>& steps) {
  const aasm::Graph& graph = *plan.program.graph;
  const auto is_paths = [&](BufferId cell) {
    return std::ranges::any_of(plan.host_scalars, [&](const std::vector<Store>& stores) {
      const auto store = std::ranges::find(stores, cell, &Store::buffer);
      if (store == stores.end() || graph.op(store->value) != aasm::Op::Max) return false;
      const NodeId size = graph.operand(store->value, 0);
      return graph.op(size) == aasm::Op::Param && plan.program.inputs[graph.imm(size)].name == "n";
    });
  };
  std::size_t count = 0;
  for (const HostStep& step : steps) {
    if (const auto* loop = std::get_if<Repeat>(&step.action))
      count += whole_arrays(plan, loop->body);
    const auto* allocate = std::get_if<Allocate>(&step.action);
    count += static_cast<std::size_t>(allocate != nullptr &&
                                      plan.buffers[allocate->buffer].role == Role::Temporary &&
                                      std::ranges::any_of(allocate->extents, is_paths));
  }
  return count;
}

std::size_t whole_arrays(const std::string& text) {
  const Plan plan = test::plan_of(text).plan;
  return whole_arrays(plan, plan.steps);
}

std::vector<std::string> remarks_of(const std::string& text) {
  return test::plan_of(text).plan.remarks;
}

TEST_CASE("the code grows in proportion to the program, in kernels of bounded length") {
  const auto [start, line, count] = GENERATE(table<std::string, std::string, int>({
      {"x = permutation(n)\n", "x = x[x]\n", 12},
      {"x = ones(n)\n", "x = x * exp(0.01 * randn(n))\n", 20},
      {"x = rand(n)\n", "x = x * a + b\n", 1500},
      {"x = rand()\n", "x = sin(x)\n", 40},
      {"x = rand(n)\ny = rand(n)\n", "x, y = x + sin(y), y - sin(x)\n", 20},
  }));
  INFO(line);
  const CodeSize small = code_size(start + repeated(line, count) + "x");
  const CodeSize large = code_size(start + repeated(line, 10 * count) + "x");
  CHECK(large.total <= 12 * small.total);
  CHECK(large.longest <= 6000);
}

TEST_CASE("a simulation stores its paths a tile at a time") {
  CHECK(whole_arrays("L = rand(5, 5)\nx = zeros((n, 5))\nfor t in range(9): x += randn(n, 5) @ "
                     "L\nmean(max(x, axis=1))") == 0);
  CHECK(whole_arrays("mean(mean(rand(99)[permutation(99, n)][:, :9], axis=1) > 0.6)") == 0);
  CHECK(whole_arrays("std(quantile(randn(n, 999), 0.5, axis=1))") == 0);
  CHECK(whole_arrays("quantile(mean(randn(n, 5) @ rand(5, 5), axis=1), [0.1, 0.5, 0.9])") == 0);
  CHECK(whole_arrays("mean(max(randn(n, m), axis=1))") == 0);
  CHECK(whole_arrays(
            "s = cumsum(randn(n, m), axis=1)\nmean(where(min(s, axis=1) > -3, s[:, -1], 0))") == 0);
  CHECK(whole_arrays("x = randn(n, m)\nstd(x / max(x, axis=1, keepdims=True))") == 0);
  CHECK(whole_arrays("z = exp(randn(n, 9))\nmean(z[:, :, None] * rand(3), axis=(0, 1))") == 0);
  CHECK(whole_arrays("mean(categorical(randn(n, 9 * m)) > 3)") == 0);
  CHECK(whole_arrays("flip(cumsum(rand(n)))") == 1);
}

TEST_CASE("a long computation is cut only where tiles or its size bound what that stores") {
  const auto text = [](const std::string& shape) {
    return "x = zeros((" + shape + "))\n" +
           repeated("x = x * 0.9 + exp(randn(" + shape + "))\n", 48) + "mean(x)";
  };
  CHECK(whole_arrays(text("n, n")) == 0);
  CHECK(whole_arrays(text("n, 3")) == 0);
  CHECK(code_size(text("n, 3")).longest <= 6000);
}

TEST_CASE("a remark says where a program will be slow") {
  const std::string loop = "x = rand(n, 9)\nfor t in range(n):\n    old = copy(x)\n";
  CHECK(remarks_of(loop + "    x[t] = old[t - 1]\nx").empty());
  CHECK_THAT(remarks_of(loop + "    for j in range(9): x[t, j] = old[t, j - 1]\nx").at(0),
             test::has("copies a whole tensor"));
  CHECK_THAT(remarks_of("x = ones(n)\n" + repeated("x = x * exp(randn(n))\n", 200) + "x").at(0),
             test::has("write that as a loop"));
}

}  // namespace
}  // namespace catenc::codegen
