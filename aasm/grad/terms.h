// The chain rule for one node. Its derivative is a sum of terms, each a few linear maps applied to
// the derivative of one operand:
//
//   y = a * b             dy = Scale(b) da + Scale(a) db
//   y = max of x[i]       dy = Scale(1 / ties) Total(i) Keep(x[i] == y) dx
//
// Forward mode applies the maps in order, and reverse mode their transposes in the opposite order.
// So each operation has one rule, and each mode knows the six maps.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "aasm/graph/structure.h"

namespace catenc::aasm {

// Multiplies by the factor.
struct Scale {
  Value factor;
  bool is_plain = false;  // it is finite and not 0, whatever the operands are
};

// Keeps the elements at which the condition has this value, and makes the others 0.
struct Keep {
  Value condition;
  bool wanted = true;
};

// Reads at other indices, as an At does.
struct Gather {
  std::vector<Binding> bindings;
};

// Sums along the axis, after multiplying by the factor if there is one, as in a matmul.
struct Total {
  Value axis;
  Order order;
  std::optional<Value> factor;
  std::optional<Value> mean;  // of the factor along the axis, if that is taken from it, as in var
};

// out[i] = in[i] + decay[i] * out[i - 1] along the axis. With no decay it is a cumulative sum.
struct Recurrence {
  Value axis;
  std::optional<Value> decay;
};

// Adds each element along the source axis to the one at its index along the target, if there is
// one.
struct Spread {
  Value target;
  Value source;
  Value index;
};

using LinearMap = std::variant<Scale, Keep, Gather, Total, Recurrence, Spread>;

struct Term {
  NodeId operand;
  std::vector<LinearMap> maps;
};
using Terms = std::vector<Term>;

// Of a float node that is no part of a loop's structure; none if its derivative cannot be written.
std::optional<Terms> terms_of(Value node);

// The part of that for the results of a Reduce, a Scan and a Scatter.
std::optional<Terms> reduction_terms(Value result);
Terms scatter_terms(Value node);

// Derivatives of f16 and bf16 are f32.
constexpr DType derivative_type(DType type) { return is_half(type) ? DType::F32 : type; }

// The maps that are the same in both modes.

// A 0 on either side wins, even over an infinity or a NaN. So a branch that is not taken, a value
// that is clamped, or an exp that has overflowed in 1 / (1 + exp(x)) spoils nothing.
Value scaled(Value derivative, const Scale& scale);

Value kept(Value derivative, const Keep& keep);

// The result is f64.
Value recurred(Value derivative, const Recurrence& recurrence);

}  // namespace catenc::aasm
