// A GPU's own algorithms give the CPU's bits, and leave no thread with much to do.
#include <string>

#include "../simulator/tally.h"
#include "runtime/cuda/arrays.h"
#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// Of a run that must have the CPU's bits.
std::uint64_t critical_path_of(const std::string& text, std::int64_t size) {
  INFO(text << " with n = " << size);
  const std::uint64_t before = simulator::tally().critical_path;
  CHECK(outcome_of(text, {arg("n", size)}, on(Backend::Cuda)) ==
        outcome_of(text, {arg("n", size)}, on(Backend::Llvm)));
  return simulator::tally().critical_path - before;
}

TEST_CASE("a GPU sorts stably, with a thread for each key") {
  // One thread would take dozens of instructions for each key.
  CHECK(critical_path_of("argsort(randint(0, 40, n))", 2049) < 4 * 2049);
  critical_path_of("x = round(randn(n, 3, dtype=f64)); x[5] = nan; sort(x, axis=0)", 257);
  critical_path_of("permutation(n, 7), argsort(f16(randn(2, n)))[:, :9]", 512);
  critical_path_of("x = rand(n)\nfor t in range(3): x = sort(x) * rand(n)\nx", 300);
}

TEST_CASE("a GPU's threads count at once, in few bins and in many") {
  const std::int64_t size = GENERATE(3000, 140000);
  CHECK(critical_path_of("histogram(randn(n), 50, (-2, 2))[0]", size) < 9000);
  CHECK(critical_path_of("bincount(randint(0, 20000, n), minlength=20000)", size) < 9000);
  const std::string added = R"(
import numpy as np
x = arange(9)
np.add.at(x, randint(-9, 9, n), randint(-3, 4, n))
x)";
  CHECK(critical_path_of(added, size) < 20000);  // it checks the indices too
}

TEST_CASE("each path of a short simulation has a thread of its own") {
  const std::string walk = "x = zeros(n)\nfor t in range(20): x += rand(n)\nmean(x), std(x)";
  CHECK(critical_path_of(walk, 4096) < 2 * critical_path_of(walk, 256));
}

TEST_CASE("a block's threads add up a reduction's subtrees in the tree's order") {
  critical_path_of("x = sqrt(f64(arange(n))); sum(x), var(x)", 66 * 4096 + 5);
}

TEST_CASE("sums down columns keep their order, whether the columns are few or many") {
  critical_path_of("mean(randn(n, 3), axis=0), var(rand(n, 33), axis=0)", 8200);
}

TEST_CASE("a product on a GPU takes its terms in order") {
  critical_path_of("randn(2, n, 19) @ randn(19, 35), randn(40, n).T @ randn(40, 3)", 21);
}

TEST_CASE("a warm call allocates nothing, even for a result that stays on the GPU") {
  const Program program = compile("def main(x): return x * sort(rand(x.shape)), mean(x)");
  const Array there = runtime::cuda::empty_on_gpu(0, {300}, DType::F32);
  Generator generator(0);
  program.call(generator, Arguments{there});
  const std::uint64_t before = simulator::tally().allocations;
  const Results kept = program.call(generator, Arguments{there});
  CHECK(simulator::tally().allocations == before);
  CHECK(program.call(generator, Arguments{there})[0].bytes() != kept[0].bytes());
}

TEST_CASE("memory that another library may be using is reused only after a wait") {
  runtime::cuda::Gpu& gpu = runtime::cuda::Gpu::of(0);
  const std::size_t bytes = 11 << 20;
  const void* const lent = gpu.lend(bytes).get();
  const std::shared_ptr<void> early = gpu.borrow(bytes);
  CHECK(early.get() != lent);
  gpu.wait();
  CHECK(gpu.borrow(bytes).get() == lent);
}

}  // namespace
}  // namespace catenc::test
