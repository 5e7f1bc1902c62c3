#include "codegen/lower/nest.h"

#include "aasm/graph/structure.h"
#include "codegen/lower/scan_loop.h"
#include "codegen/lower/scatter.h"
#include "codegen/lower/sort.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class NestWriter {
 public:
  NestWriter(Inliner& inliner, const Nest& nest, LoopOrder order, std::size_t collapsed)
      : inliner_(inliner), out_(inliner.builder()), nest_(nest), order_(std::move(order)) {
    if (collapsed > 1) {
      order_.outer.assign(nest.domain.begin(),
                          nest.domain.end() - static_cast<std::ptrdiff_t>(collapsed));
      order_.inner.clear();
      lanes_.assign(nest.domain.end() - static_cast<std::ptrdiff_t>(collapsed), nest.domain.end());
    } else if (order_.lanes) {
      lanes_ = {*order_.lanes};
    }
  }

  WrittenNest write(const Bindings& bindings) {
    outer_loops(0, bindings);
    return written_;
  }

 private:
  // Notes a parallel loop over all these axes, and returns its count.
  Value share(NodeSpan axes, std::int64_t grain, const Bindings& bindings) {
    Graph& graph = out_.graph();
    const auto extent = [&](NodeId axis) { return Value{&graph, AxisNode(graph, axis).extent()}; };
    Value count = extent(axes[0]);
    for (const NodeId axis : axes.subspan(1)) count = count * extent(axis);
    written_.parallel.push_back({count, grain});
    return inliner_.value(count.id, bindings);
  }

  void outer_loops(std::size_t k, const Bindings& bindings) {
    if (k < order_.outer.size()) {
      const Value count = share({&order_.outer[k], 1}, 1, bindings);
      const auto body = [&](Value step) {
        outer_loops(k + 1, bind(bindings, order_.outer[k], step));
      };
      return out_.serial(count, body, k);
    }
    if (lanes_.empty()) return innermost(bindings);
    Values shape;
    for (const NodeId axis : lanes_) shape.push_back(inliner_.extent(axis, bindings));
    const auto body = [&](Value step) {
      written_.lanes_step = step.id;
      const Values index = lanes_.size() == 1 ? Values{step} : unravel(step, shape);
      Bindings inner = bindings;
      for (std::size_t j = 0; j < lanes_.size(); ++j) inner = bind(inner, lanes_[j], index[j]);
      inner_loops(0, inner);
    };
    out_.lanes(share(lanes_, kGrain, bindings), body, k);
  }

  void inner_loops(std::size_t k, const Bindings& bindings) {
    if (k == order_.inner.size()) return innermost(bindings);
    out_.serial(inliner_.extent(order_.inner[k], bindings),
                [&](Value step) { inner_loops(k + 1, bind(bindings, order_.inner[k], step)); });
  }

  void innermost(const Bindings& bindings) {
    const Op op = out_.graph().op(nest_.stores[0].value);
    if (op == Op::Sort) return lower_sort(inliner_, nest_, bindings);
    if (op == Op::Scatter) return lower_scatter(inliner_, nest_.stores[0], bindings);
    Nodes nodes;
    for (const Store& store : nest_.stores) nodes.insert(nodes.end(), {store.offset, store.value});
    const auto store_all = [&](Value, const Values& built) {
      for (std::size_t k = 0; k < nest_.stores.size(); ++k) {
        out_.write({false, nest_.stores[k].buffer}, built[2 * k], built[2 * k + 1]);
      }
    };
    if (!order_.sequential) return store_all({}, inliner_.values(nodes, bindings));
    const ScanLoop loop(inliner_, *order_.sequential, inliner_.extent(*order_.sequential, bindings),
                        nodes, bindings);
    loop.each_chunk([&](const ScanLoop::Chunk& chunk) { loop.in_any_order(chunk, store_all); });
  }

  Inliner& inliner_;
  Builder& out_;
  const Nest& nest_;
  LoopOrder order_;
  Nodes lanes_;  // the axes of the lanes loop
  WrittenNest written_;
};

}  // namespace

WrittenNest write_nest(Inliner& inliner, const Nest& nest, const LoopOrder& order,
                       std::size_t collapsed, const Bindings& bindings) {
  return NestWriter(inliner, nest, order, collapsed).write(bindings);
}

}  // namespace catenc::codegen
