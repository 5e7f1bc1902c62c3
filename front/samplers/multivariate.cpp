// The samplers of random.h whose every sample is a vector, along a new last axis.
#include <catenc/distributions.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "aasm/maths/maths.h"
#include "front/samplers/covariance.h"
#include "front/samplers/draw.h"
#include "front/samplers/formulas.h"
#include "front/samplers/implicit.h"
#include "front/samplers/parameters.h"
#include "front/samplers/rounding.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace samplers;
using front::drawn;

namespace {

Values without_last(const Values& shape) { return {shape.begin(), shape.end() - 1}; }

Values with_last(Values shape, Value extent) {
  shape.push_back(extent);
  front::require_size(shape);
  return shape;
}

// For each place along the last axis, the sum of the elements from there on.
Tensor sums_from(const Tensor& x) { return flip(cumsum(flip(x, -1), -1), -1); }

// Deals `total` out among the classes, in turn. `count` gives the share of a class of what is left,
// with a draw of the shape `rows`, and the last class takes the rest.
Tensor dealt_out(const Tensor& total, const Values& rows, Value classes, Method method,
                 const std::function<Value(const Draw&, const Tensor& place, Value left)>& count) {
  const Tensor counts = front::make_tensor(front::i64(0), with_last(rows, classes));
  const Tensor last = front::make_tensor(front::simplified(max(classes - 1, 0)), {}, true);
  const auto step = [&](const Tensor& place, const Tensor& left) {
    const Draw draw(rows, 2, method);
    const Tensor share = draw.result(count(draw, place, draw.of(left)), DType::I64);
    counts.set({Ellipsis{}, place}, share);
    return front::make_tensor(draw.of(left) - draw.of(share), rows);
  };
  const Value all = cast(front::broadcast_value(total, rows), DType::I64);
  counts.set({Ellipsis{}, last}, loop(last, step, front::make_tensor(all, rows)));
  return counts;
}

// multinomial's pvals as f64, whose last is what the others leave. If it is that already, but for
// rounding, it stays, so that a 0 or a tiny one is kept.
Tensor completed_chances(const Tensor& pvals) {
  const double slack = std::max(1e-12, 8 * epsilon(pvals.dtype()));
  const Tensor given = astype(pvals, DType::F64);
  const Tensor classes = given.shape().back();
  const Tensor is_last = arange(classes) == classes - 1;
  const Tensor others = sum(where(is_last, 0, given), -1, true);
  require_that(others, front::value_of(others) <= 1 + slack,
               "the sum of multinomial's pvals, without the last,", "at most 1");
  return where(is_last & (abs(1 - others - given) > slack), maximum(1 - others, 0), given);
}

Tensor covariance_root(const Tensor& cov, const std::optional<Tensor>& tol) {
  const double negligible = std::max(0x1p-44, 4 * epsilon(cov.dtype()));
  const Tensor wide = astype(cov, DType::F64);
  const auto [factor, residual] = factor_covariance(wide, negligible);
  if (tol) {
    require_not_negative(*tol, DType::F64, "multivariate_normal's tol");
    const Tensor deviations = sqrt(sum(factor * factor, -1));
    const Tensor scale = deviations[{Slice{}, NewAxis{}}] * deviations;
    front::require(abs(residual) <= *tol + scale * (*tol + 16 * negligible),
                   "multivariate_normal's cov must be symmetric and positive semi-definite, but is "
                   "off by {}; mend it, raise tol, or pass check_valid='ignore'",
                   {abs(residual)});
  }
  return factor;
}

}  // namespace

Tensor added::dirichlet(Tensor alpha, const Shape& size, std::optional<DType> dtype) {
  require_axis(alpha, "dirichlet's alpha", false);
  const DType type = real_type("dirichlet", dtype, {alpha});
  widen_for(type, {alpha});
  const DType work = working_type(type);
  require_not_negative(alpha, work, "dirichlet's alpha");
  const Values& given = front::shape_of(alpha);
  front::require(given.back() > 0, "dirichlet's alpha needs at least one class");
  const Tensor greatest = max(astype(alpha, work), -1, true);
  require_positive(greatest, work, "the greatest of dirichlet's alpha");

  // Each gamma is factor * exp(-exponential / alpha), which can underflow in every class. So the
  // exponents are scaled to be finite for the greatest alpha, and the least of a row is taken out.
  const Draw draw(with_last(size.empty() ? without_last(given) : draw_shape(size), given.back()), 2,
                  Method::Rejection);
  const Value shape = draw.of(alpha, work);
  const GammaParts parts = gamma_parts(draw.words(), shape);
  const Value scale = min(draw.of(greatest), 1);
  const Value exponent = select(shape > 0, parts.exponential * (scale / shape),
                                std::numeric_limits<double>::infinity());
  const Value least = draw.of(min(draw.result(exponent, work), -1, true));
  const Value weight =
      (parts.factor * (1 / max(draw.of(greatest), 1))) * exp((least - exponent) / scale);
  const auto slopes = [&] {
    return front::Slopes{{shape, weight * gamma_log_slope(shape, parts)}};
  };
  const Tensor weights = draw.result(front::with_slopes(weight, slopes), work);
  return drawn(astype(weights / sum(weights, -1, true), type), {alpha});
}

