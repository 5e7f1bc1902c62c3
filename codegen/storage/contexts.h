// Counts how often inlining would evaluate a value, so that storage.h can decide to store it.
//
// A value that is not stored is inlined: its code is repeated at every place that needs it. Each
// such place is a context. It is a kernel, followed by the views, reductions and loops that lie
// between that kernel's store and the value. With z = randn(n), the program
//
//   z + roll(z, 1), sum(z)
//
// needs z in three contexts, and so would draw each element three times:
//
//   a kernel over i < n                                            z[i]
//   a kernel over i < n, then the view i := (i - 1) % n            z[(i - 1) % n]
//   a kernel that stores a scalar, then a reduction over i < n     z[i]
//
// Each kernel is the root of a tree of contexts. They are interned, so two uses have the same
// ContextId exactly when they can share one copy, as the two in `z * z` do.
//
// One copy is evaluated once for each step of the loops around it, after it has left the inner ones
// that it does not depend on. That is no more than its own elements if its indices tell the step of
// every such loop. Any other loop multiplies the work by its extent:
//
//   for t:                   from the host
//     for i:
//       f(a[t, i])           once for each element
//       g(b[i])              repeated by the host's loop
//       for j:
//         h(c[t, j])         repeated for every i
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "codegen/analysis/injectivity.h"
#include "codegen/plan.h"
#include "codegen/storage/measures.h"

namespace catenc::codegen {

enum class ContextId : std::uint32_t {};
using Uses = std::vector<ContextId>;  // all those of one value, each once

enum class Repetition : std::uint8_t {
  None,
  ByHostLoop,
  AlongFlatRows,  // it is broadcast in a tensor that is then flattened, as by a sum of everything
  InKernel,
};

// How one context evaluates a value.
struct Evaluation {
  Repetition repetition = Repetition::None;
  // It is evaluated exactly where the kernel's own points need it. If not, as in x[0] or in the
  // broadcast of a row's mean, each task evaluates it anew, so only cheap work should be.
  bool is_exact = true;
  bool is_swept = true;          // loops run along all of its axes, so it is no mere slice
  Nodes loops;                   // those around it, as Axis and Step nodes
  std::optional<NodeId> lanes;   // its axis along which the lanes run
  Length length = Length::Long;  // of that
  bool is_flat = false;          // the lanes run on from one row into the next
  bool has_inner_axis = false;   // another of its axes is a loop inside the lanes
};

// The loops of a kernel.
struct KernelLoops {
  Nodes steps;  // of the host loops around it
  Nodes domain;
  Traversal traversal;
  // How many kernels lie between it and the results. Those that differ in it cannot be fused.
  int generation = 0;
  bool admits_scans = true;         // a sort or a scatter has loops of its own, and does not
  std::optional<NodeId> scan_axis;  // set if it stores a scan

  auto operator<=>(const KernelLoops&) const = default;
};

class Contexts {
 public:
  Contexts(const aasm::Graph& graph, const Measures& measures)
      : graph_(&graph), measures_(&measures), injectivity_(graph) {}

  // All kernels with equal loops are one context, since they may be fused.
  ContextId kernel(const KernelLoops& loops);
  // Where the scalars are that those kernels hoist out of all their loops.
  ContextId scalars(int generation);

  // The context of x in the view x[i + 1], of a reduction's elements or of a loop's body, when the
  // view, the reduction or the loop is itself in `outer`.
  ContextId enter(ContextId outer, aasm::AtNode view);
  ContextId enter(ContextId outer, aasm::ReduceNode reduction);
  ContextId enter(ContextId outer, aasm::LoopNode loop);

  // Where an operand of something in `context` ends up after loop-invariant code motion. It leaves
  // each view, reduction and loop that it does not depend on.
  [[nodiscard]] ContextId hoist(ContextId context, NodeId operand) const;

  [[nodiscard]] Evaluation evaluate(ContextId context, NodeId id) const;

  // Whether a scan can be computed in this context without being stored. It can if the context
  // loops along the scan's axis, or reads one place of each row, as cumsum(x, 1)[:, -1] does. Only
  // one axis of a context can run in order: once a scan is fused, later ones must have its axis.
  [[nodiscard]] bool can_fuse_scan(ContextId context, aasm::ReduceNode scan) const;
  void fuse_scan(ContextId context, aasm::ReduceNode scan);

  // If every context is a view that reads only the first k places along `axis`, as sort(x)[:k]
  // does, the Axis node that runs over those k.
  [[nodiscard]] std::optional<NodeId> common_prefix(const Uses& uses, NodeId axis) const;

  // Whether the context is the body of the loop whose index is `step`, with no view in between.
  [[nodiscard]] bool is_body_of(ContextId context, NodeId step) const;
  // How many reductions surround it.
  [[nodiscard]] int reduction_depth(ContextId context) const { return at(context).reduction_depth; }
  [[nodiscard]] int generation(const Uses& uses) const;

  // Whether a copy in each of these contexts costs more than storing the value once. Only the
  // contexts count: the caller has ruled out values too cheap ever to store.
  [[nodiscard]] bool is_cheaper_to_store(const Uses& uses) const;

 private:
  enum class Kind : std::uint8_t { Kernel, View, Reduction, Loop };

  // A set of loops, with a bit for each. Where several axes are one flat loop, each has a bit.
  using LoopSet = std::uint64_t;

  // What the index of an axis, or a loop's step, is made from.
  struct Reach {
    int depth = -1;  // of the innermost loop that it changes in; the host's have 0
    LoopSet tells = 0;
    LoopSet steps_around = 0;  // of a loop's step: what varies with it is new in each of these too
  };

  struct Context {
    Kind kind;
    std::optional<ContextId> outer;  // none for a kernel
    Nodes bound;                     // the axes or the loop index that it gives values to
    Nodes indices;                   // of a view: one for each bound axis
    std::map<NodeId, Reach> reaches;
    std::vector<int> depths;  // of the loops, by their bits
    Nodes variables;          // likewise, the Axis or Step that gives each its length
    LoopSet open = 0;         // those that have not been replaced by their rows and columns
    LoopSet parts = 0;        // those rows and columns
    LoopSet own = 0;          // those over the kernel's domain
    LoopSet lanes = 0;
    Length length = Length::Long;  // of the lanes
    bool is_flat = false;
    bool is_exact = true;
    bool admits_scans = true;
    std::optional<NodeId> scan_axis;  // the axis that is reserved for scans
    int generation = 0;
    int reduction_depth = 0;
    int weight = 0;  // the cost of a copy here, where a store costs kStoreWeight

    LoopSet add_loop(NodeId variable, int depth);
    [[nodiscard]] Reach reach(NodeId variable) const;
  };

  struct Key {
    ContextId outer;
    Nodes bound;
    Nodes detail;  // a view's indices, or the Reduce or Loop node

    auto operator<=>(const Key&) const = default;
  };

  [[nodiscard]] const Context& at(ContextId id) const { return all_[static_cast<std::size_t>(id)]; }
  ContextId add(Context context);
  ContextId enter_loop(ContextId outer, Kind kind, NodeId variable, NodeId owner);
  [[nodiscard]] Reach reach_of(const Context& around, NodeId index, bool& is_exact);
  void split_flat_loops(Context& view, const Context& around);

  const aasm::Graph* graph_;
  const Measures* measures_;
  Injectivity injectivity_;
  std::vector<Context> all_;
  std::map<KernelLoops, ContextId> kernels_;
  std::map<int, ContextId> scalars_;
  std::map<Key, ContextId> inner_;
};

}  // namespace catenc::codegen
