// Expected values follow from the StableHLO specification, and from XLA where that leaves them
// open.
#include "modules.h"

using namespace catenc;
using namespace catenc::test;

namespace {

using Numbers = std::vector<double>;

// The elements of %r, on which the interpreter and the JIT must agree. `<T>` stands for `tensor<T>`
// after a space or a bracket, and `= .` for `= stablehlo.`.
Numbers result_of(const std::string& type, std::string lines) {
  for (const auto& [shorthand, full] : std::vector<std::pair<std::string, std::string>>{
           {" <", " tensor<"}, {"(<", "(tensor<"}, {"= .", "= stablehlo."}}) {
    for (auto at = lines.find(shorthand); at != std::string::npos; at = lines.find(shorthand, at)) {
      lines.replace(at, shorthand.size(), full);
    }
  }
  const Results results = run_module(module_of(type, lines));
  CHECK(exact_text(run_module(module_of(type, lines), {}, on(Backend::Llvm))) ==
        exact_text(results));
  return results.to_vector<double>();
}

std::string let(const std::string& name, const std::string& value, const std::string& type) {
  return "%" + name + " = .constant dense<" + value + "> : <" + type + ">\n";
}

Numbers unary(const std::string& name, const std::string& type, const std::string& x) {
  return result_of(type, let("x", x, type) + "%r = " + name + " %x : <" + type + ">");
}

Numbers binary(const std::string& name, const std::string& type, const std::string& x,
               const std::string& y) {
  return result_of(
      type, let("x", x, type) + let("y", y, type) + "%r = " + name + " %x, %y : <" + type + ">");
}

const std::string kGrid = let("x", "[[1, 2, 3], [4, 5, 6]]", "2x3xi32") + let("zero", "0", "i32");

// A region on two i32 scalars, %a and %b, that returns %c.
std::string region(const std::string& lines) {
  return "({ ^bb0(%a: <i32>, %b: <i32>):\n" + lines + "\nstablehlo.return %c : <i32> })";
}
const std::string kAdd = region("%c = .add %a, %b : <i32>");

// Counts %i from `from` by `by` while it compares so with `to`, and gives 100 * i + the sum of
// them.
Numbers counted(int from, const std::string& direction, int to, int by) {
  return result_of("i32", let("from", std::to_string(from), "i32") +
                              let("to", std::to_string(to), "i32") +
                              let("by", std::to_string(by), "i32") + let("zero", "0", "i32") +
                              let("hundred", "100", "i32") + R"(
      %w:3 = .while(%i = %from, %sum = %zero, %bound = %to) : <i32>, <i32>, <i32>
      cond { %go = .compare )" +
                              direction + R"(, %i, %bound : (<i32>, <i32>) -> <i1>
             stablehlo.return %go : <i1> }
      do { %j = .add %i, %by : <i32>
           %more = .add %sum, %i : <i32>
           stablehlo.return %j, %more, %bound : <i32>, <i32>, <i32> }
      %scaled = .multiply %w#0, %hundred : <i32>
      %r = .add %scaled, %w#1 : <i32>)");
}

}  // namespace

TEST_CASE("integer division truncates, and by zero gives what XLA gives") {
  const std::string x = "[-7, 7, -7, 5, -128]";
  const std::string y = "[2, -2, -2, 0, -1]";
  CHECK(binary(".divide", "5xi8", x, y) == Numbers{-3, -3, 3, -1, -128});
  CHECK(binary(".remainder", "5xi8", x, y) == Numbers{-1, 1, -1, 5, 0});
  CHECK(binary(".divide", "2xui8", "[255, 9]", "[2, 0]") == Numbers{127, 255});
  CHECK(binary(".remainder", "2xf32", "[-7.5, 7.5]", "[2.0, -2.0]") == Numbers{-1.5, 1.5});
}

