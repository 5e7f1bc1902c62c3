// Loops and branches give what running their statements in order gives, and stay parallel where
// they can. tests/python/test_caten.py has random ones.
#include <fmt/format.h>

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "kernels.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test::caten;
using enum DType;
using test::has;

namespace {

struct Form {
  int loops = 0;
  std::size_t most_axes = 0;  // of any carried value
  Bits longest_axis = 0;
};

// Of the folded graph, for a kernel with one parameter, the array x.
Form form_of(const std::string& text) {
  const std::vector<Input> inputs{{"x", F32, true, {false}}};
  aasm::FoldLog log;
  const aasm::Program program = fold(read(text)->trace(inputs, {}), aasm::FloatShifts::Exact, log);
  const aasm::Graph& graph = *program.graph;
  Form form;
  for (const aasm::NodeId id : reachable(graph, roots(program))) {
    form.loops += static_cast<int>(graph.op(id) == aasm::Op::Loop);
    if (graph.op(id) == aasm::Op::Carried)
      form.most_axes = std::max(form.most_axes, graph.axes(id).size());
    if (const auto axis = aasm::match<aasm::AxisNode>(graph, id))
      form.longest_axis =
          std::max(form.longest_axis, graph.constant_value(axis->extent()).value_or(0));
  }
  return form;
}

}  // namespace

TEST_CASE("a branch masks its stores, its assignments and its checks") {
  const std::string text = "{ for (int i=0;(i<3);i+=1) { if ((i<2)) { y[i] = 1.0; } // endif\n } }";
  CHECK(run(text).numbers == Numbers{1, 1, 0});
  CHECK(run(text, {{"y", F32, {7, 8, 9}, {3}}}).numbers == Numbers{1, 1, 9});
  CHECK(run("{ for (int i=0;i<3;i++) { v = 5; if (i<2) v = x[i]; else v = v+1; y[i] = v; } }",
            {{"x", I32, {1, 2}, {2}}})
            .numbers == Numbers{1, 2, 6});
}

TEST_CASE("a loop may both carry and store") {
  const std::vector<Given> x{{"x", F32, {1, 2}, {2}}};
  const std::string sum =
      "{ s = 0.0; for (int i=0;(i<2);i+=1) { y[i] = (x[i]*2.0); s = (s+y[i]); }";
  CHECK(run(sum + "}", x).numbers == Numbers{2, 4});
  CHECK(run(sum + " total[0] = s; }", x).numbers == Numbers{6});
  CHECK(run("{ s = 0; for (int i=0;i<4;i++) { s = s+i; o[i] = s; } }").numbers ==
        Numbers{0, 1, 3, 6});
}

TEST_CASE("a carried variable takes the type that its loop gives it") {
  CHECK(
      run("{ s = 0; for (int i=0;i<2;i++) { for (int j=0;j<2;j++) { s = (s+x[j]); } } o[0] = s; }",
          {{"x", I64, {0x1p40, 1}, {2}}})
          .numbers == Numbers{0x1p41 + 2});
}

TEST_CASE("an iteration may read what an earlier one stored") {
  CHECK(run("{ o[0] = 1; for (int i=1;i<4;i++) { o[i] = o[i-1]*2; } }").numbers ==
        Numbers{1, 2, 4, 8});
  CHECK(run("{ for (int i=0;i<4;i+=2) { o[i] = 1; o[i+1] = 2; } }").numbers == Numbers{1, 2, 1, 2});
  const Ran pascal =
      run("{ for (int i=0;i<3;i++) { for (int j=0;j<3;j++) { o[3*i+j] = 1;"
          " if (0<i and 0<j) { o[3*i+j] = o[3*i+j-1]+o[3*i+j-3]; } } } }");
  CHECK(pascal.numbers == Numbers{1, 1, 1, 1, 2, 3, 1, 3, 6});
  CHECK(pascal.shape == Shape{3, 3});
}

TEST_CASE("a loop's bounds may depend on the loops around it, and on the data") {
  const Ran upper = run("{ for (int i=0;i<2;i++) { for (int j=i;j<2;j++) { o[2*i+j] = 7; } } }");
  CHECK(upper.numbers == Numbers{7, 7, 0, 7});
  CHECK(upper.shape == Shape{2, 2});
  CHECK(
      run("{ for (int i=0;i<5;i+=2) { for (int j=i;j<min(i+2, 5);j++) { o[j] = i; } } }").numbers ==
      Numbers{0, 0, 2, 2, 4});
  CHECK(run("{ for (int i=0;i<3;i++) { s = 0; for (int j=p[i];j<p[i+1];j++) { s = s+j; } o[i] = s; "
            "} }",
            {{"p", I32, {0, 3, 3, 5}, {4}}})
            .numbers == Numbers{3, 0, 7});
}

TEST_CASE("loops stay parallel where their stores allow it") {
  const Form softmax = form_of(
      "{ for (int i=0;i<9;i++) { s = 0.0; for (int j=0;j<8;j++) { y[8*i+j] = x[8*i+j]*2.0;"
      " s = s+y[8*i+j]; } for (int j=0;j<8;j++) { y[8*i+j] = y[8*i+j]/s; } } }");
  CHECK(softmax.loops == 1);
  CHECK(softmax.most_axes == 1);
  CHECK(form_of("{ for (int i=0;i<9;i++) { for (int j=0;j<i;j++) { y[9*i+j] = x[j]; } } }").loops ==
        0);
  CHECK(form_of("{ for (int i=0;i<9;i++) { x[2*i+1] = x[2*i+1]*2.0; } }").loops == 0);
  const Form tiled = form_of(
      "{ for (int i=0;i<999;i+=32) { s = 0.0;"
      " for (int j=i;j<min(i+32, 999);j++) { s = s+x[j]; y[j] = s; } } }");
  CHECK(tiled.most_axes == 2);
  CHECK(tiled.longest_axis <= 1024);
}

TEST_CASE("a nest that would be traced without end is refused") {
  std::string text = "{ s = 0;";
  for (char name = 'a'; name < 'a' + 16; ++name)
    text += fmt::format("for (int {0}=0;{0}<2;{0}++) {{", name);
  CHECK_THROWS_WITH(run(text + "s = s" + repeated("+0", 2000) + "; y[0] = s;" + repeated("}", 17)),
                    has("nest fewer of them") || has("over 1000000 nodes"));
}
