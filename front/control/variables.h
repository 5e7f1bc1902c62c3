// A variable where paths meet, at the end of a branch or round a loop, has one type and one shape.
#pragma once

#include "front/control/control.h"
#include "front/trace/promotion.h"
#include "front/trace/storage.h"

namespace catenc::front {

// What is known of a variable whichever path was taken.
struct Form {
  Type type;
  Layout layout;
  bool has_unrounded = false;  // see Contents
  bool lost_origin = false;    // see Storage
  bool twin_by_reshape = false;

  [[nodiscard]] const Values& shape() const { return layout.shape; }
};

Form form_of(const Tensor& x);

// Given a form with the type and shape of a variable that may be `a` or `b`, fills in the rest.
void admit(Form& form, const Tensor& a, const Tensor& b);

// The contents of `x`, converted and broadcast to that form.
Contents in_form(const Tensor& x, const Form& form);

// The same, but only a weak scalar may have another shape; for anything else the message is the
// error, with a "{}" for the form's shape and one for that of `x`.
Contents conform(const Tensor& x, const Form& form, const std::string& message);

Tensor make_variable(const Contents& contents, const Form& form);

// "'spot'", or "value 2" if there are no names.
std::string variable_name(const Names& names, std::size_t number);

}  // namespace catenc::front
