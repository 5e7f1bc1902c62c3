#include "codegen/cpu/runs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "aasm/graph/walk.h"
#include "codegen/llvm/operations.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr std::size_t kTooManyNodes = 64;  // for an index to be worth testing

// A value's slope is how much it changes from one lane to the next. Overflow could make a decision
// change back. But a value with a gentle slope that overflows within a vector has different signs
// at its two ends, so the test compares signs too.
constexpr double kGentle = 0x1p40;
constexpr double kAnySlope = 0x1p64;

double size_of_stride(Bits stride) { return std::abs(to_double(DType::I64, stride)); }

bool is_low_mask(std::optional<Bits> mask) { return mask && std::has_single_bit(*mask + 1); }

// Whether the operation makes a decision: it is affine only while its operands stay in some range.
// For a mask of low bits, the decision is the bits that it drops.
bool decides(const Graph& graph, NodeId id) {
  const Op op = graph.op(id);
  return op == Op::Lt || op == Op::Le || op == Op::Min || op == Op::Max || op == Op::Row ||
         op == Op::Shr || (op == Op::And && graph.type(id) != DType::Bool);
}

// A bound on a node's slope while no decision changes, given bounds on its operands'. None if it is
// not affine even then.
std::optional<double> slope_of(const Graph& graph, NodeId id, const std::vector<double>& slopes) {
  const NodeSpan in = graph.operands(id);
  const double steepest = std::ranges::max(slopes);
  if (decides(graph, id) && steepest > kGentle) return std::nullopt;
  const std::optional<Bits> c = in.size() > 1 ? graph.constant_value(in[1]) : std::nullopt;
  const double factor = c ? size_of_stride(*c) : kAnySlope;
  const auto only_if = [](bool holds, double slope) {
    return holds ? std::optional(std::min(slope, kAnySlope)) : std::nullopt;
  };
  const bool is_bool = graph.type(id) == DType::Bool;
  switch (graph.op(id)) {
    case Op::Add:
    case Op::Sub: return slopes[0] + slopes[1];
    case Op::Mul: return only_if(slopes[0] == 0 || slopes[1] == 0, steepest * factor);
    case Op::Join: return only_if(slopes[1] == 0, slopes[0] * factor + slopes[2]);
    case Op::Shl: return only_if(c && *c < 64, std::ldexp(slopes[0], c.value_or(0) % 64));
    case Op::Row:
    case Op::Shr: return only_if(slopes[1] == 0, 0);
    case Op::And: return only_if(is_bool || is_low_mask(c), steepest);
    case Op::Lt:
    case Op::Le: return 0;
    case Op::Min:
    case Op::Max:
    case Op::Select: return steepest;
    case Op::Cast: return only_if(!is_bool, steepest);
    case Op::Div:
    case Op::Rem:
    case Op::MulHi:
    case Op::Or:
    case Op::Xor:
    case Op::Rotl:
    case Op::Eq:
    case Op::Ne:
    case Op::Bitcast:
    case Op::Ars:
    case Op::Col:
    CATENC_FLOAT_ONLY_CASES:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  return only_if(steepest == 0, 0);
}

// Whether the test can compute this node, which is not uniform, in one lane with scalar code.
bool is_index_arithmetic(const Graph& graph, const Lanes& lanes, NodeId id) {
  const LaneShape& shape = lanes.of(id);
  const DType type = graph.type(id);
  if (type != DType::I64 && type != DType::U64 && type != DType::Bool) return false;
  if (shape.kind == Kind::Pattern || shape.repeat != 1 || shape.from_data) return false;
  // The lane may be idle, and there a divisor may be zero, whatever its facts say.
  const bool divides = graph.op(id) == Op::Row || graph.op(id) == Op::Div;
  return !divides || lanes.of(graph.operand(id, 1)).kind == Kind::Uniform;
}

}  // namespace

Nodes piecewise_affine_nodes(const Graph& graph, const Lanes& lanes, NodeId index) {
  Nodes nodes;
  bool can_test = true;
  walk({&index, 1}, [&](NodeId id, Worklist& next) {
    const Kind kind = lanes.of(id).kind;
    if (kind == Kind::Uniform) return;
    can_test = can_test && is_index_arithmetic(graph, lanes, id);
    if (!can_test || kind == Kind::Ramp) return;
    nodes.push_back(id);
    can_test = nodes.size() < kTooManyNodes;
    next.add(graph.operands(id));
  });
  if (!can_test) return {};
  std::ranges::sort(nodes);

  std::map<NodeId, double> known;
  for (const NodeId id : nodes) {
    std::vector<double> slopes;
    for (const NodeId operand : graph.operands(id)) {
      slopes.push_back(known.contains(operand) ? known[operand]
                                               : size_of_stride(lanes.of(operand).stride));
    }
    const std::optional<double> slope = slope_of(graph, id, slopes);
    if (!slope) return {};
    known[id] = *slope;
  }
  return nodes;
}

bool is_affine(const Graph& graph, const Nodes& nodes) {
  return std::ranges::none_of(
      nodes, [&](NodeId id) { return decides(graph, id) || graph.op(id) == Op::Div; });
}

