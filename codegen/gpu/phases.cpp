#include "codegen/gpu/phases.h"

#include <algorithm>

#include "codegen/gpu/accesses.h"

namespace catenc::codegen {
namespace {

template <class Predicate>
bool holds_anywhere(const Block& block, Predicate predicate) {
  bool found = false;
  each_statement(block, [&](const Statement& statement) { found |= predicate(statement); });
  return found;
}

bool is_lanes_loop(const Statement& statement) {
  const auto* loop = std::get_if<For>(&statement.action);
  return loop != nullptr && loop->lanes;
}

bool is_read_or_write(const Statement& statement) {
  return std::holds_alternative<Read>(statement.action) ||
         std::holds_alternative<Write>(statement.action);
}

Phase::Kind kind_of(const Statement& statement) {
  const auto* loop = std::get_if<For>(&statement.action);
  if (std::holds_alternative<Write>(statement.action)) return Phase::Kind::First;
  if (loop == nullptr) return Phase::Kind::Everyone;
  if (loop->lanes) return Phase::Kind::Lanes;
  if (holds_anywhere(loop->body, is_lanes_loop)) return Phase::Kind::Loop;
  return holds_anywhere(loop->body, is_read_or_write) ? Phase::Kind::First : Phase::Kind::Everyone;
}

// Puts a barrier wherever a thread could meet memory that another has used since the last one.
class PhaseCutter {
 public:
  PhaseCutter(const aasm::Graph& graph, const Blueprint& kernel, const Block& block)
      : graph_(graph), mailbox_(mailbox_of(kernel)), contested_{mailbox_} {
    // Memory that is never read needs no barrier, because each of its elements is written once.
    const Accesses all = accesses_of(graph, block);
    for (const Memory memory : all.writes) {
      const bool is_private = memory.is_local && kernel.locals[memory.number].per_lane;
      if (!is_private && all.reads.contains(memory)) contested_.insert(memory);
    }
  }

  std::vector<Phase> cut(const Block& block) {
    std::vector<Phase> phases;
    for (const Statement& statement : block) {
      const Phase::Kind kind = kind_of(statement);
      const auto* loop = std::get_if<For>(&statement.action);
      Accesses own;
      own.add(graph_, statement);
      if (kind == Phase::Kind::Loop) {
        phases.push_back({kind, &statement, cut_loop(*loop, std::move(own))});
        continue;
      }
      const bool fills_mailbox =
          kind == Phase::Kind::First && loop != nullptr && !loop->carries.empty();
      if (fills_mailbox) own.writes.insert(mailbox_);
      append({kind, &statement}, own, phases);
      if (fills_mailbox) append({Phase::Kind::Fetch, &statement}, {.reads = {mailbox_}}, phases);
    }
    return phases;
  }

 private:
  // The body may follow an earlier step of itself, so its own accesses count as coming before it.
  // The loop may also have no steps, so its barriers do not settle the accesses that precede it.
  std::vector<Phase> cut_loop(const For& loop, Accesses body) {
    const Accesses by_any = by_any_;
    const Accesses by_first = by_first_;
    body.reads.insert(mailbox_);
    by_any_.add(body);
    std::vector<Phase> phases = cut(loop.body);
    by_any_.add(by_any);
    by_first_.add(by_first);
    return phases;
  }

  [[nodiscard]] bool conflict(const Accesses& a, const Accesses& b) const {
    const auto spoils = [&](const Accesses& writer, const Accesses& other) {
      return std::ranges::any_of(writer.writes, [&](Memory memory) {
        return contested_.contains(memory) &&
               (other.reads.contains(memory) || other.writes.contains(memory));
      });
    };
    return spoils(a, b) || spoils(b, a);
  }

  void append(Phase phase, const Accesses& own, std::vector<Phase>& phases) {
    const bool is_first = phase.kind == Phase::Kind::First;
    if (conflict(own, by_any_) || (!is_first && conflict(own, by_first_))) {
      phases.push_back({Phase::Kind::Barrier});
      by_any_ = by_first_ = {};
    }
    (is_first ? by_first_ : by_any_).add(own);
    phases.push_back(std::move(phase));
  }

  const aasm::Graph& graph_;
  Memory mailbox_;
  std::set<Memory> contested_;  // what threads share, and both read and write
  // Since the last barrier: the accesses by any thread, and those by the first alone.
  Accesses by_any_;
  Accesses by_first_;
};

}  // namespace

std::vector<Phase> cut_into_phases(const aasm::Graph& graph, const Blueprint& kernel,
                                   const Block& block) {
  return PhaseCutter(graph, kernel, block).cut(block);
}

}  // namespace catenc::codegen
