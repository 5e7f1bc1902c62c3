#include "codegen/cpu/aes.h"

#include <algorithm>
#include <memory>

#include "aasm/graph/ars.h"
#include "codegen/llvm/ars_tables.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

// Every AES register here is a vector of u64, two for each block.

// (x, 0) in each block.
Ir in_each_block(IrWriter& out, const Ir& x, int blocks) {
  const int lanes = 2 * blocks;
  return out.shuffle(out.splat(x, lanes), ir_constant(DType::U64, 0, lanes), lanes,
                     [&](int lane) { return lane % 2 == 0 ? 0 : lanes; });
}

Ir round_key(IrWriter& out, const Ir& seeds, int round) {
  return out.binary("add", seeds, ir_constants(DType::U64, seeds.lanes, [&](int lane) {
                      return static_cast<Bits>(round) * kArsWeyl.at(lane % 2);
                    }));
}

// x86 XORs a round's key in last. Arm does so first, so each of its rounds takes an earlier key.
Ir aes_round(IrWriter& out, const Target& target, const Ir& state, const Ir& key, int round) {
  if (round == (target.is_arm ? kArsRounds : 0)) return out.binary("xor", state, key);
  if (!target.is_arm) {
    const std::string bits = state.lanes > 2 ? fmt::format(".{}", 64 * state.lanes) : "";
    const char* last = round == kArsRounds ? "last" : "";
    return out.call(fmt::format("llvm.x86.aesni.aesenc{}{}", last, bits), {state, key});
  }
  Ir bytes = out.call("llvm.aarch64.crypto.aese",
                      {out.regroup(state, DType::U8), out.regroup(key, DType::U8)});
  if (round < kArsRounds - 1) bytes = out.call("llvm.aarch64.crypto.aesmc", {bytes});
  return out.regroup(bytes, DType::U64);
}

// The rounds by tables are some 700 instructions, so a module has them once.
ArsBlock call_tables(IrWriter& out, CpuFrame& frame, const Ir& seed, const Ir& block) {
  const std::string& result = frame.call_area("@ars", 2 * sizeof(Bits), [&](IrWriter& body) {
    const ArsBlock halves =
        encrypt_by_tables(body, frame.aes_table(), {"%seed", DType::U64}, {"%block", DType::U64});
    body.store("%result", halves[0]);
    body.store(body.address("%result", DType::U64, ir_index(1)), halves[1]);
    return body.finish("@ars(ptr %result, i64 %seed, i64 %block)", "internal ");
  });
  out.line(fmt::format("call void @ars(ptr {}, {}, {})", result, seed.typed(), block.typed()));
  return {out.load(result, DType::U64, 0),
          out.load(out.address(result, DType::U64, ir_index(1)), DType::U64, 0)};
}

// One Ars node of a lanes loop. The blocks of a piece are numbered in the order of its registers.
class ArsVector {
 public:
  ArsVector(const SelectionContext& context, NodeId id)
      : c_(context),
        seed_(c_.graph.operand(id, 0)),
        block_(c_.graph.operand(id, 1)),
        word_(c_.graph.operand(id, 2)),
        type_(c_.graph.type(id)),
        repeat_(c_.lanes.of(id).repeat),
        places_(c_.step.piece_size(repeat_)),
        sharing_(std::min(c_.lanes.of(seed_).repeat, c_.lanes.of(block_).repeat) / repeat_),
        per_block_(std::min(128 / width(type_), places_)),
        groups_(places_ / per_block_),
        blocks_(groups_ * std::max(per_block_ / sharing_, 1)),
        per_register_(std::clamp(c_.target.aes_bits / 128, 1, blocks_)),
        states_(static_cast<std::size_t>(c_.step.pieces(repeat_))) {
    // The rounds' keys are then made once for the whole kernel.
    if (c_.target.aes_bits > 0 && c_.graph.operands(seed_).empty() &&
        c_.graph.op(seed_) != Op::Var) {
      const Ir& seed = c_.values.scalar(seed_);
      c_.out.in_entry([&] {
        const Ir seeds = in_each_block(c_.out, seed, per_register_);
        for (int round = 0; round <= kArsRounds; ++round)
          keys_.push_back(round_key(c_.out, seeds, round));
      });
    }
  }

  [[nodiscard]] int registers() const { return blocks_ / per_register_; }

  // Takes the registers of piece k through one round.
  void advance(int k, int round) {
    std::vector<Ir>& state = states_[static_cast<std::size_t>(k)];
    for (int j = 0; j < registers(); ++j) {
      if (round == 0) state.push_back(in_register(block_, k, j));
      const Ir key = keys_.empty() ? round_key(c_.out, in_register(seed_, k, j), round)
                                   : keys_[static_cast<std::size_t>(round)];
      Ir& own = state[static_cast<std::size_t>(j)];
      own = aes_round(c_.out, c_.target, own, key, round);
    }
  }

  void encrypt_by_calls(int k) {
    IrWriter& out = c_.out;
    for (int j = 0; j < registers(); ++j) {
      const Ir seed = out.element(in_register(seed_, k, j), 0);
      const ArsBlock halves =
          call_tables(out, c_.frame, seed, out.element(in_register(block_, k, j), 0));
      const Ir low = out.splat(halves[0], 1);
      states_[static_cast<std::size_t>(k)].push_back(
          out.concatenate(std::array{low, out.splat(halves[1], 1)}));
    }
  }

