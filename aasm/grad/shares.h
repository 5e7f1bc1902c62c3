// What reverse mode passes from a node to its operands. A node's *adjoint*, the derivative of the
// result by each of its elements, is a sum of shares. A share is a scatter that has not happened:
//
//   y[p] = x[j[p]]        the share of x:  for each p,  adjoint of x at j[p]  +=  adjoint of y[p]
//   y[p] = a * z[p]       the share of a:  for each p,  adjoint of a  +=  adjoint of y[p] * z[p]
//
// It can pass through further nodes as it is, or be *settled* into a tensor over the node's own
// axes, which takes sums. That freedom lets a loop leave all its sums over the paths until it ends.
#pragma once

#include <functional>
#include <unordered_map>

#include "aasm/grad/terms.h"

namespace catenc::aasm {

struct Share {
  Nodes domain;  // the axes that it runs over, in ascending order
  // Where it adds, over the domain. Each axis of the node that is not bound here is in the domain.
  std::vector<Binding> index;
  Value value;  // over the domain
};
using Shares = std::vector<Share>;

// A share that is a tensor over these axes.
Share dense_share(Nodes axes, Value value);

// Adds a share, to the one with its domain and index if there is one.
void add_share(Shares& shares, Share share);

// total + part. Where the part is 0 outside a slice, so that this is a write, it is spelled as one.
Value accumulated(Value total, Value part);

// Whether a term takes only shares that are settled.
bool needs_settled_share(const Term& term);

// The share of the term's operand that follows from this share of the node.
Share transposed(const Term& term, Share share);

// The order of axes from the outside of the program in, by their extents. The paths come early, so
// they are summed last, as in the program itself: that is what tiles and shards divide.
class Nesting {
 public:
  explicit Nesting(const Graph& graph) : graph_(&graph) {}

  void note(NodeId axis);
  [[nodiscard]] Nodes outermost_first(Nodes axes) const;

 private:
  const Graph* graph_;
  std::unordered_map<NodeId, std::size_t> depths_;
};

// The share, summed along each axis that is not pending, and that does not choose the element.
Share contracted(Share share, NodeId node, NodeSpan pending, const Nesting& nesting);

struct Settled {
  Share share;   // over the node's axes, and the pending ones, which may have moved
  bool is_view;  // it took no work for each element of the node
};
Settled settled(const Share& share, NodeId node, NodeSpan pending, const Nesting& nesting);

// A value as rest * factor.
struct Factored {
  Value rest;
  std::optional<Value> factor;

  // The factor, times what the rest has become.
  [[nodiscard]] Value applied_to(Value x) const { return factor ? scaled(x, {*factor}) : x; }
};

// Takes the factors that `is_wanted` accepts out of a chain of products.
Factored factored(Value value, const std::function<bool(Value)>& is_wanted);

// The sum along one axis, which the value need not vary with.
Value sum_along(Value along, Value value, const Nesting& nesting);

}  // namespace catenc::aasm
