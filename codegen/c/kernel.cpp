#include "codegen/c/kernel.h"

#include <fmt/format.h>

#include <unordered_map>

#include "aasm/graph/cancellation.h"
#include "aasm/graph/nodes.h"
#include "codegen/c/names.h"
#include "codegen/fuel.h"
#include "codegen/workspace.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A value with one use is written where it is used, up to this many operations in a line.
constexpr int kLongestExpression = 4;

class BlockPrinter {
 public:
  BlockPrinter(const Plan& plan, const std::vector<Local>& locals, int depth,
               CDefinitions& definitions, Polls polls)
      : plan_(plan),
        graph_(*plan.program.graph),
        facts_(graph_),
        locals_(locals),
        definitions_(definitions),
        polls_(polls),
        depth_(depth) {}

  void print(const Block& block) {
    values_.clear();
    uses_.clear();
    count_uses(block);
    if (polls_ == Polls::Yes)
      step_fuel_ = find_long_loops(graph_, facts_, block, SharedLoops::Whole);
    write(block);
  }

  std::string text;
  std::map<std::string, std::string> parameters;  // types, by name
  std::map<std::size_t, std::string> arrays;      // the declarations of the locals in use
  WorkspaceLayout workspace;

 private:
  struct Use {
    const Block* block;  // that holds a value's first use
    bool only;           // it has no other, and need not be a variable
  };

  void count_uses(const Block& block) {
    const auto use = [&](NodeId id) {
      const auto [entry, added] = uses_.try_emplace(id, Use{&block, true});
      entry->second.only &= added;
    };
    // A count is read at every step, and a `next` while the carried values are being assigned.
    const auto pin = [&](NodeId id) { uses_[id] = {&block, false}; };
    for (const Statement& statement : block) {
      std::visit(Match{[&](const Let& let) {
                         for (const NodeId operand : graph_.operands(let.node)) use(operand);
                       },
                       [&](const Read& read) { use(read.index); },
                       [&](const Write& write) {
                         use(write.index);
                         use(write.value);
                       },
                       [&](const For& loop) {
                         pin(StepNode(graph_, loop.step).count());
                         count_uses(loop.body);
                         for (const Carry& carry : loop.carries) {
                           use(carry.init);
                           pin(carry.next);
                         }
                       }},
                 statement.action);
    }
  }

  void line(const std::string& code) {
    stop_if_cancelled();
    text.append(2 * static_cast<std::size_t>(depth_), ' ').append(code).append("\n");
  }

  std::string declare(DType type, const std::string& value, bool is_constant = true) {
    std::string name = fmt::format("v{}", names_++);
    line(fmt::format("{}{} {} = {};", is_constant ? "const " : "", c_type(type), name, value));
    return name;
  }

  CExpression value(NodeId id) {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    if (const std::optional<Bits> bits = graph_.constant_value(id))
      return {c_constant(graph_.type(id), *bits)};
    const CArgument argument = c_argument(plan_, id);
    parameters[argument.name] = argument.type;
    return {argument.expression};
  }

  std::string declare_array(const std::string& name, const Local& local) {
    const std::optional<std::int64_t> offset =
        workspace.place(local.size * static_cast<std::int64_t>(size_of(local.type)));
    if (!offset) return fmt::format("  {} {}[{}];\n", c_type(local.type), name, local.size);
    parameters["_workspace"] = "char *";
    return fmt::format("  {0} *restrict {1} = (void *)(_workspace + {2});  /* [{3}] */\n",
                       c_type(local.type), name, *offset, local.size);
  }

  std::string element(Memory memory, NodeId index) {
    std::string array;
    if (memory.is_local) {
      array = fmt::format("local{}", memory.number);
      const auto [entry, added] = arrays.try_emplace(memory.number);
      if (added) entry->second = declare_array(array, locals_[memory.number]);
    } else {
      array = c_name(plan_, memory.number);
      parameters[array] = c_pointer_type(plan_, memory.number);
    }
    return fmt::format("{}[{}]", array, value(index).text);
  }

  std::string table(std::uint64_t number) {
    const ConstantTable& table = graph_.table(number);
    std::string name = fmt::format("table{}", number);
    const auto [entry, added] = definitions_.try_emplace(name);
    if (!added) return name;
    const auto size = static_cast<std::int64_t>(table.bytes.size() / size_of(table.type));
    std::string elements = size == 0 ? "0" : "";
    for (std::int64_t k = 0; k < size; ++k) {
      elements += k % 6 == 0 ? "\n  " : " ";
      elements += c_constant(table.type, read_element(table.type, table.bytes.data(), k)) + ",";
    }
    entry->second =
        fmt::format("static const {} {}[] = {{{}\n}};\n", c_type(table.type), name, elements);
    return name;
  }