  // Piece k, once its registers are encrypted.
  Ir words(int k) {
    IrWriter& out = c_.out;
    const Ir all = out.regroup(out.concatenate(states_[static_cast<std::size_t>(k)]), type_);
    const int words = 128 / width(type_);
    const auto picked = [&](const std::function<Bits(int place)>& word) {
      return out.shuffle(all, all, places_, [&](int place) {
        return block_of(place) * words + static_cast<int>(word(place) % static_cast<Bits>(words));
      });
    };
    if (const LaneShape& shape = c_.lanes.of(word_); shape.kind == Kind::Pattern) {
      return picked([&](int place) { return shape.pattern.at(lane(k, place) % kMostRepeat); });
    }
    if (const std::optional<Bits> word = c_.graph.constant_value(word_))
      return picked([&](int) { return *word; });
    const Ir word = out.convert("trunc", c_.step.piece(c_.values.of(word_), repeat_, k), type_);
    const Ir which = out.binary("and", word, ir_constant(type_, words - 1, places_));
    Ir chosen = picked([](int) { return 0; });
    for (int other = 1; other < words; ++other) {
      const Ir is_it = out.compare("eq", which, ir_constant(type_, other, places_));
      chosen = out.select(is_it, picked([&](int) { return other; }), chosen);
    }
    return chosen;
  }

 private:
  [[nodiscard]] int lane(int k, int place) const { return c_.step.lane_at(repeat_, k, place); }

  [[nodiscard]] int shared_places() const { return std::min(sharing_, per_block_); }
  [[nodiscard]] int block_of(int place) const {
    return place % per_block_ / shared_places() * groups_ + place / per_block_;
  }
  [[nodiscard]] int first_place_of(int block) const {
    return block % groups_ * per_block_ + block / groups_ * shared_places();
  }

  // (x, 0) for each block of register j of piece k.
  Ir in_register(NodeId x, int k, int j) {
    IrWriter& out = c_.out;
    const LaneValue& value = c_.values.of(x);
    const LaneShape& shape = value.shape;
    const int lanes = 2 * per_register_;
    const auto place = [&](int half) { return first_place_of(j * per_register_ + half / 2); };
    if (shape.kind == Kind::Uniform || shape.kind == Kind::Ramp) {
      return out.binary("add", in_each_block(out, value.scalar(), per_register_),
                        ir_constants(DType::U64, lanes, [&](int half) {
                          const int steps = half % 2 == 0 ? lane(k, place(half)) / shape.repeat : 0;
                          return shape.stride * static_cast<Bits>(steps);
                        }));
    }
    return out.shuffle(c_.step.piece(value, repeat_, k), ir_constant(DType::U64, 0, places_), lanes,
                       [&](int half) { return half % 2 == 0 ? place(half) : places_; });
  }

  const SelectionContext& c_;
  NodeId seed_;
  NodeId block_;
  NodeId word_;
  DType type_;
  int repeat_;
  int places_;        // of a piece
  int sharing_;       // the neighbouring places that need the same block
  int per_block_;     // the places in 128 bits of a piece, which is a group
  int groups_;        // of a piece
  int blocks_;        // that a piece needs
  int per_register_;  // blocks
  std::vector<Ir> keys_;
  std::vector<std::vector<Ir>> states_;  // each piece's registers
};

}  // namespace

Ir write_scalar_ars(IrWriter& out, CpuFrame& frame, const Target& target, DType type,
                    const std::vector<Ir>& operands) {
  if (target.aes_bits == 0)
    return word_of(out, call_tables(out, frame, operands[0], operands[1]), operands[2], type);
  const Ir seeds = in_each_block(out, operands[0], 1);
  Ir state = in_each_block(out, operands[1], 1);
  for (int round = 0; round <= kArsRounds; ++round)
    state = aes_round(out, target, state, round_key(out, seeds, round), round);
  return word_of(out, {out.element(state, 0), out.element(state, 1)}, operands[2], type);
}

// Pieces of one register go through the rounds in lockstep. Larger ones have chains enough of their
// own, and eight of them would not fit the registers.
PieceWriter write_vector_ars(const SelectionContext& context, const VectorNode& node) {
  const auto cipher = std::make_shared<ArsVector>(context, node.id);
  const bool by_calls = context.target.aes_bits == 0;
  const int in_lockstep = !by_calls && cipher->registers() == 1 ? kArsRounds : 0;
  for (int round = 0; round < in_lockstep; ++round) {
    context.batch.add(context.step.pieces(context.lanes.of(node.id).repeat), node.id,
                      [cipher, round](int k) { cipher->advance(k, round); });
  }
  return [cipher, by_calls, in_lockstep](int k) {
    if (by_calls) cipher->encrypt_by_calls(k);
    for (int round = in_lockstep; !by_calls && round <= kArsRounds; ++round)
      cipher->advance(k, round);
    return cipher->words(k);
  };
}

}  // namespace catenc::codegen
