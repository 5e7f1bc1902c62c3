// Builds the nodes that bind an axis or a loop step, and says what each means. To take one apart,
// use its view in aasm/graph/nodes.h.
//
// Two invariants hold in every graph. The axes that one value varies with have distinct positions.
// An index given for an axis lies in [0, max(extent, 1)), even in a call that fails a check.
#pragma once

#include <functional>
#include <span>

#include "aasm/graph/nodes.h"
#include "aasm/graph/value.h"

namespace catenc::aasm {

// The i64 index along the axis that is `position` places before the last. The extent is an i64
// that is never negative, and for which known_before_launch holds.
Value axis(std::size_t position, Value extent);

// A tensor of a shape is an expression "over indices(shape)". These are the index along each axis
// of the shape: its Axis, or 0 where the extent is the constant 1.
Values indices(const Values& shape);

// The row-major offset of an index in a shape, and back. Neither needs an extent of constant 1.
Value ravel(Graph& graph, const Values& index, const Values& shape);
Values unravel(Value flat, const Values& shape);

struct Binding {
  Value axis;  // anything that is not an Axis which `x` varies with is ignored
  Value index;
};

// `x` with the axes replaced, all at once, by the indices. Every view and gather is one of these.
Value at(Value x, std::span<const Binding> bindings);

// The reducer's final state, after it has taken the elements along the axis.
Values reduce(Value axis, const Values& elements, const Reducer& reducer, Order order);

// A prefix reduction, as cumsum: at each index, the state after the elements up to and including
// that one. The state begins as the reducer's start(zeros).
Values scan(Value axis, const Values& elements, const Reducer& reducer);

// At each index, the i64 place along the axis that a stable ascending sort takes that element
// from. The key is unsigned.
Value sort_order(Value axis, Value key);

// `base`, along `target`, after each element along `source` in turn has set the element at the i64
// `index` to `value`, or joined the two as the mode says. An index out of range is skipped. `base`
// varies with no other axis than `target`, and `index` and `value` with no other than `source`.
Value scatter(Value target, Value source, Value base, Value index, Value value, ScatterMode mode);

// A loop runs its steps 0, 1, ... while the step is below the i64 count and its first carried
// value, the bool `go`, is true. That gives three kinds of loop:
//
//   counted        `go` stays the constant true, as in `for t in range(n)`
//   while          `go` is a scalar, so all elements stop together
//   per element    `go` has axes, so each element stops on its own, as in rejection sampling or
//                  a vmap. Every carried value has those axes, and the body is elementwise in them
//
// To build one, make its step and its carried values, build the body from them, and close it.
Value new_step(Value count);

// A carried value as the body sees it. Its init and next vary with no axes but these.
Value carried(Value step, std::size_t number, DType type, const Values& axes);

struct Carry {
  Value carried;
  Value init;
  Value next;
};

// The carried values when the loop ends.
Values close_loop(Value step, std::span<const Carry> carries);

// A loop in which each element stops on its own, after at most `limit` steps. `state[0]` is `go`.
// The body may be built twice. What it computes without `step` or `state` is hoisted out.
using LoopBody = std::function<Values(Value step, const Values& state)>;
Values loop_per_element(std::int64_t limit, const Values& state, const LoopBody& body);

// slow(inputs) where `condition` holds and `otherwise` elsewhere. A vector in which no lane needs
// the slow path skips it.
Values rarely(Value condition, const Values& inputs, const Values& otherwise,
              const std::function<Values(const Values& inputs)>& slow);

inline bool known_before_launch(Value x) { return x.graph->known_before_launch(x.id); }

}  // namespace catenc::aasm
