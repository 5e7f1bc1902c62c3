// What Caten's printer writes, where that is not C.
#include <limits>

#include "kernels.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test::caten;
using enum DType;
using test::has;

namespace {

// For x = 1, 2 and 3.
Ran over_x(const std::string& expression) {
  return run("{ for (int i=0;(i<3);i+=1) { y[i] = " + expression + "; } }",
             {{"x", F32, {1, 2, 3}, {3}}});
}

}  // namespace

TEST_CASE("literals are Lisp's") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  CHECK(value_of("0.1d0") == 0.1);
  CHECK(value_of("1.0D-300") == 1e-300);
  CHECK(value_of("0.1f0") == 0.1F);
  CHECK(value_of("-1.0e-5") == -1e-5F);
  CHECK(value_of("1.4012985e-45") == std::numeric_limits<float>::denorm_min());
  CHECK(value_of("(-9223372036854775808<0)") == 1);
  CHECK(value_of("#.sb-ext:single-float-negative-infinity") == -kInfinity);
  CHECK(value_of("(1.0+-(#.DOUBLE-FLOAT-POSITIVE-INFINITY))") == -kInfinity);
  CHECK(value_of("max(_negative_infinity, -1e++0)") == -kInfinity);
  CHECK(value_of("(0.1<_infinity) ? t : nil") == 1);
  CHECK(value_of("(T xor !(NIL))") == 0);
  for (const std::string nan : {"#<single-float quiet nan>", "_nan", "1d+-0 #| not-a-number |#"})
    CHECK(value_of("(" + nan + "!=" + nan + ")") == 1);
  CHECK(run("{ o[0] = t; }", {{"t", F64, {0.5}}}).numbers == Numbers{0.5});
}

TEST_CASE("the maths functions, and IDIV and MOD with any operand") {
  CHECK(over_x("exp2(x[i])").numbers == Numbers{2, 4, 8});
  CHECK(value_of("log2(8.0)") == 3);
  CHECK(value_of("sin(1.0)") == 0.84147096F);
  CHECK(over_x("MOD(i 2)").numbers == Numbers{0, 1, 0});
  CHECK(value_of("MOD(-7 -(4))") == -3);
  CHECK(value_of("IDIV((1<2) ? 9 : 5 (int64)(2<1) ? 1 : 4)") == 2);
}

TEST_CASE("1/(x) of a float is one operand where Caten could have printed it") {
  CHECK(value_of("(3.0*1/(7.0))") == 3.0F * (1 / 7.0F));
  CHECK(value_of("(float64)1/(7.0)") == 1 / 7.0F);
  CHECK(value_of("(3.0*1/((float32)7))") == 3.0F * (1 / 7.0F));
  CHECK(value_of("(3.0*1/(7))") == 3.0F / 7);
  CHECK(value_of("(float)1/(4)") == 0.25);
  CHECK(value_of("1/(float)4") == 0.25);
  CHECK(value_of("8*1/2") == 4);
  CHECK(value_of("8/4/2") == 1);
  CHECK(value_of("(7/2)") == 3);
  CHECK(value_of("0.0+3.0*1/(7.0)") == 3.0F * (1 / 7.0F));
  CHECK(value_of("3.0*1/(7.0)") == 3.0F / 7);
  CHECK(value_of("(3.0*-1/(7.0))") == -3.0F / 7);
}

TEST_CASE("a quotient of integers beside a float is truncated, with a remark") {
  for (const std::string text : {"(x[i]+1/2)", "(x[i]+-1/2)", "1/2*x[i]+x[i]"}) {
    const Ran ran = over_x(text);
    CHECK(ran.numbers == Numbers{1, 2, 3});
    CHECK_THAT(ran.remarks.at(0), has("this divides integers"));
  }
  for (const std::string text : {"x[i]*1/2", "(x[i]+(1/2))", "i+1/2"})
    CHECK(over_x(text).remarks.empty());
}

