#include <algorithm>
#include <filesystem>

#include "aasm/fold/fold.h"
#include "aasm/graph/walk.h"
#include "kernels.h"
#include "support/matchers.h"
#include "support/paths.h"
#include "support/run.h"

using namespace catenc;
using namespace catenc::aasm;
using namespace catenc::test::caten;
using enum DType;
using test::has;

TEST_CASE("Caten arithmetic is C's") {
  CHECK(value_of("1 + 2 * 3 - 4") == 3);
  CHECK(value_of("IDIV(-7 2)") == -3);
  CHECK(value_of("IDIV(-8 2)") == -4);
  CHECK(value_of("IDIV(-1 2)") == 0);
  CHECK(value_of("idiv(7, -2)") == -3);
  CHECK(value_of("-7 % 2") == -1);
  CHECK(value_of("7 / 2.0") == 3.5);
  CHECK(value_of("(uint32)0 - 1") == 4294967295);
  CHECK(value_of("(uint32)0 - 4294967295") == -4294967295.0);
  CHECK(value_of("(uint8)200 + (uint8)100") == 300);
  CHECK(value_of("(uint32)1 > -1") == 0);
  CHECK(value_of("16777216.0 + 1") == 16777216);
  CHECK(value_of("(float64)16777216.0 + 1") == 16777217);
  CHECK(value_of("1 or 6 xor 12 AND 5") == 3);
  CHECK(value_of("(1 < 2) + (2 >= 2) + !0") == 3);
  CHECK(value_of("1 > 2 ? 10 : 2 == 2 ? 2.5 : 30") == 2.5);
  CHECK(value_of("MAX(2, min(7.5, 9)) + sqrt(4.0)") == 9.5);
}

TEST_CASE("header lines, comments, case, a byte order mark and CRLF make no difference") {
  CHECK(run("\xEF\xBB\xBF* (1/1) FUSED_X\r\n\r\n=====> Lowering to blueprint\r\n{\r\n"
            "  Val_1 = 4; // four\r\n  OUT[0] = IDIV(VAL_1 (val_1-2));\r\n} // end")
            .numbers == Numbers{2});
}

TEST_CASE("names that are read before they are written are the parameters") {
  const auto parameters =
      read("{ t = Scale; for (int i=0;(i<N);i+=1) { o[i] = x[i]*t + n; } p[0] = o[0]; }")
          ->parameters();
  REQUIRE(std::ranges::count(parameters, true, &front::Parameter::is_listed) == 3);
  CHECK(parameters[0].name == "Scale");
  CHECK(parameters[1].name == "N");
  CHECK(parameters[2].name == "x");
}

TEST_CASE("a matrix product with symbolic sizes has the shape of its loops") {
  const std::string outer = "{ parallel for (int i=0;(i<M);i+=1) { for (int j=0;(j<N);j+=1) {";
  const std::string term = "(a[((3*i)+k)]*b[((N*k)+j)])";
  const std::vector<Given> given{{"m", I64, {2}},
                                 {"N", I64, {2}},
                                 {"a", F32, {1, 2, 3, 4, 5, 6}, {2, 3}},
                                 {"b", F32, {1, 0, 0, 1, 2, 2}, {6}}};
  for (const std::string& inner :
       {"s = 0.0; for (int k=0;(k<3);k+=1) { s = (s+" + term + "); } c[N*i+j] = s;",
        "c[N*i+j] = 0.0; for (int k=0;k<=2;k++) { c[N*i+j] = c[N*i+j]+" + term + "; }"}) {
    const Ran ran = run(outer + inner + "}}}", given);
    CHECK(ran.numbers == Numbers{7, 8, 16, 17});
    CHECK(ran.shape == Shape{2, 2});
  }
}

TEST_CASE("a store may transpose, stride, collide or append") {
  const Ran transposed =
      run("{ for (int i=0;i<2;i++) { for (int j=0;j<3;j++) { o[2*j+i] = 10*i+j; } } }");
  CHECK(transposed.numbers == Numbers{0, 10, 1, 11, 2, 12});
  CHECK(transposed.shape == Shape{3, 2});
  CHECK(run("{ for (int i=1;i<6;i+=2) { o[i] = i; } }").numbers == Numbers{0, 1, 0, 3, 0, 5});
  CHECK(run("{ for (int i=0;i<3;i++) { o[2-i] = i; } }").numbers == Numbers{2, 1, 0});
  CHECK(run("{ for (int i=0;i<2;i++) { for (int j=0;j<2;j++) { o[i+j] = 10*i+j; } } }").numbers ==
        Numbers{0, 10, 11});
  CHECK(run("{ for (int i=0;i<2;i++) { o[i] = 7; } for (int i=0;i<n;i++) { o[i+2] = i; } }",
            {{"n", I64, {3}}})
            .numbers == Numbers{7, 7, 0, 1, 2});
  CHECK(run("{ for (int i=0;i<n;i++) { o[i] = i; } }", {{"n", I64, {-3}}}).numbers.empty());
}

