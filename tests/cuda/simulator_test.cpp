// The other tests mean something only if the simulator notices a wrong kernel.
#include <catenc/error.h>

#include <array>

#include "runtime/cuda/gpu.h"
#include "runtime/cuda/memory_pool.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// %own is the address of the thread's word among 4, and %all that of the first.
std::string verdict_on(const std::string& code, unsigned blocks = 1) try {
  runtime::cuda::Gpu& gpu = runtime::cuda::Gpu::of(0);
  const auto module = gpu.load(R"(.entry k(.param .u64 words) {
      ld.param.u64 %all, [words]; mul.wide.u32 %own, %tid.x, 4; add.s64 %own, %own, %all;)" +
                               code + "ret; }");
  const auto words = gpu.memory().borrow(16);
  std::array<aasm::Bits, 1> parameters{reinterpret_cast<std::uintptr_t>(words.get())};
  gpu.launch(gpu.find(module, "k"), blocks, 4, parameters);
  return "sound";
} catch (const Error& error) {
  return error.what();
}

}  // namespace

TEST_CASE("the simulator notices races, stray accesses, lost barriers and inexact arithmetic") {
  const std::string store = "st.global.u32 [%own], 1;";
  const std::string load = "ld.global.u32 %x, [%all+12];";
  CHECK(verdict_on(store + "bar.sync 0;" + load) == "sound");
  CHECK_THAT(verdict_on(store + load), has("race"));
  CHECK_THAT(verdict_on(load + store), has("race"));
  CHECK_THAT(verdict_on(store, 2), has("race"));
  const std::string add = "atom.global.add.u32 %x, [%all+12], 1;";
  CHECK(verdict_on(add, 2) == "sound");
  CHECK_THAT(verdict_on(add + load), has("race"));
  CHECK_THAT(verdict_on(store + add), has("race"));
  CHECK_THAT(verdict_on("st.global.u32 [%own+4], 1;"), has("outside"));
  CHECK_THAT(verdict_on("ld.global.u64 %x, [%own];"), has("misaligned"));
  CHECK_THAT(verdict_on("ld.shared.u32 %x, [%own];"), has("state space"));
  CHECK_THAT(verdict_on("setp.eq.s32 %p, %tid.x, 1; @%p bar.sync 0;"), has("barrier"));
  CHECK_THAT(verdict_on("mul.f32 %x, %x, %x;"), has("not exact"));
  CHECK_THAT(verdict_on("sqrt.approx.f32 %x, %x;"), has("not exact"));
}
