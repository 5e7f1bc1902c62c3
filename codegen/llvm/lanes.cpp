#include "codegen/llvm/lanes.h"

#include <algorithm>
#include <bit>

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr int kAlignment = std::countr_zero(static_cast<unsigned>(kMostRepeat));
constexpr int kFewestLanes = 2 * kMostRepeat;
constexpr int kLongestOffset = 16;  // operations between the step and an anchor

class Analysis {
 public:
  Analysis(const Graph& graph, Facts& facts, const For& loop, std::optional<NodeId> anchor)
      : graph_(graph), facts_(facts), lanes_{.anchor = anchor} {
    lanes_.shapes[loop.step] = {Kind::Ramp, 1, 1, anchor ? 0 : kAlignment};
    offsets_[loop.step] = 0;
    visit(loop.body);
  }

  Lanes take() { return std::move(lanes_); }

  // A ramp that would repeat its lanes if it were aligned, provided that none does yet.
  [[nodiscard]] std::optional<NodeId> wanted_anchor() const {
    return repeats_ ? std::nullopt : wanted_;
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

  // Carried values start as uniform and widen until the body changes none of them.
  void visit(const For& loop) {
    lanes_.shapes.try_emplace(loop.step);
    const auto widen = [&](NodeId Carry::* source) {
      bool changed = false;
      for (const Carry& carry : loop.carries) {
        const bool diverges = loop.has_go && lanes_.of(loop.carries[0].var).kind != Kind::Uniform;
        const LaneShape from = diverges ? kData : lanes_.of(carry.*source);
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

  // A local may have a copy for each lane.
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
    if (std::optional<LaneShape> special = from_ramps(id)) {
      if (id == lanes_.anchor) special->aligned = kAlignment;
      return *special;
    }
    // A division runs lane by lane, and what went through a rotate is no orderly index.
    if (graph_.op(id) == Op::Div || graph_.op(id) == Op::Row) {
      if (!is_float(graph_.type(id))) general.repeat = 1;
    }
    general.from_data |= graph_.op(id) == Op::Rotl || graph_.op(id) == Op::MulHi;
    return general;
  }

  LaneShape pattern_of(NodeId id) const {
    const NodeSpan in = graph_.operands(id);
    LaneShape shape{Kind::Pattern, 1};
    for (std::size_t lane = 0; lane < kMostRepeat; ++lane) {
      std::array<Bits, 3> bits{};
      for (std::size_t k = 0; k < in.size(); ++k) {
        bits.at(k) = graph_.constant_value(in[k]).value_or(lanes_.of(in[k]).pattern.at(lane));
      }
      shape.pattern.at(lane) = evaluate(graph_.op(id), graph_.type(id), graph_.type(in.back()),
                                        bits[0], bits[1], bits[2]);
    }
    return with_repeat(shape);
  }

  static LaneShape with_repeat(LaneShape shape) {
    if (shape.pattern[0] == shape.pattern[1] && shape.pattern[2] == shape.pattern[3])
      shape.repeat = 2;
    return shape;
  }

  // A uniform value counts as a ramp of stride 0.
  int aligned(NodeId id) {
    const LaneShape& shape = lanes_.of(id);
    return shape.kind == Kind::Ramp ? shape.aligned
                                    : std::min(std::countr_one(facts_.of(id).zeros), kAlignment);
  }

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
      note_offset(id);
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
      default: return std::nullopt;
    }
  }

  // Remembers ramps that are computed from the step and from values outside the loop alone.
  void note_offset(NodeId id) {
    int length = 0;
    for (const NodeId operand : graph_.operands(id)) {
      if (!lanes_.shapes.contains(operand)) continue;
      const auto known = offsets_.find(operand);
      if (known == offsets_.end()) return;
      length += known->second + 1;
    }
    if (length <= kLongestOffset) offsets_[id] = length;
  }

  std::optional<LaneShape> shifted(NodeId id, Bits bits) {
    const LaneShape shape = lanes_.of(id);
    if (shape.stride != 1 || bits > kAlignment || shape.repeat << bits > kMostRepeat)
      return std::nullopt;
    const int count = static_cast<int>(bits);
    if (shape.aligned < count) {
      if (!wanted_ && shape.repeat == 1 && offsets_.contains(id)) wanted_ = id;
      return std::nullopt;
    }
    repeats_ = true;
    // Lanes that wrap round still repeat, but make no ramp. An index never wraps.
    const DType type = graph_.type(id);
    const Fact fact = facts_.of(id);
    const bool wraps = graph_.op(id) != Op::Join && ((fact.low | fact.high) & sign_bit(type)) != 0;
    if (wraps) return LaneShape{Kind::Vector, shape.repeat << count};
    return LaneShape{Kind::Ramp, shape.repeat << count, 1, shape.aligned - count};
  }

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
  std::unordered_map<NodeId, int> offsets_;
  std::optional<NodeId> wanted_;
  bool repeats_ = false;
};

// A cipher is one long chain, so a long body needs several registers in flight to keep the
// processor busy. A short body is bound by memory, and a very long one by its own size.
int choose_width(const Census& body, std::int64_t steps, double repeats, const Target& target) {
  constexpr int kLongBody = 24;
  constexpr int kLargeBody = 400;
  constexpr int kHugeBody = 2000;
  constexpr double kFewSteps = 1024;
  const int total = body.operations[1] + body.operations[2] + body.operations[4];
  const int repeat = body.operations[4] >= kLongBody ? 4 : body.operations[2] >= kLongBody ? 2 : 1;
  const bool has_room =
      target.registers >= 32 && !body.diverges && body.wide < kLongBody && total < kLargeBody;
  int pieces = 2;
  if (total >= kHugeBody || (body.has_fma && !target.has_fma) ||
      (static_cast<double>(steps) * repeats <= kFewSteps && !body.has_loop)) {
    pieces = repeat;
  } else if (total >= kLongBody || body.has_loop) {
    pieces = std::min(4 * repeat, 8) * (has_room ? 2 : 1);
  }
  const std::int64_t width =
      std::min<std::int64_t>(std::int64_t{target.vector_bits} / 32 * pieces, kGrain);
  return std::max(
      static_cast<int>(std::bit_ceil(static_cast<Bits>(std::clamp<std::int64_t>(steps, 1, width)))),
      kFewestLanes);
}

}  // namespace

