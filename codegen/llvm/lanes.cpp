#include "codegen/llvm/lanes.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "aasm/graph/ars.h"
#include "aasm/graph/constants.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

// No shape depends on more low zero bits than these.
constexpr int kAlignment = std::countr_zero(static_cast<unsigned>(kMostRepeat));
constexpr int kLongestAnchor = 16;  // in operations

// Given an anchor, it takes that to be aligned. Otherwise it takes the step to be.
class LaneAnalysis {
 public:
  LaneAnalysis(const Graph& graph, Facts& facts, const For& loop, std::optional<NodeId> anchor)
      : graph_(graph),
        facts_(facts),
        lanes_{.anchor = anchor},
        lane_bits_(std::countr_zero(static_cast<Bits>(loop.most_lanes))) {
    lanes_.shapes[loop.step] = {Kind::Ramp, 1, 1, anchor ? 0 : kAlignment};
    anchor_lengths_[loop.step] = 0;
    if (!anchor) whole_vectors_.insert(loop.step);
    visit(loop.body);
  }

  Lanes take() { return std::move(lanes_); }

  // The first ramp whose shift would have repeating lanes, if only the ramp were aligned. There is
  // none if another shift has them already, since an anchor would take them away.
  [[nodiscard]] std::optional<NodeId> wanted_anchor() const {
    return found_repeat_ ? std::nullopt : wanted_anchor_;
  }

 private:
  void visit(const Block& block) {
    for (const Statement& statement : block) {
      std::visit(Match{[&](const Let& let) { lanes_.shapes[let.node] = shape_of(let.node); },
                       [&](const Read& read) { lanes_.shapes[read.var] = shape_of(read); },
                       [](const Write&) {}, [&](const For& loop) { visit(loop); }},
                 statement.action);
    }
  }

  // An optimistic fixed point: each carried value starts as uniform, and is made more general until
  // the body changes none. If the lanes diverge, any carried value may differ in every lane.
  void visit(const For& loop) {
    lanes_.shapes.try_emplace(loop.step);
    const auto widen = [&](NodeId Carry::* source) {
      bool changed = false;
      for (const Carry& carry : loop.carries) {
        const LaneShape from = lanes_.diverges(loop) ? kData : lanes_.of(carry.*source);
        LaneShape& own = lanes_.shapes[carry.var];
        if (from.kind != Kind::Uniform && (own.kind == Kind::Uniform || from.repeat < own.repeat)) {
          const bool is_go = loop.has_go && &carry == loop.carries.data();
          own = {.kind = Kind::Vector, .repeat = is_go ? 1 : from.repeat, .from_data = true};
          changed = true;
        }
        lanes_.shapes[carry.result] = lanes_.of(carry.var);
      }
      return changed;
    };
    widen(&Carry::init);
    do {
      visit(loop.body);
    } while (widen(&Carry::next));
  }

  // A local may have a copy for each lane, so even a uniform index need not give a uniform value.
  [[nodiscard]] LaneShape shape_of(const Read& read) const {
    return !read.from.is_local && lanes_.of(read.index).kind == Kind::Uniform ? LaneShape{} : kData;
  }

  LaneShape shape_of(NodeId id) {
    LaneShape general{.kind = Kind::Vector};
    bool uniform = true;
    bool constants = true;
    for (const NodeId operand : graph_.operands(id)) {
      const LaneShape& shape = lanes_.of(operand);
      uniform &= shape.kind == Kind::Uniform;
      constants &= shape.kind == Kind::Pattern || graph_.op(operand) == Op::Const;
      general.repeat = std::min(general.repeat, shape.repeat);
      general.from_data |= shape.from_data;
    }
    if (uniform) return {};
    if (!is_elementwise(graph_.op(id))) return kData;
    if (constants) return pattern_of(id);
    if (drops_lane_bits(id)) return {};
    if (keeps_whole_vectors(id)) whole_vectors_.insert(id);
    if (std::optional<LaneShape> special = from_ramps(id)) {
      if (id == lanes_.anchor) special->aligned = kAlignment;
      return *special;
    }
    // An integer division may be scalarised, which gives every lane a result of its own.
    if (graph_.op(id) == Op::Div || graph_.op(id) == Op::Row) {
      if (!is_float(graph_.type(id))) general.repeat = 1;
    }
    // These are the marks of a hash, whose lanes are not worth testing for being consecutive.
    const Op op = graph_.op(id);
    general.from_data |= op == Op::Rotl || op == Op::MulHi || op == Op::Ars;
    return general;
  }

