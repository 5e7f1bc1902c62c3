#include "aasm/maths/maths.h"

#include <fmt/format.h>

#include <bit>
#include <limits>
#include <map>
#include <tuple>

#include "aasm/graph/walk.h"
#include "support/catch.h"
#include "support/maths_program.h"
#include "support/paths.h"

using namespace catenc;
using namespace catenc::aasm;
using namespace catenc::test;

namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr std::array kWideFloats{DType::F32, DType::F64};
constexpr std::array kFloats{DType::F16, DType::BF16, DType::F32, DType::F64};

// `error_at` judges one element.
template <class Judge>
void check_worst(double bound, DType type, const Column& found, const Column& x, const Column& y,
                 const Judge& error_at) {
  double worst = 0;
  std::size_t where = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double error = error_at(k);
    if (error > worst) where = k;
    worst = std::max(worst, error);
  }
  INFO(name(type) << " at " << to_text(type, x[where]) << ", " << to_text(type, y[where])
                  << " gave " << to_text(type, found[where]));
  CHECK(worst <= bound);
}

template <class Reference>
void check_within(double bound, DType type, const Column& found, const Column& x, const Column& y,
                  const Reference& exact) {
  check_worst(bound, type, found, x, y, [&](std::size_t k) {
    const Exact wanted = exact(to_double(type, x[k]), to_double(type, y[k]));
    return ulps(type, to_double(type, found[k]), wanted);
  });
}

const MathsCase& case_named(std::string_view name) {
  return *std::ranges::find(kMathsCases, name, &MathsCase::name);
}

void check_case(const MathsCase& function, DType type, const Column& x, double bound) {
  INFO(function.name);
  const Column found = map_elements(function.build, type, x);
  check_worst(bound, type, found, x, x,
              [&](std::size_t k) { return function.error(type, x[k], found[k]); });
}

template <class Reference>
void check_exact(Value (*function)(Value, Value), DType type, const Reference& exact) {
  const auto [x, y] = argument_pairs(type);
  check_within(0, type, map_elements(function, type, x, y), x, y, exact);
}

double value_at(Value (*function)(Value), DType type, double x) {
  return to_double(type, map_elements(function, type, column(type, {x}))[0]);
}

}  // namespace

TEST_CASE("each maths function is within its bound of libm") {
  for (const MathsCase& function : kMathsCases) {
    for (const DType type : kWideFloats) {
      Column x = special_values(type);
      MathsArguments arguments(type);
      while (x.size() < 4000) x.push_back(arguments.next(function.range));
      check_case(function, type, x, function.bound);
    }
  }
}

TEST_CASE("each maths function of two arguments is within its bound of libm") {
  for (const BinaryMathsCase& function : kBinaryMathsCases) {
    for (const DType type : kFloats) {
      INFO(function.name);
      Column x;
      Column y;
      std::tie(x, y) = argument_pairs(type);
      MathsArguments arguments(type);
      for (int k = 0; k < 2000; ++k) {
        x.push_back(arguments.next(function.range));
        y.push_back(arguments.partner_for(x.back(), function.range));
      }
      const Column found = map_elements(function.build, type, x, y);
      check_worst(is_half(type) ? 0.501 : function.bound, type, found, x, y,
                  [&](std::size_t k) { return function.error(type, x[k], y[k], found[k]); });
    }
  }
}

TEST_CASE("f16 and bf16 results are rounded once") {
  for (const MathsCase& function : kMathsCases) {
    for (const DType type : {DType::F16, DType::BF16}) {
      Column x = special_values(type);
      for (Bits bits = 0; bits < 65536; bits += 67) x.push_back(bits);
      check_case(function, type, x, 0.501);
    }
  }
}

