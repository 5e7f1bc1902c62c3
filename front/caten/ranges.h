// The values that a loop's variable takes, as a level of its nest.
#pragma once

#include <optional>

#include "front/caten/evaluator.h"
#include "front/caten/names.h"

namespace catenc::front::caten {

class Range {
 public:
  // Evaluates the loop's bounds, and adds the checks on them to the program.
  Range(const Statement& loop, const Uses& uses, Evaluator& state, aasm::Program& program);

  // As written. It may vary with the loops around this one, and with the data.
  [[nodiscard]] aasm::Value count() const { return count_; }

  // Nothing if no bound on the count is known before launch.
  [[nodiscard]] const std::optional<Level>& level() const { return level_; }

  // Whether it has one iteration at most. Such a loop is only a block, and has no axis.
  [[nodiscard]] bool is_once() const;

  // The loop's variable at an index of the level, and whether the loop has that iteration.
  [[nodiscard]] aasm::Value variable(aasm::Value index) const;
  [[nodiscard]] aasm::Value has(aasm::Value index) const;

 private:
  [[nodiscard]] aasm::Value steps_in(aasm::Value span) const;
  void widen(const Levels& outer);
  void set_level(std::size_t depth, aasm::Value count, std::optional<aasm::Value> end);

  DType type_;
  aasm::Value start_;
  aasm::Value end_;
  aasm::Value stride_;
  aasm::Value count_;
  std::optional<aasm::Value> least_;  // the variable at index 0, where that is not the start
  std::optional<Level> level_;
};

}  // namespace catenc::front::caten