  // Whether it shifts out all the bits in which the lanes of a vector differ.
  [[nodiscard]] bool drops_lane_bits(NodeId id) const {
    return graph_.op(id) == Op::Shr && whole_vectors_.contains(graph_.operand(id, 0)) &&
           graph_.constant_value(graph_.operand(id, 1)).value_or(0) >=
               static_cast<Bits>(lane_bits_);
  }

  bool keeps_whole_vectors(NodeId id) {
    const NodeSpan in = graph_.operands(id);
    const auto is_whole = [&](NodeId x) { return whole_vectors_.contains(x); };
    const auto is_uniform = [&](NodeId x) { return lanes_.of(x).kind == Kind::Uniform; };
    const auto zeros = [&](NodeId x) { return std::countr_one(facts_.of(x).zeros); };
    const Op op = graph_.op(id);
    if (op == Op::Cast)
      return is_whole(in[0]) && is_integer(graph_.type(id)) && width(graph_.type(id)) >= 32;
    if (op == Op::Join) {
      return is_whole(in[2]) && is_uniform(in[0]) && is_uniform(in[1]) &&
             zeros(in[0]) + zeros(in[1]) >= lane_bits_;
    }
    if (op != Op::Add) return false;
    const std::size_t k = is_whole(in[0]) ? 0 : 1;
    return is_whole(in[k]) && is_uniform(in[1 - k]) && zeros(in[1 - k]) >= lane_bits_;
  }

  // Each operand is a constant or a pattern.
  [[nodiscard]] LaneShape pattern_of(NodeId id) const {
    LaneShape shape{Kind::Pattern, 1};
    for (std::size_t lane = 0; lane < kMostRepeat; ++lane) {
      const auto in_lane = [&](NodeId operand) -> std::optional<Bits> {
        return graph_.constant_value(operand).value_or(lanes_.of(operand).pattern.at(lane));
      };
      shape.pattern.at(lane) = evaluate_if_known(graph_, id, in_lane).value();
    }
    return with_repeat(shape);
  }

  static LaneShape with_repeat(LaneShape shape) {
    if (shape.pattern[0] == shape.pattern[1] && shape.pattern[2] == shape.pattern[3])
      shape.repeat = 2;
    return shape;
  }

  // The known low zero bits of a ramp's base, or of a uniform value.
  int aligned(NodeId id) {
    const LaneShape& shape = lanes_.of(id);
    return shape.kind == Kind::Ramp ? shape.aligned
                                    : std::min(std::countr_one(facts_.of(id).zeros), kAlignment);
  }

