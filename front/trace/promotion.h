// Type promotion: which type an operation on mixed operands has, and the implicit conversions.
// A weak type, that of Python's numbers, gives way to a strong one: f32 * 0.1 is f32.
#pragma once

#include "front/trace/trace.h"

namespace catenc::front {

struct Type {
  DType dtype;
  bool weak = false;

  bool operator==(const Type&) const = default;
};

Type type_of(const Tensor& x);

Type promote(Type a, Type b);
Type common_type(const Tensors& tensors);

// The type of `/` and of the maths functions: a weak f64 in place of an integer or bool.
Type floating(Type type);

// The type of a new float tensor or draw that names none: f32, unless the options say otherwise.
using detail::default_float;

// While it lives, that default is NumPy's: f64, unless the options say otherwise.
class NumpyFloats {
 public:
  NumpyFloats();
  NumpyFloats(const NumpyFloats&) = delete;
  NumpyFloats& operator=(const NumpyFloats&) = delete;
  ~NumpyFloats() { *default_ = before_; }

 private:
  DType* default_;
  DType before_;
};

// The type of a new tensor that is filled with such values: the default for a weak float.
DType concrete(Type type);

// Whether the true value of an integer lies in the range of an integer type.
Value fits(Value x, DType type);

// `x` in that type. A weak integer that does not fit fails the call, and a list gives f64 its
// digits.
Tensor convert(const Tensor& x, Type type);

// Whether each element is not zero.
Value truth(const Tensor& x);

}  // namespace catenc::front
