#include "codegen/lower/inliner.h"

#include <algorithm>
#include <stdexcept>

#include "aasm/graph/walk.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/loops.h"
#include "codegen/lower/reductions.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The values from outside that the body of a reduction or a loop uses. Inlining these first keeps
// the recursion as deep as the loops nest, however many loops follow one another.
Nodes captures(const Graph& graph, ResultNode result) {
  const auto loop = match<LoopNode>(graph, result.tuple());
  const NodeId variable = loop ? loop->step() : ReduceNode(graph, result.tuple()).axis();
  Nodes found;
  walk(sources_of(graph, result), [&](NodeId id, Worklist& next) {
    if (!graph.varies_with(id, variable)) {
      found.push_back(id);
    } else if (info(graph.op(id)).group != Group::Structure) {
      next.add(graph.operands(id));
    }
  });
  return found;
}

Nodes variables_of(const Bindings& bindings) {
  Nodes variables;
  for (const auto& [variable, index] : bindings) variables.push_back(variable);
  return variables;
}

}  // namespace

Bindings bind(Bindings bindings, NodeId variable, Value index) {
  const auto place = std::ranges::lower_bound(bindings, variable, {}, &VariableBinding::variable);
  if (place != bindings.end() && place->variable == variable) {
    place->index = index.id;
  } else {
    bindings.insert(place, {variable, index.id});
  }
  return bindings;
}

std::size_t Inliner::InstanceHash::operator()(const Instance& instance) const {
  std::size_t hash = index(instance.id);
  for (const VariableBinding& binding : instance.bindings) {
    hash = hash * 0x9E3779B1 + index(binding.index);
  }
  return hash;
}

std::int64_t Inliner::most(Value count) const {
  return to_int(DType::I64, facts_->of(count.id).high);
}

// Keeps only the bindings that the node varies with, so that equal uses share one instance.
Inliner::Instance Inliner::instance_of(NodeId id, const Bindings& bindings) const {
  Instance instance{id, {}};
  for (const VariableBinding& binding : bindings) {
    if (graph().varies_with(id, binding.variable)) instance.bindings.push_back(binding);
  }
  return instance;
}

void Inliner::define(NodeId id, const Bindings& bindings, Values members) {
  known_[instance_of(id, bindings)] = std::move(members);
}

std::optional<Value> Inliner::find(NodeId id, const Bindings& bindings, Instances& missing) const {
  Instance instance = instance_of(id, bindings);
  const auto found = known_.find(instance);
  if (found != known_.end()) return found->second.front();
  missing.push_back(std::move(instance));
  return std::nullopt;
}

// This is no walk of the graph, since one node may have many instances.
Value Inliner::value(NodeId id, const Bindings& bindings) {
  const Instance wanted = instance_of(id, bindings);
  Instances pending{wanted};
  while (!pending.empty()) {
    const Instance instance = pending.back();
    if (!known_.contains(instance)) {
      const auto waiting = std::ssize(pending);
      const std::optional<Value> built = try_node(instance, pending);
      std::reverse(pending.begin() + waiting, pending.end());  // first operands first
      if (!built) continue;
      known_[instance] = {*built};
    }
    pending.pop_back();
  }
  return known_[wanted][0];
}

Values Inliner::values(NodeSpan nodes, const Bindings& bindings) {
  Values built;
  for (const NodeId id : nodes) built.push_back(value(id, bindings));
  return built;
}

Value Inliner::extent(NodeId axis, const Bindings& bindings) {
  const NodeId id = AxisNode(graph(), axis).extent();
  const auto bound = bounds_->find(id);
  return bound == bounds_->end() ? value(id, bindings) : min(value(id, bindings), bound->second);
}

