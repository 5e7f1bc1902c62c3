// The state of a kernel that is being traced, and the value of an expression in it.
#pragma once

#include <map>

#include "front/caten/memory.h"

namespace catenc::front::caten {

class Evaluator {
 public:
  Evaluator(aasm::Program& program, std::shared_ptr<const aasm::Source> source);

  aasm::Value evaluate(const Expression& expression);
  [[nodiscard]] Access access(const Identifier& array, aasm::Value index, std::size_t offset) const;

  // The counter is a variable here, although it is written as an array.
  void store(const Statement& statement);

  // Gives the program a check on `fault` for each access, once every loop has ended.
  void finish_checks();

  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;

  std::map<std::string, aasm::Value> variables;
  Memory memory;

  // Which access, if any, has been out of range: an i64 that is 0 for none, and greater for an
  // access that is earlier in the text. So the maximum over all iterations names the first one that
  // failed.
  aasm::Value fault;

 private:
  aasm::Value operation(const Item& item, aasm::Values& stack) const;
  void require_within(const Access& access, aasm::Value size);

  aasm::Program* program_;
  std::shared_ptr<const aasm::Source> source_;
  aasm::Values conditions_;                    // of the arms of ?: that are being evaluated
  std::map<std::size_t, aasm::Check> bounds_;  // by place in the text
};

}  // namespace catenc::front::caten
