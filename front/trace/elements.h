// Making, reading and writing a Tensor's elements. They are one Value "over indices(shape)": an
// expression in the Axis nodes of that shape.
//
// A tensor is *weak* if it stands for Python's numbers, as a literal or a scalar parameter does. It
// then takes the type of the tensor that it meets: see front/trace/promotion.h.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "front/trace/layout.h"
#include "front/trace/trace.h"

namespace catenc::front {

// The elements as they are now.
Value value_of(const Tensor& x);

// The i64 extents. The reference lasts as long as the tensor does.
const Values& shape_of(const Tensor& x);

// Where NumPy would have its elements.
const Layout& layout_of(const Tensor& x);
std::vector<Layout> layouts_of(const Tensors& tensors);

bool is_weak(const Tensor& x);

// A weak scalar, which stands for a number of Python's.
inline bool is_number(const Tensor& x) { return is_weak(x) && shape_of(x).empty(); }

// A list of floats is f32, but also keeps its *digits*: the same elements as f64, for any f64
// arithmetic that they meet. See front/builtins/digits.h.
Tensor make_listed(Value rounded, Value digits, const Values& shape);
bool has_digits(const Tensor& x);

// Replaces a tensor that has digits by a new one that holds them, as f64.
void widen(Tensor& x);

// The same, but an element whose digits fail the test keeps its f32 value. Where a list's
// arithmetic gives exactly 1 in f32, it may give just more in f64, which is no probability.
void widen_where(Tensor& x, Value (*is_valid)(Value digits));
// widen_where, for what must lie in [0, 1].
void widen_probability(Tensor& p);

// Whether these are elements of a list that is a parameter's default.
bool is_default_list(const Tensor& x);

// The type and bits of a scalar that is a constant.
std::optional<Scalar> constant_of(const Tensor& x);

// Whether two handles are one tensor, as Python's `is`.
bool is_same(const Tensor& a, const Tensor& b);

// A new tensor. The value varies with no axes but indices(shape), and the extents come from
// front/trace/shapes.h or from other tensors. A weak value is bool, i64, u64 or f64.
Tensor make_tensor(Value value, const Values& shape = {}, bool weak = false);

// The same, where NumPy's result would not be row-major.
Tensor make_laid_out(Value value, Layout layout, bool weak = false);

// The same, in the shape of `model`, and in its order as after NumPy's astype.
Tensor make_like(const Tensor& model, Value value, bool weak = false);

// A weak constant.
Tensor make_scalar(Scalar scalar);

// target[...] = source, which is converted and broadcast. It shows in every view of the elements.
void write(const Tensor& target, const Tensor& source);

// What `target op= y` does, given `result = target op y`: a scalar is rebound, like a Python
// number, and anything else is written in place.
void update(Tensor& target, const Tensor& result);

}  // namespace catenc::front
