#include "runtime/launch/host_code.h"

#include <stdexcept>

#include "aasm/graph/nodes.h"

namespace catenc::runtime {

using namespace aasm;
using namespace codegen;

class HostCode::Compiler {
 public:
  Compiler(const Graph& graph, FrameLayout& layout, std::vector<Instruction>& code)
      : graph_(graph), layout_(layout), code_(code) {}

  void add(const Block& block) {
    for (const Statement& statement : block) {
      std::visit([&](const auto& action) { add(action); }, statement.action);
    }
  }

 private:
  std::uint32_t new_slot(Bits initial = 0) {
    layout_.initial.push_back(initial);
    return static_cast<std::uint32_t>(layout_.initial.size() - 1);
  }

  std::uint32_t slot(NodeId id) {
    const auto [entry, added] = layout_.slots.try_emplace(id);
    if (added) entry->second = new_slot(graph_.constant_value(id).value_or(0));
    return entry->second;
  }

  void copy(std::size_t to, std::size_t from, DType type) {
    code_.push_back({.kind = Kind::Copy,
                     .result = type,
                     .to = static_cast<std::uint32_t>(to),
                     .from = {static_cast<std::uint32_t>(from)}});
  }

  std::size_t jump_unless(std::uint32_t condition) {
    code_.push_back({.kind = Kind::JumpUnless, .from = {condition}});
    return code_.size() - 1;
  }

  void add(const Let& let) {
    const NodeId id = let.node;
    const NodeSpan in = graph_.operands(id);
    if (graph_.op(id) == Op::Load) return copy(slot(id), graph_.imm(id), graph_.type(id));
    Instruction instruction{Kind::Operation, graph_.op(id), graph_.type(id), graph_.type(in.back()),
                            slot(id)};
    for (std::size_t k = 0; k < in.size(); ++k) instruction.from.at(k) = slot(in[k]);
    if (graph_.op(id) == Op::Table) {
      instruction.kind = Kind::Table;
      instruction.table = &graph_.table(graph_.imm(id));
    }
    code_.push_back(instruction);
  }

  static void add(const Read&) { throw std::logic_error("the host cannot read an array"); }

  void add(const Write& write) {
    copy(write.to.number, slot(write.value), graph_.type(write.value));
  }

  void add(const For& loop) {
    const std::uint32_t step = slot(loop.step);
    copy(step, new_slot(0), DType::I64);
    for (const Carry& carry : loop.carries) {
      copy(slot(carry.var), slot(carry.init), graph_.type(carry.var));
      copy(slot(carry.result), slot(carry.init), graph_.type(carry.var));
    }
    const auto head = static_cast<std::uint32_t>(code_.size());
    const std::uint32_t more = new_slot();
    code_.push_back({Kind::Operation,
                     Op::Lt,
                     DType::Bool,
                     DType::I64,
                     more,
                     {step, slot(StepNode(graph_, loop.step).count())}});
    std::vector<std::size_t> exits{jump_unless(more)};
    if (loop.has_go) exits.push_back(jump_unless(slot(loop.carries[0].var)));
    add(loop.body);
    // A parallel copy, by way of the results' slots, since one carried value may be another's next.
    for (const Carry& carry : loop.carries)
      copy(slot(carry.result), slot(carry.next), graph_.type(carry.var));
    for (const Carry& carry : loop.carries)
      copy(slot(carry.var), slot(carry.result), graph_.type(carry.var));
    code_.push_back({Kind::Operation, Op::Add, DType::I64, DType::I64, step, {step, new_slot(1)}});
    code_.push_back({.kind = Kind::Jump, .to = head});
    for (const std::size_t exit : exits) code_[exit].to = static_cast<std::uint32_t>(code_.size());
  }

  const Graph& graph_;
  FrameLayout& layout_;
  std::vector<Instruction>& code_;
};

HostCode::HostCode(const Graph& graph, const Block& block, FrameLayout& layout) {
  Compiler(graph, layout, code_).add(block);
}

void HostCode::run(Bits* frame, const Poll& poll) const {
  constexpr std::ptrdiff_t kInstructionsPerPoll = 1 << 16;
  std::ptrdiff_t unpolled = 0;
  const Instruction* const last = code_.data() + code_.size();
  for (const Instruction* next = code_.data(); next != last;) {
    const auto& [kind, op, result, operand, to, from, table] = *next++;
    // The two common kinds come ahead of the switch, whose indirect jump would slow a small call.
    if (kind == Kind::Operation) {
      frame[to] = evaluate(op, result, operand, frame[from[0]], frame[from[1]], frame[from[2]]);
      continue;
    }
    if (kind == Kind::Copy) {
      frame[to] = frame[from[0]] & all_ones(result);  // a kernel writes only a cell's own bytes
      continue;
    }
    switch (kind) {
      case Kind::Operation:
      case Kind::Copy: break;
      case Kind::Table:
        frame[to] = table->bytes.empty() ? 0
                                         : read_element(result, table->bytes.data(),
                                                        static_cast<std::int64_t>(frame[from[0]]));
        break;
      case Kind::JumpUnless: next = frame[from[0]] != 0 ? next : code_.data() + to; break;
      case Kind::Jump:
        unpolled += next - &code_[to];
        next = &code_[to];
        if (unpolled < kInstructionsPerPoll || !poll) break;
        unpolled = 0;
        poll();
        break;
    }
  }
}

}  // namespace catenc::runtime
