// The tests tagged [.all] take minutes, so only scripts/aarch64 runs them.
#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "emulation.h"
#include "front/language/reader.h"
#include "front/module.h"
#include "runtime/array/memory.h"
#include "support/matchers.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::test;

namespace {

using Sizes = std::map<std::string, aasm::Bits>;

struct Traced {
  aasm::Program program;
  std::vector<aasm::Argument> arguments;
};

Traced trace(const std::string& text, const Sizes& sizes, Cipher cipher) {
  const auto module =
      front::read_language(std::make_shared<aasm::Source>(aasm::Source{"<text>", text}));
  std::vector<aasm::Input> inputs;
  std::vector<aasm::Argument> arguments;
  for (const front::Parameter& parameter : module->parameters()) {
    std::optional<front::Scalar> value = parameter.default_value;
    if (sizes.contains(parameter.name)) value = {DType::I64, sizes.at(parameter.name)};
    if (!value) continue;
    inputs.push_back({.name = parameter.name, .type = value->type});
    arguments.push_back({.value = value->bits});
  }
  return {module->trace(inputs, {cipher}), arguments};
}

// Every element's bits, with all NaNs alike, and then the counter.
std::vector<aasm::Bits> outcome(const Traced& traced, const driver::Executable& executable,
                                std::uint64_t start) {
  std::vector<runtime::Memory> outputs;
  std::vector<std::int64_t> counts;
  const auto type_of = [&](std::size_t k) {
    return traced.program.graph->type(traced.program.outputs[k].value);
  };
  const auto allocate = [&](std::size_t k, std::span<const std::int64_t> shape) {
    counts.push_back(runtime::count_elements(type_of(k), shape));
    return outputs.emplace_back(runtime::allocate(type_of(k), shape)).get();
  };
  const std::uint64_t counter = executable({traced.arguments, 0x0123456789ABCDEF, start, allocate});
  std::vector<aasm::Bits> bits;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    for (std::int64_t i = 0; i < counts[k]; ++i) {
      const aasm::Bits element = aasm::read_element(type_of(k), outputs[k].get(), i);
      bits.push_back(aasm::is_nan(type_of(k), element) ? ~aasm::Bits{0} : element);
    }
  }
  bits.push_back(counter);
  return bits;
}

void check_same_bits(const std::string& text, const Sizes& sizes = {{"n", 2001}},
                     Cipher cipher = Cipher::Threefry, std::uint64_t counter = 0xFFFFFF00) {
  CAPTURE(text, cipher);
  const Traced traced = trace(text, sizes, cipher);
  const auto here = outcome(traced, driver::compile(traced.program, {}), counter);
  const auto there = outcome(
      traced, [&](const aasm::Call& call) { return emulate(traced.program, call); }, counter);
  REQUIRE(here.size() > 1);
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(here, there).in1 - here.begin());
  CHECK(same == here.size());
}

bool skipped() {
  static const bool missing = !can_emulate();
  if (missing) WARN("SKIPPED: this needs qemu-aarch64 and aarch64-linux-gnu-gcc");
  return missing;
}

// x and y have the type and any bits, so subnormals, infinities and NaNs occur; z is moderate.
std::string with_operands(const std::string& type, const std::string& results) {
  return fmt::format(
      "x = bitcast(bits(n, u{1}), {0}); y = bitcast(bits(n, u{1}), {0}); z = {0}(3 * randn(n, "
      "dtype=f64))\n{2}",
      type, type.substr(type.size() - 2), results);
}

const Sizes kSmallExamples{{"paths", 1001}, {"points", 100'001}, {"resamples", 501},
                           {"years", 5001}, {"size", 18},        {"warmup", 2},
                           {"sweeps", 5},   {"fan_in", 67},      {"fan_out", 33},
                           {"l", 3},        {"m", 37},           {"steps", 37}};

}  // namespace

TEST_CASE("AArch64 code gives this machine's bits for draws, maths, f16 and a loop") {
  if (skipped()) return;
  check_same_bits("rand(n), f16(exp(9 * randn(n))), gamma(2.0, 1.0, n)");
  check_same_bits("randn(n, dtype=f64)", {{"n", 2001}}, Cipher::Philox);
  check_same_bits(read_file(source_path("examples/heston.ctn")), kSmallExamples);
}

TEST_CASE("Arm's AES instructions give this machine's ARS, across a carry of the counter") {
  if (skipped()) return;
  check_same_bits("bits(n), bits(n, u64)[1:], randint(0, 2**40, n, i64), bits(), bits(n)[::3]",
                  {{"n", 2001}}, Cipher::Ars, GENERATE(0xFFFFFF01ULL, ~200ULL));
}

TEST_CASE("AArch64 code gives this machine's bits for every sampler", "[.all]") {
  if (skipped()) return;
  std::istringstream rows(read_file(source_path("tests/data/golden.tsv")));
  std::string row;
  std::getline(rows, row);
  while (std::getline(rows, row)) {
    for (const Cipher cipher : {Cipher::Threefry, Cipher::Philox, Cipher::Ars})
      check_same_bits(row.substr(0, row.find('\t')), {{"n", 2001}}, cipher);
  }
}

TEST_CASE("AArch64 code gives this machine's bits for every maths function and cast", "[.all]") {
  if (skipped()) return;
  const std::string type = GENERATE("f16", "bf16", "f32", "f64");
  for (const char* functions :
       {"exp expm1 log log1p", "sin cos tanh", "erf erfinv", "sqrt rsqrt floor ceil round abs sign",
        "f16 bf16 f32 f64", "i8 u8 i16 u16 i32 u32 i64 u64"}) {
    std::istringstream names(functions);
    std::string results;
    for (std::string name; names >> name;) results += name + "(concatenate([x, z])), ";
    check_same_bits(with_operands(type, results), {{"n", 20'001}});
  }
  check_same_bits(with_operands(type,
                                "x + y, x * y, x / y, x % z, x // z, abs(x) ** z, fma(x, z, y), "
                                "minimum(x, y), maximum(x, y), x < y"),
                  {{"n", 20'001}});
}

TEST_CASE("AArch64 code gives this machine's bits for every example", "[.all]") {
  if (skipped()) return;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    if (file.path().extension() == ".ctn") check_same_bits(read_file(file.path()), kSmallExamples);
  }
}

TEST_CASE("vectors are as wide as the target's, and AVX-512 rotates in one instruction") {
  const auto assembly = [](const char* cpu) {
    const Traced traced = trace("rand(n)", {{"n", 1}}, Cipher::Threefry);
    return driver::emit(driver::Stage::Asm, traced.program, {.cpu = cpu});
  };
  CHECK_THAT(assembly("x86-64-v4"), has("vprold") && has("%zmm"));
  CHECK_THAT(assembly("x86-64-v3"), has("%ymm") && !has("%zmm"));
  CHECK_THAT(assembly("neoverse-n1"), has(".4s"));
}
