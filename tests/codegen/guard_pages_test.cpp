// Sanitizers do not see compiled kernels, so arrays here lie hard against pages that fault.
#include <sys/mman.h>

#include <algorithm>
#include <csignal>

#include "support/catch.h"
#include "support/child.h"
#include "support/text.h"

using namespace catenc;
using namespace catenc::test;

namespace {

Array guarded(const Array& values, bool at_end) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t bytes = static_cast<std::size_t>(values.size()) * aasm::size_of(values.dtype());
  const std::size_t room = (bytes + page - 1) / page * page;
  // Wide enough that a stray row, and not just a stray element, lands in it.
  const std::size_t guard = 256 * page;
  auto* area = static_cast<std::byte*>(
      mmap(nullptr, room + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(area + guard, room, PROT_READ | PROT_WRITE);
  std::byte* data = area + guard + (at_end ? room - bytes : 0);
  std::copy_n(values.bytes(), bytes, data);
  return Array::view(
      static_cast<void*>(data), values.dtype(), values.shape(), {},
      std::shared_ptr<void>(area, [=](void* start) { munmap(start, room + 2 * guard); }));
}

// Runs with the argument and every result against a guard, and compares with the interpreter.
bool stays_inside(const Program& program, const Program& oracle, const Array& x, std::int64_t k,
                  bool at_end) {
  Generator generator(1);
  const Array before = x.copy();
  const Array argument = guarded(x, at_end);
  std::optional<Results> expected;
  try {
    expected = oracle(generator, before, k);
  } catch (const Error& error) {
    try {
      program(generator, argument, k);
    } catch (const Error& same) {
      return std::string(error.what()) == same.what();
    }
    return false;
  }
  const Array out = guarded(Array::zeros((*expected)[0].shape(), (*expected)[0].dtype()), at_end);
  Generator again(1);
  program.into(out, again, argument, k);
  return out.to_vector<double>() == expected->to_vector<double>() &&
         argument.to_vector<double>() == before.to_vector<double>();
}

}  // namespace

TEST_CASE("the guard pages catch a read one element past either end") {
  for (const int offset : {-1, 5}) {
    CHECK_FALSE(holds_in_child([&] {
      static_cast<void>(std::signal(SIGSEGV, SIG_DFL));
      const Array array = guarded(Array::zeros({5}), offset > 0);
      return static_cast<const volatile float*>(array.data<float>())[offset] == 0;
    }));
  }
}

TEST_CASE("no index, size or slice makes a kernel leave its arrays") {
  const std::string body = GENERATE(
      "return x + rand(x.shape)", "return x[k:, ::-1] + 1", "return x[:, k::3].T * 2",
      "return x[k] + 1", "return x[:, k] + rand(len(x))",
      "return x.reshape(-1)[randint(-200, 200, 70) + k]", "return roll(x, k, 1) + roll(x, k, 0)",
      "return concatenate([x, x[:k], x[k:]])", "return sum(x, axis=0) + sum(x[:, :k])",
      "return cumsum(x, axis=1) + sort(x)", "return x @ x.T", "return f16(x) > 3",
      "x[:, k:] = x[:, :1]\n  return sum(x, axis=1)",
      "x[arange(3) * k] = 1\n  x.T.normal_()\n  return x + 0",
      "return bincount(i64(x.reshape(-1)) + k, minlength=9)",
      "y = zeros(x.shape[1])\n  if 0 <= k < len(x): y = x[k] + 0\n  return y",
      "y = zeros(x.shape[1])\n  for t in range(minimum(k, 4)): y += x[t]\n  return y");
  const std::string text = "def main(x, k):\n  " + body;
  INFO(text);
  const Program oracle = compile(text, on(Backend::Interpreter));
  const Program program = compile(text, on(Backend::Llvm, 2));
  Generator generator(0);
  oracle(generator, Array::zeros({500, 3}), 1);  // the text itself is sound
  CHECK(holds_in_child([&] {
    for (const Array::Extents& shape :
         {Array::Extents{0, 5}, {5, 0}, {2, 2}, {3, 131}, {67, 7}, {131, 67}}) {
      const Array x =
          compile("floor(rand(n, m) * 9)", on(Backend::Interpreter))(generator, shape[0], shape[1]);
      for (const std::int64_t k :
           {INT64_MIN, -200L, -1L, 0L, 1L, 2L, 3L, 131L, 1L << 32, INT64_MAX}) {
        if (!stays_inside(program, oracle, x, k, true) ||
            !stays_inside(program, oracle, x, k, false))
          return false;
      }
    }
    return true;
  }));
}
