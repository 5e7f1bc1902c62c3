// A complex value is its real and its imaginary part, each a tensor or a selection.
#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/name_lists.h"
#include "front/builtins/operators.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

// An Object with arithmetic, so that the formulas below read as such.
struct Part {
  Object value;

  Part operator+(const Part& other) const { return {apply_operator("+", value, other.value)}; }
  Part operator-(const Part& other) const { return {apply_operator("-", value, other.value)}; }
  Part operator*(const Part& other) const { return {apply_operator("*", value, other.value)}; }
  Part operator/(const Part& other) const { return {apply_operator("/", value, other.value)}; }
};

template <class... Parts>
Part part_by(std::string_view function, const Parts&... parts) {
  return {call_builtin(function, {parts.value...})};
}

struct Parts {
  explicit Parts(const Object& z)
      : re{children(as_complex(z))[0]}, im{children(as_complex(z))[1]} {}
  Part re;
  Part im;
};

Object joined_parts(Part re, Part im) {
  return make_complex(std::move(re.value), std::move(im.value));
}

Object from_polar(const Part& radius, const Part& angle) {
  return joined_parts(radius * part_by("cos", angle), radius * part_by("sin", angle));
}

bool holds_complex(const Object& x) {
  return is_complex(x) || (x.get<Tuple>() && std::ranges::any_of(children(x), holds_complex));
}

// Part 0 or 1 of each number in the object.
Object part_of(const Object& x, std::size_t number) {
  if (x.get<Tuple>()) return each_part(x, [&](const Object& y) { return part_of(y, number); });
  if (is_complex(x)) return children(x)[number];
  if (number == 0) return x;
  const Tensor* tensor = x.get<Tensor>();
  return tensor && is_number(*tensor) ? Tensor(0.0) : call_builtin("zeros_like", {x});
}

Object complex_power(const Object& z, const Object& exponent) {
  const Tensor* number = exponent.get<Tensor>();
  const std::optional<Scalar> known = number ? constant_of(*number) : std::nullopt;
  if (!known || known->type != DType::I64 || known->bits < 1 || known->bits > 16)
    return call_builtin("exp",
                        {complex_operator("*", call_builtin("log", {as_complex(z)}), exponent)});
  Object power = z;
  for (aasm::Bits k = 1; k < known->bits; ++k) power = complex_operator("*", power, z);
  return power;
}

std::optional<Object> complex_function(std::string_view name, const Object& z) {
  const Parts x(z);
  const auto radius = [&] { return part_by("hypot", x.re, x.im); };
  const auto angle = [&] { return part_by("arctan2", x.im, x.re); };
  if (name == "abs") return radius().value;
  if (name == "angle") return angle().value;
  if (name == "real") return x.re.value;
  if (name == "imag") return x.im.value;
  if (name == "conj") return make_complex(x.re.value, apply_operator("-", x.im.value));
  if (name == "exp") return from_polar(part_by("exp", x.re), x.im);
  if (name == "log") return joined_parts(part_by("log", radius()), angle());
  if (name == "sqrt") return from_polar(part_by("sqrt", radius()), angle() * Part{Tensor(0.5)});
  if (name == "square") return complex_operator("*", z, z);
  return std::nullopt;
}

// Each of these can be done to the two parts apart.
constexpr std::string_view kLinear =
    " array asarray column_stack concatenate copy cumsum diag diff flatten flip mean ravel repeat "
    "reshape roll stack sum T take tile trace transpose tril triu vstack zeros_like ";

}  // namespace

bool is_complex(const Object& x) {
  return x.get<Composite>() && x.get<Composite>()->kind == Composite::Kind::Complex;
}

Object make_complex(Object real, Object imaginary) {
  return Composite{Composite::Kind::Complex, Tuple({std::move(real), std::move(imaginary)})};
}

Object as_complex(const Object& x) {
  return is_complex(x) ? x : make_complex(part_of(x, 0), part_of(x, 1));
}

Object complex_operator(std::string_view symbol, const Object& a, const Object& b) {
  if (symbol == "**") return complex_power(a, b);
  const auto apply = [&](const Object& x, const Object& y) {
    return Part{apply_operator(symbol, x, y)};
  };
  const bool is_product = symbol == "*" || symbol == "@";
  if ((is_product || symbol == "/") && !holds_complex(b))
    return each_part(a, [&](const Object& part) { return apply(part, b).value; });
  if (is_product && !holds_complex(a))
    return each_part(b, [&](const Object& part) { return apply(a, part).value; });

  const Parts x(a);
  const Parts y(b);
  if (is_product) {
    return joined_parts(apply(x.re.value, y.re.value) - apply(x.im.value, y.im.value),
                        apply(x.re.value, y.im.value) + apply(x.im.value, y.re.value));
  }
  if (symbol == "/") {
    // Scaled, so that no square overflows.
    const Part size = part_by("hypot", y.re, y.im);
    const Part re = y.re / size;
    const Part im = y.im / size;
    return joined_parts((x.re * re + x.im * im) / size, (x.im * re - x.re * im) / size);
  }
  if (symbol != "+" && symbol != "-" && symbol != "==" && symbol != "!=")
    fail(fmt::format("'{}' does not apply to complex numbers; use abs(z), z.real or z.imag",
                     symbol));
  const Part re = apply(x.re.value, y.re.value);
  const Part im = apply(x.im.value, y.im.value);
  if (symbol == "+" || symbol == "-") return joined_parts(re, im);
  return apply_operator(symbol == "==" ? "&" : "|", re.value, im.value);
}

Object call_on_complex(const Builtin& builtin, const Objects& operands,
                       const Operation& operation) {
  if (std::ranges::none_of(operands, holds_complex) || builtin.name().starts_with("python."))
    return operation(operands);
  const std::string_view name = builtin.last_name();
  if (name == "dot" || name == "matmul") return complex_operator("@", operands[0], operands[1]);
  const auto on_part = [&](std::size_t number) {
    Objects parts = operands;
    for (std::size_t k = name == "where" ? 1 : 0; k < (name == "where" ? 3 : 1); ++k)
      parts[k] = part_of(operands[k], number);
    // Its last two operands are the ends to join on.
    for (std::size_t k = parts.size() - 2; name == "diff" && k < parts.size(); ++k) {
      if (!parts[k].get<None>()) parts[k] = part_of(operands[k], number);
    }
    return operation(parts);
  };
  if (is_among(name, kOfTheShape)) return on_part(0);
  if (name == "where" || is_among(name, kLinear)) {
    Object real = on_part(0);
    return make_complex(std::move(real), on_part(1));
  }
  std::optional<Object> result = complex_function(name, operands[0]);
  return result ? std::move(*result) : operation(operands);
}

}  // namespace catenc::front