  CExpression expression(NodeId id) {
    const NodeSpan in = graph_.operands(id);
    if (graph_.op(id) == Op::Table) {
      return {table(graph_.imm(id)) + "[" + value(in[0]).text + "]", true, 1};
    }
    if (graph_.op(id) == Op::Load) {
      const std::string loaded = element({false, graph_.imm(id)}, in[0]);
      const bool is_bool = graph_.type(id) == DType::Bool;
      return {is_bool ? loaded + " != 0" : loaded, !is_bool, 1};
    }
    std::vector<CExpression> operands;
    for (const NodeId operand : in) operands.push_back(value(operand));
    return c_operation(graph_, facts_, id, operands, definitions_);
  }

  void write(const Block& block) {
    for (const Statement& statement : block) {
      std::visit(Match{[&](const Let& let) {
                         const CExpression built = expression(let.node);
                         const Use use = uses_.at(let.node);
                         const bool inlines =
                             use.only && use.block == &block && built.size < kLongestExpression;
                         values_[let.node] =
                             inlines ? built
                                     : CExpression{declare(graph_.type(let.node), built.text)};
                       },
                       [&](const Read& read) {
                         values_[read.var] = {
                             declare(graph_.type(read.var), element(read.from, read.index))};
                       },
                       [&](const Write& write) {
                         line(fmt::format("{} = {};", element(write.to, write.index),
                                          value(write.value).text));
                       },
                       [&](const For& loop) { write(loop); }},
                 statement.action);
    }
  }

  void write(const For& loop) {
    for (const Carry& carry : loop.carries) {
      const std::string name = declare(graph_.type(carry.var), value(carry.init).text, false);
      values_[carry.var] = values_[carry.result] = {name};
    }
    const std::string step = fmt::format("_gid{}", loops_++);
    const std::string go = loop.has_go ? value(loop.carries[0].var).text + " && " : "";
    line(fmt::format("for (int64_t {0} = 0; {1}{0} < {2}; {0}++) {{{3}", step, go,
                     value(StepNode(graph_, loop.step).count()).text,
                     loop.lanes ? "  /* vector lanes */" : ""));
    values_[loop.step] = {step};
    ++depth_;
    if (const auto fuel = step_fuel_.find(&loop); fuel != step_fuel_.end())
      line(fmt::format("CATENC_BURN({});", fuel->second));
    write(loop.body);
    std::vector<std::string> assignments;
    for (const Carry& carry : loop.carries) {
      if (carry.next == carry.var) continue;
      std::string next = value(carry.next).text;
      // It may be another carried value, which is assigned first, so it is copied.
      if (graph_.op(carry.next) == Op::Var) next = declare(graph_.type(carry.next), next);
      assignments.push_back(fmt::format("{} = {};", value(carry.var).text, next));
    }
    for (const std::string& assignment : assignments) line(assignment);
    --depth_;
    --loops_;
    line("}");
  }

  const Plan& plan_;
  const Graph& graph_;
  Facts facts_;
  const std::vector<Local>& locals_;
  CDefinitions& definitions_;
  Polls polls_;
  StepFuel step_fuel_;
  int depth_;
  int loops_ = 0;
  int names_ = 0;
  std::unordered_map<NodeId, CExpression> values_;
  std::unordered_map<NodeId, Use> uses_;
};

}  // namespace

CKernel print_c_kernel(const LoweredPlan& lowered, const Blueprint& kernel,
                       CDefinitions& definitions, Polls polls) {
  BlockPrinter printer(lowered.plan, kernel.locals, 1, definitions, polls);
  printer.print(kernel.body);
  printer.print(kernel.finish);
  std::string parameters;
  std::string arguments;
  for (const auto& [name, type] : printer.parameters) {
    parameters.append(parameters.empty() ? "" : ", ").append(type).append(name);
    arguments.append(arguments.empty() ? "" : ", ").append(name);
  }
  std::string arrays;
  for (const auto& [number, declaration] : printer.arrays) arrays += declaration;
  return {
      fmt::format("static void {}({}) {{\n{}{}}}\n", kernel.name, parameters, arrays, printer.text),
      fmt::format("{}({});", kernel.name, arguments), printer.workspace.bytes()};
}

std::string print_c_block(const Plan& plan, const Block& block, int depth,
                          CDefinitions& definitions, Polls polls) {
  const std::vector<Local> none;
  BlockPrinter printer(plan, none, depth, definitions, polls);
  printer.print(block);
  return printer.text;
}

}  // namespace catenc::codegen