  // The shape of an integer operation on ramps and uniform values, if it is better than a Vector
  // with their repeat. A uniform value counts as a ramp of stride 0.
  std::optional<LaneShape> from_ramps(NodeId id) {
    const NodeSpan in = graph_.operands(id);
    const DType type = graph_.type(id);
    std::optional<int> repeat;
    for (const NodeId operand : in) {
      const LaneShape& shape = lanes_.of(operand);
      if (shape.kind == Kind::Uniform) continue;
      if (shape.kind != Kind::Ramp || repeat.value_or(shape.repeat) != shape.repeat)
        return std::nullopt;
      repeat = shape.repeat;
    }
    if (!is_integer(type) || !repeat) return std::nullopt;
    const auto stride = [&](std::size_t k) { return lanes_.of(in[k]).stride; };
    const auto ramp = [&](Bits step, int bits) {
      note_possible_anchor(id);
      return LaneShape{Kind::Ramp, *repeat, step & all_ones(type), std::min(bits, kAlignment)};
    };
    const std::optional<Bits> c = in.size() > 1 ? graph_.constant_value(in[1]) : std::nullopt;
    switch (graph_.op(id)) {
      case Op::Add: return ramp(stride(0) + stride(1), std::min(aligned(in[0]), aligned(in[1])));
      case Op::Sub: return ramp(stride(0) - stride(1), std::min(aligned(in[0]), aligned(in[1])));
      case Op::Mul:
        return c ? std::optional(ramp(stride(0) * *c, aligned(in[0]) + aligned(in[1])))
                 : std::nullopt;
      case Op::Shl:
        if (!c || *c >= static_cast<Bits>(width(type))) return std::nullopt;
        return ramp(stride(0) << *c, aligned(in[0]) + static_cast<int>(*c));
      case Op::Join:
        if (stride(1) != 0 || (stride(0) != 0 && !c)) return std::nullopt;
        return ramp(stride(0) * c.value_or(0) + stride(2),
                    std::min(aligned(in[0]) + aligned(in[1]), aligned(in[2])));
      case Op::Cast:
        if (width(type) > width(graph_.type(in[0]))) return std::nullopt;
        return ramp(stride(0), aligned(in[0]));
      case Op::Shr: return c ? shifted(in[0], *c) : std::nullopt;
      case Op::And: return c ? masked(lanes_.of(in[0]), *c) : std::nullopt;
      case Op::Div:
      case Op::Rem:
      case Op::MulHi:
      case Op::Min:
      case Op::Max:
      case Op::Or:
      case Op::Xor:
      case Op::Rotl:
      case Op::Eq:
      case Op::Ne:
      case Op::Lt:
      case Op::Le:
      case Op::Select:
      case Op::Bitcast:
      case Op::Ars:
      case Op::Row:
      case Op::Col:
      CATENC_FLOAT_ONLY_CASES:
      CATENC_NOT_ELEMENTWISE_CASES:
        break;
    }
    return std::nullopt;
  }

  // An anchor is computed ahead of the loop, so it must be a short expression of the step and of
  // values from outside the loop.
  void note_possible_anchor(NodeId id) {
    int length = 0;
    for (const NodeId operand : graph_.operands(id)) {
      if (!lanes_.shapes.contains(operand)) continue;
      const auto known = anchor_lengths_.find(operand);
      if (known == anchor_lengths_.end()) return;
      length += known->second + 1;
    }
    if (length <= kLongestAnchor) anchor_lengths_[id] = length;
  }

  // ramp >> bits: 16 17 18 19 becomes 8 8 9 9, provided that the ramp is aligned.
  std::optional<LaneShape> shifted(NodeId id, Bits bits) {
    const LaneShape shape = lanes_.of(id);
    if (shape.stride != 1 || bits > kAlignment || shape.repeat << bits > kMostRepeat)
      return std::nullopt;
    const int count = static_cast<int>(bits);
    if (shape.aligned < count) {
      if (!wanted_anchor_ && shape.repeat == 1 && anchor_lengths_.contains(id)) wanted_anchor_ = id;
      return std::nullopt;
    }
    found_repeat_ = true;
    // If the ramp may overflow within a vector, the lanes still repeat, but jump where it does. A
    // Join is an index, which never overflows.
    const DType type = graph_.type(id);
    const Fact fact = facts_.of(id);
    const bool wraps = graph_.op(id) != Op::Join && ((fact.low | fact.high) & sign_bit(type)) != 0;
    if (wraps) return LaneShape{Kind::Vector, shape.repeat << count};
    return LaneShape{Kind::Ramp, shape.repeat << count, 1, shape.aligned - count};
  }

  // ramp & mask is a pattern if the mask keeps only bits that are zero in the base.
  static std::optional<LaneShape> masked(const LaneShape& ramp, Bits mask) {
    if (ramp.repeat != 1 || mask >> ramp.aligned != 0) return std::nullopt;
    LaneShape shape{Kind::Pattern, 1};
    for (std::size_t lane = 0; lane < kMostRepeat; ++lane)
      shape.pattern.at(lane) = lane * ramp.stride & mask;
    return with_repeat(shape);
  }