TEST_CASE("the values that everyone knows are exact") {
  for (const DType type : kFloats) {
    CHECK(value_at(aasm::exp, type, 0) == 1);
    CHECK(value_at(aasm::cos, type, 0) == 1);
    CHECK(value_at(aasm::erfc, type, 0) == 1);
    CHECK(value_at(aasm::erfc, type, -kInf) == 2);
    CHECK(value_at(aasm::erfc, type, kInf) == 0);
    CHECK(value_at(aasm::erf, type, kInf) == 1);
    CHECK(value_at(aasm::tanh, type, -kInf) == -1);
    CHECK(value_at(aasm::expm1, type, -kInf) == -1);
    CHECK(value_at(aasm::cosh, type, 0) == 1);
    CHECK(value_at(aasm::logistic, type, 0) == 0.5);
    CHECK(value_at(aasm::ndtr, type, 0) == 0.5);
    const double pi = to_double(type, from_double(type, std::numbers::pi));
    CHECK(value_at(aasm::arctan, type, 1) == pi / 4);
    CHECK(value_at(aasm::arctan, type, kInf) == pi / 2);
    CHECK(value_at(aasm::arcsin, type, 1) == pi / 2);
    CHECK(value_at(aasm::arccos, type, 0) == pi / 2);
    CHECK(value_at(aasm::arccos, type, -1) == pi);
  }
}

TEST_CASE("exp2, log2, log10 and gamma are exact at whole numbers") {
  for (const DType type : kWideFloats) {
    const auto check_table = [&](Value (*function)(Value), const std::vector<double>& x,
                                 const std::vector<double>& y) {
      CHECK(map_elements(function, type, column(type, x)) == column(type, y));
    };
    const auto table = [](int first, int last, double (*entry)(int)) {
      std::vector<double> entries;
      for (int k = first; k <= last; ++k) entries.push_back(entry(k));
      return entries;
    };
    const auto itself = [](int k) { return 1.0 * k; };
    const auto two_to = [](int k) { return std::ldexp(1.0, k); };
    const auto ten_to = [](int k) { return static_cast<double>(powl(10, k)); };
    const auto gamma_at = [](int k) { return static_cast<double>(tgammal(k)); };

    const bool is_f32 = type == DType::F32;
    const int least = is_f32 ? -149 : -1074;
    const int most = is_f32 ? 127 : 1023;
    check_table(aasm::exp2, table(least, most, itself), table(least, most, two_to));
    check_table(aasm::log2, table(least, most, two_to), table(least, most, itself));
    const int tens = is_f32 ? 37 : 307;
    check_table(aasm::log10, table(-tens, tens, ten_to), table(-tens, tens, itself));
    check_table(aasm::gamma, table(1, 23, itself), table(1, 23, gamma_at));
  }
}

TEST_CASE("gammaln keeps its relative accuracy next to its zeros at 1 and 2") {
  for (const DType type : kWideFloats) {
    Column x;
    for (int k = 1; k <= info(type).fraction; ++k) {
      const double step = std::ldexp(1.0, -k);
      for (const Bits bits : column(type, {1 - step, 1 + step, 2 - step, 2 + step}))
        x.push_back(bits);
    }
    check_case(case_named("gammaln"), type, x, case_named("gammaln").bound);
  }
}

TEST_CASE("the exponential functions overflow exactly where they should") {
  for (const DType type : kWideFloats) {
    const double greatest = to_double(type, from_double(type, kInf) - 1);
    const auto check_edge = [&](std::string_view function, double at) {
      const Bits edge = from_double(type, at);
      check_case(case_named(function), type, {edge - 2, edge - 1, edge, edge + 1, edge + 2},
                 case_named(function).bound);
    };
    check_edge("exp", std::log(greatest));
    check_edge("expm1", std::log(greatest));
    check_edge("exp2", std::log2(greatest));
    check_edge("sinh", std::asinh(greatest));
    check_edge("cosh", std::acosh(greatest));
    check_edge("gamma", type == DType::F32 ? 35.0401 : 171.6243769563027);
  }
}

TEST_CASE("sin, cos and tan are right in every binade and next to multiples of a right angle") {
  for (const DType type : kWideFloats) {
    // The f32 and the f64 that come nearest to such a multiple.
    Column x = column(type, {std::ldexp(16367173, 72), std::ldexp(6381956970095103, 797)});
    for (int exponent = 0; exponent < 1024; ++exponent) {
      x.push_back(from_double(type, std::ldexp(std::numbers::pi / 2, exponent)));
      x.push_back(from_double(type, exponent * std::numbers::pi / 2));
    }
    check_case(case_named("sin"), type, x, 2);
    check_case(case_named("cos"), type, x, 2);
    check_case(case_named("tan"), type, x, 4);
  }
}

