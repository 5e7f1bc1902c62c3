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

ContiguousRun find_run(IrWriter& out, const Graph& graph, Facts& facts, const Lanes& lanes,
                       const Nodes& nodes, const std::function<Ir(NodeId)>& scalar,
                       const Ir& first_lane, int count) {
  struct IndexInLane {
    Ir index;
    std::vector<Ir> decisions;
  };
  const auto evaluate_lane = [&](const Ir& number) {
    IndexInLane lane;
    std::map<NodeId, Ir> known;
    for (const NodeId id : nodes) {
      std::vector<Ir> in;
      for (const NodeId operand : graph.operands(id)) {
        const LaneShape& shape = lanes.of(operand);
        in.push_back(shape.kind == Kind::Vector ? known.at(operand) : scalar(operand));
        Ir& x = in.back();
        if (shape.kind == Kind::Ramp)
          x = out.binary("add", x, out.binary("mul", ir_constant(x.type, shape.stride), number));
        if (shape.kind != Kind::Uniform && decides(graph, id))
          lane.decisions.push_back(out.compare("slt", x, ir_index(0)));
      }
      lane.index = known[id] = write_operation(out, graph, facts, id, in);
      if (!decides(graph, id)) continue;
      const Op op = graph.op(id);
      lane.decisions.push_back(op == Op::And ? out.binary("xor", in[0], lane.index)
                               : op == Op::Min || op == Op::Max
                                   ? out.compare("eq", in[0], lane.index)
                                   : lane.index);
    }
    return lane;
  };
  const IndexInLane first = evaluate_lane(first_lane);
  if (count == 1) return {first.index};
  const IndexInLane last = evaluate_lane(out.binary("add", first_lane, ir_index(count - 1)));
  // slope * (count - 1) == count - 1 only for a slope of 1, even modulo 2^64, as count - 1 is odd.
  Ir differs = ir_constant(DType::Bool, 0);
  for (std::size_t k = 0; k < first.decisions.size(); ++k)
    differs = out.binary("or", differs, out.compare("ne", first.decisions[k], last.decisions[k]));
  const Ir distance = out.binary("sub", last.index, first.index);
  ContiguousRun run{first.index,
                    out.binary("or", differs, out.compare("ne", distance, ir_index(count - 1)))};
  if (std::ranges::any_of(nodes, [&](NodeId id) { return graph.op(id) == Op::Row; }))
    run.is_uniform =
        out.select(differs, ir_constant(DType::Bool, 0), out.compare("eq", distance, ir_index(0)));
  return run;
}

}  // namespace catenc::codegen
