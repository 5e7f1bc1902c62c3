// Matrices of run-time sizes as formulas, and the sums and loops that linear algebra is made of.
//
// The rows are the axis at position 1 and the columns the one at 0. Any other axis that a value
// varies with is a batch, which nothing here needs to be told of.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <vector>

#include "aasm/graph/structure.h"

namespace catenc::front {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

struct Matrix {
  aasm::Value rows;
  aasm::Value columns;
  std::function<aasm::Value(aasm::Value i, aasm::Value j)> element;

  aasm::Value operator()(aasm::Value i, aasm::Value j) const { return element(i, j); }

  // The one element in a row of a column, or in a column of a row.
  aasm::Value operator[](aasm::Value k) const { return element(k, k); }

  // The elements, over indices({rows, columns}).
  [[nodiscard]] aasm::Value value() const;
};
using Matrices = std::vector<Matrix>;

// The matrix of a value over indices({rows, columns}).
Matrix matrix_of(aasm::Value value, aasm::Value rows, aasm::Value columns);

// The same elements as one value, which all who read them share, in place of a formula for each.
inline Matrix shared(const Matrix& a) { return matrix_of(a.value(), a.rows, a.columns); }

// A shared matrix of one column.
Matrix column_of(aasm::Value rows, const std::function<aasm::Value(aasm::Value i)>& element);

Matrix transposed(const Matrix& a);
Matrix identity_matrix(aasm::Value size);  // f64

// Over k below the count: the terms joined by Add, Mul, Max or Or, and the first k with the
// greatest term.
using Term = std::function<aasm::Value(aasm::Value k)>;
aasm::Value over(aasm::Op op, aasm::Value count, const Term& term);
aasm::Value place_of_greatest(aasm::Value count, const Term& term);

// Whether a bool holds anywhere, as a scalar.
aasm::Value anywhere(aasm::Value condition);

// a @ b in f64, for a short inner axis.
Matrix product(const Matrix& a, const Matrix& b);

// a.T @ b in f64, for long columns: added up in the order of `sum`, which threads can share.
Matrix column_products(const Matrix& a, const Matrix& b);

// The matrices after `count` steps, or once `goes_on`, a scalar, is false for them.
using MatrixStep = std::function<Matrices(aasm::Value step, const Matrices& now)>;
Matrices iterate(aasm::Value count, const Matrices& start, const MatrixStep& next,
                 const std::function<aasm::Value(const Matrices&)>& goes_on = {});

}  // namespace catenc::front
