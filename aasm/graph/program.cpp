#include "aasm/graph/program.h"

#include <algorithm>

#include "aasm/graph/structure.h"

namespace catenc::aasm {
namespace {

template <class MaybeConstProgram, class Visit>
void each_root(MaybeConstProgram& program, Visit visit) {
  for (auto& output : program.outputs) {
    visit(output.value);
    std::ranges::for_each(output.shape, visit);
  }
  for (auto& update : program.updates) {
    visit(update.value);
    visit(update.offset);
    std::ranges::for_each(update.shape, visit);
  }
  for (auto& check : program.checks) {
    visit(check.failed);
    std::ranges::for_each(check.values, visit);
  }
  visit(program.counter);
}

}  // namespace

Nodes roots(const Program& program) {
  Nodes found;
  each_root(program, [&](NodeId id) { found.push_back(id); });
  return found;
}

Program with_roots(Program program, NodeSpan replacements) {
  std::size_t next = 0;
  each_root(program, [&](NodeId& id) { id = replacements[next++]; });
  return program;
}

bool is_early(const Program& program, const Check& check) {
  const auto known = [&](NodeId id) { return known_before_launch({program.graph.get(), id}); };
  return !check.stays_late && known(check.failed) && std::ranges::all_of(check.values, known);
}

Error failure(const Graph& graph, const Check& check, std::span<const Bits> values) {
  std::string message = check.message;
  std::size_t from = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    from = message.find("{}", from);
    if (from == std::string::npos) break;
    message.replace(from, 2, to_text(graph.type(check.values[k]), values[k]));
  }
  return error_at(check.position, message);
}

}  // namespace catenc::aasm
