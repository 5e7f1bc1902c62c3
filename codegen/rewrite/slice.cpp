#include "codegen/rewrite/slice.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class Slicer {
 public:
  explicit Slicer(const PathRange& range)
      : range_(range), graph_(*range.length.graph), sliced_(graph_) {}

  Nodes run(NodeSpan values) {
    const Nodes nodes = reachable(graph_, values);
    // A narrowed loop needs an identity of its own. They are given out in the order of the old
    // ones, since an inner loop's must be greater than an outer loop's.
    for (const NodeId id : nodes) {
      if (const auto step = match<StepNode>(graph_, id)) identities_.try_emplace(step->identity());
    }
    for (auto& [old, fresh] : identities_) fresh = graph_.new_identity();
    for (const NodeId id : nodes) sliced_.set(id, visit(id));
    return sliced_(values);
  }

 private:
  NodeId visit(NodeId id) {
    const auto changes = [&](NodeId variable) {
      return graph_.op(variable) == Op::Step || range_.covers(variable);
    };
    if (std::ranges::none_of(graph_.free(id), changes)) return id;
    if (range_.covers(id)) return range_.index(id).id;
    if (mixes_paths(id)) return view_of_whole(id);

    if (const auto view = match<AtNode>(graph_, id)) return sliced_view(*view).id;
    if (const auto phi = match<CarriedNode>(graph_, id)) return sliced_carried(*phi).id;
    if (const auto step = match<StepNode>(graph_, id))
      return graph_.make(Op::Step, DType::I64, {sliced_(step->count())},
                         identities_.at(step->identity()));
    return sliced_.rebuilt(id).id;
  }

  Value sliced(NodeId id) const { return {&graph_, sliced_(id)}; }

  // Where a node names an axis, and does not compute with its index, the axis must stay an Axis.
  Value sliced_axis(NodeId axis) const {
    return range_.covers(axis) ? range_.narrowed(axis) : sliced(axis);
  }

  // Since the view does not mix the paths, it can only have moved them to another axis.
  Value sliced_view(AtNode view) const {
    std::vector<Binding> bindings;
    for (const auto [axis, index] : view.bindings())
      bindings.push_back(
          {sliced_axis(axis), range_.covers(axis) ? sliced_axis(index) : sliced(index)});
    return at(sliced(view.value()), bindings);
  }

  Value sliced_carried(CarriedNode phi) const {
    Values axes;
    for (const NodeId axis : phi.axes()) axes.push_back(sliced_axis(axis));
    return carried(sliced(phi.step()), phi.number(), graph_.type(phi.id()), axes);
  }

  // Whether the node's value for one path depends on other paths.
  bool mixes_paths(NodeId id) const {
    switch (graph_.op(id)) {
      case Op::Reduce:
      case Op::Scan: return range_.covers(ReduceNode(graph_, id).axis());
      case Op::Sort: return range_.covers(SortNode(graph_, id).axis());
      case Op::Scatter: {
        const ScatterNode write(graph_, id);
        return range_.covers(write.target_axis()) || range_.covers(write.source_axis());
      }
      case Op::Loop: return whole_.contains(LoopNode(graph_, id).step());
      case Op::Result: return whole_.contains(ResultNode(graph_, id).tuple());
      case Op::At:
        for (const auto [axis, index] : AtNode(graph_, id).bindings()) {
          if (range_.covers(axis) && !range_.covers(index)) return true;
        }
        break;
      case Op::Axis:
      case Op::Step:
      case Op::Carried:
      case Op::Load:
      case Op::Table:
      case Op::Call:
      CATENC_LEAF_CASES:
      CATENC_ELEMENTWISE_CASES:
        break;
    }
    return false;
  }

  // Leaves the node as it is, and with it every loop that it lies in.
  NodeId view_of_whole(NodeId id) {
    whole_.insert(id);
    std::vector<Binding> bindings;
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) == Op::Step) whole_.insert(variable);
      if (range_.covers(variable))
        bindings.push_back({{&graph_, variable}, range_.index(variable)});
    }
    return is_tuple(graph_.op(id)) ? id : at({&graph_, id}, bindings).id;
  }

  const PathRange& range_;
  Graph& graph_;
  Rewrite sliced_;
  std::map<std::uint64_t, std::uint64_t> identities_;  // from each loop's old one to its new one
  std::unordered_set<NodeId> whole_;  // the nodes left whole, and the Steps of their loops
};

}  // namespace

Nodes slice(NodeSpan values, const PathRange& range) { return Slicer(range).run(values); }

}  // namespace catenc::codegen
