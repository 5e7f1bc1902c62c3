#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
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

TEST_CASE("a view names the parts that a loop was built from, and refuses another node") {
  Graph graph;
  const Value count = constant(graph, DType::I64, 5);
  const Value step = new_step(count);
  const Value go = carried(step, 0, DType::Bool, {});
  const Value total = carried(step, 1, DType::I64, {});
  const std::vector<Carry> carries{{go, like(go, 1), go}, {total, like(total, 7), total + step}};
  const ResultNode result(close_loop(step, carries)[1]);
  CHECK(result.member() == 1);

  const LoopNode loop(graph, result.tuple());
  CHECK(loop.count() == count.id);
  CHECK(loop.go().carried == go.id);
  CHECK(loop.carries().size() == 2);
  CHECK(loop.carries()[1].init == like(total, 7).id);
  CHECK(loop.carries()[1].next == (total + step).id);

  CHECK(!match<AtNode>(graph, loop.id()));
  CHECK_THROWS_WITH(AtNode(graph, loop.id()), "loop was read as at");
}

TEST_CASE("a walk meets each node once, at any depth, and goes only where it is sent") {
  Graph graph;
  Values chain{{&graph, graph.make(Op::Seed, DType::U64, {})}};
  while (chain.size() < 200'000) chain.push_back(chain.back() * chain.back());
  const Nodes all = ids(chain);
  const NodeSpan top = NodeSpan(all).last(1);
  CHECK(std::ranges::equal(reachable(graph, top), all));

  const NodeId barrier = all[all.size() - 4];
  const Nodes above = reachable_while(graph, top, [&](NodeId id) { return id != barrier; });
  CHECK(std::ranges::equal(above, NodeSpan(all).last(3)));
}

TEST_CASE(
    "a scalar is known before launch unless it needs a draw, a carried value or a long loop") {
  Graph graph;
  const Value n{&graph, graph.make(Op::Param, DType::I64, {}, 0)};
  const Value seed{&graph, graph.make(Op::Seed, DType::U64, {})};
  CHECK(known_before_launch(n * n + new_step(n)));
  CHECK(!known_before_launch(n + cast(seed, DType::I64)));
  CHECK(!known_before_launch(n + axis(0, n)));

  const auto total_of = [&](Value step, Value term) {
    const Value go = carried(step, 0, DType::Bool, {});
    const Value total = carried(step, 1, DType::I64, {});
    CHECK(!known_before_launch(total + 1));
    const std::vector<Carry> carries{{go, like(go, 1), go}, {total, n, total + term}};
    return close_loop(step, carries)[1];
  };
  const Value outer = new_step(like(n, 3));
  CHECK(known_before_launch(total_of(new_step(like(n, 5)), outer)));
  CHECK(!known_before_launch(total_of(new_step(like(n, 5)), carried(outer, 1, DType::I64, {}))));
  CHECK(!known_before_launch(total_of(new_step(like(n, 5000)), n)));
  CHECK(!known_before_launch(total_of(new_step(n), n)));
}

// A walk for each question would visit 10^11 nodes.
TEST_CASE("every size in a long chain can be asked whether it is known before launch") {
  Graph graph;
  Values sizes{{&graph, graph.make(Op::Param, DType::I64, {}, 0)}};
  while (sizes.size() < 300'000) sizes.push_back(max(sizes.back() - 1, 0));
  CHECK(std::ranges::all_of(sizes, known_before_launch));
}
