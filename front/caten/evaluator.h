// The state of a kernel that is being traced, and the value of an expression in it.
#pragma once

#include <map>

#include "front/caten/arithmetic.h"
#include "front/caten/memory.h"

namespace catenc::front::caten {

class Evaluator {
 public:
  Evaluator(aasm::Program& program, std::shared_ptr<const aasm::Source> source);

  aasm::Value evaluate(const Expression& expression);

  // The element that a store names, without a check of any index.
  Access access(const Expression& target);

  // The counter is a variable here, although it is written as an array.
  void store(const Statement& statement);

  // Gives the program a check on `fault` for each access, once every loop has ended.
  void finish_checks();

  [[nodiscard]] aasm::Position place(std::size_t offset) const { return {source_, offset}; }
  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;

  std::map<std::string, aasm::Value> variables;
  Memory memory;
  aasm::Value mask;         // whether the statement in hand runs
  aasm::Value fault;        // as an Operand's, for all that has run
  bool is_by_hand = false;  // so Caten printed none of its expressions

 private:
  Operand operand_of(const Expression& x, bool is_printed);
  Operand chain(const Expression& x, bool is_printed);
  Operand offset_of(const Expression& element);
  aasm::Value fault_outside(const Access& access);

  aasm::Program* program_;
  std::shared_ptr<const aasm::Source> source_;
  std::map<std::size_t, aasm::Check> bounds_;  // by place in the text
  std::optional<std::string> grouping_;        // the first remark on one
  std::size_t evaluated_ = 0;
};

}  // namespace catenc::front::caten
