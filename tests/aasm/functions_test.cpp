#include <cmath>
#include <numbers>
#include <set>

#include "aasm/graph/constants.h"
#include "aasm/graph/expansion.h"
#include "aasm/graph/walk.h"
#include "aasm/maths/maths.h"
#include "support/catch.h"
#include "support/maths_program.h"

using namespace catenc;
using namespace catenc::aasm;

namespace {

std::ptrdiff_t count_nodes(const Graph& graph, NodeSpan roots, Op op) {
  return std::ranges::count(reachable(graph, roots), op, [&](NodeId id) { return graph.op(id); });
}

// What a formula in two f64 arguments gives at one point.
double at_point(const test::Elementwise& formula, std::array<double, 2> point) {
  const std::vector columns{test::column(DType::F64, {point[0]}),
                            test::column(DType::F64, {point[1]})};
  return to_double(DType::F64, test::map_elements(formula, DType::F64, columns)[0]);
}

}  // namespace

TEST_CASE("a function is one node until it is expanded, so equal calls are computed once") {
  Graph graph;
  const Value x{&graph, graph.make(Op::Param, DType::F32, {})};
  const NodeId twice = (sin(x) + sin(x)).id;
  CHECK(reachable(graph, {&twice, 1}).size() == 3);

  // Each sine has one loop, for large arguments.
  const Nodes expanded = expand_calls(graph, {&twice, 1});
  CHECK(count_nodes(graph, expanded, Op::Call) == 0);
  CHECK(count_nodes(graph, expanded, Op::Loop) == 1);
}

TEST_CASE("a function that is written in terms of others shares their calls") {
  Graph graph;
  const Value x{&graph, graph.make(Op::Param, DType::F32, {})};
  const Value y = x + 1;
  if (GENERATE(true, false)) fmod(x, y);  // so that its node comes first, or last
  const Value others = floor_divide(x, y) + remainder(x, y);
  const NodeId sum = (others + fmod(x, y)).id;
  const Nodes expanded = expand_calls(graph, {&sum, 1});
  CHECK(count_nodes(graph, expanded, Op::Call) == 0);
  CHECK(count_nodes(graph, expanded, Op::Loop) == 1);
}

TEST_CASE("a call on constants evaluates to the bits that it has at run time") {
  Graph graph;
  const Value x = constant(graph, DType::F32, 0.625);
  for (const Value call : {exp(x), logistic(x), pow(x, x + 1), remainder(x, x * 3)}) {
    CHECK(evaluate_expression(call) == test::elements_of(call)[0]);
  }
  CHECK(evaluate_expression(pow(x, like(x, 2))) == from_double(DType::F32, 0.390625));
  CHECK(!evaluate_expression(exp(Value{&graph, graph.make(Op::Param, DType::F32, {})})));
}

TEST_CASE("the rows of the table of functions have distinct names") {
  std::set<std::string_view> names;
  for (const MathsFunction& function : maths_functions()) CHECK(names.insert(function.name).second);
}

TEST_CASE("each derivative in the table agrees with central differences") {
  constexpr double kStep = 1e-6;
  for (const MathsFunction& function : maths_functions()) {
    if (function.derivative == nullptr) continue;
    // A function of one argument ignores the second.
    const auto value = [&](const Values& in) { return function.expansion(in); };
    int points_in_domain = 0;
    for (const std::array<double, 2> point : {std::array{0.3, 1.7}, {-0.6, 2.0}, {2.9, -0.8}}) {
      for (std::size_t k = 0; k < 2; ++k) {
        const auto slope = [&](const Values& in) {
          const Values slopes = function.derivative(in, value(in));
          return k < slopes.size() ? slopes[k] : like(in[0], 0);
        };
        auto above = point;
        auto below = point;
        above[k] += kStep;
        below[k] -= kStep;
        const double difference = (at_point(value, above) - at_point(value, below)) / (2 * kStep);
        const double found = at_point(slope, point);
        const bool is_undefined = function.name == "log_of_normal" && point[0] < 0;
        if (std::isnan(difference) || is_undefined) continue;
        ++points_in_domain;
        INFO(function.name << " by argument " << k << " at " << point[0] << ", " << point[1]);
        CHECK(std::abs(found - difference) <= 1e-7 * std::max(1.0, std::abs(difference)));
      }
    }
    CHECK(points_in_domain >= 2);
  }
}

TEST_CASE("the slope of log_ndtr stays right where the density underflows") {
  const auto slope = [](const Values& in) {
    const auto row = std::ranges::find(maths_functions(), "log_ndtr", &MathsFunction::name);
    return row->derivative(in, log_ndtr(in[0]))[0];
  };
  for (const double x : {-31.0, -33.0, -90.0}) {
    const test::Exact density =
        std::exp(-0.5L * x * x) / std::sqrt(2 * std::numbers::pi_v<test::Exact>);
    CHECK(test::ulps(DType::F64, at_point(slope, {x, 0}), density / test::exact_ndtr(x)) < 50);
  }
}