TEST_CASE("a shift follows its name, not its type") {
  CHECK(binary(".shift_right_logical", "3xi8", "-128", "[1, 8, -1]") == Numbers{64, 0, 0});
  CHECK(binary(".shift_right_arithmetic", "2xui8", "128", "[1, 9]") == Numbers{192, 255});
  CHECK(unary(".popcnt", "3xi64", "[0, -1, 11]") == Numbers{0, 64, 3});
  CHECK(unary(".count_leading_zeros", "3xi16", "[0, -1, 11]") == Numbers{16, 0, 12});
  CHECK(binary(".add", "2xi1", "[true, false]", "[true, false]") == Numbers{1, 0});
}

TEST_CASE("floats round and convert as specified") {
  CHECK(unary(".round_nearest_afz", "3xf32", "[-2.5, 0.49999997, 0.5]") == Numbers{-3, 0, 1});
  CHECK(result_of("4xf32", let("x", "[1.0625, 1.1875, 300.0, 0.001]", "4xf32") +
                               "%r = .reduce_precision %x, format = e4m3 : <4xf32>") ==
        Numbers{1, 1.25, INFINITY, 0});
  CHECK(result_of("2x2xui16", let("x", "[0xFFC00001, 1.0]", "2xf32") +
                                  "%r = .bitcast_convert %x : (<2xf32>) -> <2x2xui16>") ==
        Numbers{0, 0x7FC0, 0, 0x3F80});
}

TEST_CASE("the functions that are built from others agree with the C library") {
  const Numbers x{-0.75, 1e-9, 0.3, 0.99};
  const Numbers wide{-3.5, 0.25, 7.9, 300};
  const auto check = [](const std::string& name, double (*reference)(double), const Numbers& at,
                        const std::string& text) {
    const Numbers got = unary(name, "4xf64", text);
    for (std::size_t k = 0; k < at.size(); ++k) {
      CHECK(std::abs(got[k] / reference(at[k]) - 1) < 1e-14);
    }
  };
  check("chlo.atanh", std::atanh, x, "[-0.75, 1.0e-9, 0.3, 0.99]");
  check("chlo.sinh", std::sinh, x, "[-0.75, 1.0e-9, 0.3, 0.99]");
  check("chlo.asin", std::asin, x, "[-0.75, 1.0e-9, 0.3, 0.99]");
  check("chlo.acos", std::acos, x, "[-0.75, 1.0e-9, 0.3, 0.99]");
  check("chlo.atan", std::atan, wide, "[-3.5, 0.25, 7.9, 300.0]");
  check("chlo.asinh", std::asinh, {-1e300, 1e-9, 0.3, 40}, "[-1.0e300, 1.0e-9, 0.3, 40.0]");
  check("chlo.acosh", std::acosh, {1e300, 1.0001, 2, 40}, "[1.0e300, 1.0001, 2.0, 40.0]");
  check("chlo.cosh", std::cosh, wide, "[-3.5, 0.25, 7.9, 300.0]");
  check("chlo.lgamma", std::lgamma, wide, "[-3.5, 0.25, 7.9, 300.0]");
  check(".cbrt", std::cbrt, wide, "[-3.5, 0.25, 7.9, 300.0]");
  check(".tan", std::tan, wide, "[-3.5, 0.25, 7.9, 300.0]");
}

TEST_CASE("padding may be negative or interior, and pieces may be empty") {
  CHECK(result_of("1x6xi32",
                  kGrid + R"(%r = .pad %x, %zero, low = [-1, 2], high = [0, -1], interior = [0, 1]
                                        : (<2x3xi32>, <i32>) -> <1x6xi32>)") ==
        Numbers{0, 0, 4, 0, 5, 0});
  CHECK(result_of("2x5xi32", kGrid + R"(
      %none = .slice %x [0:2, 1:1] : (<2x3xi32>) -> <2x0xi32>
      %ends = .slice %x [0:2, 0:3:2] : (<2x3xi32>) -> <2x2xi32>
      %r = .concatenate %ends, %none, %x, dim = 1 : (<2x2xi32>, <2x0xi32>, <2x3xi32>) -> <2x5xi32>)") ==
        Numbers{1, 3, 1, 2, 3, 4, 6, 4, 5, 6});
}