Census::Census(const Graph& graph, const For& loop, const Lanes& lanes) {
  each_statement(loop.body, [&](const Statement& statement) {
    if (const auto* inner = std::get_if<For>(&statement.action)) {
      has_loop = true;
      diverges |= inner->has_go && lanes.of(inner->carries[0].var).kind != Kind::Uniform;
    }
    const auto* let = std::get_if<Let>(&statement.action);
    if (let == nullptr || lanes.of(let->node).kind != Kind::Vector) return;
    ++operations.at(static_cast<std::size_t>(lanes.of(let->node).repeat));
    wide += static_cast<int>(graph.type(let->node) == DType::F64);
    has_fma |= graph.op(let->node) == Op::Fma;
  });
}

const LaneShape& Lanes::of(NodeId id) const {
  static constexpr LaneShape kUniform;
  const auto found = shapes.find(id);
  return found == shapes.end() ? kUniform : found->second;
}

Lanes analyse_lanes(const Graph& graph, Facts& facts, const For& loop, const Target& target,
                    double repeats) {
  Analysis plain(graph, facts, loop, std::nullopt);
  const std::optional<NodeId> anchor = plain.wanted_anchor();
  Lanes lanes = anchor ? Analysis(graph, facts, loop, anchor).take() : plain.take();
  const std::int64_t steps = to_int(DType::I64, facts.of(graph.operand(loop.step, 0)).high);
  lanes.width = choose_width(Census(graph, loop, lanes), steps, repeats, target);
  return lanes;
}

}  // namespace catenc::codegen
