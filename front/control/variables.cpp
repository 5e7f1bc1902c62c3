#include "front/control/variables.h"

#include <fmt/core.h>

#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

bool has_unrounded(const Tensor& x) { return view_of(x).storage->contents.unrounded.has_value(); }

bool is_whole_number(const Form& form) {
  return form.type.weak && form.shape().empty() && aasm::is_integer(form.type.dtype);
}

}  // namespace

Form form_of(const Tensor& x) {
  Form form{type_of(x), view_of(x).layout};
  admit(form, x, x);
  return form;
}

void admit(Form& form, const Tensor& a, const Tensor& b) {
  for (const Tensor* x : {&a, &b}) {
    const View& view = view_of(*x);
    if (shape_of(*x).size() == form.shape().size()) form.layout = either(form.layout, view.layout);
    form.lost_origin |= view.storage->origin || view.storage->lost_origin;
    form.twin_by_reshape |= view.storage->twin_by_reshape;
  }
  form.lost_origin &= form.shape().empty();
  // An integer may have wrapped if either may. A float is a list's only if neither is a true f32.
  const auto is_exact = [](const Tensor& x) { return is_weak(x) || has_digits(x); };
  form.has_unrounded = is_whole_number(form)
                           ? has_unrounded(a) || has_unrounded(b)
                           : form.type.dtype == DType::F32 && (has_digits(a) || has_digits(b)) &&
                                 is_exact(a) && is_exact(b);
}

Contents in_form(const Tensor& x, const Form& form) {
  // Being stale, or having wrapped, is an error only for code that reads it, so it is passed on.
  const Contents contents = contents_of(x);
  const Tensor readable = make_holding({contents.value, truth_value(false), contents.unrounded},
                                       view_of(x).layout, is_weak(x));
  const auto fitted = [&](const Tensor& y, Type type) {
    return broadcast_value(convert(y, type), form.shape());
  };
  if (is_whole_number(form) && is_number(x) && x.dtype() == form.type.dtype) {
    const Value size = contents.unrounded.value_or(cast(contents.value, DType::F64));
    return {contents.value, contents.stale,
            form.has_unrounded ? std::optional(size) : std::nullopt};
  }
  return {fitted(readable, form.type), contents.stale,
          form.has_unrounded ? std::optional(fitted(readable, {DType::F64})) : std::nullopt};
}

Contents conform(const Tensor& x, const Form& form, const std::string& message) {
  const Values& shape = shape_of(x);
  const Values& wanted = form.shape();
  if (!is_number(x)) {
    require_of_shapes(truth_value(shape.size() == wanted.size()), message, {wanted, shape});
    for (std::size_t k = 0; k < shape.size(); ++k) {
      require_of_shapes(shape[k] == wanted[k], message, {wanted, shape});
    }
  }
  return in_form(x, form);
}

Tensor make_variable(const Contents& contents, const Form& form) {
  Tensor x = make_holding(contents, form.layout, form.type.weak);
  view_of(x).storage->lost_origin = form.lost_origin;
  view_of(x).storage->twin_by_reshape = form.twin_by_reshape;
  return x;
}

std::string variable_name(const Names& names, std::size_t number) {
  return number < names.size() ? fmt::format("'{}'", names[number])
                               : fmt::format("value {}", number + 1);
}

}  // namespace catenc::front
