#include "codegen/lower/liveness.h"

#include "aasm/graph/walk.h"

namespace catenc::codegen {

// A loop carries values backwards, so one pass from the end is not enough.
Liveness::Liveness(const aasm::Graph& graph, const Block& block) : graph_(&graph) {
  std::size_t before = 0;
  do {
    before = nodes_.size() + locals_.size();
    mark(block);
  } while (nodes_.size() + locals_.size() != before);
}

void Liveness::mark(NodeId root) {
  if (needs(root)) return;
  aasm::walk({&root, 1}, [&](NodeId id, aasm::Worklist& next) {
    if (nodes_.insert(id).second) next.add(graph_->operands(id));
  });
}

bool Liveness::mark(const Block& block) {
  bool writes = false;
  for (auto statement = block.rbegin(); statement != block.rend(); ++statement) {
    if (const auto* write = std::get_if<Write>(&statement->action);
        write != nullptr && needs(*write)) {
      mark(write->index);
      mark(write->value);
      writes = true;
    } else if (const auto* read = std::get_if<Read>(&statement->action);
               read != nullptr && needs(read->var)) {
      mark(read->index);
      if (read->from.is_local) locals_.insert(read->from.number);
    } else if (const auto* loop = std::get_if<For>(&statement->action)) {
      writes |= mark(*loop);
    }
  }
  return writes;
}

bool Liveness::mark(const For& loop) {
  for (const Carry& carry : loop.carries) {
    if (!needs(carry)) continue;
    mark(loop.step);
    mark(carry.init);
    mark(carry.next);
  }
  const bool writes = mark(loop.body);
  if (writes) mark(loop.step);
  if (loop.has_go && needs(loop.step)) mark(loop.carries[0].var);
  return writes;
}

}  // namespace catenc::codegen
