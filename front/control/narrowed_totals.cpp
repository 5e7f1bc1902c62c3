#include "front/control/narrowed_totals.h"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Op;

// Whether `next` can be `carried` plus something, through any branches and inner loops.
bool adds_to(Value carried, Value next) {
  const aasm::Graph& graph = *carried.graph;
  std::unordered_map<aasm::NodeId, Value> inner_starts;
  std::set<std::pair<aasm::NodeId, bool>> seen;
  std::vector<std::pair<Value, bool>> waiting{{next, false}};
  while (!waiting.empty()) {
    const auto [x, has_added] = waiting.back();
    waiting.pop_back();
    if (x.id == carried.id && has_added) return true;
    if (x.id < carried.id || !seen.emplace(x.id, has_added).second) continue;
    const auto follow = [&waiting, x = x](std::initializer_list<std::size_t> operands, bool added) {
      for (const std::size_t k : operands) waiting.emplace_back(x.operand(k), added);
    };
    const Op op = x.op();
    if (op == Op::Add) follow({0, 1}, true);
    if (op == Op::Sub) follow({0}, true);
    if (op == Op::Fma) follow({2}, true);
    if (op == Op::Select) follow({1, 2}, has_added);
    if (op == Op::Min || op == Op::Max) follow({0, 1}, has_added);
    if (op == Op::Cast || op == Op::At) follow({0}, has_added);
    if (op == Op::Result && x.operand(0).op() == Op::Loop) {
      const Value loop = x.operand(0);
      const std::size_t first = 1 + 3 * graph.imm(x.id);
      inner_starts.emplace(loop.operand(first).id, loop.operand(first + 1));
      waiting.emplace_back(loop.operand(first + 2), has_added);
    }
    if (const auto start = inner_starts.find(x.id); start != inner_starts.end()) {
      waiting.emplace_back(start->second, has_added);
    }
  }
  return false;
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
