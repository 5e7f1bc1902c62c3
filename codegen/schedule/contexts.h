// Counts the copies that inlining would make of a value, so that storage.h can decide whether to
// store it instead.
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
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

enum class ContextId : std::uint32_t {};

// How often one copy of a value computes each of its elements.
enum class Recomputation : std::uint8_t {
  Once,
  Sometimes,  // as for x[0], which a thread computes anew for each range that it takes
  Often,      // under a broadcast or a gather
};

// All the uses of one value.
struct Uses {
  std::vector<ContextId> contexts;
  Recomputation recomputation = Recomputation::Once;  // the worst among them

  void add(const Uses& other);
};

class Contexts {
 public:
  explicit Contexts(const aasm::Graph& graph) : graph_(&graph) {}

  // A kernel that loops over `domain`, a list of Axis nodes. All kernels over one domain are one
  // context, since they may be fused.
  ContextId kernel(const aasm::Nodes& domain);
  // The same for a kernel that must step along `axis` in order, because it stores a scan.
  ContextId scanning_kernel(const aasm::Nodes& domain, aasm::NodeId axis);
  // The same for a sort or a scatter. Its loops are its own, so no scan can be fused into them.
  ContextId kernel_without_scans(const aasm::Nodes& domain);

  // The context of x in the view x[i + 1], of a reduction's elements or of a loop's body, when the
  // view, the reduction or the loop is itself in `outer`.
  ContextId enter(ContextId outer, aasm::AtNode view);
  ContextId enter(ContextId outer, aasm::ReduceNode reduction);
  ContextId enter(ContextId outer, aasm::LoopNode loop);

  // Where `operand` ends up after loop-invariant code motion, if its user is in `context` and
  // varies with `axes`. It leaves each view, reduction and loop that it does not depend on. Among
  // a kernel's own loops it can leave only the inner ones:
  //
  //   for i:
  //     f(a[i])              once for each element of a
  //     for j:
  //       g(b[j])            repeated for every i
  struct Hoisted {
    ContextId context;
    bool is_repeated;  // by a loop that it does not vary with
  };
  [[nodiscard]] Hoisted hoist(ContextId context, aasm::Nodes axes, aasm::NodeId operand) const;

  // Whether a scan can be computed in this context without being stored. It can if the context
  // loops along the scan's axis, or reads one place of each row, as cumsum(x, 1)[:, -1] does. Only
  // one axis of a context can run in order: once a scan is fused, later ones must have its axis.
  // ReduceNode is the view of a Scan too.
  bool try_fuse_scan(ContextId context, aasm::ReduceNode scan);

  // If every context is a view that reads only the first k places along `axis`, as sort(x)[:k]
  // does, the Axis node that runs over those k.
  [[nodiscard]] std::optional<aasm::NodeId> common_prefix(const std::vector<ContextId>& contexts,
                                                          aasm::NodeId axis) const;

  // Whether the context is the body of the loop whose index is `step`, with no view in between.
  [[nodiscard]] bool is_body_of(ContextId context, aasm::NodeId step) const;
  // How many reductions surround it.
  [[nodiscard]] int reduction_depth(ContextId context) const { return at(context).reduction_depth; }
  // Whether it is outside every reduction and loop.
  [[nodiscard]] bool is_outermost(ContextId context) const { return at(context).is_outermost; }

  // Whether a copy in each of these contexts costs more than storing the value once. Only the
  // contexts count: the caller has ruled out values too cheap ever to store.
  [[nodiscard]] bool is_cheaper_to_store(const std::vector<ContextId>& contexts) const;

 private:
  enum class Kind : std::uint8_t {
    Kernel,
    ScanningKernel,
    KernelWithoutScans,
    View,
    Reduction,
    Loop,
  };

  struct Context {
    Kind kind;
    std::optional<ContextId> outer;         // none for a kernel
    aasm::Nodes bound;                      // the axes or the loop index that it gives values to
    aasm::Nodes indices;                    // of a view: one for each bound axis
    aasm::Nodes fixed;                      // of a view: the bound axes whose index is a scalar
    std::optional<aasm::NodeId> scan_axis;  // the axis that is reserved for scans
    bool is_outermost = true;
    int reduction_depth = 0;
    int weight = 0;  // the cost of a copy here, where a store costs kStoreWeight
  };

  struct Key {
    Kind kind;
    std::optional<ContextId> outer;
    aasm::Nodes bound;
    aasm::Nodes detail;  // a view's indices, a scanned axis, or the Reduce or Loop node

    auto operator<=>(const Key&) const = default;
  };

  [[nodiscard]] const Context& at(ContextId id) const { return all_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] Context inside(ContextId outer, Kind kind) const;
  ContextId intern(Context context, aasm::Nodes detail = {});

  const aasm::Graph* graph_;
  std::vector<Context> all_;
  std::map<Key, ContextId> known_;
};

}  // namespace catenc::codegen
