// The order of calls on streams, and of the reuse of memory. The simulator fails any use of an
// allocation that could overlap another stream's, so each use here is a check.
#include <catenc/stream.h>

#include <bit>

#include "../simulator/clients.h"
#include "../simulator/tally.h"
#include "runtime/cuda/arrays.h"
#include "runtime/cuda/memory_pool.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

namespace cuda = runtime::cuda;
using Floats = std::vector<float>;
using simulator::tally;

template <class Call>
void drive(const Call& call) {
  cuda::check(cuda::Gpu::of(0).in_context(call), "do as the test asks");
}

// Another library, with a stream that waits for no other, and three floats on the GPU.
class Neighbour {
 public:
  Neighbour() {
    drive([&](const cuda::Driver&) { return cuda::cuStreamCreate(&stream, cuda::kNonBlocking); });
    drive([&](const cuda::Driver& cu) { return cu.cuMemAlloc(&address_, kBytes); });
  }

  [[nodiscard]] Array array() const {
    return Array::view(std::bit_cast<float*>(address_), {3}).on_gpu(0);
  }

  // It does not wait.
  void write(const Array& to, const Floats& values) const {
    drive([&](const cuda::Driver& cu) {
      return cu.cuMemcpyHtoDAsync(cuda::address_of(to.bytes()), values.data(), kBytes, stream);
    });
  }

  [[nodiscard]] Floats read(const Array& from) const {
    Floats values(3);
    drive([&](const cuda::Driver& cu) {
      return cu.cuMemcpyDtoHAsync(values.data(), cuda::address_of(from.bytes()), kBytes, stream);
    });
    drive([&](const cuda::Driver& cu) { return cu.cuStreamSynchronize(stream); });
    return values;
  }

  cuda::Handle stream = nullptr;

 private:
  static constexpr std::size_t kBytes = 3 * sizeof(float);
  cuda::Address address_ = 0;
};

struct TwoStreams {
  TwoStreams() { first.write(x, {1, 2, 3}); }

  Array twice_on(const Neighbour& owner, const Array& argument) const {
    const OnStream scope(0, owner.stream);
    return twice(argument);
  }

  Neighbour first;
  Neighbour second;
  Array x = first.array();
  Program twice = compile("def main(x): return 2 * x");
};

TEST_CASE_METHOD(TwoStreams, "the simulator notices a missing wait and an early free") {
  CHECK_THROWS_WITH(twice_on(second, x), has("a race between streams"));
  CHECK_THROWS_WITH(second.write(x, {0, 0, 0}), has("a race between streams"));
  const auto free = [&](const cuda::Driver& cu) {
    return cu.cuMemFree(cuda::address_of(x.bytes()));
  };
  CHECK_THROWS_WITH(drive(free), has("freed while it may be in use"));
  CHECK(first.read(x) == Floats{1, 2, 3});
  CHECK_NOTHROW(drive(free));
}

TEST_CASE_METHOD(TwoStreams,
                 "with no stream chosen, a call follows all work and ends before it returns") {
  const Array doubled = twice(x);
  CHECK(second.read(doubled) == Floats{2, 4, 6});
  first.write(doubled, {7, 8, 9});
  CHECK(doubled.to_vector<float>() == Floats{7, 8, 9});
}

TEST_CASE_METHOD(TwoStreams, "warm calls on a stream wait for nothing and allocate nothing") {
  twice_on(first, twice_on(first, x));
  tally().launches.clear();
  const simulator::Tally before = tally();
  first.write(x, {4, 5, 6});
  const Array result = twice_on(first, twice_on(first, x));
  CHECK(tally().stream_waits == before.stream_waits);
  CHECK(tally().allocations == before.allocations);
  CHECK(tally().launches.at(1).stream == first.stream);
  const OnStream scope(0, first.stream);
  CHECK(result.to_vector<float>() == Floats{16, 20, 24});
  CHECK(tally().context_waits == before.context_waits);
}

TEST_CASE_METHOD(TwoStreams,
                 "a result that is passed to a call on another stream is waited for there") {
  const Array doubled = twice_on(first, x);
  twice_on(second, second.array());
  const simulator::Tally before = tally();
  const Array again = twice_on(second, doubled);
  CHECK(tally().context_waits == before.context_waits);
  CHECK(tally().stream_waits == before.stream_waits);
  CHECK(second.read(again) == Floats{4, 8, 12});
}

TEST_CASE_METHOD(TwoStreams, "a stream is not given memory that another may still be using") {
  const Program sorts = compile("def main(x): return sort(rand(300))[:3] * 0 + x");
  second.write(second.array(), {4, 5, 6});
  for (int turn = 0; turn < 3; ++turn) {
    for (const Neighbour* owner : {&first, &second}) {
      const OnStream scope(0, owner->stream);
      CHECK_NOTHROW(sorts(owner->array()));
    }
    CHECK_NOTHROW(twice_on(second, twice_on(first, x)));
  }
}

TEST_CASE_METHOD(TwoStreams, "a result of a call with no stream is reused only after a wait") {
  first.write(twice(x), {0, 0, 0});
  const OnStream by_default(0, nullptr);
  std::vector<Array> kept;  // so that the pool comes to that memory
  for (const auto before = tally().allocations; tally().allocations == before;)
    REQUIRE_NOTHROW(kept.push_back(twice(second.array())));
}

TEST_CASE_METHOD(TwoStreams,
                 "memory too large to keep, and code, are freed once their stream is done") {
  cuda::MemoryPool& memory = cuda::Gpu::of(0).memory();
  const simulator::Tally before = tally();
  const auto used = [&](std::shared_ptr<void> large) {
    first.write(Array::view(large.get(), DType::F32, {3}), {1, 2, 3});
    return large;
  };
  std::shared_ptr<void> result;
  {
    const OnStream scope(0, first.stream);
    used(memory.borrow(80 << 20));
    CHECK(tally().context_waits == before.context_waits);
    result = used(memory.lend(80 << 20));
  }
  result.reset();
  twice_on(first, x);
  twice = compile("1");
  CHECK(tally().faults == before.faults);
}

TEST_CASE_METHOD(TwoStreams,
                 "arrays in main memory are copied on the stream, and are ready on return") {
  const Array out = Array::zeros({3});
  const Program add = compile("def main(x, y): return x + y");
  Generator generator(0);
  const OnStream scope(0, first.stream);
  add.into(out, generator, x, Array::of<float>({10, 20, 30}));
  CHECK(out.to_vector<float>() == Floats{11, 22, 33});
}

TEST_CASE_METHOD(TwoStreams, "a reduction of draws advances the generator without a wait") {
  const Program estimate = compile("def main(x, n): return mean(x[0] * rand(n))");
  Generator generator(0);
  const OnStream scope(0, first.stream);
  const std::uint64_t before = tally().stream_waits;
  const Array mean = estimate(generator, x, 5000);
  CHECK(tally().stream_waits == before);
  CHECK(generator.counter() == 2500);
  CHECK(mean.item<float>() == run_text("mean(rand(5000))").item<float>());
}

TEST_CASE_METHOD(TwoStreams, "a CUDA graph cannot capture a call") {
  drive([&](const cuda::Driver&) { return cuda::cuStreamBeginCapture_v2(first.stream, 0); });
  CHECK_THROWS_WITH(twice_on(first, x), has("every replay would make the same draws"));
}

}  // namespace
}  // namespace catenc::test
