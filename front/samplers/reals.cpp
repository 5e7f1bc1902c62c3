// The samplers of random.h that give floats, but for NumPy's further ones, in distributions.cpp.
#include <catenc/distributions.h>
#include <fmt/format.h>

#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/broadcast.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

// A bound keeps its own type, so that it is rounded only once, and in the right direction.
Value bound(const Tensor& x, const Values& shape) {
  const Value value = front::broadcast_value(x, shape);
  return aasm::is_float(value.type()) ? value : cast(value, DType::F64);
}

// Checks a condition on two bounds, which it is given as f64. The message has a "{}" for each.
void require_bounds(const Tensor& lo, const Tensor& hi, const std::string& message,
                    const std::function<Value(Value low, Value high)>& condition) {
  require_together({lo, hi}, message, [&](const Values& x) { return condition(x[0], x[1]); });
}

}  // namespace

Tensor rand(const Shape& size, DType dtype) {
  const Draw draw(draw_shape(size), words_for(real_type("rand", dtype)));
  return drawn(draw.result(round_down(unit(draw.words()), dtype), dtype));
}

Tensor randn(const Shape& size, DType dtype) {
  const Draw draw(draw_shape(size), words_for(real_type("randn", dtype)));
  return drawn(draw.result(standard_normal(draw.words()), dtype));
}

Tensor gumbel(const Shape& size, DType dtype) {
  const Draw draw(draw_shape(size), words_for(real_type("gumbel", dtype)));
  return drawn(draw.result(standard_gumbel(draw.words()), dtype));
}

Tensor uniform(Tensor lo, Tensor hi, const Shape& size, std::optional<DType> dtype) {
  const DType type = real_type("uniform", dtype, {lo, hi});
  widen_for(type, {lo, hi});
  const DType work = working_type(type);
  require_finite(lo, type, "uniform's lo");
  require_finite(hi, type, "uniform's hi");
  require_bounds(lo, hi, "uniform's lo must not be above hi, but they are {} and {}",
                 [](Value low, Value high) { return low <= high; });
  require_bounds(
      lo, hi, fmt::format("uniform's range [{{}}, {{}}) is too wide for {}", aasm::name(work)),
      [&](Value low, Value high) { return is_finite(cast(high, work) - round_up(low, work)); });
  require_bounds(lo, hi, fmt::format("uniform's range [{{}}, {{}}) holds no {}", aasm::name(type)),
                 [&](Value low, Value high) {
                   return (low == high) | (cast(round_up(low, type), DType::F64) < high);
                 });

  const Draw draw(draw_shape(size, {lo, hi}), words_for(type));
  const Value low = bound(lo, draw.shape());
  const Value high = bound(hi, draw.shape());
  return drawn(draw.result(samplers::uniform(draw.words(), low, high, type), type), {lo, hi});
}

Tensor normal(Tensor mean, Tensor stddev, const Shape& size, std::optional<DType> dtype) {
  const DType type = real_type("normal", dtype, {mean, stddev});
  widen_for(type, {mean, stddev});
  const DType work = working_type(type);
  require_finite(mean, work, "normal's mean");
  require_not_negative(stddev, work, "normal's std");

  const Draw draw(draw_shape(size, {mean, stddev}), words_for(type));
  const Value centre = draw.of(mean, work);
  const Value spread = draw.of(stddev, work);
  return drawn(draw.result(fma(standard_normal(draw.words()), spread, centre), type),
               {mean, stddev});
}

