#include "codegen/gpu/accesses.h"

namespace catenc::codegen {

void Accesses::add(const aasm::Graph& graph, const Statement& statement) {
  std::visit(Match{[&](const Let& let) {
                     if (graph.op(let.node) == aasm::Op::Load)
                       reads.insert({false, graph.imm(let.node)});
                   },
                   [&](const Read& read) { reads.insert(read.from); },
                   [&](const Write& write) {
                     writes.insert(write.to);
                     if (write.adds) reads.insert(write.to);
                   },
                   [&](const For& loop) {
                     for (const Statement& inner : loop.body) add(graph, inner);
                   }},
             statement.action);
}

void Accesses::add(const Accesses& other) {
  reads.insert(other.reads.begin(), other.reads.end());
  writes.insert(other.writes.begin(), other.writes.end());
}

Accesses accesses_of(const aasm::Graph& graph, const Block& block) {
  Accesses accesses;
  for (const Statement& statement : block) accesses.add(graph, statement);
  return accesses;
}

}  // namespace catenc::codegen
