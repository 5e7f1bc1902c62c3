#include "modules.h"

using namespace catenc;
using namespace catenc::test;

namespace {

using Numbers = std::vector<double>;

Numbers constant(const std::string& value, const std::string& type, const std::string& after = "") {
  const std::string line = "%r = stablehlo.constant " + value + " : tensor<" + type + ">";
  return run_module(module_of(type, line) + after).to_vector<double>();
}

// The first line of the error.
std::string refusal(const std::string& text, const Arguments& arguments = {}) {
  try {
    run_module(text, arguments);
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }
  return "no error";
}

// Of a line that may use %x, a tensor<2xf32>.
std::string refusal_of_line(const std::string& line) {
  return refusal(module_of("2xf32", "%x = stablehlo.iota dim = 0 : tensor<2xf32>\n" + line));
}

}  // namespace

TEST_CASE("a dense constant may be spelled in every way that MLIR prints it") {
  CHECK(constant("dense<-1.5e+01>", "2xf32") == Numbers{-15, -15});
  CHECK(constant("dense<[[1, -2], [0x7F, 255]]>", "2x2xi8") == Numbers{1, -2, 127, -1});
  CHECK(constant("dense<[0xFF800000, 2.]>", "2xf32") == Numbers{-INFINITY, 2});
  CHECK(constant("dense<0x3FC0>", "bf16") == Numbers{1.5});
  CHECK(constant("dense<[true, false]>", "2xi1") == Numbers{1, 0});
  CHECK(constant("dense<\"0x0000803F000000C0\">", "2xf32") == Numbers{1, -2});
  CHECK(constant("dense<\"0x0201\">", "3xui16") == Numbers{258, 258, 258});
  CHECK(constant("dense<\"0x0501\">", "9xi1") == Numbers{1, 0, 1, 0, 0, 0, 0, 0, 1});
  CHECK(constant("dense<\"0x010001\">", "3xi1") == Numbers{1, 0, 1});
  CHECK(constant("dense<>", "0x3xf32").empty());
  CHECK(constant("dense<[[], []]>", "2x0xf32").empty());
  CHECK(
      constant(
          "dense_resource<w>", "2xui8",
          R"({-# dialect_resources: {builtin: {v: "0x01000000FFFF", w: "0x010000000709"}} #-})") ==
      Numbers{7, 9});
}