std::unordered_set<NodeId> index_only_nodes(const Graph& graph, const Lanes& lanes,
                                            const For& loop) {
  std::unordered_set<NodeId> nodes;
  Nodes needed;  // as vectors, whether or not a run is broken
  const auto access = [&](NodeId index) {
    const Nodes own = piecewise_affine_nodes(graph, lanes, index);
    if (own.empty()) needed.push_back(index);
    nodes.insert(own.begin(), own.end());
  };
  Nodes operations;
  each_statement(loop.body, [&](const Statement& statement) {
    std::visit(Match{[&](const Let& let) {
                       if (is_elementwise(graph.op(let.node)))
                         return operations.push_back(let.node);
                       access(graph.operand(let.node, 0));
                     },
                     [&](const Read& read) { access(read.index); },
                     [&](const Write& write) {
                       access(write.index);
                       needed.push_back(write.value);
                     },
                     [&](const For& inner) {
                       for (const Carry& carry : inner.carries)
                         needed.insert(needed.end(), {carry.init, carry.next});
                     }},
               statement.action);
  });
  for (const NodeId id : operations) {
    const NodeSpan in = graph.operands(id);
    if (!nodes.contains(id)) needed.insert(needed.end(), in.begin(), in.end());
  }
  walk(needed, [&](NodeId id, Worklist& next) {
    if (nodes.erase(id) > 0) next.add(graph.operands(id));
  });
  return nodes;
}

RunFinder::IndexInLane RunFinder::evaluate(const Ir& lane) const {
  IrWriter& out = *out_;
  IndexInLane found;
  std::map<NodeId, Ir> known;
  for (const NodeId id : nodes_) {
    std::vector<Ir> in;
    for (const NodeId operand : graph_->operands(id)) {
      const LaneShape& shape = lanes_->of(operand);
      in.push_back(shape.kind == Kind::Vector ? known.at(operand) : scalar_(operand));
      Ir& x = in.back();
      if (shape.kind == Kind::Ramp)
        x = out.binary("add", x, out.binary("mul", ir_constant(x.type, shape.stride), lane));
      if (shape.kind != Kind::Uniform && decides(*graph_, id))
        found.outcomes.push_back(out.compare("slt", x, ir_index(0)));
    }
    found.index = known[id] = write_operation(out, *graph_, *facts_, id, in);
    if (!decides(*graph_, id)) continue;
    const Op op = graph_->op(id);
    found.decisions.push_back({id, in});
    found.outcomes.push_back(op == Op::And ? out.binary("xor", in[0], found.index)
                             : op == Op::Min || op == Op::Max
                                 ? out.compare("eq", in[0], found.index)
                                 : found.index);
  }
  return found;
}

// If the operand that varies rises by 1 in each lane. The result is not positive if the change is
// past. It is only a guess, which the test then confirms.
Ir RunFinder::lanes_until_change(const Decision& decision) const {
  IrWriter& out = *out_;
  const Op op = graph_->op(decision.id);
  const std::vector<Ir>& in = decision.operands;
  if (op == Op::And) {
    return out.binary("add", out.binary("sub", in[1], out.binary("and", in[0], in[1])),
                      ir_index(1));
  }
  if (op == Op::Row || op == Op::Shr) return ir_index(0);
  const bool is_second = lanes_->of(graph_->operand(decision.id, 0)).kind == Kind::Uniform;
  const bool holds_if_equal = (op == Op::Le || op == Op::Min) != (is_second && is_comparison(op));
  const Ir gap = is_second ? out.binary("sub", in[0], in[1]) : out.binary("sub", in[1], in[0]);
  return out.binary("add", gap, ir_index(static_cast<std::int64_t>(holds_if_equal)));
}

// The ends can be as far apart as their lanes only with a slope of 1, or with one so steep that
// the lanes between them would lie outside any array.
ContiguousRun RunFinder::test(const IndexInLane& first, const Ir& begin, const Ir& length) const {
  IrWriter& out = *out_;
  const Ir span = out.binary("sub", length, ir_index(1));
  const IndexInLane last = evaluate(out.binary("add", begin, span));
  Ir differs = ir_constant(DType::Bool, 0);
  for (std::size_t k = 0; k < first.outcomes.size(); ++k)
    differs = out.binary("or", differs, out.compare("ne", first.outcomes[k], last.outcomes[k]));
  const Ir distance = out.binary("sub", last.index, first.index);
  ContiguousRun run{.start = first.index,
                    .broken = out.binary("or", differs, out.compare("ne", distance, span)),
                    .length = length};
  if (std::ranges::any_of(nodes_, [&](NodeId id) { return graph_->op(id) == Op::Row; }))
    run.is_uniform =
        out.select(differs, ir_constant(DType::Bool, 0), out.compare("eq", distance, ir_index(0)));
  return run;
}

ContiguousRun RunFinder::first_lanes(int count) const {
  return test(evaluate(ir_index(0)), ir_index(0), ir_index(count));
}

ContiguousRun RunFinder::next_run(const Ir& begin, const Ir& end) const {
  IrWriter& out = *out_;
  const IndexInLane first = evaluate(begin);
  // Less 1 and read as unsigned, a number that is not positive is above any other.
  const auto less_one = [&](const Ir& x) { return out.binary("sub", x, ir_index(1)); };
  Ir span = less_one(out.binary("sub", end, begin));
  for (const Decision& decision : first.decisions)
    span = out.intrinsic("umin", {span, less_one(lanes_until_change(decision))});
  return test(first, begin, out.binary("add", span, ir_index(1)));
}

}  // namespace catenc::codegen
