#include "codegen/lower/refill.h"

#include <algorithm>
#include <utility>

#include "aasm/facts/facts.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/loops.h"
#include "codegen/lower/builder.h"
#include "codegen/lower/fission.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A burst is the steps between two refills. In a long one the lanes that have ended wait, and with
// short ones the refills cost more. The pool adapts it, so that the two cost the same.
constexpr std::int64_t kFirstBurst = 4;
constexpr std::int64_t kLongestBurst = 64;
constexpr std::int64_t kRefillCost = 190;  // in vector operations, as a step's is

// Of 32-bit lanes. The slots are one vector.
constexpr int kPoolRegisters = 4;

// A pool drains at the end of each tile, with most of its lanes idle. So a tile is as long as it
// can be while each thread still gets a few, or at least one.
constexpr std::int64_t kLongestRefillTile = 16384;
constexpr std::int64_t kAmpleRefillTile = 2048;
constexpr std::int64_t kRefillTilesPerThread = 4;

Value refill_tile_length(Value elements, std::int64_t threads) {
  if (threads == 1) return like(elements, kLongestRefillTile);
  const Value share = elements / threads + 1;
  const Value wanted = max(share / kRefillTilesPerThread, min(share, kAmpleRefillTile));
  return min((wanted | (kGrain - 1)) + 1, kLongestRefillTile);
}

// Elements `number * span` and on, of which there are `length`, and never more than `room`.
struct RefillTile {
  Value number;
  Value span;
  Value length;
  std::int64_t room;
};

enum SlotState : std::uint8_t { kEnded, kRunning, kFresh, kEmpty };

std::vector<DType> node_types(const Graph& graph, const Nodes& nodes) {
  std::vector<DType> types;
  for (const NodeId id : nodes) types.push_back(graph.type(id));
  return types;
}

// Writes the three parts for one tile.
class PoolWriter {
 public:
  PoolWriter(Builder& out, const For& lanes, const Fission& parts, std::int64_t slots,
             const RefillTile& tile)
      : out_(out),
        graph_(out.graph()),
        lanes_(lanes),
        parts_(parts),
        slots_(slots),
        tile_(tile),
        length_(tile.length),
        results_(carried(&Carry::result)),
        starts_(out, node_types(graph_, parts.for_loop), tile.room),
        passed_(out, node_types(graph_, parts.for_after), tile.room),
        lasts_(out, node_types(graph_, results_), tile.room),
        slot_starts_(out, node_types(graph_, parts.for_loop), slots),
        slot_values_(out, node_types(graph_, results_), slots),
        slot_steps_(out.local(DType::I64, slots)),
        slot_paths_(out.local(DType::U32, slots)),
        slot_states_(out.local(DType::U32, slots)),
        ended_(out.local(DType::U32, slots)) {}

  void write() {
    in_lanes(length_, [&](Value place) {
      const Rewrite here = at_place(place);
      append(parts_.before, here);
      starts_.write(place, values(graph_, replaced(graph_, parts_.for_loop, here)));
      passed_.write(place, values(graph_, parts_.for_after));
    });
    run_pool();
    in_lanes(length_, [&](Value place) {
      Rewrite here = at_place(place);
      supply(here, parts_.for_after, passed_.read(place));
      supply(here, results_, lasts_.read(place));
      here.set(parts_.loop.carries[0].result, graph_.constant(DType::Bool, 0));
      append(parts_.after, here);
    });
  }

 private:
  // Of all the carries but `go`.
  [[nodiscard]] Nodes carried(NodeId Carry::* role) const {
    Nodes found;
    for (const Carry& carry : std::span(parts_.loop.carries).subspan(1))
      found.push_back(carry.*role);
    return found;
  }

  void in_lanes(Value count, const Builder::Body& body) {
    out_.lanes(count, body, {}, lanes_.most_lanes);
  }

  [[nodiscard]] Rewrite at_place(Value place) const {
    Rewrite rewrite(graph_);
    rewrite.set(lanes_.step, join(tile_.number, tile_.span, place).id);
    return rewrite;
  }

