#include "front/samplers/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "front/samplers/formulas.h"
#include "front/samplers/rounding.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc::samplers {
namespace {

using front::value_of;

Value rounded(const Tensor& x, DType type) { return cast(value_of(x), type); }

std::int64_t exact_limit(DType real) { return std::int64_t{2} << aasm::info(real).fraction; }

}  // namespace

DType real_type(std::string_view sampler, std::optional<DType> asked, const Tensors& parameters) {
  if (asked && !aasm::is_float(*asked)) {
    front::fail(fmt::format("{} gives floats, not {}; use randint or random_ for integers", sampler,
                            aasm::name(*asked)));
  }
  if (asked) return *asked;
  front::Type type{DType::F64, true};
  for (const Tensor& parameter : parameters) {
    if (!aasm::is_float(parameter.dtype())) continue;
    const bool is_list = front::has_digits(parameter);
    type = front::promote(
        type, is_list ? front::Type{front::default_float()} : front::type_of(parameter));
  }
  return front::concrete(type);
}

void widen_for(DType type, std::initializer_list<std::reference_wrapper<Tensor>> parameters) {
  if (type == DType::F64) std::ranges::for_each(parameters, front::widen);
}

void widen_whole(Tensor& x) {
  front::widen_where(x, [](Value digits) { return floor(digits) == digits; });
}

void require_that(const Tensor& x, Value condition, std::string_view name, std::string_view rule) {
  front::require(condition, fmt::format("{} must be {}, but is {{}}", name, rule), {value_of(x)},
                 front::shape_of(x));
}

void require_together(const Tensors& parameters, const std::string& message,
                      const std::function<Value(const aasm::Values&)>& condition) {
  const aasm::Values shape = front::common_shape(parameters);
  aasm::Values given;
  aasm::Values wide;
  for (const Tensor& parameter : parameters) {
    given.push_back(front::broadcast_value(parameter, shape));
    wide.push_back(cast(given.back(), DType::F64));
  }
  front::require(condition(wide), message, given, shape);
}

void require_finite(const Tensor& x, DType type, std::string_view name) {
  require_that(x, is_finite(rounded(x, type)), name, fmt::format("finite in {}", aasm::name(type)));
}

void require_not_negative(const Tensor& x, DType type, std::string_view name) {
  const Value given = aasm::is_float(x.dtype()) ? value_of(x) : rounded(x, type);
  require_that(x, (given >= 0) & is_finite(cast(given, type)), name,
               fmt::format("at least 0 and finite in {}", aasm::name(type)));
}

void require_positive(const Tensor& x, DType type, std::string_view name) {
  const Value value = rounded(x, type);
  require_that(x, (value > 0) & is_finite(value), name,
               fmt::format("above 0 and finite in {}", aasm::name(type)));
}

void require_probability(const Tensor& p, std::string_view name) {
  const Value value = aasm::is_float(p.dtype()) ? value_of(p) : rounded(p, DType::F32);
  require_that(p, (value >= 0) & (value <= 1), name, "from 0 to 1");
}

void require_rate(Tensor& rate, std::string_view name) {
  front::widen_where(rate, [](Value digits) { return digits >= 0; });
  const Value value = rounded(rate, DType::F64);
  require_that(rate, (value >= 0) & (value <= kMaxRate), name, "from 0 to 2**62");
}

void require_whole(const Tensor& x, std::string_view name) {
  if (!aasm::is_float(x.dtype())) return;
  const Value value = rounded(x, working_type(x.dtype()));
  require_that(x, (floor(value) == value) & (value >= -0x1p63) & (value < 0x1p64), name,
               "a whole number of at most 64 bits");
}

void require_count(const Tensor& x, std::string_view name) {
  require_whole(x, name);
  require_that(x, cast(whole(value_of(x)).bits, DType::I64) >= 0, name, "from 0 to 2**63 - 1");
}

void require_axis(const Tensor& x, std::string_view name, bool only_one) {
  if (x.ndim() == 1 || (x.ndim() > 1 && !only_one)) return;
  front::fail(fmt::format("{} must have {}one axis, but has the shape {}", name,
                          only_one ? "" : "at least ", front::shape_text(front::shape_of(x))));
}

double epsilon(DType type) {
  return std::ldexp(1.0, -aasm::info(aasm::is_float(type) ? type : DType::F64).fraction);
}

Whole whole(Value x) {
  const Value bits = cast(x, DType::U64);
  if (aasm::is_float(x.type())) {
    return {select(x < 0, cast(cast(x, DType::I64), DType::U64), bits), x < 0};
  }
  return {bits, aasm::is_signed(x.type()) ? x < 0 : front::constant(DType::Bool, 0)};
}

Value operator<(const Whole& a, const Whole& b) {
  return select(a.negative ^ b.negative, a.negative, a.bits < b.bits);
}

Whole least_whole(DType type) {
  return whole(front::i64(aasm::is_float(type) ? -exact_limit(type)
                                               : aasm::to_int(type, aasm::lowest(type))));
}

Whole greatest_whole(DType type) {
  return whole(aasm::is_float(type) ? front::i64(exact_limit(type))
                                    : front::constant(DType::U64, aasm::highest(type)));
}

}  // namespace catenc::samplers
