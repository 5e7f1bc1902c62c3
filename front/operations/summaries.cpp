// Summaries of data that are made of reductions and quantiles.
#include "front/operations/summaries.h"

#include <catenc/arrange.h>
#include <catenc/statistics.h>
#include <fmt/format.h>

#include <algorithm>

#include "front/operations/arranging.h"
#include "front/operations/matrices.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

void require_some(const Tensor& x, const Axes& axes, std::string_view function) {
  require(flatten_axes(shape_of(x), chosen_axes(axes, shape_of(x).size())).count > 0,
          fmt::format("{} needs at least one element, and was given none", function));
}

// The observations in f64, with a column for each variable.
Tensor observations(const Tensor& x, const std::optional<Tensor>& y, bool rowvar,
                    std::string_view function) {
  const auto columns = [&](const Tensor& data) {
    if (data.ndim() > 2) {
      fail(fmt::format("{} needs vectors or matrices, not a tensor of shape {}", function,
                       shape_text(shape_of(data))));
    }
    const Tensor matrix = in_f64(with_rank(data, 2));
    return rowvar || data.ndim() < 2 ? transpose(matrix) : matrix;
  };
  if (!y) return columns(x);
  const Tensors both{columns(x), columns(*y)};
  require_of_shapes(
      shape_of(both[0])[0] == shape_of(both[1])[0],
      fmt::format("{}: the shapes {{}} and {{}} differ in their observations", function),
      {shape_of(x), shape_of(*y)});
  return x.ndim() == 1 && y->ndim() == 1 ? stack({in_f64(x), in_f64(*y)}, 1) : concatenate(both, 1);
}

// As a column.
Tensor observation_weights(const Tensor& weights, const Tensor& data, std::string_view name) {
  const Values& shape = shape_of(weights);
  require_of_shapes(shape.size() == 1 ? shape[0] == shape_of(data)[0] : truth_value(false),
                    fmt::format("cov: '{}' must have the shape {{}}, not {{}}", name),
                    {{shape_of(data)[0]}, shape});
  require(weights >= 0, fmt::format("cov: '{}' cannot be {{}}", name), {weights});
  return expand_dims(in_f64(weights), 1);
}

// The weighted sums of the products of the columns, about their means. Like var, it takes one pass
// about the first observation. With weights that one may count for nothing and lie anywhere, so a
// pass before finds the means.
Tensor scatter_matrix(const Tensor& data, const std::optional<Tensor>& weights) {
  const Matrix x = as_matrix(data, {});
  const Matrix w = as_matrix(broadcast_to(weights.value_or(1), {data.shape()[0], 1}), {});
  const Value total = weights ? value_of(sum(*weights)) : cast(x.rows, DType::F64);
  const auto origin = [&](Value j) {
    return weights ? column_products(x, w)[j] / total : x(i64(0), j);
  };
  const Matrix centre = column_of(x.columns, origin);
  const Matrix gaps{x.rows, x.columns, [&](Value i, Value j) { return x(i, j) - centre[j]; }};
  const Matrix weighted{x.rows, x.columns, [&](Value i, Value j) { return gaps(i, j) * w[i]; }};
  const Matrix sums = column_products(gaps, w);
  const Matrix products = column_products(gaps, weights ? weighted : gaps);
  const auto about_means = [&](Value i, Value j) {
    return products(min(i, j), max(i, j)) - sums[i] * sums[j] / total;
  };
  return from_matrix({x.columns, x.columns, about_means}, {}, {DType::F64});
}

Tensor covariance_result(const Tensor& matrix, const Tensor& x, const std::optional<Tensor>& y) {
  const Type type = at_least_default(common_type({x, y.value_or(x)}));
  return convert(is_unit(shape_of(matrix)[0]) ? reshape(matrix, {}) : matrix, type);
}

}  // namespace