  static void supply(Rewrite& rewrite, const Nodes& nodes, const Values& given) {
    for (std::size_t k = 0; k < nodes.size(); ++k) rewrite.set(nodes[k], given[k].id);
  }

  void append(Block block, const Rewrite& rewrite) {
    transform(block, [&](const Nodes& roots) { return replaced(graph_, roots, rewrite); });
    out_.append(std::move(block));
  }

  Value read_index(Memory from, Value place) {
    return cast(out_.read(from, DType::U32, place), DType::I64);
  }

  // With no path left, a slot holds the last one without running it. So it computes on values that
  // the program could have, which the ranges of its indices may rely on.
  void start_path(Value slot, Value path) {
    const Value own = min(path, length_ - 1);
    const Value fresh = constant(graph_, DType::U32, int{kFresh});
    out_.write(slot_paths_, slot, cast(own, DType::U32));
    out_.write(slot_states_, slot, select(path < length_, fresh, int{kEmpty}));
    slot_starts_.write(slot, starts_.read(own));
  }

  void run_pool() {
    const Value slots = out_.index(slots_);
    out_.serial(select(length_ > 0, slots, 0), [&](Value slot) { start_path(slot, slot); });
    const Value endless = constant(graph_, DType::I64, highest(DType::I64));
    const Values first{length_ > 0, out_.index(0), out_.index(kFirstBurst)};
    out_.carrying(endless, first, true, [&](Value, const Values& state) {
      const Value done = state[1];
      const Value burst = state[2];
      out_.lanes(slots, [&](Value slot) { advance(slot, min(burst, kLongestBurst)); }, {}, slots_);
      const Value ended = list_ended();
      out_.serial(min(ended, slots), [&](Value k) {
        const Value slot = read_index(ended_, k);
        lasts_.write(read_index(slot_paths_, slot), slot_values_.read(slot));
        start_path(slot, done + slots + k);
      });
      const Value wasted = ended * burst * (parts_.step_cost / 2);
      const Value next = select(wasted < slots_ * kRefillCost, burst + 1, burst - 1);
      return Values{done + ended < length_, done + ended, min(max(next, 1), kLongestBurst)};
    });
  }

  // Without a branch, which could not be predicted.
  Value list_ended() {
    return out_.carrying(
        out_.index(slots_), {out_.index(0)}, false, [&](Value slot, const Values& count) {
          out_.write(ended_, count[0], cast(slot, DType::U32));
          return Values{count[0] +
                        cast(out_.read(slot_states_, DType::U32, slot) == int{kEnded}, DType::I64)};
        })[0];
  }

  void advance(Value slot, Value burst) {
    const For& loop = parts_.loop;
    Rewrite here = at_place(read_index(slot_paths_, slot));
    supply(here, parts_.for_loop, slot_starts_.read(slot));
    const auto of_path = [&](const Nodes& nodes) {
      return values(graph_, replaced(graph_, nodes, here));
    };
    const Value state = out_.read(slot_states_, DType::U32, slot);
    const Value is_running = state == int{kRunning};

    // The loop now carries its step too, after its own values.
    Values now{is_running | ((state == int{kFresh}) & of_path({loop.carries[0].init})[0])};
    const Values inits = of_path(carried(&Carry::init));
    const Values kept = slot_values_.read(slot);
    for (std::size_t k = 0; k < kept.size(); ++k)
      now.push_back(select(is_running, kept[k], inits[k]));
    now.push_back(select(is_running, out_.read(slot_steps_, DType::I64, slot), 0));
    const Values last = out_.carrying(burst, now, true, [&](Value, const Values& own) {
      here.set(loop.carries[0].var, own[0].id);
      supply(here, carried(&Carry::var), {own.begin() + 1, own.end()});
      here.set(loop.step, own.back().id);
      append(loop.body, here);
      Nodes next = carried(&Carry::next);
      next.insert(next.begin(), loop.carries[0].next);
      Values stepped = of_path(next);
      stepped.push_back(own.back() + 1);
      return stepped;
    });
    std::vector<Carry>& carries = out_.last_carries();
    for (std::size_t k = 1; k < carries.size(); ++k)
      carries[k].runs_on = k + 1 == carries.size() || !parts_.is_read_after[k];
    slot_values_.write(slot, {last.begin() + 1, last.end() - 1});
    out_.write(slot_steps_, slot, last.back());
    const Value stopped = select(state == int{kEmpty}, state, int{kEnded});
    out_.write(slot_states_, slot, select(last[0], int{kRunning}, stopped));
  }

