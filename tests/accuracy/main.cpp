// Measures the maths functions' worst errors in compiled code. scripts/accuracy runs it.
//
// Samples are compared with libm. That is too slow for every f32, so a sweep compares with the f64
// function, inside the kernel, and then asks libm about the worst argument that it found.
#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <numeric>
#include <string>

#include "driver/pipeline.h"
#include "support/elementwise.h"
#include "support/maths_reference.h"

using namespace catenc;
using namespace catenc::aasm;
using namespace catenc::test;

namespace {

constexpr std::uint64_t kWords = std::uint64_t{1} << 32;
constexpr std::size_t kBlock = 1 << 14;
constexpr int kSampleBlocks = 256;

struct Worst {
  double error = 0;
  Bits x = 0;
  Bits y = 0;

  void note(double found, Bits first, Bits second = 0) {
    if (found > error) *this = {found, first, second};
  }
};

class Kernel {
 public:
  Kernel(const Elementwise& function, DType type, std::size_t arity)
      : program_(elementwise_program(function, type, arity)),
        executable_(driver::compile(program_, {.threads = 1})) {}

  Column operator()(const std::vector<Column>& columns) const {
    return run_with(executable_, program_, as_vectors(columns)).outputs[0].bits;
  }

  // For a function from u32 to f32, without copying.
  void operator()(std::vector<std::uint32_t>& words, std::vector<float>& results) const {
    const std::int64_t extent = std::ssize(words);
    const std::int64_t stride = 1;
    const Argument argument{
        0, std::as_writable_bytes(std::span(words)).data(), {&extent, 1}, {&stride, 1}};
    executable_({.arguments = {&argument, 1}, .allocate = [&](auto, auto) {
                   return std::as_writable_bytes(std::span(results)).data();
                 }});
  }