std::optional<Value> Inliner::try_node(const Instance& instance, Instances& missing) {
  const auto& [id, bindings] = instance;
  const Op op = graph().op(id);
  const NodeSpan in = graph().operands(id);
  if (in.empty()) return Value{&graph(), id};
  if (op == Op::Result) return try_result(ResultNode(graph(), id), bindings, missing);
  if (op == Op::At) return try_view(AtNode(graph(), id), bindings, missing);
  if (op == Op::Axis || op == Op::Step) {
    const auto bound = std::ranges::find(bindings, id, &VariableBinding::variable);
    if (bound != bindings.end()) return Value{&graph(), bound->index};
  }
  if (info(op).group == Group::Structure) {
    throw std::logic_error("cannot inline this " + std::string(name(op)));
  }

  Values operands;
  for (const NodeId operand : in) {
    if (const auto found = find(operand, bindings, missing)) operands.push_back(*found);
  }
  if (operands.size() != in.size()) return std::nullopt;
  if (op == Op::Load && written_ != nullptr) return load(id, operands[0]);
  return make_cancelling(op, graph().type(id), operands, graph().imm(id));
}

Value Inliner::load(NodeId id, Value offset) {
  const BufferId buffer = graph().imm(id);
  const DType type = graph().type(id);
  if (const auto cell = written_->cells.find(buffer); cell != written_->cells.end())
    return cell->second;
  if (!written_->changing.contains(buffer))
    return make_cancelling(Op::Load, type, {offset}, buffer);
  return builder_->hoisted(
      {offset}, [&] { return Values{builder_->read({false, buffer}, type, offset)}; })[0];
}

std::optional<Value> Inliner::try_view(AtNode view, const Bindings& bindings,
                                       Instances& missing) const {
  const std::size_t waiting = missing.size();
  Bindings inner = bindings;
  for (const auto [axis, index] : view.bindings()) {
    if (const auto found = find(index, bindings, missing)) {
      inner = codegen::bind(std::move(inner), axis, *found);
    }
  }
  return missing.size() == waiting ? find(view.value(), inner, missing) : std::nullopt;
}

std::optional<Value> Inliner::try_result(ResultNode result, const Bindings& bindings,
                                         Instances& missing) {
  const Instance tuple{result.tuple(), bindings};
  if (!known_.contains(tuple)) {
    const std::size_t waiting = missing.size();
    const Nodes variables = variables_of(bindings);
    for (const NodeId captured : captures(graph(), result)) {
      if (std::ranges::includes(variables, graph().free(captured))) {
        find(captured, bindings, missing);
      }
    }
    if (missing.size() != waiting) return std::nullopt;

    Values indices;
    for (const VariableBinding& binding : bindings) indices.push_back({&graph(), binding.index});
    Values members = builder_->hoisted(indices, [&] {
      const auto loop = match<LoopNode>(graph(), tuple.id);
      return loop ? inline_loop(*loop, bindings)
                  : inline_reduction(*this, ReduceNode(graph(), tuple.id), bindings);
    });
    known_[tuple] = std::move(members);
  }
  return known_[tuple][result.member()];
}

void Inliner::run_loop(ResultNode result, const Bindings& bindings, const EachStep& each_step) {
  const Instance tuple{result.tuple(), instance_of(result.id(), bindings).bindings};
  Values members = inline_loop(LoopNode(graph(), tuple.id), bindings, each_step);
  known_[tuple] = std::move(members);
}

// Carries only the values that lie within the bound axes. The other members stay null.
Values Inliner::inline_loop(LoopNode loop, const Bindings& bindings, const EachStep& each_step) {
  const auto carries = loop.carries();
  const bool has_go = !is_counted(graph(), loop);
  const Nodes variables = variables_of(bindings);
  std::vector<std::size_t> kept;
  Values inits;
  for (std::size_t k = 0; k < carries.size(); ++k) {
    if (!lies_within(graph(), carries[k].carried, variables)) continue;
    kept.push_back(k);
    inits.push_back(value(carries[k].init, bindings));
  }
  const Value count = value(loop.count(), bindings);
  const Values last =
      builder_->carrying(count, inits, has_go, [&](Value index, const Values& state) {
        const Bindings inner = bind(bindings, loop.step(), index);
        for (std::size_t k = 0; k < kept.size(); ++k)
          define(carries[kept[k]].carried, inner, {state[k]});
        Values next;
        for (const std::size_t k : kept) next.push_back(value(carries[k].next, inner));
        if (each_step) each_step(inner);
        return next;
      });
  Values members(carries.size());
  for (std::size_t k = 0; k < kept.size(); ++k) members[kept[k]] = last[k];
  return members;
}

}  // namespace catenc::codegen