TEST_CASE("log_of_normal has the bits of log") {
  for (const DType type : kWideFloats) {
    const Column x = column(type, {1.2e-38, 1e-5, 0.7, 0.71, 1, 1.5, 77, 3e38});
    CHECK(map_elements(log_of_normal, type, x) == map_elements(aasm::log, type, x));
  }
}

TEST_CASE("pow is within its bound, with C's special cases") {
  for (const DType type : kFloats) {
    auto [x, y] = argument_pairs(type);
    MathsArguments arguments(type);
    for (int k = 0; k < 3000; ++k) {
      x.push_back(arguments.next(100));
      y.push_back(arguments.exponent_for(x.back()));
    }
    check_within(2, type, map_elements(aasm::pow, type, x, y), x, y, powl);
  }
}

TEST_CASE("a power that a float can hold is exact") {
  for (const DType type : kWideFloats) {
    const Column x = column(type, {10, 2, 3, -7, 2, 0.5, 16, 2});
    const Column y = column(type, {10, 100, 15, 5, -140, -20, 0.25, 5});
    CHECK(map_elements(aasm::pow, type, x, y) ==
          column(type, {1e10, 0x1p100, 14348907, -16807, 0x1p-140, 0x1p20, 2, 32}));
  }
}

TEST_CASE("an integer power wraps, whether or not its exponent is a literal") {
  struct Row {
    DType type;
    std::int64_t x, y, power;
  };
  for (const Row row : {Row{DType::I32, -3, 5, -243},
                        {DType::I32, 0, 0, 1},
                        {DType::I32, 2, 32, 0},
                        {DType::I32, 3, -1, 0},
                        {DType::I32, 0, -1, 0},
                        {DType::I32, -1, -3, -1},
                        {DType::I8, -1, -128, 1},
                        {DType::U8, 3, 255, 171},  // the inverse of 3, since 3^256 is 1
                        {DType::I64, 3, 39, 4052555153018976267}}) {
    const Bits x = from_int(row.type, row.x);
    const Bits y = from_int(row.type, row.y);
    const Column power{from_int(row.type, row.power)};
    const auto by_literal = [&](const Values& v) { return pow(v[0], like(v[0], row.y)); };
    CHECK(map_elements(aasm::pow, row.type, {x}, {y}) == power);
    CHECK(map_elements(by_literal, row.type, {{x}}) == power);
  }
}

TEST_CASE("fmod is exact however large the quotient") {
  for (const DType type : kFloats) check_exact(aasm::fmod, type, fmodl);
}

TEST_CASE("floor_divide and remainder give NumPy's values") {
  struct Row {
    double x, y, quotient, rest;
  };
  for (const Row row : {Row{7, 2, 3, 1},
                        {-7, 2, -4, 1},
                        {7, -2, -4, -1},
                        {-7, -2, 3, -1},
                        {1, 0.1, 9, 0.09999999999999995},
                        {6, -3, -2, -0.0},
                        {-6, 3, -2, 0},
                        {-0.0, 3, -0.0, 0},
                        {-1, -3, 0, -1},
                        {-1e-30, 1, -1, 1},
                        {1, kInf, 0, 1},
                        {-1, kInf, -1, kInf},
                        {-1, 0, -kInf, NAN},
                        {0, 0, NAN, NAN},
                        {kInf, 2, NAN, NAN},
                        {1e300, 7, 1.4285714285714286e299, 1}}) {
    const Column x = column(DType::F64, {row.x});
    const Column y = column(DType::F64, {row.y});
    check_within(0, DType::F64, map_elements(floor_divide, DType::F64, x, y), x, y,
                 [&](Exact, Exact) { return row.quotient; });
    check_within(0, DType::F64, map_elements(aasm::remainder, DType::F64, x, y), x, y,
                 [&](Exact, Exact) { return row.rest; });
  }
}

TEST_CASE("trunc, copysign and next_after agree with libm, but that a NaN has no sign") {
  for (const DType type : kFloats) {
    check_exact([](Value x, Value) { return trunc(x); }, type,
                [](Exact x, Exact) { return truncl(x); });
    check_exact(aasm::copysign, type,
                [](Exact x, Exact y) { return copysignl(x, std::isnan(y) ? 1 : y); });
  }
  check_exact(next_after, DType::F32, [](double x, double y) {
    return std::nextafter(static_cast<float>(x), static_cast<float>(y));
  });
  check_exact(next_after, DType::F64, [](double x, double y) { return std::nextafter(x, y); });
}

