// The QR decomposition of an f64 matrix by Householder's reflections, in LAPACK's form and with its
// signs. Reflection k is I - scales[k] * v @ v.T, where v is 0 above row k and 1 in it.
#pragma once

#include "front/algorithms/matrix.h"

namespace catenc::front {

struct Reflections {
  Matrix packed;  // R, and below its diagonal the rest of each v
  Matrix scales;  // a column
};

// `count` is the lesser of the rows and the columns.
Reflections householder_factors(const Matrix& a, aasm::Value count);

// Q, the product of the reflections, in as many columns as `packed` has.
Matrix householder_product(const Reflections& reflections);

}  // namespace catenc::front
