// A variable where control flow joins, after a branch or at the top of a loop: a phi node, in SSA's
// terms. Whichever way control came, it has one type, shape and layout, to which each incoming
// value is converted.
#pragma once

#include "front/control/control.h"
#include "front/trace/promotion.h"
#include "front/trace/storage.h"

namespace catenc::front {

// What is known of a variable whichever path was taken.
struct VariableTraits {
  Type type;
  Layout layout;
  bool has_unrounded = false;  // see Contents
  bool lost_origin = false;    // see Storage
  bool twin_by_reshape = false;

  [[nodiscard]] const Values& shape() const { return layout.shape; }
};

VariableTraits traits_of(const Tensor& x);

// Given traits with the type and shape of a variable that may be `a` or `b`, fills in the rest.
void admit(VariableTraits& traits, const Tensor& a, const Tensor& b);

// The contents of `x`, converted and broadcast to the variable's type and shape.
Contents with_traits(const Tensor& x, const VariableTraits& traits);

// The same, but only a weak scalar may have another shape; for anything else the message is the
// error, with a "{}" for the variable's shape and one for that of `x`.
Contents conform(const Tensor& x, const VariableTraits& traits, const std::string& message);

Tensor make_variable(const Contents& contents, const VariableTraits& traits);

// "'spot'", or "value 2" if there are no names.
std::string variable_name(const Names& names, std::size_t number);

}  // namespace catenc::front