TEST_CASE("a window that is read or updated is moved into range") {
  const std::string starts = kGrid + let("low", "-5", "i32") + let("high", "9", "i32");
  CHECK(result_of("1x2xi32", starts + R"(%r = .dynamic_slice %x, %low, %high, sizes = [1, 2]
                                         : (<2x3xi32>, <i32>, <i32>) -> <1x2xi32>)") ==
        Numbers{2, 3});
  CHECK(result_of("2x3xi32", starts + let("u", "[[8, 9]]", "1x2xi32") + R"(
      %r = .dynamic_update_slice %x, %u, %high, %low : (<2x3xi32>, <1x2xi32>, <i32>, <i32>) -> <2x3xi32>)") ==
        Numbers{1, 2, 3, 8, 9, 6});
  CHECK(result_of("2x2xi32", kGrid + let("i", "[18446744073709551615, 0]", "2xui64") + R"(
      %r = "stablehlo.gather"(%x, %i) {slice_sizes = array<i64: 1, 2>, dimension_numbers =
          #stablehlo.gather<offset_dims = [1], operand_batching_dims = [0], start_index_map = [1],
                            start_indices_batching_dims = [0], index_vector_dim = 1>}
          : (<2x3xi32>, <2xui64>) -> <2x2xi32>)") == Numbers{2, 3, 4, 5});
}

TEST_CASE("a scatter adds at repeated indices and skips those out of range") {
  CHECK(result_of("2x3xi32", kGrid + let("i", "[1, -1, 1, 2]", "4xi32") +
                                 let("u", "10", "4x3xi32") + R"(
      %r = "stablehlo.scatter"(%x, %i, %u) )" +
                                 kAdd + R"( {scatter_dimension_numbers =
          #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
                             scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
          : (<2x3xi32>, <4xi32>, <4x3xi32>) -> <2x3xi32>)") == Numbers{1, 2, 3, 24, 25, 26});
}

TEST_CASE("a scatter's region may take the maximum, or give a value from outside") {
  const auto scattered = [](const std::string& lines) {
    return result_of("3xi32", let("x", "[1, 2, 3]", "3xi32") + let("i", "1", "1x1xi32") +
                                  let("u", "9", "1xi32") + let("seven", "7", "i32") +
                                  R"(%r = "stablehlo.scatter"(%x, %i, %u) )" + region(lines) + R"(
        {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0],
            scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
        : (<3xi32>, <1x1xi32>, <1xi32>) -> <3xi32>)");
  };
  CHECK(scattered("%c = .maximum %a, %b : <i32>") == Numbers{1, 9, 3});
  CHECK(scattered("%c = .convert %seven : <i32>") == Numbers{1, 7, 3});
  CHECK(scattered("%c = .subtract %seven, %a : <i32>") == Numbers{1, 5, 3});
}

TEST_CASE("a reduction keeps the order of its elements, and sums floats in f64") {
  const std::string last_nonzero = region(R"(%z = .compare EQ, %b, %zero : (<i32>, <i32>) -> <i1>
                                             %c = .select %z, %a, %b : <i1>, <i32>)");
  CHECK(result_of("i32", kGrid + R"(%n = .iota dim = 0 : <40xi32>
      %r = "stablehlo.reduce"(%n, %zero) )" +
                             last_nonzero +
                             "{dimensions = array<i64: 0>} : (<40xi32>, <i32>) -> <i32>") ==
        Numbers{39});
  CHECK(
      result_of("f32", let("x", "[16777216.0, 1.0, 1.0]", "3xf32") + let("init", "2.0", "f32") + R"(
      %r = .reduce(%x init: %init) applies stablehlo.add across dimensions = [0] : (<3xf32>, <f32>) -> <f32>)") ==
      Numbers{16777220});
}

TEST_CASE("squared deviations are about the mean as it was rounded, however far from zero") {
  // The mean, 2^23 + 1.5, rounds to 2^23 + 2.
  CHECK(result_of("f32", let("x", "[8388608.0, 8388611.0]", "2xf32") + let("zero", "0.0", "f32") +
                             let("n", "2.0", "f32") + R"(
      %sum = .reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (<2xf32>, <f32>) -> <f32>
      %mean = .divide %sum, %n : <f32>
      %wide = .broadcast %mean, sizes = [2] : (<f32>) -> <2xf32>
      %d = .subtract %x, %wide : <2xf32>
      %square = chlo.square %d : <2xf32>
      %r = .reduce(%square init: %zero) applies stablehlo.add across dimensions = [0] : (<2xf32>, <f32>) -> <f32>)") ==
        Numbers{5});
}

