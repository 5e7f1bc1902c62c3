// Cholesky's method in its outer-product form, with threshold pivoting. Each step takes the first
// variable whose unexplained share of its variance is not far below the greatest. Always taking the
// greatest would be as stable, but then a small change to the matrix could reorder the draws.
#include "front/samplers/covariance.h"

#include "front/trace/bounds.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

constexpr double kLeastPivot = 0x1p-10;  // of the greatest

Tensor diagonal_of(const Tensor& square) {
  const aasm::Values& shape = front::shape_of(square);
  const aasm::Value k = aasm::indices({shape[0]})[0];
  return front::make_tensor(front::element_at(front::value_of(square), shape, {k, k}), {shape[0]});
}

}  // namespace

CovarianceFactor factor_covariance(const Tensor& cov, double negligible) {
  const Tensor order = cov.shape()[0];
  const Tensor variances = front::hold(diagonal_of(cov));
  const Tensor variables = arange(order);

  const auto step = [&](const Tensor& /*step*/, const Tensor& factor, const Tensor& residual,
                        const Tensor& unused) {
    const Tensor diagonal = diagonal_of(residual);
    const Tensor left = front::hold(diagonal);
    const Tensor share = where(unused & (variances > 0), left / variances, 0);
    const Tensor greatest = max(share);
    const Tensor goes_on = greatest > negligible;
    const Tensor pivot = argmax((share > negligible) & (share >= greatest * kLeastPivot));
    front::record_bounds(pivot, 0, order);

    // No variable gives up more variance than it has, even in a matrix that is not quite valid.
    const Tensor limit = sqrt(maximum(left, 0) + abs(variances) * negligible);
    const Tensor scaled = residual[{Slice{}, pivot}] / sqrt(left[pivot]);
    const Tensor limited = front::differentiated_as(clip(scaled, -limit, limit), [&] {
      return residual[{Slice{}, pivot}] * rsqrt(where(goes_on, diagonal[pivot], 1));
    });
    const Tensor column = where(goes_on & unused, limited, 0);
    const Tensor upright = column[{Slice{}, NewAxis{}}];
    const Tensor is_pivot = goes_on & (variables == pivot);
    return std::tuple(where(is_pivot, upright, factor), fma(-upright, column, residual),
                      unused & ~is_pivot);
  };
  const auto [factor, residual, unused] =
      loop(order, step, zeros_like(cov), copy(cov), ones(order, DType::Bool));
  return {factor, residual};
}

}  // namespace catenc::samplers
