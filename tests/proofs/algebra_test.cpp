// The folder's steps that are not rules have no proof. So each result that they give for random
// expressions is checked: by Z3, for every input, and at all widths by evaluation.
#include "aasm/algebra/algebra.h"

#include <cstdlib>
#include <random>

#include "aasm/fold/fold.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "aasm/proofs/smt.h"
#include "z3.h"

using namespace catenc;
using namespace catenc::aasm;
using enum DType;

namespace {

// Expressions that use their parts again and again, so that much cancels.
class RandomAlgebra {
 public:
  RandomAlgebra(Graph& graph, DType type, std::uint64_t seed, bool is_linear)
      : graph_(graph), type_(type), is_linear_(is_linear), random_(seed) {
    for (int k = 0; k < 2 + below(2); ++k) {
      const Value x{&graph, graph.make(Op::Var, type, {}, graph.new_identity())};
      numbers_.push_back(below(3) == 0 ? x : x & pick({1, 3, 7, 15, 31}));
    }
    if (type == I64 && below(2) == 0) numbers_.push_back(axis(0, numbers_[0]));
    for (int& divisor : divisors_) divisor = pick({2, 3, 4, 5, 6, 8, 12, -3});
  }

  Value expression() { return below(3) == 0 ? truth(3) : number(3 + below(2)); }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }
  int pick(std::initializer_list<int> choices) { return pick(std::vector(choices)); }
  int divisor() { return divisors_.at(random_() % divisors_.size()); }

  Value constant_number() {
    const Bits edge = pick<Bits>({highest(type_), lowest(type_), highest(type_) / 2 + 1});
    return below(12) == 0 ? Value{&graph_, graph_.constant(type_, edge)}
                          : constant(graph_, type_, below(3) == 0 ? divisor() : below(12) - 3);
  }

  Value number(int depth) {
    if (depth <= 0 || below(6) == 0) return below(5) == 0 ? constant_number() : pick(numbers_);
    numbers_.push_back(operation(number(depth - 1), depth));
    return numbers_.back();
  }

  Value operation(Value x, int depth) {
    const int kind = below(is_linear_ ? 12 : 20);
    if (kind < 7) {
      const Op op = pick<Op>({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Min, Op::Max});
      return apply(op, {x, number(depth - 1)});
    }
    if (kind < 9) {
      const Value condition = truth(depth - 2);
      const Value y = number(depth - 1);
      if (below(5) != 0) return select(condition, x, y);
      const Op op = pick<Op>({Op::Xor, Op::Sub, Op::Min, Op::Shl, is_linear_ ? Op::And : Op::Div});
      const Value z = number(0);
      return below(2) == 0 ? select(condition, apply(op, {x, z}), apply(op, {y, z}))
                           : select(condition, apply(op, {z, x}), apply(op, {z, y}));
    }
    if (kind == 9) return apply(pick<Op>({Op::Shl, Op::Shr}), {x, like(x, 1 + below(3))});
    if (kind == 10) return x & pick({1, 3, 7, 6, 12, -2, -4});
    if (kind == 11) return below(2) == 0 ? ~x : x + cast(truth(depth - 2), type_);
    if (kind == 12) return apply(pick<Op>({Op::Mul, Op::Mul, Op::Or}), {x, number(depth - 2)});
    if (kind == 13) return x * constant_number();
    if (kind == 19) {
      const Value n = (pick(numbers_) & pick({1, 3, 7})) + 1 + below(3);
      const Value flat = below(3) == 0 ? x : x * n + number(depth - 2);
      return below(2) == 0 ? flat / n : flat % n;
    }
    const int d = divisor();
    if (kind == 14) return x * d + number(depth - 2);
    if (kind == 15) return x / d * d;
    return kind == 16 ? x % d : x / d;
  }

  Value truth(int depth) {
    if (!truths_.empty() && below(4) == 0) return pick(truths_);
    const bool is_logic = depth > 0 && below(2) == 0;
    const Op op = is_logic ? pick<Op>({Op::And, Op::And, Op::Or, Op::Or, Op::Xor})
                           : pick<Op>({Op::Lt, Op::Lt, Op::Le, Op::Eq, Op::Ne});
    const Value x = is_logic ? truth(depth - 1) : number(depth - 1);
    const Value made = apply(op, {x, is_logic ? truth(depth - 1) : number(depth - 1)});
    truths_.push_back(below(6) == 0 ? ~made : made);
    return truths_.back();
  }

  Graph& graph_;
  DType type_;
  bool is_linear_;
  std::mt19937_64 random_;
  std::array<int, 2> divisors_{};
  Values numbers_;
  Values truths_;
};

// Asks for an input on which the two nodes differ.
std::string query_of(const Graph& graph, const FoldStep& step, const std::string& title) {
  const auto text = [&](NodeId id) {
    return graph.op(id) == Op::Const ? smt_constant(graph.type(id), graph.imm(id))
                                     : fmt::format("%{}", index(id));
  };
  std::string script = fmt::format("(echo \"{}: unsat\")\n(push)\n", title);
  for (const NodeId id : reachable(graph, Nodes{step.from, step.to})) {
    const Op op = graph.op(id);
    const std::string sort = smt_sort(graph.type(id));
    std::vector<std::string> in;
    for (const NodeId operand : graph.operands(id)) in.push_back(text(operand));
    if (op == Op::Var || op == Op::Axis)
      script += fmt::format("(declare-const {} {})\n", text(id), sort);
    if (op == Op::Axis) {
      script += fmt::format("(assert (or (= {0} {1}) (and (bvslt {1} {0}) (bvslt {0} {2}))))\n",
                            text(id), smt_constant(I64, 0), in[0]);
    } else if (!in.empty()) {
      script +=
          fmt::format("(define-fun {} () {} {})\n", text(id), sort,
                      smt_operation(op, graph.type(id), graph.type(graph.operands(id).back()), in));
    }
  }
  return script + fmt::format("(assert (distinct {} {}))\n(check-sat-using qfbv)\n(pop)\n",
                              text(step.from), text(step.to));
}