TEST_CASE("a later loop or kernel reads what an earlier one stored") {
  CHECK(run("* (1/2) A\n{ for (int i=0;i<3;i++) { t[i] = i*i; } }\n* (2/2) B\n{ for (int "
            "i=0;i<3;i++) { o[i] = t[2-i]; } }")
            .numbers == Numbers{4, 1, 0});
  CHECK(run("{ for (int i=0;i<2;i++) { for (int j=0;j<2;j++) { t[2*i+j] = i+j; }"
            " for (int j=0;j<2;j++) { o[2*i+j] = t[2*i+j]*3; } } }")
            .numbers == Numbers{0, 3, 3, 6});
}

TEST_CASE(
    "an array that is read and then stored to keeps its shape, its type and its other elements") {
  const Ran ran =
      run("{ for (int i=0;i<3;i++) { x[i] = x[i]*1.5; } }", {{"x", I32, {1, 2, 3, 4}, {2, 2}}});
  CHECK(ran.numbers == Numbers{1, 3, 4, 4});
  CHECK(ran.shape == Shape{2, 2});
}

TEST_CASE("the counter is the low word of the generator's") {
  const Ran ran =
      run("{ _rng_counter[0] = _RNG_COUNTER[0]+3; o[0] = _rng_counter[0]; }", {}, 0x5FFFFFFFF);
  CHECK(ran.numbers == Numbers{2});
  CHECK(ran.counter == 0x500000002);
}

TEST_CASE("an index out of range fails the call, unless its arm of ?: is not taken") {
  const std::vector<Given> x{{"x", F32, {1, 2}, {2}}};
  CHECK(run("{ for (int i=0;i<4;i++) { o[i] = (i>0 and i<3) ? x[i-1] : 0.0; } }", x).numbers ==
        Numbers{0, 1, 2, 0});
  CHECK_THROWS_WITH(run("{ for (int i=0;i<3;i++) {\n o[i] = x[i]; } }", x),
                    has("k.blueprint:2:9: error: this index is outside the 2 elements of x"));
  CHECK_THROWS_WITH(run("{ s = 0.0; for (int i=0;i<2;i++) { s = s + x[i-1]; } o[0] = s; }", x),
                    has(":1:44: error: this index"));
  CHECK_THROWS_WITH(run("{ o[-1] = 1; }"), has("outside"));
}

TEST_CASE("a kernel that cannot be read or run gets an error at its place") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1:1: error: expected '{' to open a kernel, but the text ends"},
      {"{ o[0] = 1 }", "1:12: error: expected ';', not '}'"},
      {"{ o[0] = 1;", "expected a statement or '}', but the text ends"},
      {"{ o[0] = −1; }", "1:10: error: this is a Unicode minus sign"},
      {"{ o[0] = 1 & 2; }", "write and, or, xor"},
      {"{ o[0] = 1.0 and 2; }", "1:14: error: this takes integers, not f32 and i32"},
      {"{ o[0] = IDIV(1.0 2); }", "this takes integers"},
      {"{ o[0] = cosh(1.0); }", "unknown function 'cosh'"},
      {"{ o[0] = 12ab; }", "not a decimal number"},
      {"{ o[0] = 99999999999999999999; }", "out of the range of uint64"},
      {"{ o[0.5] = 1; }", "cast it to an integer"},
      {"{ o[0] = n; }", "n needs a number; pass one as n=VALUE"},
      {"{ a = 1; o[0] = a[0]; }", "a is a number, so it takes no index"},
      {"{ a = 1; }", "stores to no array"},
      {"{ o[0] = _rng_counter[1]; }", "its index must be 0"},
      {"{ for (int i=0;i<2;i+=0) { o[i] = 1; } }", "step must be a positive int"},
      {"{ for (int i=0;i<2;i++) { i = 1; } }", "cannot be assigned"},
      {"{ for (int i=0;i<2;i++) { t = i; } o[0] = t; }", "t ended with the loop that set it"},
      {"{ k = 2; for (int i=0;i<k;i++) { k = 1; o[i] = 1; } }", "must not change its own limit"},
      {"{ for (int i=2;0<i;i++) { o[i] = 1; } }", "its condition is i<LIMIT"},
      {"{ k = 0; for (int i=0;i<2;i++) { o[k] = 1; k = k+i; } }", "pass the array to store into"},
      {"{ if (1<2) { k = 1; } o[0] = k; }", "k ended with the loop that set it, or the if"},
      {"{ k = 1; if (1<2) { int32 k = 2; } o[0] = k; }", "cannot be declared again"},
      {"{ o[0][1] = 1; }", "pass an array of 2 axes"},
      {"{ o[1] = 1; p[0] = o[?]; }", "Caten printed no index for o"},
      {"{ o[0] = blockIdx.x; }", "rewritten for a GPU's grid"},
      {"{ o[0] = 1.0d400; }", "out of the range of float64"},
      {"{ o[0] = #.pi; }", "not a decimal number"},
      {"{ o[0] = (2.0*t); }", "t needs a number"},
      {repeated("{\n", 100000), "blocks nest at most 200 deep"},
      {"{ o[0] = " + repeated("(", 100000), "nests at most 200 deep"},
      {"{" + repeated("for (int i=0;i<2;i++) {", 100), "loops nest at most 16 deep"},
      {std::string(1'000'001, ' '), "the limit is 1 MB"},
      {"{ x = (int)_rng_counter[0]; o[0] = x" + repeated("%x", 300'000) + "; }",
       "over 1000000 nodes"},
  };
  for (const auto& [text, message] : cases) CHECK_THROWS_WITH(run(text), has(message));
  CHECK_THROWS_WITH(run("{ o[0] = n; }", {{"n", I64, {3e9}}}),
                    has("n is 3000000000, which does not fit an int"));
}

