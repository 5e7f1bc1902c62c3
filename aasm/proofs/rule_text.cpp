#include "aasm/proofs/rule_text.h"

#include <fmt/format.h>

#include "aasm/algebra/algebra.h"
#include "aasm/proofs/obligation.h"

namespace catenc::aasm {
namespace {

std::string_view proof_text(Proof proof, bool of_floats) {
  switch (proof) {
    case Proof::Full:
    case Proof::Slow: return "proved";
    case Proof::Narrow:
      return of_floats ? "checked exhaustively at 16 bits only"
                       : "checked exhaustively at 8 bits only";
    case Proof::Refuted: return "CHANGES VALUES; applied only with --float-shifts intent";
  }
  return "";
}

std::string rule_text(const Rule& rule) {
  std::string text = fmt::format("{:<25} {}  ->  {}\n", rule.name, to_text(rule.pattern.root()),
                                 to_text(rule.replacement.root()));
  if (rule.has_guard()) text += fmt::format("{:<25}   if {}\n", "", to_text(rule.guard.root()));
  text += fmt::format("{:<25}   ", "");
  for (std::size_t k = 0; k < rule.types.size() && rule.types.at(k).members != 0; ++k) {
    text += fmt::format("{}: {}; ", name(static_cast<TypeName>(k)), rule.types.at(k).name);
  }
  return text + fmt::format("{}\n", proof_text(rule.proof, rule.types[0].contains(DType::F32)));
}

std::string variables_text() {
  std::string text;
  for (const TypeName type : {TypeName::T, TypeName::S, TypeName::U, TypeName::Bool}) {
    for (const bool constant : {false, true}) {
      std::string names;
      for (const Variable& variable : kVariables) {
        if (variable.type == type && variable.constant == constant) names += {variable.name, ' '};
      }
      if (names.empty()) continue;
      text += fmt::format("{:<25} {} of type {}\n", names, constant ? "a constant" : "any value",
                          name(type));
    }
  }
  return text;
}

}  // namespace

std::string list_rules() {
  std::string text =
      fmt::format("{} rules. Integer / and % floor; T(x) is a cast.\n\n", rules().size());
  for (const Rule& rule : rules()) text += rule_text(rule);
  text += "\nSteps that are not rules. Z3 checks their results for random expressions.\n\n";
  for (const algebra::AlgebraStep& step : algebra::algebra_steps())
    text += fmt::format("{:<25} {}\n", step.name, step.meaning);
  text += "\nNames in the rules\n\n" + variables_text();
  for (const QueryInfo& query : queries()) {
    text += fmt::format("{:<25} {}\n", fmt::format("{}({})", query.name, query.parameters),
                        query.meaning);
  }
  text += "\nTransfer functions, which give low, high, zeros and ones for each operation\n\n";
  for (const Transfer& transfer : transfers()) {
    text += fmt::format("{:<25} {}\n", name(transfer.op), proof_text(transfer.proof, false));
  }
  return text +
         "\nThose of sub, as ~(~x + y), and of row-major index arithmetic are composed of these.\n";
}

std::string rules_as_smt() {
  std::string script =
      "; The proof obligations of catenc's folder. Run them with: catenc rules --smt | z3 -in\n"
      "; Each query is printed with the answer that is due, and Z3's answer follows it.\n";
  for (const Rule& rule : rules()) script += obligations(rule, Cases::All);
  for (const Transfer& transfer : transfers()) script += obligations(transfer, Cases::All);
  return script + obligations_of_tighten();
}

}  // namespace catenc::aasm
