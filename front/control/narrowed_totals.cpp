#include "front/control/narrowed_totals.h"

#include <fmt/format.h>

#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::NodeId;
using aasm::Op;

// Whether `next` can be `carried` plus something, through any branches and inner loops.
bool adds_to(Value carried, Value next) {
  const aasm::Graph& graph = *carried.graph;
  std::unordered_map<NodeId, NodeId> inner_inits;  // by Carried node

  // Goes on to the operands that the node may hand on as they are, and notes those it adds to.
  const auto follow = [&](NodeId id, aasm::Worklist& handed_on, aasm::Nodes& terms) {
    if (id < carried.id) return;
    const Op op = graph.op(id);
    const aasm::NodeSpan in = graph.operands(id);
    if (op == Op::Add) terms.insert(terms.end(), in.begin(), in.end());
    if (op == Op::Sub) terms.push_back(in.front());
    if (op == Op::Fma) terms.push_back(in.back());
    if (op == Op::Select) handed_on.add(in.last(2));
    if (op == Op::Min || op == Op::Max || op == Op::Cast) handed_on.add(in);
    if (const auto view = aasm::match<aasm::AtNode>(graph, id)) handed_on.add(view->value());
    if (const auto result = aasm::match<aasm::ResultNode>(graph, id)) {
      if (const auto loop = aasm::match<aasm::LoopNode>(graph, result->tuple())) {
        const aasm::LoopCarry carry = loop->carries()[result->member()];
        inner_inits.emplace(carry.carried, carry.init);
        handed_on.add(carry.next);
      }
    }
    if (const auto init = inner_inits.find(id); init != inner_inits.end()) {
      handed_on.add(init->second);
    }
  };

  // First down to the outermost sums, and then on through their terms.
  aasm::Nodes outermost;
  aasm::walk({&next.id, 1}, [&](NodeId id, aasm::Worklist& more) { follow(id, more, outermost); });
  bool found = false;
  aasm::walk(outermost, [&](NodeId id, aasm::Worklist& more) {
    found |= id == carried.id;
    aasm::Nodes terms;
    follow(id, more, terms);
    more.add(terms);
  });
  return found;
}

// The start as the user would write it.
std::string start_text(const Tensor& start) {
  const Value value = contents_of(start).value;
  if (start.ndim() > 0 || !value.constant_value()) return "...";
  return fmt::format("{}", aasm::to_double(value.type(), *value.constant_value()));
}

}  // namespace

void remark_if_narrowed(const Tensor& start, const std::string& name, Value carried, Value next) {
  const DType type = carried.type();
  if (!is_weak(start) || !aasm::is_float(type) || type == DType::F64 || !adds_to(carried, next)) {
    return;
  }
  const bool grows = start.ndim() == 0 && !carried.graph->axes(carried.id).empty();
  const auto spelled = [&](DType as) {
    const std::string typed = fmt::format("{}({})", aasm::name(as), start_text(start));
    return grows ? fmt::format("full(shape, {})", typed) : typed;
  };
  const aasm::Position& made = view_of(start).storage->position;
  trace_state().remarks.push_back(aasm::remark_at(
      made.source ? made : Trace::current().position(),
      fmt::format("{} has no type at its start, and a loop makes it {} and adds to it, so it loses "
                  "terms below 2**-{} of its size; start it as {}, or as {} if that is meant",
                  name, aasm::name(type), aasm::info(type).fraction + 1, spelled(DType::F64),
                  spelled(type))));
}

}  // namespace catenc::front
