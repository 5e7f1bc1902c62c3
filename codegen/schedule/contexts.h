// The places where a value that is not stored gets evaluated. A context is a kernel's domain and
// the views, reductions and loops between it and the value. Each one costs a copy of the value.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "aasm/graph/graph.h"

namespace catenc::codegen {

enum class ContextId : std::uint32_t {};

// How often one context evaluates each element.
enum class Reuse : std::uint8_t {
  Once,
  Sometimes,  // a few elements, once for each of a kernel's tasks
  Often,      // under a broadcast or a gather
};

struct Uses {
  std::vector<ContextId> contexts;
  Reuse reuse = Reuse::Once;

  void add(const Uses& other);
};

class Contexts {
 public:
  explicit Contexts(const aasm::Graph& graph) : graph_(&graph) {}

  // Kernels of one domain share a context, and one scan axis. A walking root has that axis
  // already, and a closed root admits no scan.
  ContextId root(const aasm::Nodes& domain);
  ContextId walking_root(const aasm::Nodes& domain, aasm::NodeId axis);
  ContextId closed_root(const aasm::Nodes& domain);

  // The context beneath an At, a Reduce or a Loop.
  ContextId enter(ContextId outer, aasm::NodeId binder);

  struct Hoisted {
    ContextId context;
    bool repeats;
  };
  // Where `operand` is evaluated if its consumer, which varies with `axes`, is in `context`, and
  // whether a loop that it does not vary with still surrounds it there.
  [[nodiscard]] Hoisted hoist(ContextId context, aasm::Nodes axes, aasm::NodeId operand) const;

  // Whether the scan can run as part of the context's own loop, or up to one fixed index.
  bool admit_scan(ContextId context, aasm::NodeId scan);

  // An Axis of another extent that bounds the index which every context gives to `axis`.
  [[nodiscard]] std::optional<aasm::NodeId> common_prefix(const std::vector<ContextId>& contexts,
                                                          aasm::NodeId axis) const;

  [[nodiscard]] bool binds_step(ContextId context, aasm::NodeId step) const;
  [[nodiscard]] int nesting(ContextId context) const { return at(context).nesting; }
  [[nodiscard]] bool is_outermost(ContextId context) const { return !at(context).in_loop; }

  // Whether recomputing in all of these costs more than storing once.
  [[nodiscard]] bool too_many(const std::vector<ContextId>& contexts) const;

 private:
  struct Context {
    std::optional<ContextId> outer;
    aasm::Op binder = aasm::Op::Const;  // Const for a root
    aasm::Nodes bound;
    aasm::Nodes indices;  // of an At: one for each bound axis
    aasm::Nodes fixed;    // the bound axes that are given one index for all elements
    std::optional<aasm::NodeId> scan_axis;
    bool closed = false;
    bool in_loop = false;  // beneath a Reduce or a Loop
    int nesting = 0;       // how many Reduce nodes it is beneath
    int weight = 0;
  };
  using Key = std::tuple<std::optional<ContextId>, int, aasm::Nodes>;

  [[nodiscard]] const Context& at(ContextId id) const { return all_[static_cast<std::size_t>(id)]; }
  ContextId intern(Key key, Context context);

  const aasm::Graph* graph_;
  std::vector<Context> all_;
  std::map<Key, ContextId> known_;
};

}  // namespace catenc::codegen