Tensor front::weights_like(const Tensor& x, const Tensor& weights, const Axes& axes) {
  const std::size_t rank = shape_of(x).size();
  const Values& own = shape_of(weights);
  const std::vector<int> along = listed_axes(own.size() == rank ? Axes() : axes, rank);
  Value fits = truth_value(along.size() == own.size());
  for (std::size_t k = 0; k < std::min(along.size(), own.size()); ++k) {
    fits = simplified(fits & simplified(own[k] == shape_of(x).begin()[along[k]]));
  }
  require_of_shapes(fits,
                    "average: weights of shape {} have neither the shape {} of the data, nor that "
                    "of its 'axis'",
                    {own, shape_of(x)});
  std::vector<int> last(own.size());
  for (std::size_t k = 0; k < last.size(); ++k) last[k] = static_cast<int>(rank - own.size() + k);
  return broadcast_to(move_axes(with_rank(weights, x.ndim()), last, along), x.shape());
}

Tensor added::median(Tensor x, const Axes& axes, bool keepdims) {
  require_some(x, axes, "median");
  return quantile(std::move(x), 0.5, axes, keepdims);
}

Tensor added::percentile(Tensor x, Tensor q, const Axes& axes, bool keepdims) {
  require_some(x, axes, "percentile");
  widen_where(q, [](Value digits) { return (digits >= 0) & (digits <= 100); });
  const Tensor percent = in_f64(q);
  require((percent >= 0) & (percent <= 100), "a percentile must lie in [0, 100], and {} does not",
          {q});
  return derived(quantile(x, percent / 100, axes, keepdims), {x, q});
}

Tensor added::ptp(Tensor x, const Axes& axes, bool keepdims) {
  require_some(x, axes, "ptp");
  const Tensor greatest = max(x, axes, keepdims);
  return derived(greatest - min(x, axes, keepdims), {x});
}

Tensor added::count_nonzero(Tensor x, const Axes& axes, bool keepdims) {
  return derived(sum(make_like(x, truth(x)), axes, keepdims), {x});
}

Tensor added::average(Tensor x, const Axes& axes, const std::optional<Tensor>& weights,
                      bool keepdims) {
  if (!weights) return mean(std::move(x), axes, keepdims);
  const Tensor w = weights_like(x, in_f64(*weights), axes);
  const Tensor total = sum(w, axes, keepdims);
  require(total != 0, "average: the weights add up to 0");
  const Tensor result = sum(in_f64(x) * w, axes, keepdims) / total;
  return derived(convert(result, floating(common_type({x, *weights}))), {x, *weights});
}

Tensor added::cov(Tensor x, const std::optional<Tensor>& y, bool rowvar, int ddof,
                  const std::optional<Tensor>& fweights, const std::optional<Tensor>& aweights) {
  const Tensor data = observations(x, y, rowvar, "cov");
  std::optional<Tensor> weights;
  Tensor divisor = data.shape()[0] - ddof;
  if (fweights) {
    weights = observation_weights(*fweights, data, "fweights");
    require(floor(*weights) == *weights, "cov: 'fweights' are counts, and {} is not", {*weights});
    divisor = sum(*weights) - ddof;
  }
  if (aweights) {
    const Tensor importance = observation_weights(*aweights, data, "aweights");
    weights = weights ? *weights * importance : importance;
    divisor = sum(*weights) - ddof * sum(*weights * importance) / sum(*weights);
  }
  return derived(covariance_result(scatter_matrix(data, weights) / maximum(divisor, 0), x, y), {x});
}

Tensor added::corrcoef(Tensor x, const std::optional<Tensor>& y, bool rowvar) {
  const Tensor products = scatter_matrix(observations(x, y, rowvar, "corrcoef"), std::nullopt);
  const Tensor spreads = sqrt(diag(products));
  return derived(covariance_result(clip(products / expand_dims(spreads, 1) / spreads, -1, 1), x, y),
                 {x});
}

}  // namespace catenc