Tensor truncated_normal(Tensor lo, Tensor hi, const Shape& size, Tensor mean, Tensor stddev,
                        std::optional<DType> dtype) {
  const DType type = real_type("truncated_normal", dtype, {lo, hi, mean, stddev});
  widen_for(type, {lo, hi, mean, stddev});
  require_bounds(lo, hi, "truncated_normal's lo must be below hi, but they are {} and {}",
                 [](Value low, Value high) { return low < high; });
  require_bounds(
      lo, hi, fmt::format("truncated_normal's range [{{}}, {{}}] holds no {}", aasm::name(type)),
      [&](Value low, Value high) { return least_from(low, type) <= greatest_up_to(high, type); });
  require_finite(mean, working_type(type), "truncated_normal's mean");
  require_positive(stddev, working_type(type), "truncated_normal's std");

  const Tensors parameters{lo, hi, mean, stddev};
  const Draw draw(draw_shape(size, parameters), 2, Method::SomeInversions);
  Values given;
  for (const Tensor& parameter : parameters) given.push_back(draw.of(parameter, DType::F64));
  const Value value =
      samplers::truncated_normal(draw.words(), given[0], given[1], given[2], given[3], type);
  return drawn(draw.result(value, type), {lo, hi, mean, stddev});
}

Tensor exponential(Tensor scale, const Shape& size, std::optional<DType> dtype) {
  const DType type = real_type("exponential", dtype, {scale});
  widen_for(type, {scale});
  const DType work = working_type(type);
  require_not_negative(scale, work, "exponential's scale");

  const Draw draw(draw_shape(size, {scale}), words_for(type));
  return drawn(draw.result(standard_exponential(draw.words()) * draw.of(scale, work), type),
               {scale});
}

Tensor gamma(Tensor shape, Tensor scale, const Shape& size, std::optional<DType> dtype) {
  const DType type = real_type("gamma", dtype, {shape, scale});
  widen_for(type, {shape, scale});
  const DType work = working_type(type);
  require_not_negative(shape, work, "gamma's shape");
  require_not_negative(scale, work, "gamma's scale");

  const Draw draw(draw_shape(size, {shape, scale}), 2, Method::Rejection);
  const Value standard = standard_gamma(draw.words(), draw.of(shape, work));
  return drawn(draw.result(standard * draw.of(scale, work), type), {shape, scale});
}

Tensor beta(Tensor a, Tensor b, const Shape& size, std::optional<DType> dtype) {
  const DType type = real_type("beta", dtype, {a, b});
  widen_for(type, {a, b});
  const DType work = working_type(type);
  require_positive(a, work, "beta's a");
  require_positive(b, work, "beta's b");

  const Draw draw(draw_shape(size, {a, b}), 2, Method::Rejection);
  const Value first = draw.of(a, work);
  return drawn(draw.result(samplers::beta(draw.words(), first, draw.of(b, work)), type), {a, b});
}

Tensor dropout(Tensor x, Tensor p) {
  if (!aasm::is_float(x.dtype())) {
    front::fail(
        fmt::format("dropout takes floats, not {}; cast with f32(x)", aasm::name(x.dtype())));
  }
  if (x.dtype() == DType::F64) front::widen_probability(p);
  require_probability(p, "dropout's p");

  const DType work = working_type(x.dtype());
  const DType chance_type = aasm::is_float(p.dtype()) ? working_type(p.dtype()) : DType::F32;
  const Draw draw(front::shape_of(x), 1);
  const Value chance = draw.of(p, chance_type);
  const Value scale = 1 / (1 - (work == DType::F64 ? cast(chance, work) : chance));
  const Value kept = draw.of(x, work) * cast(scale, work);
  const Value value = select(
      samplers::bernoulli(draw.words()[0], front::jump(chance, "a draw of dropout")), 0, kept);
  return drawn(front::make_tensor(cast(value, x.dtype()), draw.shape(), front::is_weak(x)), {x, p});
}

Tensor stochastic_round(Tensor x, DType dtype) {
  if (!aasm::is_float(x.dtype()) || dtype == DType::Bool) {
    front::fail(fmt::format("stochastic_round takes floats to floats or integers, not {} to {}",
                            aasm::name(x.dtype()), aasm::name(dtype)));
  }
  widen_for(dtype, {x});
  const Draw draw(front::shape_of(x), 1);
  return drawn(draw.result(samplers::stochastic_round(draw.words()[0], draw.of(x), dtype), dtype),
               {x});
}

}  // namespace catenc