TEST_CASE("t is a parameter in its turn where it is a number") {
  for (const std::string text :
       {"{ a = t; b = a; y[0] = (b*k); }", "{ y[0] = (0<1) ? t : 2.0; z[0] = k; }"}) {
    const front::Parameter first = read(text)->parameters().at(0);
    CHECK(first.name == "t");
    CHECK(first.is_listed);
  }
  CHECK(run("{ a = t; y[0] = a ? 3 : 4; }").numbers == Numbers{3});
}

TEST_CASE("a choice with no brackets groups as Caten printed it") {
  const Ran sum = over_x("(10.0+(x[i]<2.0) ? 100.0 : 200.0)");
  CHECK(sum.numbers == Numbers{110, 210, 210});
  CHECK(sum.remarks.empty());
  const Ran bare = over_x("10.0+(x[i]<2.0) ? 100.0 : 200.0");
  CHECK(bare.numbers == sum.numbers);
  CHECK_THAT(bare.remarks.at(0), has("is grouped as Caten prints it"));
  const Ran product = over_x("((x[i]<2.0) ? 100.0 : 200.0*x[i])");
  CHECK(product.numbers == Numbers{100, 400, 600});
  CHECK_THAT(product.remarks.at(0), has("k.blueprint:1:49: this ?: is grouped as Caten prints it"));
  CHECK(over_x("((x[i]<2.0) ? 1.0 : 2.0+(x[i]<3.0) ? 10.0 : 20.0)").numbers == Numbers{11, 12, 22});
  CHECK(over_x("(int32)(x[i]<2.0) ? 1.5 : 2.5").numbers == Numbers{1, 2, 2});
  CHECK(over_x("(x[i]<2.0) ? nil : (x[i]<3.0) ? 1.0 : 2.0").numbers == Numbers{2, 1, 2});
  CHECK(over_x("-((x[i]<2.0) ? 1.0 : 2.0)").numbers == Numbers{-1, -2, -2});
}

TEST_CASE("a choice that Caten cannot have printed groups as in C") {
  CHECK(over_x("(x[i]<2.0 ? 5.0 : 6.0)").numbers == Numbers{5, 6, 6});
  CHECK(over_x("(x[i]<2.0) ? 5.0 : 6.0+x[i]").numbers == Numbers{5, 8, 9});
  CHECK(over_x("((0<i) and (i<2) ? 5 : 6)").numbers == Numbers{6, 5, 6});
  CHECK(over_x("(i%2 ? 5 : 6)").numbers == Numbers{6, 5, 6});
  CHECK(over_x("((x[i]<2.0) ? 5.0 : x[i]/2.0)").numbers == Numbers{5, 1, 1.5});
  const Ran leaky = over_x("((x[i]>2.0) ? x[i] : x[i]*0.5)");
  CHECK(leaky.numbers == Numbers{0.5, 1, 3});
  CHECK_THAT(leaky.remarks.at(0), has("is grouped as C does"));
}

TEST_CASE("a kernel that was written by hand groups as C does, unless it is in a log") {
  const std::string choice = "y[i] = ((i<1) ? 5 : i*10);";
  const std::string counted = "{ for (int i=0;(i<2);i++) { " + choice + " } }";
  const std::string subtracts = "{ n = (3-1); for (int i=0;(i<n);i+=1) { " + choice + " } }";
  for (const std::string& text : {counted, subtracts}) {
    CHECK(run(text).numbers == Numbers{5, 10});
    CHECK_THAT(run(text).remarks.at(0), has("is grouped as C does"));
    CHECK(run("=====> Lowering to blueprint\n" + text).numbers == Numbers{50, 10});
  }
  CHECK(over_x("i+i*-(((i<2) ? 5 : 1*10))").numbers == Numbers{0, -49, -18});
}

TEST_CASE("a choice that could mean two things is refused") {
  for (const std::string text : {"(i<1) ? (i<2) : (i<3) ? t : nil", "(bool)(i<1) ? 0.0 : 2.0",
                                 "2.0*x[i]+(x[i]<2.0) ? 1.0 : 2.0", "(10.0+x[i] ? 1.0 : 2.0)"})
    CHECK_THROWS_WITH(over_x(text), has("this ?: could mean two things"));
}