TEST_CASE("deviations from the mean of a tensor that is written twice keep their released bits") {
  // The values are those of the release. A one-pass variance gives the next f32 down.
  const auto deviations = [](const std::string& a, const std::string& x_and_y) {
    return result_of("f32", let("a", a, "4xf32") + let("zero", "0.0", "f32") +
                                let("n", "4.0", "f32") + x_and_y + R"(
      %sum = .reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (<4xf32>, <f32>) -> <f32>
      %mean = .divide %sum, %n : <f32>
      %wide = .broadcast %mean, sizes = [4] : (<f32>) -> <4xf32>
      %d = .subtract %x, %wide : <4xf32>
      %square = chlo.square %d : <4xf32>
      %r = .reduce(%square init: %zero) applies stablehlo.add across dimensions = [0] : (<4xf32>, <f32>) -> <f32>)");
  };
  CHECK(deviations("[1.0, 2.0, 3.0, 4.0]", "%x = .sine %a : <4xf32>\n%y = .sine %a : <4xf32>") ==
        Numbers{1.8054552F});
  CHECK(deviations("[15736.8, -29873.6, -3276.8, 13292.4]", let("none", "0", "4xi32") + R"(
      %i = .convert %a : (<4xf32>) -> <4xi32>
      %j = .add %i, %none : <4xi32>
      %x = .convert %j : (<4xi32>) -> <4xf32>
      %y = .convert %i : (<4xi32>) -> <4xf32>)") == Numbers{1.3231817e+09F});
}

TEST_CASE("windows may be prefixes, suffixes or anything else") {
  const auto windows = [](const std::string& type, const std::string& attributes) {
    return result_of(type, kGrid + "%r = \"stablehlo.reduce_window\"(%x, %zero) " + kAdd + "{" +
                               attributes + "} : (<2x3xi32>, <i32>) -> <" + type + ">");
  };
  const std::string row = "window_dimensions = array<i64: 1, 3>, padding = ";
  CHECK(windows("2x3xi32", row + "dense<[[0, 0], [2, 0]]> : <2x2xi64>") ==
        Numbers{1, 3, 6, 4, 9, 15});
  CHECK(windows("2x3xi32", row + "dense<[[0, 0], [0, 2]]> : <2x2xi64>") ==
        Numbers{6, 5, 3, 15, 11, 6});
  CHECK(windows("2x3xi32", row + "dense<[[0, 0], [1, 1]]> : <2x2xi64>") ==
        Numbers{3, 6, 5, 9, 15, 11});
  CHECK(windows("1x1xi32",
                "window_dimensions = array<i64: 2, 2>, window_dilations = array<i64: 1, 2>") ==
        Numbers{14});
}

TEST_CASE("a batched product contracts the dimensions that it names") {
  CHECK(result_of(
            "3xi32",
            kGrid +
                R"(%r = .dot_general %x, %x, batching_dims = [1] x [1], contracting_dims = [0] x [0]
                                      : (<2x3xi32>, <2x3xi32>) -> <3xi32>)") ==
        Numbers{17, 29, 45});
}

TEST_CASE("a sort follows its comparator's keys, and refuses any other comparator") {
  const auto sorted = [](const std::string& last) {
    return result_of("4xi32", let("k", "[1.0, -0.0, 1.0, 0.0]", "4xf32") +
                                  let("v", "[5, -6, 7, 8]", "4xi32") + R"(
        %s, %r = "stablehlo.sort"(%k, %v) ({ ^bb0(%a: <f32>, %b: <f32>, %c: <i32>, %d: <i32>):
          %less = .compare LT, %a, %b : (<f32>, <f32>) -> <i1>
          %same = .compare EQ, %a, %b : (<f32>, <f32>) -> <i1>
          %next = .compare )" + last +
                                  R"(, %c, %d : (<i32>, <i32>) -> <i1>
          %tie = .and %same, %next : <i1>
          %before = .or %less, %tie : <i1>
          stablehlo.return %before : <i1> }) : (<4xf32>, <4xi32>) -> (<4xf32>, <4xi32>))");
  };
  CHECK(sorted("GT") == Numbers{8, -6, 7, 5});
  CHECK_THROWS_WITH(sorted("NE"), has("stablehlo.sort: its comparator must compare keys"));
  CHECK(result_of("2xi32", let("x", "[3, 9, -1, 9]", "4xi32") +
                               "%v, %r = chlo.top_k(%x, k = 2) : <4xi32> -> (<2xi32>, <2xi32>)") ==
        Numbers{1, 3});
}

