#include "codegen/lower/inliner.h"

#include <algorithm>
#include <unordered_set>

#include "codegen/lower/indexing.h"
#include "codegen/lower/reductions.h"
#include "codegen/schedule/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// What a tuple's operands use of the values around it. Inlining these first keeps the recursion as
// deep as the loops nest, however long a chain of them is.
Nodes captures(const Graph& graph, NodeId result) {
  const NodeId variable = graph.operand(graph.operand(result, 0), 0);
  Nodes found;
  Nodes pending = sources_of(graph, result);
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    if (!graph.varies_with(id, variable)) {
      found.push_back(id);
    } else if (info(graph.op(id)).group != Group::Structure) {
      pending.insert(pending.end(), graph.operands(id).begin(), graph.operands(id).end());
    }
  }
  return found;
}

Nodes variables_of(const Bindings& bindings) {
  Nodes variables;
  for (const auto& [variable, index] : bindings) variables.push_back(variable);
  return variables;
}

}  // namespace

Bindings bind(Bindings bindings, NodeId variable, Value index) {
  const auto place = std::ranges::lower_bound(bindings, variable, {}, &Bindings::value_type::first);
  if (place != bindings.end() && place->first == variable) {
    place->second = index.id;
  } else {
    bindings.emplace(place, variable, index.id);
  }
  return bindings;
}

std::size_t Inliner::KeyHash::operator()(const Key& key) const {
  std::size_t hash = index(key.first);
  for (const auto& [variable, bound] : key.second) hash = hash * 0x9E3779B1 + index(bound);
  return hash;
}

std::int64_t Inliner::most(Value count) const {
  return to_int(DType::I64, facts_->of(count.id).high);
}

// Keeps only the bindings that `user` varies with, so that equal uses share one instance.
Inliner::Key Inliner::key_of(NodeId id, NodeId user, const Bindings& bindings) const {
  Key key{id, {}};
  for (const auto& binding : bindings) {
    if (graph().varies_with(user, binding.first)) key.second.push_back(binding);
  }
  return key;
}

void Inliner::define(NodeId id, const Bindings& bindings, Values members) {
  known_[key_of(id, id, bindings)] = std::move(members);
}

const Values* Inliner::find(const Key& key, std::vector<Key>& missing) const {
  const auto found = known_.find(key);
  if (found != known_.end()) return &found->second;
  missing.push_back(key);
  return nullptr;
}

Value Inliner::value(NodeId id, const Bindings& bindings) {
  const Key wanted = key_of(id, id, bindings);
  std::vector<Key> pending{wanted};
  while (!pending.empty()) {
    const Key key = pending.back();
    if (!known_.contains(key)) {
      const auto waiting = std::ssize(pending);
      const std::optional<Value> built = try_node(key, pending);
      std::reverse(pending.begin() + waiting, pending.end());  // first operands first
      if (!built) continue;
      known_[key] = {*built};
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

// Builds the node, or lists what must be built first.
std::optional<Value> Inliner::try_node(const Key& key, std::vector<Key>& missing) {
  const auto& [id, bindings] = key;
  const Op op = graph().op(id);
  const NodeSpan in = graph().operands(id);
  if (in.empty()) return Value{&graph(), id};
  if (op == Op::Result) return try_result(key, missing);
  if (op == Op::Axis || op == Op::Step) {
    const auto bound = std::ranges::find(bindings, id, &Bindings::value_type::first);
    if (bound != bindings.end()) return Value{&graph(), bound->second};
  }
  if (info(op).group == Group::Structure && op != Op::At) {
    throw std::logic_error("cannot inline this " + std::string(name(op)));
  }

  const std::size_t waiting = missing.size();
  Values operands;
  for (std::size_t k = op == Op::At ? 2 : 0; k < in.size(); k += op == Op::At ? 2 : 1) {
    if (const Values* found = find(key_of(in[k], in[k], bindings), missing)) {
      operands.push_back(found->front());
    }
  }
  if (missing.size() != waiting) return std::nullopt;
  if (op != Op::At) return make_indexed(op, graph().type(id), operands, graph().imm(id));

  Bindings inner = bindings;
  for (std::size_t k = 0; k < operands.size(); ++k) inner = bind(inner, in[2 * k + 1], operands[k]);
  const Values* found = find(key_of(in[0], in[0], inner), missing);
  return found != nullptr ? std::optional(found->front()) : std::nullopt;
}

std::optional<Value> Inliner::try_result(const Key& key, std::vector<Key>& missing) {
  const auto& [id, bindings] = key;
  const NodeId tuple = graph().operand(id, 0);
  const Key whole{tuple, bindings};
  if (!known_.contains(whole)) {
    const std::size_t waiting = missing.size();
    const Nodes variables = variables_of(bindings);
    for (const NodeId captured : captures(graph(), id)) {
      if (std::ranges::includes(variables, graph().free(captured))) {
        find(key_of(captured, captured, bindings), missing);
      }
    }
    if (missing.size() != waiting) return std::nullopt;

    Values indices;
    for (const auto& [variable, index] : bindings) indices.push_back({&graph(), index});
    Values members = builder_->hoisted(indices, [&] {
      return graph().op(tuple) == Op::Loop ? inline_loop(tuple, whole.second)
                                           : inline_reduction(*this, tuple, whole.second);
    });
    known_[whole] = std::move(members);
  }
  return known_[whole][graph().imm(id)];
}

// Carries only the values that lie within the bound axes. The others stay null.
Values Inliner::inline_loop(NodeId loop, const Bindings& bindings) {
  const std::vector<LoopCarry> carries = carries_of(graph(), loop);
  const bool has_go = !is_counted(graph(), loop);
  const Nodes variables = variables_of(bindings);
  std::vector<std::size_t> kept;
  Values inits;
  for (std::size_t k = 0; k < carries.size(); ++k) {
    if (!lies_within(graph(), carries[k].carried, variables)) continue;
    kept.push_back(k);
    inits.push_back(value(carries[k].init, bindings));
  }
  const NodeId step = graph().operand(loop, 0);
  const Value count = value(graph().operand(step, 0), bindings);
  const Values last =
      builder_->carrying(count, inits, has_go, [&](Value index, const Values& state) {
        const Bindings inner = bind(bindings, step, index);
        for (std::size_t k = 0; k < kept.size(); ++k)
          define(carries[kept[k]].carried, inner, {state[k]});
        Values next;
        for (const std::size_t k : kept) next.push_back(value(carries[k].next, inner));
        return next;
      });
  Values members(carries.size());
  for (std::size_t k = 0; k < kept.size(); ++k) members[kept[k]] = last[k];
  return members;
}

}  // namespace catenc::codegen
