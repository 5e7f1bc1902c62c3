#include "driver/plan_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "aasm/graph/walk.h"
#include "codegen/c/names.h"

namespace catenc::driver {

using aasm::NodeId;
using aasm::Op;
using codegen::BufferId;
using codegen::Role;

constexpr std::size_t kLongestFormula = 60;
constexpr const char* kUnknownFormula = "?";

PlanNames::PlanNames(const codegen::Plan& plan) : plan_(&plan), graph_(plan.program.graph.get()) {
  for (const std::vector<codegen::Store>& stores : plan.host_scalars) {
    for (const codegen::Store& store : stores) host_stored_.emplace(store.buffer, store.value);
  }
  for (const codegen::Kernel& kernel : plan.kernels) {
    for (const codegen::Store& store : kernel.finish) stored_.emplace(store.buffer, store.value);
  }
  for (const aasm::Check& check : plan.program.checks) {
    const aasm::NodeSpan sides = graph_->operands(check.failed);
    if (graph_->op(check.failed) == Op::Lt && graph_->constant_value(sides[1]) == aasm::Bits{0}) {
      never_negative_.insert(sides[0]);
    }
  }
}

std::string PlanNames::buffer(BufferId id) const {
  const aasm::Program& program = plan_->program;
  const codegen::Buffer& buffer = plan_->buffers[id];
  if (buffer.role == Role::Counter) return "the counter";
  if (buffer.role == Role::Input && !program.inputs[id].name.empty()) {
    return program.inputs[id].name;
  }
  if (buffer.role != Role::Output) return codegen::c_name(*plan_, id);
  const std::string& name = program.outputs[buffer.number].name;
  if (program.form == aasm::ResultForm::Single) return "result";
  if (program.form == aasm::ResultForm::Tuple) return fmt::format("result[{}]", buffer.number);
  const bool is_taken =
      name.empty() || std::ranges::count(program.inputs, name, &aasm::Input::name) > 0;
  return is_taken ? fmt::format("result[\"{}\"]", name) : name;
}

std::string PlanNames::formula(NodeId scalar) const { return spell(scalar).text; }

std::string PlanNames::contents(BufferId cell) const {
  const auto stored = stored_.find(cell);
  return stored == stored_.end() ? spell_cell(cell).text : formula(stored->second);
}

PlanNames::Spelling PlanNames::spell_cell(BufferId cell) const {
  if (const auto cut = plan_->subtree_counts.find(cell); cut != plan_->subtree_counts.end()) {
    return {fmt::format("subtrees({})", formula(cut->second))};
  }
  const auto stored = host_stored_.find(cell);
  return stored == host_stored_.end() ? Spelling{buffer(cell)} : spell(stored->second);
}

PlanNames::Spelling PlanNames::spell(NodeId scalar) const {
  Spellings formulas;
  for (const NodeId id : reachable(*graph_, {&scalar, 1})) {
    const Spelling formula = spell_node(id, formulas);
    const bool is_long = is_elementwise(graph_->op(id)) && formula.text.size() > kLongestFormula;
    formulas[id] = is_long ? Spelling{kUnknownFormula} : formula;
  }
  return formulas[scalar];
}

PlanNames::Spelling PlanNames::spell_node(NodeId id, const Spellings& operands) const {
  const std::uint64_t imm = graph_->imm(id);
  const Op op = graph_->op(id);
  if (const auto part = plan_->part_lengths.find(id); part != plan_->part_lengths.end())
    return {std::string(part->second)};
  if (is_elementwise(op)) return spell_operation(id, operands);
  if (op == Op::Const) return {aasm::to_text(graph_->type(id), imm)};
  if (op == Op::Param) return {buffer(imm)};
  if (op == Op::Extent) {
    return {fmt::format("{}.shape[{}]", buffer(aasm::field_input(imm)), aasm::field_axis(imm))};
  }
  if (op == Op::Step) return {"step"};
  if (op == Op::Load && plan_->buffers[imm].role == Role::Cell) return spell_cell(imm);
  return {kUnknownFormula};
}

PlanNames::Spelling PlanNames::spell_operation(NodeId id, const Spellings& operands) const {
  Op op = graph_->op(id);
  const aasm::NodeSpan in = graph_->operands(id);
  const auto is_unknown = [&](NodeId own) { return operands.at(own).text == kUnknownFormula; };
  if (std::ranges::any_of(in, is_unknown)) return {kUnknownFormula};

  const std::optional<aasm::Bits> constant = graph_->constant_value(in.back());
  const bool is_integer = !aasm::is_float(graph_->type(id));
  const bool is_clamp =
      op == Op::Max && constant == aasm::Bits{0} && never_negative_.contains(in[0]);
  if (op == Op::Cast && is_integer && aasm::is_float(graph_->type(in[0]))) {
    return {fmt::format("{}({})", aasm::name(graph_->type(id)), operands.at(in[0]).text)};
  }
  if (op == Op::Cast || is_clamp) return operands.at(in[0]);

  // The folder turns products and quotients by powers of two into shifts.
  const bool is_scaling = (op == Op::Shl || op == Op::Shr) && constant && *constant < 32;
  if (is_scaling) op = op == Op::Shl ? Op::Mul : Op::Div;

  std::string_view infix = op == Op::Div && is_integer ? "//" : info(op).infix;
  if (infix.empty()) {
    std::string list;
    for (const NodeId own : in) list += (list.empty() ? "" : ", ") + operands.at(own).text;
    return {fmt::format("{}({})", op == Op::Select ? "where" : name(op), list)};
  }
  const Precedence precedence = op == Op::Mul || op == Op::Div || op == Op::Rem
                                    ? Precedence::Product
                                : op == Op::Add || op == Op::Sub ? Precedence::Sum
                                : is_comparison(op)              ? Precedence::Comparison
                                                                 : Precedence::Bitwise;
  const Spelling& left = operands.at(in[0]);
  Spelling right = is_scaling ? Spelling{std::to_string(1ULL << *constant)} : operands.at(in[1]);
  if (op == Op::Add && constant && right.text.starts_with('-')) {
    infix = "-";
    right.text.erase(0, 1);
  }
  const auto bracketed = [](const Spelling& formula, bool needs_brackets) {
    return needs_brackets ? "(" + formula.text + ")" : formula.text;
  };
  const bool chains = left.precedence == precedence && precedence >= Precedence::Sum;
  return {fmt::format("{} {} {}", bracketed(left, left.precedence <= precedence && !chains), infix,
                      bracketed(right, right.precedence <= precedence)),
          precedence};
}

}  // namespace catenc::driver
