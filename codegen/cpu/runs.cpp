#include "codegen/cpu/runs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "codegen/llvm/operations.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr std::size_t kMostSteps = 64;

// A value that changes by no more than this from lane to lane cannot wrap round within a vector
// without changing its sign.
constexpr double kGentle = 0x1p40;
constexpr double kAnySlope = 0x1p64;

double size_of_stride(Bits stride) { return std::abs(to_double(DType::I64, stride)); }

bool is_low_mask(std::optional<Bits> mask) { return mask && std::has_single_bit(*mask + 1); }

// Whether the operation chooses between affine pieces by the order of its operands.
bool decides(const Graph& graph, NodeId id) {
  const Op op = graph.op(id);
  return op == Op::Lt || op == Op::Le || op == Op::Min || op == Op::Max || op == Op::Row ||
         op == Op::Shr || (op == Op::And && graph.type(id) != DType::Bool);
}

// A bound on a node's slope within one piece, given its operands'. None if it is not affine there.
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
    default: return only_if(steepest == 0, 0);
  }
}

}  // namespace

Nodes piecewise_steps(const Graph& graph, const Lanes& lanes, NodeId index) {
  Nodes steps;
  for (Nodes pending{index}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    const LaneShape& shape = lanes.of(id);
    if (shape.kind == Kind::Uniform || std::ranges::count(steps, id) > 0) continue;
    const DType type = graph.type(id);
    const bool fits = type == DType::I64 || type == DType::U64 || type == DType::Bool;
    if (!fits || shape.kind == Kind::Pattern || shape.repeat != 1 || shape.from_data ||
        steps.size() == kMostSteps) {
      return {};
    }
    if (shape.kind == Kind::Ramp) continue;
    // In an idle lane a divisor may be zero, whatever its facts say.
    const bool divides = graph.op(id) == Op::Row || graph.op(id) == Op::Div;
    if (divides && lanes.of(graph.operand(id, 1)).kind != Kind::Uniform) return {};
    steps.push_back(id);
    pending.insert(pending.end(), graph.operands(id).begin(), graph.operands(id).end());
  }
  std::ranges::sort(steps);

  std::map<NodeId, double> known;
  for (const NodeId id : steps) {
    std::vector<double> slopes;
    for (const NodeId operand : graph.operands(id)) {
      slopes.push_back(known.contains(operand) ? known[operand]
                                               : size_of_stride(lanes.of(operand).stride));
    }
    const std::optional<double> slope = slope_of(graph, id, slopes);
    if (!slope) return {};
    known[id] = *slope;
  }
  return steps;
}

std::unordered_set<NodeId> steps_only(const Graph& graph, const Lanes& lanes, const For& loop) {
  std::unordered_set<NodeId> steps;
  Nodes needed;
  const auto access = [&](NodeId index) {
    const Nodes own = piecewise_steps(graph, lanes, index);
    if (own.empty()) needed.push_back(index);
    steps.insert(own.begin(), own.end());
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
  const auto need_operands = [&](NodeId id) {
    needed.insert(needed.end(), graph.operands(id).begin(), graph.operands(id).end());
  };
  for (const NodeId id : operations) {
    if (!steps.contains(id)) need_operands(id);
  }
  while (!needed.empty()) {
    const NodeId id = needed.back();
    needed.pop_back();
    if (steps.erase(id) > 0) need_operands(id);
  }
  return steps;
}

Run find_run(IrWriter& out, const Graph& graph, Facts& facts, const Lanes& lanes,
             const Nodes& steps, const std::function<Ir(NodeId)>& scalar, const Ir& start,
             int count) {
  struct Lane {
    Ir index;
    std::vector<Ir> decisions;
  };
  const auto evaluate_lane = [&](const Ir& number) {
    Lane lane;
    std::map<NodeId, Ir> known;
    for (const NodeId id : steps) {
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
  const Lane first = evaluate_lane(start);
  if (count == 1) return {first.index};
  const Lane last = evaluate_lane(out.binary("add", start, ir_index(count - 1)));
  // The distance is odd, so no other slope than 1 gives it, even by wrapping round.
  Ir broken = out.compare("ne", out.binary("sub", last.index, first.index), ir_index(count - 1));
  for (std::size_t k = 0; k < first.decisions.size(); ++k)
    broken = out.binary("or", broken, out.compare("ne", first.decisions[k], last.decisions[k]));
  return {first.index, broken};
}

}  // namespace catenc::codegen