TEST_CASE("a sum of 20,000 terms needs no deep stack") {
  CHECK(value_of("0" + repeated("+1", 20000)) == 20000);
}

TEST_CASE("Caten's rand(3, 3) gives its published values in both modes, and folds to the cipher") {
  const std::string path = test::source_path("../shared/caten/rand_3x3.blueprint");
  if (!std::filesystem::exists(path)) {
    WARN("SKIPPED: Caten's kernel is not at " << path);
    return;
  }
  const Program program = read(test::read_file(path))->trace({}, {});
  const auto gives = [](const Program& folded, std::uint64_t counter,
                        const std::vector<float>& expected) {
    const test::Outcome outcome = test::run(folded, {}, 0, counter);
    CHECK(numbers(folded, outcome) == Numbers(expected.begin(), expected.end()));
    CHECK(outcome.counter == counter + 9);
  };
  FoldLog log;
  const Program exact = fold(program, FloatShifts::Exact, log);
  gives(exact, 0,
        {0.622302711F, 0.43245995F, 0.759366393F, 0.777698994F, 0.569231927F, 0.929764986F,
         0.547151923F, 0.0905278698F, 0.395513415F});
  gives(exact, 9,
        {0.38139236F, 0.788554907F, 0.907692194F, 0.561789453F, 0.49545449F, 0.108227231F,
         0.34952271F, 0.805653691F, 0.446315169F});
  const Program intent = fold(program, FloatShifts::Intent, log);
  gives(intent, 0,
        {0.24896872F, 0.613266587F, 0.824858904F, 0.253057271F, 0.65951705F, 0.743013322F,
         0.836187184F, 0.556643724F, 0.297889978F});
  gives(intent, 9,
        {0.3595936F, 0.51267451F, 0.515017986F, 0.816067696F, 0.0078605311F, 0.754915059F,
         0.217320368F, 0.276902437F, 0.901689351F});

  const Graph& graph = *intent.graph;
  std::map<std::string, int> loop;
  for (const NodeId id : reachable(graph, Nodes{intent.outputs[0].value})) {
    if (!is_elementwise(graph.op(id)) || graph.free(id).empty()) continue;
    ++loop[std::string(name(graph.op(id))) + " " + std::string(name(graph.type(id)))];
  }
  CHECK(loop == std::map<std::string, int>{{"cast u32", 1},
                                           {"add u32", 28},
                                           {"rotl u32", 20},
                                           {"xor u32", 20},
                                           {"cast f32", 1},
                                           {"mul f32", 1}});
}

TEST_CASE("an array's shape follows from bounds and offsets that take algebra") {
  const Ran cancelled =
      run("{ for (int i=0; i<3; i+=1) { y[i + (k[0] - k[0])] = i; } }", {{"k", I32, {2}, {1}}});
  CHECK(cancelled.numbers == Numbers{0, 1, 2});
  const Ran once =
      run("{ for (int i=0; i<k-k+1; i+=1) { for (int j=0; j<3; j+=1) { y[i*3+j] = j; } } }",
          {{"k", I32, {2}}});
  CHECK(once.shape == Shape{3});
}
