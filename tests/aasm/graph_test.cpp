#include "aasm/graph/structure.h"
#include "support/catch.h"

using namespace catenc;
using namespace catenc::aasm;

TEST_CASE("building a node twice, in either operand order, gives one node") {
  Graph graph;
  const Value seed{&graph, graph.make(Op::Seed, DType::U64, {})};
  const Value counter{&graph, graph.make(Op::Counter, DType::U64, {})};
  CHECK((seed + counter).id == (counter + seed).id);
  CHECK((seed - counter).id != (counter - seed).id);
  CHECK((3 + seed).operand(1).constant_value() == Bits{3});
}

TEST_CASE("a view varies with the axes of its indices, not with those it binds") {
  Graph graph;
  const Value i = axis(0, constant(graph, DType::I64, 8));
  const Value j = axis(1, constant(graph, DType::I64, 4));
  const Value view = at(i * i, std::vector<Binding>{{i, j * 2}});
  CHECK(graph.axes(view.id) == Nodes{j.id});
  CHECK(graph.axes((view + i).id) == Nodes{j.id, i.id});
}