// The value of each node, where the unknowns are small or lie near the ends of their type.
std::map<NodeId, Bits> evaluated(const Graph& graph, const Nodes& nodes, std::mt19937_64& random) {
  std::map<NodeId, Bits> values;
  for (const NodeId id : nodes) {
    const DType type = graph.type(id);
    std::array<Bits, 3> in{};
    std::ranges::transform(graph.operands(id), in.begin(), [&](NodeId x) { return values.at(x); });
    const std::array<Bits, 4> near{0, 0, highest(type), random()};
    if (graph.op(id) == Op::Const) {
      values[id] = graph.imm(id);
    } else if (graph.op(id) == Op::Var) {
      const Bits centre = near.at(random() % near.size());
      values[id] = (centre + random() % 24 - 8) & all_ones(type);
    } else if (graph.op(id) == Op::Axis) {
      const auto count = static_cast<Bits>(std::max<std::int64_t>(to_int(I64, in[0]), 1));
      values[id] = random() % 2 == 0 ? count - 1 : random() % count;
    } else {
      const DType last = graph.type(graph.operands(id).back());
      values[id] = evaluate(graph.op(id), type, last, in[0], in[1], in[2]);
    }
  }
  return values;
}

// The queries for the steps of so many expressions, from the seed that CATENC_FUZZ_SEED gives.
std::vector<std::string> queries_of(DType type, int count, std::map<std::string, int>& checked) {
  const char* first = std::getenv("CATENC_FUZZ_SEED");
  std::vector<std::string> queries;
  for (int k = 0; k < count; ++k) {
    const std::uint64_t seed = (first != nullptr ? std::stoull(first) : 0) + static_cast<Bits>(k);
    Graph graph;
    const NodeId root = RandomAlgebra(graph, type, seed, width(type) > 8).expression().id;
    FoldLog log{.keep_rewrites = true};
    fold(graph, {&root, 1}, FloatShifts::Exact, log);
    for (const FoldStep& step : log.rewrites) {
      for (const algebra::AlgebraStep& kind : algebra::algebra_steps()) {
        if (!step.text.ends_with(kind.name)) continue;
        ++checked[std::string(kind.name)];
        queries.push_back(
            query_of(graph, step, fmt::format("{}, seed {}, {}", name(type), seed, step.text)));
      }
    }
  }
  return queries;
}

// Z3 multiplies and divides only 8-bit numbers in good time, so the wide expressions do neither.
void check_steps(int narrow, int wide) {
  constexpr int kBatch = 1500;  // well within the time that a shell command is given
  std::map<std::string, int> checked;
  for (const auto& [type, count] : {std::pair(I8, narrow), {U8, narrow}, {I64, wide}}) {
    const std::vector<std::string> queries = queries_of(type, count, checked);
    const std::ptrdiff_t batch = type == I64 ? kBatch / 30 : kBatch;
    for (auto next = queries.begin(); next != queries.end();) {
      const auto from = std::exchange(next, next + std::min(batch, queries.end() - next));
      CHECK(test::z3_failures({from, next}) == std::vector<std::string>{});
    }
  }
  for (const algebra::AlgebraStep& kind : algebra::algebra_steps()) {
    CAPTURE(kind.name);
    CHECK(checked[std::string(kind.name)] > 0);
  }
}

}  // namespace

TEST_CASE("Z3 confirms each step of the algebra on random expressions", "[quick]") {
  check_steps(1500, 100);
}

TEST_CASE("Z3 confirms them on many more", "[.][slow]") { check_steps(10000, 500); }

TEST_CASE("Z3 refutes a step that forgets wrapping") {
  Graph graph;
  const Value x{&graph, graph.make(Op::Var, I8, {}, 0)};
  const FoldStep careless{(x * 6 / 3).id, (x * 2).id, ""};
  CHECK(test::z3_failures({query_of(graph, careless, "careless")}).size() == 1);
}

TEST_CASE("random expressions of every integer type keep their values, and do not grow") {
  const char* wanted = std::getenv("CATENC_FUZZ_COUNT");
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp)
  for (std::uint64_t seed = 0; seed < (wanted != nullptr ? std::stoull(wanted) : 6000); ++seed) {
    Graph graph;
    const DType type = std::array{I64, I64, U64, I32, U32, I16, U16, I8, U8}.at(seed % 9);
    const NodeId root = RandomAlgebra(graph, type, seed, false).expression().id;
    FoldLog log;
    const NodeId folded = fold(graph, {&root, 1}, FloatShifts::Exact, log)[0];
    const Nodes nodes = reachable(graph, Nodes{root, folded});
    const auto operations = [&](NodeId id) {
      return std::ranges::count_if(reachable(graph, {&id, 1}),
                                   [&](NodeId node) { return is_elementwise(graph.op(node)); });
    };
    bool is_kept = true;
    for (int input = 0; input < 16; ++input) {
      const std::map<NodeId, Bits> values = evaluated(graph, nodes, random);
      is_kept &= values.at(root) == values.at(folded);
    }
    CAPTURE(seed);
    REQUIRE(is_kept);
    REQUIRE(operations(folded) <= operations(root));
  }
}
