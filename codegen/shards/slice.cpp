#include "codegen/shards/slice.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class Slicer {
 public:
  explicit Slicer(const Window& window)
      : window_(window), graph_(*window.length.graph), sliced_(graph_) {}

  Nodes run(NodeSpan values) {
    const Nodes nodes = reachable(graph_, values);
    // A narrowed loop is another loop. Inner ones must keep the greater identities.
    for (const NodeId id : nodes) {
      if (graph_.op(id) == Op::Step) identities_.try_emplace(graph_.imm(id));
    }
    for (auto& [old, fresh] : identities_) fresh = graph_.new_identity();
    for (const NodeId id : nodes) sliced_.set(id, visit(id));
    return sliced_(values);
  }

 private:
  NodeId visit(NodeId id) {
    const auto changes = [&](NodeId variable) {
      return graph_.op(variable) == Op::Step || window_.covers(variable);
    };
    if (std::ranges::none_of(graph_.free(id), changes)) return id;
    if (window_.covers(id)) return window_.index(id).id;
    if (mixes_paths(id)) return view_of_whole(id);

    const Op op = graph_.op(id);
    const NodeSpan in = graph_.operands(id);
    Nodes operands = sliced_(in);
    for (std::size_t k = 1; k < in.size(); ++k) {
      const bool names_axis =
          op == Op::Carried || (op == Op::At && window_.covers(in[k % 2 == 1 ? k : k - 1]));
      if (names_axis && window_.covers(in[k])) operands[k] = window_.narrowed(in[k]).id;
    }
    return graph_.make(op, graph_.type(id), operands,
                       op == Op::Step ? identities_.at(graph_.imm(id)) : graph_.imm(id));
  }

  // Whether the node reads other paths than its own.
  bool mixes_paths(NodeId id) const {
    const NodeSpan in = graph_.operands(id);
    switch (graph_.op(id)) {
      case Op::Reduce:
      case Op::Scan:
      case Op::Sort: return window_.covers(in[0]);
      case Op::Scatter: return window_.covers(in[0]) || window_.covers(in[1]);
      case Op::Loop:
      case Op::Result: return whole_.contains(in[0]);
      case Op::At:
        for (std::size_t k = 1; k < in.size(); k += 2) {
          if (window_.covers(in[k]) && !window_.covers(in[k + 1])) return true;
        }
        return false;
      default: return false;
    }
  }

  // Leaves the node as it is, and with it every loop that it lies in.
  NodeId view_of_whole(NodeId id) {
    whole_.insert(id);
    std::vector<Binding> bindings;
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) == Op::Step) whole_.insert(variable);
      if (window_.covers(variable))
        bindings.push_back({{&graph_, variable}, window_.index(variable)});
    }
    return is_tuple(graph_.op(id)) ? id : at({&graph_, id}, bindings).id;
  }

  const Window& window_;
  Graph& graph_;
  Rewrite sliced_;
  std::map<std::uint64_t, std::uint64_t> identities_;
  std::unordered_set<NodeId> whole_;
};

}  // namespace

Nodes slice(NodeSpan values, const Window& window) { return Slicer(window).run(values); }

}  // namespace catenc::codegen
