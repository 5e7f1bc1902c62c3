#include "aasm/graph/print.h"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

constexpr std::array<std::string_view, 4> kOrders{"strided", "in order", "sequential", "tree"};

// A line of the listing, and a box of the drawing.
struct Line {
  std::string text;
  Nodes uses;
};

// Constants are written where they are used. Every other node is numbered and has a line.
class Listing {
 public:
  explicit Listing(const Program& program) : program_(&program), graph_(program.graph.get()) {
    for (const NodeId id : reachable(*graph_, roots(program))) {
      if (graph_->op(id) == Op::Const) continue;
      numbers_.emplace(id, lines_.size());
      const NodeSpan operands = graph_->operands(id);
      lines_.push_back({definition(id), {operands.begin(), operands.end()}});
    }
    add_effects();
  }

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

  [[nodiscard]] std::optional<std::size_t> line_of(NodeId id) const {
    const auto found = numbers_.find(id);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  [[nodiscard]] std::string use(NodeId id) const {
    if (const auto line = line_of(id)) return fmt::format("%{}", *line);
    return to_text(graph_->type(id), graph_->imm(id));
  }

  [[nodiscard]] std::string list(NodeSpan nodes) const {
    std::string text;
    for (const NodeId id : nodes) text += (text.empty() ? "" : ", ") + use(id);
    return text;
  }

  [[nodiscard]] std::string input_name(std::size_t input) const {
    const std::string& given = program_->inputs.at(input).name;
    return given.empty() ? fmt::format("input{}", input) : given;
  }

  [[nodiscard]] std::string definition(NodeId id) const {
    const Op op = graph_->op(id);
    const std::string text = arguments(id);
    return fmt::format("{}: {} = {}{}{}", use(id), is_tuple(op) ? "tuple" : name(graph_->type(id)),
                       op == Op::Call ? CallNode(*graph_, id).function().name : name(op),
                       text.empty() ? "" : " ", text);
  }

  [[nodiscard]] std::string arguments(NodeId id) const {
    const NodeSpan in = graph_->operands(id);
    const std::uint64_t imm = graph_->imm(id);
    switch (graph_->op(id)) {
      case Op::Param: return input_name(imm);
      case Op::Extent:
      case Op::Stride: return fmt::format("{}, {}", input_name(field_input(imm)), field_axis(imm));
      case Op::Load: return fmt::format("{}[{}]", input_name(imm), use(in[0]));
      case Op::Table: return fmt::format("#{}[{}]", imm, use(in[0]));
      case Op::Axis: return describe(AxisNode(*graph_, id));
      case Op::At: return describe(AtNode(*graph_, id));
      case Op::Reduce:
      case Op::Scan: return describe(ReduceNode(*graph_, id));
      case Op::Sort: return describe(SortNode(*graph_, id));
      case Op::Scatter: return describe(ScatterNode(*graph_, id));
      case Op::Step: return "below " + use(StepNode(*graph_, id).count());
      case Op::Carried: return describe(CarriedNode(*graph_, id));
      case Op::Loop: return describe(LoopNode(*graph_, id));
      case Op::Result: return describe(ResultNode(*graph_, id));
      case Op::Const:
      case Op::Seed:
      case Op::Counter:
      case Op::Var:
      case Op::Call:
      CATENC_ELEMENTWISE_CASES:
        break;
    }
    // A constant does not show its type, which a conversion's result does not tell either.
    const bool converts = graph_->op(id) == Op::Cast || graph_->op(id) == Op::Bitcast;
    if (!converts || line_of(in[0])) return list(in);
    return fmt::format("{}({})", name(graph_->type(in[0])), use(in[0]));
  }

  [[nodiscard]] std::string describe(AxisNode axis) const {
    return fmt::format("-{} of {}", axis.position() + 1, use(axis.extent()));
  }

  [[nodiscard]] std::string describe(AtNode view) const {
    std::string text = use(view.value());
    for (const auto [axis, index] : view.bindings()) {
      text += fmt::format(", {} := {}", use(axis), use(index));
    }
    return text;
  }

  [[nodiscard]] std::string describe(ReduceNode reduction) const {
    return fmt::format("{} along {} ({}, {})", list(reduction.elements()), use(reduction.axis()),
                       reduction.reducer().name,
                       kOrders.at(static_cast<std::size_t>(reduction.order())));
  }

  [[nodiscard]] std::string describe(SortNode sort) const {
    return fmt::format("{} along {}", use(sort.key()), use(sort.axis()));
  }

  [[nodiscard]] std::string describe(ScatterNode scatter) const {
    const std::optional<Op> op = scatter.combiner();
    const std::string_view joins = !op ? "" : op == Op::Add ? "+" : name(*op);
    return fmt::format("{}[{}] {}= {} along {} from {}", use(scatter.base()), use(scatter.index()),
                       joins, use(scatter.value()), use(scatter.target_axis()),
                       use(scatter.source_axis()));
  }

  [[nodiscard]] std::string describe(CarriedNode carried) const {
    return fmt::format("{} of {} [{}]", carried.number(), use(carried.step()),
                       list(carried.axes()));
  }

  [[nodiscard]] std::string describe(LoopNode loop) const {
    std::string text = use(loop.step());
    for (const auto [carried, init, next] : loop.carries()) {
      text += fmt::format(", {} from {} then {}", use(carried), use(init), use(next));
    }
    return text;
  }

  [[nodiscard]] std::string describe(ResultNode result) const {
    return fmt::format("{} of {}", result.member(), use(result.tuple()));
  }

  void add_effects() {
    const auto with = [](Nodes nodes, std::initializer_list<NodeId> more) {
      nodes.insert(nodes.end(), more);
      return nodes;
    };
    for (const Check& check : program_->checks) {
      lines_.push_back({fmt::format("fail if {}: \"{}\"{}{}", use(check.failed), check.message,
                                    check.values.empty() ? "" : ", ", list(check.values)),
                        with(check.values, {check.failed})});
    }
    for (std::size_t k = 0; k < program_->outputs.size(); ++k) {
      const Output& output = program_->outputs[k];
      lines_.push_back(
          {fmt::format("output {}: {}[{}] = {}",
                       output.name.empty() ? std::to_string(k) : output.name,
                       name(graph_->type(output.value)), list(output.shape), use(output.value)),
           with(output.shape, {output.value})});
    }
    for (const Update& update : program_->updates) {
      lines_.push_back({fmt::format("update {}[{}] = {} over [{}]", input_name(update.input),
                                    use(update.offset), use(update.value), list(update.shape)),
                        with(update.shape, {update.offset, update.value})});
    }
    lines_.push_back({"counter = " + use(program_->counter), {program_->counter}});
  }

  const Program* program_;
  const Graph* graph_;
  std::unordered_map<NodeId, std::size_t> numbers_;
  std::vector<Line> lines_;
};

std::string declaration(const Input& input) {
  std::string shape;
  for (const bool is_unit : input.is_unit) {
    shape.append(shape.empty() ? "" : ", ").append(is_unit ? "1" : "?");
  }
  return fmt::format("input {}: {}{}{}\n", input.name, name(input.type),
                     input.is_array ? "[" + shape + "]" : "", input.contiguous ? "" : " strided");
}

std::string escape_for_dot(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    switch (character) {
      case '"': escaped += "\\\""; break;
      case '\\': escaped += "\\\\"; break;
      case '\n': escaped += "\\n"; break;
      case '&': escaped += "&amp;"; break;
      default: escaped += character;
    }
  }
  return escaped;
}

}  // namespace

std::string print_graph(const Program& program) {
  std::string text;
  for (const Input& input : program.inputs) text += declaration(input);
  const Listing listing(program);
  for (const Line& line : listing.lines()) text += line.text + '\n';
  return text;
}

std::string print_dot(const Program& program) {
  const Listing listing(program);
  std::string text = "digraph catenc {\n  node [shape=box, fontname=monospace];\n";
  std::size_t number = 0;
  for (const Line& line : listing.lines()) {
    text += fmt::format("  n{} [label=\"{}\"];\n", number, escape_for_dot(line.text));
    for (const NodeId id : line.uses) {
      if (const auto from = listing.line_of(id))
        text += fmt::format("  n{} -> n{};\n", *from, number);
    }
    ++number;
  }
  return text + "}\n";
}

}  // namespace catenc::aasm
