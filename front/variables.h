// A variable where paths meet, at the end of a branch or round a loop, has one type and one shape.
#pragma once

#include "front/control.h"
#include "front/promotion.h"
#include "front/storage.h"

namespace catenc::front {

struct Form {
  Type type;
  Values shape;
};

Form form_of(const Tensor& x);

// The contents of `x` in that form. Only a weak scalar may have another shape; for anything else
// the message is the error, with a "{}" for the form's shape and one for that of `x`.
Contents conform(const Tensor& x, const Form& form, const std::string& message);

// "'spot'", or "value 2" if there are no names.
std::string variable_name(const Names& names, std::size_t number);

}  // namespace catenc::front