TEST_CASE("mulhi64 is the high half of a 128-bit product") {
  std::mt19937_64 engine(1);
  Column x{~Bits{0}, 0xFFFFFFFF};
  while (x.size() < 200) x.push_back(engine());
  Column y = x;
  std::reverse(y.begin() + 1, y.end());
  Column wanted;
  for (std::size_t k = 0; k < x.size(); ++k) {
    wanted.push_back(static_cast<Bits>(static_cast<__uint128_t>(x[k]) * y[k] >> 64));
  }
  CHECK(map_elements(mulhi64, DType::U64, x, y) == wanted);
}

TEST_CASE("a word's normal quantile is accurate, never zero, and opposite to its complement's") {
  for (const DType type : kWideFloats) {
    const DType word_type = unsigned_like(type);
    Column words{0, 1, sign_bit(type) - 1, sign_bit(type) - 200};
    MathsArguments arguments(type);
    while (words.size() < 4000) words.push_back(arguments.word_for_quantile());
    const Column z = map_elements(normal_quantile, word_type, words);
    double worst = 0;
    bool signs_are_right = true;
    for (std::size_t k = 0; k < words.size(); ++k) {
      const double value = to_double(type, z[k]);
      worst = std::max(worst, quantile_error(word_type, words[k], value));
      signs_are_right &= words[k] < sign_bit(type) ? value < 0 : value > 0;
    }
    CHECK(worst <= (type == DType::F32 ? 1e-6 : 1e-14));
    CHECK(signs_are_right);
    CHECK(map_elements([](Value w) { return -normal_quantile(~w); }, word_type, words) == z);
  }
}

TEST_CASE("the f32 normal quantile takes under 30 operations, and exp under 17") {
  const auto operations = [](Value (*function)(Value), DType type) {
    Graph graph;
    const NodeId call = function({&graph, graph.make(Op::Param, type, {})}).id;
    return std::ranges::count_if(reachable(graph, expand_calls(graph, {&call, 1})), [&](NodeId id) {
      const bool converts = graph.op(id) == Op::Cast && is_float(graph.type(id));
      const bool is_free = graph.op(id) == Op::Bitcast || (graph.op(id) == Op::Cast && !converts);
      return is_elementwise(graph.op(id)) && !is_free;
    });
  };
  CHECK(operations(normal_quantile, DType::U32) < 30);
  CHECK(operations(aasm::exp, DType::F32) < 17);
}

// A hash in tests/data/maths.tsv never changes; a new function adds a row.
TEST_CASE("each maths function gives the bits that it always has") {
  std::map<std::string, std::string> rows;
  for (const DType type : kWideFloats) {
    const auto [x, y] = argument_pairs(type);
    const Program program = maths_program(type);
    const Outcome outcome = run(program, as_vectors({x, y}));
    for (std::size_t k = 0; k < outcome.outputs.size(); ++k) {
      Bits hash = 0;
      for (const Bits bits : with_one_nan(type, outcome.outputs[k].bits)) {
        hash = std::rotl((hash ^ bits) * 0x9E3779B97F4A7C15, 29);
      }
      rows[program.outputs[k].name] += fmt::format("\t{:016x}", hash);
    }
  }
  CHECK(rows.size() > kMathsCases.size());
  const std::string recorded = read_file(source_path("tests/data/maths.tsv"));
  for (const auto& [name, hashes] : rows) {
    if (recorded.find("\n" + name + hashes + "\n") != std::string::npos) continue;
    FAIL_CHECK("tests/data/maths.tsv lacks this row:\n" << name << hashes);
  }
}

TEST_CASE("a function of scalar arguments is known before launch") {
  Graph graph;
  const Value x{&graph, graph.make(Op::Param, DType::F64, {})};
  for (const MathsCase& function : kMathsCases) CHECK(known_before_launch(function.build(x)));
  CHECK(known_before_launch(floor_divide(pow(x, x), x)));
  CHECK(known_before_launch(pow(cast(x, DType::I64), cast(x, DType::I64))));
}