TEST_CASE("the generic form, attributes, locations and comments are read") {
  const std::string text =
      "\xEF\xBB\xBF#a = loc(\"f.py\":1:2 to :9)\r\n"
      R"mlir(
"builtin.module"() <{sym_name = "m"}> ({
  "sdy.mesh"() <{mesh = #sdy.mesh<[]>, sym_name = "empty"}> : () -> ()
  "func.func"() <{arg_attrs = [{}], function_type = (tensor<2x3xi32>) -> tensor<2xi32>, sym_name = "main"}> ({
  ^bb0(%x: tensor<2x3xi32> loc("x")):  // a comment with a brace }
    %0 = "stablehlo.constant"() {value = dense<10> : tensor<i32>} : () -> tensor<i32> loc(#a)
    %1 = "stablehlo.reduce"(%x, %0) ({
    ^bb0(%p: tensor<i32>, %q: tensor<i32>):
      %s = stablehlo.add %p, %q {mhlo.sharding = "{replicated}, \"}", flag} : tensor<i32>
      "stablehlo.return"(%s) : (tensor<i32>) -> ()
    }) {dimensions = dense<1> : tensor<1xi64>} : (tensor<2x3xi32>, tensor<i32>) -> tensor<2xi32>
    %2 = "stablehlo.reverse"(%1) <{dimensions = array<i64: 0>}> : (tensor<2xi32>) -> tensor<2xi32>
    "func.return"(%2) : (tensor<2xi32>) -> () loc(callsite(#a at fused["g(", #b]))
  }) : () -> ()
}) {mhlo.num_replicas = 1 : i32} : () -> ()
#b = loc(unknown))mlir";
  const Array x = Array::of<std::int32_t>({1, 2, 3, 4, 5, 6}, {2, 3});
  CHECK(run_module(text, {x}).to_vector<double>() == Numbers{25, 16});
}

TEST_CASE("an error gives the line, the column and the operation") {
  CHECK(refusal_of_line("%r = stablehlo.fft %x, type = FFT") ==
        "<text>:3:6: error: stablehlo.fft: this operation is not supported");
  CHECK(refusal_of_line("%r = stablehlo.abs %x : tensor<?xf32>") ==
        "<text>:3:32: error: stablehlo.abs: dynamic shapes are not supported; export with fixed "
        "sizes");
  CHECK(refusal_of_line("%r = stablehlo.add %x, %x : tensor<2xi32>") ==
        "<text>:3:6: error: stablehlo.add: operand 0 is a tensor<2xf32>, but tensor<2xi32> is "
        "stated");
  CHECK(refusal_of_line("%r = stablehlo.and %x, %x : tensor<2xf32>") ==
        "<text>:3:6: error: stablehlo.and: it takes integers or i1, not tensor<2xf32>");
  CHECK(refusal_of_line("%r = stablehlo.abs %y : tensor<2xf32>") ==
        "<text>:3:20: error: stablehlo.abs: %y is not defined");
  CHECK(refusal("func.func @main() {\n  %0 = stablehlo.iota dim = 0 : tens") ==
        "<text>:2:37: error: stablehlo.iota: expected a tensor type, but the file ends here");
}

TEST_CASE("what is malformed is refused before it can be misread") {
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"%r = stablehlo.constant dense<[1.0]> : tensor<2xf32>", "has 1 items"},
      {"%r = stablehlo.constant dense<−1.0> : tensor<2xf32>", "Unicode minus"},
      {"%r = “stablehlo.abs”(%x)", "curly quote"},
      {"%r = stablehlo.constant dense<256> : tensor<ui8>", "256 is not a value of type ui8"},
      {"%r = stablehlo.constant dense<-1> : tensor<ui8>", "-1 is not a value of type ui8"},
      {"%r = stablehlo.constant dense<\"0x00\"> : tensor<2xf32>", "has 1 bytes"},
      {"%r = stablehlo.constant dense_resource<__elided__> : tensor<2xf32>", "not in the file"},
      {"%r = stablehlo.abs %x : tensor<2xcomplex<f32>>", "complex is not supported"},
      {"%r = stablehlo.abs %x : tensor<99999999x99999999xf32>", "2^48 elements"},
      {"%x = stablehlo.abs %x : tensor<2xf32>", "%x is defined twice"},
      {"%r = stablehlo.abs %x#1 : tensor<2xf32>", "%x has only 1 results"},
      {"%r = stablehlo.add %x : tensor<2xf32>", "it takes 2 operands"},
      {"%r = stablehlo.slice %x [1:3] : tensor<2xf32>", "1:3:1 is not a range"},
      {"%r = stablehlo.slice %x [0:1] : tensor<2xf32>", "result 0 is a tensor<1xf32>"},
      {"%r = stablehlo.transpose %x, dims = [1] : tensor<2xf32>", "distinct dimensions"},
      {"%r = stablehlo.custom_call @lapack(%x) : tensor<2xf32>", "@lapack is not supported"},
      {"%r = call @other() : () -> tensor<2xf32>", "there is no function @other"},
      {"%r = call @main() : () -> tensor<2xf32>", "recursion is not supported"},
      {"%r = stablehlo.abs %x {a = " + std::string(1000, '[') + "}", "nest more than 200 deep"},
  }));
  CHECK_THAT(refusal_of_line(line), has(message));
}

TEST_CASE("a module that inlines to a vast size is refused") {
  std::string text =
      "func.func @f0() { return }\nfunc.func @main() { call @f40() : () -> () return }\n";
  for (int k = 1; k <= 40; ++k) {
    const std::string call = "call @f" + std::to_string(k - 1) + "() : () -> ()\n";
    text.append("func.func @f" + std::to_string(k) + "() {").append(call).append(call) +=
        "return }\n";
  }
  CHECK_THAT(refusal(text), has("inlined, it has over 250000 operations"));
}

TEST_CASE("a module of too many operations is refused as it is read") {
  std::string text = "func.func @main() {\n";
  for (int k = 0; k <= 250'000; ++k) text += "call @f() : () -> ()\n";
  CHECK_THAT(refusal(text), has(":250002:1: error: func.call: the module is too large"));
}

TEST_CASE("arguments must have the declared types, with any strides") {
  const std::string text =
      module_of("2x3xf32", "%r = stablehlo.negate %x : tensor<2x3xf32>", "%x: tensor<2x3xf32>");
  std::vector<float> data{1, 2, 3, 4, 5, 6};
  CHECK(run_module(text, {Array::view(data.data(), {2, 3}, {1, 2})}).to_vector<double>() ==
        Numbers{-1, -3, -5, -2, -4, -6});
  CHECK(refusal(text, {Array::zeros({3, 2})}) ==
        "<text>:1:1: error: func.func: arg0 of @main is a tensor<2x3xf32>, but was given shape (3, "
        "2)");
  CHECK_THAT(refusal(text, {Array::zeros({2, 3}, DType::F64)}), has("an array of f64 with 2 axes"));
  CHECK_THAT(refusal(text, {1.0}), has("was given a number"));
  CHECK_THAT(refusal(text), has("@main needs arg0"));

  const std::string scalar = module_of("ui64", "", "%r: tensor<ui64>");
  CHECK(run_module(scalar, {1e6}).item<int>() == 1'000'000);
  CHECK_THAT(refusal(scalar, {-1}), has("was given -1"));
  CHECK_THAT(refusal(scalar, {0.5}), has("was given 0.5"));
}
