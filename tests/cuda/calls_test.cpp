// Where a call's arrays lie, and what the command says. The back ends' shared tests compare the
// bits.
#include "runtime/cuda/arrays.h"
#include "support/matchers.h"
#include "support/shell.h"
#include "support/text.h"

using namespace catenc;
using namespace catenc::test;

namespace {

Array uploaded(const Array& array) {
  Array twin = runtime::cuda::empty_on_gpu(0, array.shape(), array.dtype());
  Generator unused(0);
  compile("def main(x): return x").call_into({&twin, 1}, unused, Arguments{array});
  return twin;
}

const char* const kFill = "def main(x):\n  x.uniform_(2, 3)\n  return sum(x)";

}  // namespace

TEST_CASE("a result stays on the GPU if an argument is there") {
  const Array data = Array::of<float>({3, 1, 2});
  const std::string text = "def main(x): return x + rand(3), argmin(x)";
  const Results there = run_text(text, {uploaded(data)}, {});
  CHECK(there[0].gpu() == 0);
  CHECK(there[1].item<int>() == 1);
  CHECK(exact_text(there) == exact_text(run_text(text, {data})));
  CHECK_FALSE(run_text(text, {data}, on(Backend::Cuda))[0].gpu());
}

TEST_CASE("a fill reaches a strided view, on the GPU and in main memory") {
  const auto filled = [](const Array& whole, const Options& options) {
    const Array view = Array::view(whole.bytes() + 4, DType::F32, {3, 200}, {2, 7});
    run_text(kFill, {whole.gpu() ? view.on_gpu(0) : view}, options);
    return whole.to_vector<float>();
  };
  const std::vector<float> expected = filled(Array::zeros({1400}), on(Backend::Interpreter));
  CHECK(filled(uploaded(Array::zeros({1400})), {}) == expected);
  CHECK(filled(Array::zeros({1400}), on(Backend::Cuda)) == expected);
}

TEST_CASE("a check that fails on the GPU is the interpreter's error") {
  const std::string text = "gamma(rand(5000) - 0.001)";
  CHECK_THAT(error_of(text), has("gamma"));
  CHECK(error_of(text, {}, on(Backend::Cuda)) == error_of(text));
}

TEST_CASE("a call that is interrupted while it waits for the GPU leaves the generator as it was") {
  Options options = on(Backend::Cuda);
  int polls = 0;
  int interrupted_at = 0;
  options.progress = [&](double) {
    if (++polls == interrupted_at) throw Error("interrupted");
  };
  const Program program = compile("rand(9)", options);
  Generator generator(0);
  program(generator);  // compiling may poll too
  generator.set_counter(0);
  polls = 0;
  program(generator);
  CHECK(polls == 2);  // after the launch, and after the wait
  interrupted_at = 4;
  CHECK_THROWS_WITH(program(generator), "interrupted");
  CHECK(generator.counter() == 5);
}

TEST_CASE("what cannot run on the GPU is a clear error") {
  const Array there = uploaded(Array::zeros({4}));
  CHECK_THAT(error_of(kFill, {there}), has("runs on the CPU"));
  CHECK_THAT(error_of(kFill, {there.on_gpu(2)}, {}), has("find GPU 2"));
  CHECK_THAT(error_of("def main(x, y): return x + y", {there, there.on_gpu(1)}, {}),
             has("one GPU"));
  CHECK_THAT(error_of("rand(1e8)", {}, on(Backend::Cuda)), has("the GPU does not have free"));
}

TEST_CASE("the command runs on a GPU, and says so when there is none") {
  const Shell shell;
  const std::string job =
      "catenc -e 'randn(9000).mean(), bincount(arange(3), rand(3), minlength=3)' --repeat 2 --json";
  const Finished simulated =
      shell("LD_LIBRARY_PATH=$BUILD/tests/simulator " + job + " --backend cuda");
  CHECK(simulated.status == 0);
  CHECK(simulated.out == shell(job).out);
  CHECK_THAT(simulated.err, has("has one slow thread"));

  const Finished without = shell("CUDA_VISIBLE_DEVICES= " + job + " --backend cuda");
  CHECK(without.status == 1);
  CHECK_THAT(without.err, has("needs an NVIDIA GPU and its driver") || has("CUDA could not start"));
}
