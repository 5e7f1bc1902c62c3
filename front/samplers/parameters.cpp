#include "front/samplers/parameters.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/samplers/rounding.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"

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
    if (aasm::is_float(parameter.dtype())) type = front::promote(type, front::type_of(parameter));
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

void require_whole(const Tensor& x, std::string_view name) {
  if (!aasm::is_float(x.dtype())) return;
  const Value value = rounded(x, working_type(x.dtype()));
  require_that(x, (floor(value) == value) & (value >= -0x1p63) & (value < 0x1p64), name,
               "a whole number of at most 64 bits");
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