Tensor added::multinomial(Tensor n, Tensor pvals, const Shape& size) {
  front::jump({n, pvals}, "a draw of multinomial");
  require_axis(pvals, "multinomial's pvals", false);
  widen_whole(n);
  front::widen_probability(pvals);
  require_count(n, "multinomial's n");
  require_probability(pvals, "multinomial's pvals");
  const Values& given = front::shape_of(pvals);
  front::require(given.back() > 0, "multinomial's pvals needs at least one class");

  const Tensor chances = completed_chances(pvals);
  const Tensor conditional = where(chances > 0, chances / sums_from(chances), 0);
  const Values rows = size.empty() ? front::common_shape({front::shape_of(n), without_last(given)})
                                   : draw_shape(size);
  const auto count = [&](const Draw& draw, const Tensor& place, Value left) {
    return samplers::binomial(draw.words(), left, draw.of(conditional[{Ellipsis{}, place}]));
  };
  return drawn(dealt_out(n, rows, given.back(), Method::SomeInversions, count), {n, pvals});
}

Tensor added::multivariate_hypergeometric(Tensor colors, Tensor nsample, const Shape& size) {
  front::jump({colors, nsample}, "a draw of multivariate_hypergeometric");
  require_axis(colors, "multivariate_hypergeometric's colors", true);
  widen_whole(colors);
  widen_whole(nsample);
  require_count(colors, "multivariate_hypergeometric's colors");
  require_count(nsample, "multivariate_hypergeometric's nsample");
  const Value classes = front::shape_of(colors)[0];
  front::require(classes > 0, "multivariate_hypergeometric needs at least one color");
  const Tensor items = astype(colors, DType::F64);
  const Tensor total = sum(items);
  require_that(total, front::value_of(total) < kMaxPopulation,
               "the sum of multivariate_hypergeometric's colors", "below 10**9");
  require_together({nsample, astype(total, DType::I64)},
                   "multivariate_hypergeometric cannot take {} of {} items",
                   [](const Values& x) { return x[0] <= x[1]; });

  const Tensor later = sums_from(items) - items;
  const auto count = [&](const Draw& draw, const Tensor& place, Value left) {
    const Value good = draw.of(items[place]);
    return samplers::hypergeometric(draw.words(), good, draw.of(later[place]),
                                    cast(left, DType::F64));
  };
  return drawn(dealt_out(nsample, draw_shape(size, {nsample}), classes, Method::Rejection, count),
               {colors, nsample});
}

Tensor added::multivariate_normal(Tensor mean, Tensor cov, const Shape& size,
                                  std::optional<Tensor> tol, std::optional<DType> dtype) {
  require_axis(mean, "multivariate_normal's mean", true);
  const Value order = front::shape_of(mean)[0];
  const Values& given = front::shape_of(cov);
  front::require_of_shapes(
      given.size() == 2 ? (given[0] == order) & (given[1] == order) : front::truth_value(false),
      "multivariate_normal's cov must be square, with a row for each element of "
      "mean, but their shapes are {} and {}",
      {given, {order}});
  front::require(order > 0, "multivariate_normal's mean needs at least one element");
  const DType type = real_type("multivariate_normal", dtype, {mean, cov});
  const DType work = working_type(type);
  widen_for(type, {mean});
  front::widen(cov);
  require_finite(mean, work, "multivariate_normal's mean");
  require_finite(cov, DType::F64, "multivariate_normal's cov");

  const Values square{order, order};
  const Tensor root =
      covariance_root(front::make_tensor(front::broadcast_value(cov, square), square), tol);
  Shape shape = size;
  shape.push_back(mean.shape()[0]);
  const Tensor z = randn(shape, work);
  const Tensor x = matmul(z, transpose(astype(root, work))) + astype(mean, work);
  return drawn(astype(x, type), {mean, cov});
}

}  // namespace catenc
