// The square root of a covariance matrix, which may be singular.
#pragma once

#include <catenc/tensor.h>

namespace catenc::samplers {

struct CovarianceFactor {
  Tensor factor;    // f64; Cholesky's lower triangle, unless the matrix is nearly singular
  Tensor residual;  // the matrix less factor @ factor.T, which is small only for a valid matrix
};

// `cov` is square and f64. A variable that the others explain to all but a share `negligible` of
// its variance gets a column of zeros.
CovarianceFactor factor_covariance(const Tensor& cov, double negligible);

}  // namespace catenc::samplers