TEST_CASE("a loop gives the same whether it is unrolled, counted or neither") {
  CHECK(counted(1, "LT", 4, 1) == Numbers{400 + 6});
  CHECK(counted(-3, "LT", 21, 1) == Numbers{2100 + 204});
  CHECK(counted(20, "GT", 0, -1) == Numbers{0 + 210});
  CHECK(counted(0, "LE", 30, 3) == Numbers{3300 + 165});
  CHECK(counted(5, "LT", 2, 1) == Numbers{500});
}

TEST_CASE("a loop in a branch that is not taken does not run") {
  const std::string text = module_of("i32", R"(
      %r = "stablehlo.case"(%k) ({
        %w = stablehlo.while(%i = %k) : tensor<i32>
        cond { %go = stablehlo.compare NE, %i, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>
               %always = stablehlo.not %go : tensor<i1>
               stablehlo.return %always : tensor<i1> }
        do { %j = stablehlo.abs %k : tensor<i32>
             stablehlo.return %j : tensor<i32> }
        stablehlo.return %w : tensor<i32>
      }, {
        stablehlo.return %k : tensor<i32>
      }) : (tensor<i32>) -> tensor<i32>)",
                                     "%k: tensor<i32>");
  CHECK(run_module(text, {7}).item<int>() == 7);
  CHECK(run_module(text, {-2}).item<int>() == -2);
}

TEST_CASE("the region of a reduce may call maths functions") {
  const Numbers total = result_of(
      "f64", let("x", "[3.0, 1.0, 2.0]", "3xf64") + let("least", "0xFFF0000000000000", "f64") + R"(
      %r = "stablehlo.reduce"(%x, %least) ({ ^bb0(%a: <f64>, %b: <f64>):
        %p = .exponential %a : <f64>
        %q = .exponential %b : <f64>
        %sum = .add %p, %q : <f64>
        %c = .log %sum : <f64>
        stablehlo.return %c : <f64> }) {dimensions = array<i64: 0>} : (<3xf64>, <f64>) -> <f64>)");
  CHECK(std::abs(total.at(0) - std::log(std::exp(3.0) + std::exp(1.0) + std::exp(2.0))) < 1e-14);
}

TEST_CASE("a sort's key may be a maths function, or a constant") {
  // `keys` makes %p of %a and %q of %b.
  const auto sorted_by = [](const std::string& type, const std::string& keys) {
    return result_of("3xf32", let("x", "[3.0, 1.0, 2.0]", "3xf32") + let("zero", "0", "i32") + R"(
        %r = "stablehlo.sort"(%x) ({ ^bb0(%a: <f32>, %b: <f32>): )" +
                                  keys + "\n%c = .compare LT, %p, %q : (<" + type + ">, <" + type +
                                  R"(>) -> <i1>
        stablehlo.return %c : <i1> }) {dimension = 0 : i64} : (<3xf32>) -> <3xf32>)");
  };
  CHECK(sorted_by("f32", "%p = .exponential %a : <f32>\n%q = .exponential %b : <f32>") ==
        Numbers{1, 2, 3});
  CHECK(sorted_by("i32", R"(%i = .convert %a : (<f32>) -> <i32>
                            %j = .convert %b : (<f32>) -> <i32>
                            %p = .multiply %i, %zero : <i32>
                            %q = .multiply %j, %zero : <i32>)") == Numbers{3, 1, 2});
}