  Builder& out_;
  Graph& graph_;
  const For& lanes_;
  const Fission& parts_;
  std::int64_t slots_;
  RefillTile tile_;
  Value length_;
  Nodes results_;

  // For each element of the tile.
  TupleArray starts_;
  TupleArray passed_;
  TupleArray lasts_;

  // For each slot.
  TupleArray slot_starts_;
  TupleArray slot_values_;
  Memory slot_steps_;
  Memory slot_paths_;
  Memory slot_states_;
  Memory ended_;  // a list of slots
};

class Refiller {
 public:
  Refiller(Graph& graph, std::vector<Local>& locals, const Target& target, std::int64_t threads)
      : graph_(graph),
        facts_(graph),
        locals_(locals),
        slots_(kPoolRegisters * target.vector_bits / 32),
        threads_(threads) {}

  // It recurses once for each loop around, and for each endless loop of a lanes loop.
  void visit(Block& block) {
    for (Statement& statement : std::exchange(block, {})) {
      auto* loop = std::get_if<For>(&statement.action);
      if (loop != nullptr && !loop->lanes) visit(loop->body);
      Block parts = loop != nullptr && loop->lanes ? refilled(*loop) : Block();
      visit(parts);
      if (parts.empty()) parts.push_back(std::move(statement));
      std::ranges::move(parts, std::back_inserter(block));
    }
  }

  std::set<std::size_t> tiled;

 private:
  // Nothing, if the loop stays as it is.
  Block refilled(const For& lanes) {
    const Value count{&graph_, StepNode(graph_, lanes.step).count()};
    const std::int64_t most = to_int(DType::I64, facts_.of(count.id).high);
    const std::optional<Fission> parts =
        most > slots_ ? find_fission(graph_, lanes, locals_) : std::nullopt;
    if (!parts) return {};
    Builder out(graph_, locals_);
    const std::int64_t threads = lanes.shared ? threads_ : 1;
    const Value span = refill_tile_length(count, threads);
    const auto write_tile = [&](Value number) {
      const RefillTile tile{number, span, part_length(count, number, span),
                            std::min(most, kLongestRefillTile)};
      PoolWriter(out, lanes, *parts, slots_, tile).write();
    };
    if (lanes.shared) tiled.insert(*lanes.shared);
    if (lanes.shared || most > kLongestRefillTile) {
      out.serial(count_refill_tiles(count, threads), write_tile, lanes.shared);
    } else {
      write_tile(out.index(0));
    }
    return out.take();
  }

  Graph& graph_;
  Facts facts_;
  std::vector<Local>& locals_;
  std::int64_t slots_;
  std::int64_t threads_;
};

}  // namespace

Value count_refill_tiles(Value elements, std::int64_t threads) {
  return (elements - 1) / refill_tile_length(elements, threads) + 1;
}

bool has_endless_loop(const Graph& graph, const Block& block) {
  bool found = false;
  each_statement(block, [&](const Statement& statement) {
    const auto* loop = std::get_if<For>(&statement.action);
    found |= loop != nullptr && is_endless(graph, loop->step);
  });
  return found;
}

std::set<std::size_t> refill_lanes(Graph& graph, Block& block, std::vector<Local>& locals,
                                   const Target& target, std::int64_t threads) {
  Refiller refiller(graph, locals, target, threads);
  refiller.visit(block);
  return std::move(refiller.tiled);
}

}  // namespace catenc::codegen
