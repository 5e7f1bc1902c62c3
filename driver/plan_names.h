// What a plan's buffers and sizes are called in text for the user.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "codegen/plan.h"

namespace catenc::driver {

class PlanNames {
 public:
  explicit PlanNames(const codegen::Plan& plan);

  // An argument or a result has its own name, and any other buffer the one in the blueprint.
  [[nodiscard]] std::string buffer(codegen::BufferId id) const;

  // A scalar as a formula in the parameters' names, such as "2 * n + x.shape[0]". It leaves out
  // clamps that a check makes needless and conversions other than from a float to an integer, and
  // is "?" if it would be long.
  [[nodiscard]] std::string formula(aasm::NodeId scalar) const;

  // The same for what the plan stores in a cell.
  [[nodiscard]] std::string contents(codegen::BufferId cell) const;

 private:
  enum class Precedence : std::uint8_t { Comparison, Bitwise, Sum, Product, Atom };
  struct Spelling {
    std::string text;
    Precedence precedence = Precedence::Atom;
  };
  using Spellings = std::unordered_map<aasm::NodeId, Spelling>;

  [[nodiscard]] Spelling spell(aasm::NodeId scalar) const;
  [[nodiscard]] Spelling spell_node(aasm::NodeId id, const Spellings& operands) const;
  [[nodiscard]] Spelling spell_operation(aasm::NodeId id, const Spellings& operands) const;
  [[nodiscard]] Spelling spell_cell(codegen::BufferId cell) const;

  const codegen::Plan* plan_;
  const aasm::Graph* graph_;
  std::unordered_map<codegen::BufferId, aasm::NodeId> stored_;  // the first value of each cell
  std::unordered_map<codegen::BufferId, aasm::NodeId> host_stored_;
  std::unordered_set<aasm::NodeId> never_negative_;  // or else a check fails the call
};

}  // namespace catenc::driver