 private:
  Program program_;
  driver::Executable executable_;
};

// The greatest value of `error` over the words below `count`. A NaN counts as infinity.
Worst sweep(const std::function<Value(Value word)>& error, std::uint64_t count) {
  const Kernel kernel(
      [&](const Values& v) {
        const Value found = cast(error(v[0]), DType::F32);
        return select(found < INFINITY, found, INFINITY);
      },
      DType::U32, 1);
  std::vector<std::uint32_t> words(kBlock);
  std::vector<float> errors(kBlock);
  Worst worst;
  for (std::uint64_t first = 0; first < count; first += kBlock) {
    std::iota(words.begin(), words.end(), static_cast<std::uint32_t>(first));
    kernel(words, errors);
    for (std::size_t k = 0; k < kBlock; ++k) worst.note(errors[k], words[k]);
  }
  return worst;
}

// test::ulps for f32, as graph operations.
Value ulps_in_kernel(Value found, Value exact) {
  const Value nearest = cast(exact, DType::F32);
  const Value binade = bitcast(bitcast(exact, DType::U64) & (Bits{0x7FF} << 52), DType::F64);
  const Value distance = abs(cast(found, DType::F64) - exact) / max(binade, 0x1p-126) * 0x1p23;
  const Value same = (found == nearest) | ((found != found) & (nearest != nearest));
  const Value error =
      select(abs(nearest) < INFINITY, distance, select(same, like(exact, 0), INFINITY));
  return select(is_negative(found) == is_negative(nearest), error, INFINITY);
}

Worst sweep_f32(const MathsCase& function) {
  Worst worst = sweep(
      [&](Value word) {
        const Value x = bitcast(word, DType::F32);
        return ulps_in_kernel(function.build(x), function.build(cast(x, DType::F64)));
      },
      kWords);
  const Bits found = map_elements(function.build, DType::F32, {worst.x})[0];
  const Exact exact = function.exact(to_double(DType::F32, worst.x));
  worst.error = std::max(worst.error, ulps(DType::F32, to_double(DType::F32, found), exact));
  return worst;
}

// `draw` gives a pair of operands, and `error` judges the result for a pair.
template <class Draw, class Error>
Worst sample(const Elementwise& function, DType type, Draw draw, Error error) {
  const Kernel kernel(function, type, 2);
  std::vector<Column> operands(2, Column(kBlock));
  Worst worst;
  for (int block = 0; block < kSampleBlocks; ++block) {
    for (std::size_t k = 0; k < kBlock; ++k) std::tie(operands[0][k], operands[1][k]) = draw();
    const Column found = kernel(operands);
    for (std::size_t k = 0; k < kBlock; ++k) {
      worst.note(error(operands[0][k], operands[1][k], found[k]), operands[0][k], operands[1][k]);
    }
  }
  return worst;
}

Worst sample_case(const MathsCase& function, DType type) {
  MathsArguments arguments(type);
  return sample([&](const Values& v) { return function.build(v[0]); }, type,
                [&] { return std::pair(arguments.next(function.range), 0); },
                [&](Bits x, Bits, Bits found) { return function.error(type, x, found); });
}

Worst sample_case(const BinaryMathsCase& function, DType type) {
  MathsArguments arguments(type);
  return sample([&](const Values& v) { return function.build(v[0], v[1]); }, type,
                [&] {
                  const Bits x = arguments.next(function.range);
                  return std::pair(x, arguments.partner_for(x, function.range));
                },
                [&](Bits x, Bits y, Bits found) { return function.error(type, x, y, found); });
}

Worst sample_pow(DType type) {
  MathsArguments arguments(type);
  return sample([](const Values& v) { return pow(v[0], v[1]); }, type,
                [&] {
                  const Bits x = arguments.next(100);
                  return std::pair(x, arguments.exponent_for(x));
                },
                [&](Bits x, Bits y, Bits found) {
                  const Exact exact = powl(to_double(type, x), to_double(type, y));
                  return ulps(type, to_double(type, found), exact);
                });
}

bool report(std::string_view what, double error, double bound, const std::string& where) {
  fmt::print("{:<28}{:<10.3g} at {}{}\n", what, error, where, error <= bound ? "" : "  FAILED");
  std::fflush(stdout);
  return error <= bound;
}

bool measure(const MathsCase& function, bool sweeps) {
  bool passed = true;
  for (const DType type : {DType::F32, DType::F64}) {
    // A sweep knows only relative errors.
    const bool is_swept = sweeps && type == DType::F32 && function.size == nullptr;
    const Worst worst = is_swept ? sweep_f32(function) : sample_case(function, type);
    passed &= report(fmt::format("{} {}", function.name, name(type)), worst.error, function.bound,
                     to_text(type, worst.x));
  }
  return passed;
}

bool measure(const BinaryMathsCase& function) {
  bool passed = true;
  for (const DType type : {DType::F32, DType::F64}) {
    const Worst worst = sample_case(function, type);
    passed &= report(fmt::format("{} {}", function.name, name(type)), worst.error, function.bound,
                     to_text(type, worst.x) + ", " + to_text(type, worst.y));
  }
  return passed;
}

bool measure_pow() {
  bool passed = true;
  for (const DType type : {DType::F32, DType::F64}) {
    const Worst worst = sample_pow(type);
    passed &= report(fmt::format("pow {}", name(type)), worst.error, 2,
                     to_text(type, worst.x) + ", " + to_text(type, worst.y));
  }
  return passed;
}

// Each word of the lower half is tried with its complement, which makes all 2^32.
bool measure_randn() {
  const auto at = [](Worst worst) { return fmt::format("word {:#x}", worst.x); };
  const Worst f32 = sweep(
      [](Value word) {
        const Value z = normal_quantile(word);
        const Value exact =
            erfinv((cast(word, DType::F64) + 0.5) * 0x1p-31 - 1) * std::numbers::sqrt2;
        const Value sound = (z < 0) & (normal_quantile(~word) == -z);
        return select(sound, abs(cast(z, DType::F64) - exact) / max(-exact, 1), INFINITY);
      },
      kWords / 2);
  const Bits z = map_elements(normal_quantile, DType::U32, {f32.x})[0];
  const double confirmed = quantile_error(DType::U32, f32.x, to_double(DType::F32, z));
  bool passed = report("randn f32", std::max(f32.error, confirmed), 1e-6, at(f32));

  const Worst back = sweep(
      [](Value word) {
        const Value here = normal_quantile(word);
        return (here - normal_quantile(word + 1)) / max(-here, 1);
      },
      kWords / 2);
  passed &= report("randn f32, step backwards", back.error, 1e-6, at(back));

  MathsArguments arguments(DType::F64);
  const Worst f64 = sample([](const Values& v) { return normal_quantile(v[0]); }, DType::U64,
                           [&] { return std::pair(arguments.word_for_quantile(), 0); },
                           [](Bits word, Bits, Bits found) {
                             return quantile_error(DType::U64, word, to_double(DType::F64, found));
                           });
  return report("randn f64", f64.error, 1e-14, at(f64)) && passed;
}

int measure_all(std::vector<std::string_view> names) {
  const bool sweeps = std::erase(names, "--sample") == 0;
  std::vector<std::pair<std::string_view, std::function<bool()>>> jobs{{"randn", measure_randn},
                                                                       {"pow", measure_pow}};
  for (const MathsCase& function : kMathsCases) {
    jobs.emplace_back(function.name, [&] { return measure(function, sweeps); });
  }
  for (const BinaryMathsCase& function : kBinaryMathsCases) {
    jobs.emplace_back(function.name, [&] { return measure(function); });
  }
  std::vector<std::string_view> known;
  known.reserve(jobs.size());
  for (const auto& job : jobs) known.push_back(job.first);
  for (const std::string_view wanted : names) {
    if (std::ranges::count(known, wanted) != 0) continue;
    fmt::print(stderr, "error: no function '{}'; there are:\n", wanted);
    for (const std::string_view other : known) fmt::print(stderr, "  {}\n", other);
    return 2;
  }
  bool passed = true;
  for (const auto& [job, run_job] : jobs) {
    if (names.empty() || std::ranges::count(names, job) != 0) passed &= run_job();
  }
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return measure_all({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
