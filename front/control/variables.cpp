#include "front/control/variables.h"

#include <fmt/format.h>

#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

bool has_unrounded(const Tensor& x) { return view_of(x).storage->contents.unrounded.has_value(); }

bool is_whole_number(const VariableTraits& traits) {
  return traits.type.weak && traits.shape().empty() && aasm::is_integer(traits.type.dtype);
}

}  // namespace

VariableTraits traits_of(const Tensor& x) {
  VariableTraits traits{type_of(x), view_of(x).layout};
  admit(traits, x, x);
  return traits;
}

void admit(VariableTraits& traits, const Tensor& a, const Tensor& b) {
  for (const Tensor* x : {&a, &b}) {
    const View& view = view_of(*x);
    if (shape_of(*x).size() == traits.shape().size())
      traits.layout = either(traits.layout, view.layout);
    traits.lost_origin |= view.storage->origin || view.storage->lost_origin;
    traits.twin_by_reshape |= view.storage->twin_by_reshape;
  }
  traits.lost_origin &= traits.shape().empty();
  // An integer keeps an estimate of its size if either value has one. A float keeps digits only if
  // one value has them, and the other has them too or is weak.
  const auto is_exact = [](const Tensor& x) { return is_weak(x) || has_digits(x); };
  traits.has_unrounded = is_whole_number(traits)
                             ? has_unrounded(a) || has_unrounded(b)
                             : traits.type.dtype == DType::F32 &&
                                   (has_digits(a) || has_digits(b)) && is_exact(a) && is_exact(b);
}

Contents with_traits(const Tensor& x, const VariableTraits& traits) {
  // Being stale, or having wrapped, is an error only for code that reads it, so it is passed on.
  const Contents contents = contents_of(x);
  const Tensor readable = make_holding({contents.value, truth_value(false), contents.unrounded},
                                       view_of(x).layout, is_weak(x));
  const auto fitted = [&](const Tensor& y, Type type) {
    return broadcast_value(convert(y, type), traits.shape());
  };
  if (is_whole_number(traits) && is_number(x) && x.dtype() == traits.type.dtype) {
    const Value size = contents.unrounded.value_or(cast(contents.value, DType::F64));
    return {contents.value, contents.stale,
            traits.has_unrounded ? std::optional(size) : std::nullopt};
  }
  return {fitted(readable, traits.type), contents.stale,
          traits.has_unrounded ? std::optional(fitted(readable, {DType::F64})) : std::nullopt};
}

Contents conform(const Tensor& x, const VariableTraits& traits, const std::string& message) {
  const Values& shape = shape_of(x);
  const Values& wanted = traits.shape();
  if (!is_number(x)) {
    require_of_shapes(truth_value(shape.size() == wanted.size()), message, {wanted, shape});
    for (std::size_t k = 0; k < shape.size(); ++k) {
      require_of_shapes(shape[k] == wanted[k], message, {wanted, shape});
    }
  }
  return with_traits(x, traits);
}

Tensor make_variable(const Contents& contents, const VariableTraits& traits) {
  Tensor x = make_holding(contents, traits.layout, traits.type.weak);
  view_of(x).storage->lost_origin = traits.lost_origin;
  view_of(x).storage->twin_by_reshape = traits.twin_by_reshape;
  return x;
}

std::string variable_name(const Names& names, std::size_t number) {
  return number < names.size() ? fmt::format("'{}'", names[number])
                               : fmt::format("value {}", number + 1);
}

}  // namespace catenc::front
