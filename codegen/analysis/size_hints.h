// Answers the scheduler's questions about sizes from one call's arguments, and notes each answer.
//
// The answers are the plan's guards: a later call that would get another one is scheduled anew. The
// questions are coarse, such as "is this axis longer than 128?", and are asked only where the
// answer matters, which keeps the variants few. A program on vectors alone is seldom asked any.
#pragma once

#include <map>
#include <span>

#include "aasm/facts/facts.h"
#include "aasm/graph/call.h"
#include "aasm/graph/value.h"
#include "codegen/plan.h"

namespace catenc::codegen {

// The answers that a plan was made for.
class Assumptions {
 public:
  [[nodiscard]] bool always_hold() const { return answers_.empty(); }
  [[nodiscard]] bool hold_for(std::span<const aasm::Argument> arguments) const;

 private:
  friend class SizeHints;

  // One node of an extent's formula, with its operands' places among the terms.
  struct Term {
    NodeId id;
    std::vector<std::size_t> operands;
  };
  struct Answer {
    std::vector<std::size_t> factors;  // terms
    std::vector<std::size_t> divisors;
    double limit;
    bool exceeds;
  };

  [[nodiscard]] aasm::Bits evaluate(const Term& term, std::span<const aasm::Bits> values,
                                    std::span<const aasm::Argument> arguments) const;

  [[nodiscard]] static bool is_above(const Answer& answer, std::span<const aasm::Bits> values);

  const aasm::Graph* graph_ = nullptr;
  std::vector<Term> terms_;
  std::vector<Answer> answers_;
};

class SizeHints {
 public:
  // Whether the code is compiled again for other sizes. If not, as emitted C is not, it relies on
  // no answer, and is scheduled as if whatever could outgrow the caches did. With Vast, every size
  // that is no constant is taken to be above any large limit.
  enum class Growth : std::uint8_t { Guarded, Unguarded, Vast };

  SizeHints(const aasm::Graph& graph, std::span<const aasm::Argument> arguments,
            Growth growth = Growth::Guarded);

  // Whether the product of the axes' extents is above the limit.
  bool exceeds(aasm::NodeSpan axes, double limit);
  bool exceeds(NodeId axis, double limit) { return exceeds({&axis, 1}, limit); }

  // The same, but unguarded code too takes the sizes as they are given.
  bool exceeds_now(aasm::NodeSpan axes, double limit);

  // Whether the extent is at most the limit in every run of the code. The other answers may be
  // estimates, so only this one may decide whether the code is right.
  bool is_surely_within(NodeId axis, double limit);

  // Likewise its one value, if it has only one and that is at most the limit.
  std::optional<std::int64_t> exactly(NodeId axis, std::int64_t limit);

  // Likewise whether it is a multiple of a power of two.
  bool is_surely_multiple(aasm::Value axis, std::int64_t factor);

  // Whether loops over these axes or steps have more points than loops over those.
  bool outnumbers(aasm::NodeSpan loops, aasm::NodeSpan others);

  Length length(NodeId axis);
  bool is_long(NodeId axis) { return exceeds(axis, kLongestMedium); }
  bool is_short(NodeId axis) { return !exceeds(axis, kLongestShort); }

  // What the guards make certain.
  [[nodiscard]] SizeBounds bounds() const;

  // They point to the graph.
  [[nodiscard]] const Assumptions& assumptions() const { return assumptions_; }

 private:
  bool answer(aasm::NodeSpan axes, double limit, bool fears_worst);
  [[nodiscard]] bool is_guarded(NodeId extent) const;
  std::size_t term_of(NodeId extent);

  const aasm::Graph& graph_;
  aasm::Facts facts_;
  std::span<const aasm::Argument> arguments_;
  Growth growth_;
  Assumptions assumptions_;
  std::map<NodeId, std::size_t> terms_;
  std::vector<aasm::Bits> values_;  // of the terms
  std::map<std::pair<Nodes, double>, bool> answered_;
};

}  // namespace catenc::codegen