  static constexpr LaneShape kData{.kind = Kind::Vector, .repeat = 1, .from_data = true};

  const Graph& graph_;
  Facts& facts_;
  Lanes lanes_;
  int lane_bits_;                             // of the widest vector
  std::unordered_set<NodeId> whole_vectors_;  // the step, plus any multiple of that many lanes
  std::unordered_map<NodeId, int> anchor_lengths_;  // of the ramps that could be the anchor
  std::optional<NodeId> wanted_anchor_;
  bool found_repeat_ = false;
};

// For each piece. ARS takes a register through all its rounds for every four blocks' worth of
// words.
int instructions_of(const Graph& graph, const Lanes& lanes, NodeId id) {
  if (graph.op(id) != Op::Ars) return 1;
  const int sharing = lanes.of(graph.operand(id, 1)).repeat / lanes.of(id).repeat;
  return (kArsRounds + 2) * kMostRepeat / sharing;
}

int accumulators_of(const Graph& graph, const For& loop, const Lanes& lanes) {
  int carried = 0;
  for (const Carry& carry : loop.carries) {
    if (lanes.of(carry.var).kind == Kind::Vector)
      carried += width(graph.type(carry.var)) == 64 ? 2 : 1;
  }
  std::size_t operations = 0;
  each_statement(loop.body, [&](const Statement& statement) {
    const auto* let = std::get_if<Let>(&statement.action);
    operations +=
        static_cast<std::size_t>(let != nullptr && lanes.of(let->node).kind == Kind::Vector);
  });
  return operations <= 3 * loop.carries.size() ? carried : 0;
}

}  // namespace

const LaneShape& Lanes::of(NodeId id) const {
  static constexpr LaneShape kUniform;
  const auto found = shapes.find(id);
  return found == shapes.end() ? kUniform : found->second;
}

bool Lanes::diverges(const For& inner) const {
  return inner.has_go && of(inner.carries.front().var).kind != Kind::Uniform;
}

Lanes analyse_lanes(const Graph& graph, Facts& facts, const For& loop) {
  LaneAnalysis plain(graph, facts, loop, std::nullopt);
  const std::optional<NodeId> anchor = plain.wanted_anchor();
  return anchor ? LaneAnalysis(graph, facts, loop, anchor).take() : plain.take();
}

BodySummary summarise_body(const Graph& graph, const For& loop, const Lanes& lanes) {
  BodySummary body;
  each_statement(loop.body, [&](const Statement& statement) {
    if (const auto* inner = std::get_if<For>(&statement.action)) {
      body.has_loop = true;
      body.diverges |= lanes.diverges(*inner);
      if (!inner->has_go)
        body.accumulators = std::max(body.accumulators, accumulators_of(graph, *inner, lanes));
    }
    body.stores += static_cast<int>(std::holds_alternative<Write>(statement.action));
    const auto* let = std::get_if<Let>(&statement.action);
    if (let == nullptr || lanes.of(let->node).kind != Kind::Vector) return;
    body.operations.at(static_cast<std::size_t>(lanes.of(let->node).repeat)) +=
        instructions_of(graph, lanes, let->node);
    body.f64_operations += static_cast<int>(graph.type(let->node) == DType::F64);
    body.wide_operations += static_cast<int>(width(graph.type(let->node)) == 64);
    if (graph.op(let->node) == Op::Load) {
      const LaneShape& index = lanes.of(graph.operand(let->node, 0));
      ++body.loads;
      body.indexed_loads += static_cast<int>(index.kind == Kind::Vector && !index.from_data);
    }
    body.has_ars |= graph.op(let->node) == Op::Ars;
    body.has_fma |= graph.op(let->node) == Op::Fma;
  });
  return body;
}

}  // namespace catenc::codegen