TEST_CASE("declarations, marks on loops, and bodies without braces") {
  CHECK(run("@coincident for (int i=0; i<3; i+=1)  [B0]\n"
            "  {\n uint8 k;\n k = (i+255); // expr\n"
            "    @reduction for (int j=0; j<2; j+=1) /* empty */ k = (k+j);\n"
            "    y[i] = k; // EXPR(STORE)\n  }\n")
            .numbers == Numbers{0, 1, 2});
}

TEST_CASE(
    "a loop's condition may be written with < and != alone, and its step may be a parameter") {
  for (const std::string condition :
       {"!((4<i))", "((i<4) or !((i!=4)))", "((i<9) and (i<(n+3)))", "(i<(0<n) ? 5 : 0)"}) {
    CHECK(
        run("{ for (int i=0;" + condition + ";i+=n) { y[i] = i; } }", {{"n", I64, {2}}}).numbers ==
        Numbers{0, 0, 2, 0, 4});
  }
  CHECK_THROWS_WITH(run("{ for (int i=0;i<4;i+=n) { y[i] = i; } }", {{"n", I64, {0}}}),
                    has("must be positive, and this is 0"));
}

TEST_CASE("an array may take an index for each axis, or ? if it has one element") {
  const std::vector<Given> given{{"a", I32, {1, 2, 3, 4, 5, 6}, {2, 3}}, {"s", I32, {10}, {1}}};
  CHECK(run("{ y[0] = (a[1][0]*s[?]); }", given).numbers == Numbers{40});
  CHECK_THROWS_WITH(run("{ y[0] = a[0][3]; }", given), has("this index is outside"));
}

TEST_CASE("a log runs each kernel once") {
  const std::string kernel = "{\n  y[0] = (y[0]+1);\n}\n";
  const std::string optimised = "=====> Optimized kernel\n" + kernel;
  const std::string lowered =
      "\x1B[34m* (1/2)\x1B[0m FUSED_A\n=====> Lowering to blueprint\n" + kernel;
  const std::vector<Given> y{{"y", I32, {0}, {1}}};
  CHECK(run("CATEN-USER> (proceed (!add a 1))\n"
            "[12:00:00, 1/01/2025 (GMT+0)] : JIT Compilation Start\n\n" +
                lowered +
                "=====> Lowering to Polyhedral IR\n=====> Auto Scheduler\n\n#<POLYHEDRAL-IR\n"
                "[Kernel]:\n{\n  T0(c0);\n}\n>\n" +
                optimised + "Compilation Time : 0.001(sec)\n" + lowered +
                "Compilation Time : 0.0(sec)\n[12:00:01, 1/01/2025 (GMT+0)] : Compiling ...\n"
                "{Tensor[float32] :shape (1) :id STC1\n   (2.0)\n  :requires-grad NIL}\n",
            y)
            .numbers == Numbers{2});
  CHECK(run(optimised, y).numbers == Numbers{1});
  const Ran skipped = run(lowered + "* (2/2) B\n=====> (Skipped) redirect to FUSED_A\n", y);
  CHECK_THAT(skipped.remarks.at(0), has(":7:1: Caten did not print this kernel"));
  CHECK_THROWS_WITH(run(lowered + "  y[0] = 5;\n}\n", y), has(":6:3: error: expected '{'"));
}

TEST_CASE("a log's kernel waits for the one that makes its input") {
  const std::string heading = "\n=====> Lowering to blueprint\n";
  const std::string log = heading + "{ val_3[0] = (val_2[0]*2); }" + heading +
                          "{ val_2[0] = (val_1[0]+1); }" + heading + "{ val_1[0] = 4; }";
  CHECK(run(log).numbers == Numbers{10});
  const std::string start = "\n[12:00:00, 1/01/2025 (GMT+0)] : JIT Compilation Start";
  CHECK_THAT(run(start + log + start + log).remarks.at(0), has("a second compilation begins here"));
}
