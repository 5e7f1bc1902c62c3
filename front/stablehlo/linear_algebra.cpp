// cholesky and triangular_solve, and the calls of LAPACK that JAX makes on a CPU. They are the
// methods of front/algorithms/, which work in f64.
#include <algorithm>
#include <cmath>

#include "front/algorithms/elimination.h"
#include "front/algorithms/householder.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

// An operand as a batch of matrices.
class MatrixOperand {
 public:
  MatrixOperand(const Site& site, const Tensor& x) : site_(&site), type_(x.type()) {
    if (x.rank() < 2 || !aasm::is_float(x.element())) {
      site.fail("it takes matrices of floats, not a {}", to_text(x.type()));
    }
    matrix_ = matrix_of(cast(x.value, DType::F64), i64(site.graph(), rows()),
                        i64(site.graph(), columns()));
  }

  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] std::int64_t rows() const { return type_.shape.rbegin()[1]; }
  [[nodiscard]] std::int64_t columns() const { return type_.shape.back(); }
  [[nodiscard]] Integers batch() const { return {type_.shape.begin(), type_.shape.end() - 2}; }

  void require_square() const {
    if (rows() != columns()) site_->fail("a {} is not square", to_text(type_));
  }

  // Results for the same batch: one of the operand's type, and a column or a scalar for each
  // matrix.
  [[nodiscard]] Tensor like_itself(const Matrix& a) const {
    return tabulate(site_->graph(), type_,
                    [&](const Values&) { return cast(a.value(), type_.element); });
  }
  [[nodiscard]] Tensor for_each_matrix(Value value, const Integers& extents) const {
    Integers padded = joined(batch(), extents);
    padded.resize(type_.shape.size(), 1);
    return tabulate(site_->graph(), {value.type(), joined(batch(), extents)}, [&](Values index) {
      index.resize(padded.size(), i64(site_->graph(), 0));
      return Tensor{value, padded}.at(site_->simplifier(), index);
    });
  }
  [[nodiscard]] Tensor integers(Value value, const Integers& extents) const {
    return for_each_matrix(cast(value, DType::I32), extents);
  }

 private:
  const Site* site_;
  Type type_;
  Matrix matrix_;
};

// LAPACK's `info`: the number, from 1, of the first step that fails, or else 0.
Value first_failure(Value steps, const Term& fails) {
  const Value rest =
      over(aasm::Op::Max, steps, [&](Value k) { return select(fails(k), steps - k, 0); });
  return select(rest > 0, steps - rest + 1, 0);
}

struct CholeskyFactor {
  Matrix triangle;
  Value info;
};

CholeskyFactor factor_triangle(const MatrixOperand& a, bool is_lower) {
  a.require_square();
  const Matrix l = cholesky_factor(is_lower ? a.matrix() : transposed(a.matrix()));
  return {is_lower ? l : transposed(l),
          first_failure(l.rows, [&](Value k) { return ~(l(k, k) > 0); })};
}

// As in XLA, a matrix that is not positive definite gives NaN throughout.
Tensors cholesky_operation(Site& site) {
  const MatrixOperand a(site, site.operand(0));
  const CholeskyFactor factor = factor_triangle(a, site.flag("lower"));
  const Matrix& l = factor.triangle;
  return {a.like_itself({l.rows, l.columns, [&](Value i, Value j) {
                           return select(factor.info == 0, l(i, j), NAN);
                         }})};
}

// LAPACK leaves the other triangle as it was.
Tensors potrf(const Site& site, const Tensor& x, bool is_lower) {
  const MatrixOperand a(site, x);
  const CholeskyFactor factor = factor_triangle(a, is_lower);
  const Matrix& l = factor.triangle;
  return {a.like_itself({l.rows, l.columns,
                         [&](Value i, Value j) {
                           return select(is_lower ? j <= i : i <= j, l(i, j), a.matrix()(i, j));
                         }}),
          a.integers(factor.info, {})};
}

// The matrix is the last operand. Those before it, in the older spelling, repeat its shape.
Tensors getrf(Site& site) {
  const MatrixOperand a(site, site.operand(site.operands().size() - 1));
  const LuFactors lu = lu_factors(a.matrix());
  const std::int64_t steps = std::min(a.rows(), a.columns());
  const Value count = i64(site.graph(), steps);
  return {a.like_itself(lu.packed),
          a.integers(column_of(count, [&](Value k) { return lu.swaps[k] + 1; }).value(), {steps}),
          a.integers(first_failure(count, [&](Value k) { return lu.packed(k, k) == 0; }), {})};
}

Tensors geqrf(Site& site) {
  const MatrixOperand a(site, site.operand(0));
  const std::int64_t count = std::min(a.rows(), a.columns());
  const Reflections qr = householder_factors(a.matrix(), i64(site.graph(), count));
  return {a.like_itself(qr.packed),
          a.for_each_matrix(cast(qr.scales.value(), site.operand(0).element()), {count})};
}

Tensors orgqr(Site& site) {
  const MatrixOperand a(site, site.operand(0));
  const Tensor& scales = site.operand(1);
  const std::int64_t count = scales.shape.empty() ? 0 : scales.shape.back();
  site.require(scales.type() == Type{site.operand(0).element(), joined(a.batch(), {count})} &&
                   0 < count && count <= a.columns() && a.columns() <= a.rows(),
               "it takes a tall matrix, and a scale for each of its first columns");
  const MatrixOperand column(site, reshape(site.simplifier(), scales, joined(scales.shape, {1})));
  return {a.like_itself(householder_product({a.matrix(), column.matrix()}))};
}

// op(a) @ x = b, or x @ op(a) = b.
struct TriangularSystem {
  bool is_left;
  bool is_lower;
  bool transposes;
  bool has_unit_diagonal;
};

Tensors solve_system(const Site& site, const Tensor& coefficients, const Tensor& sides,
                     TriangularSystem system) {
  const MatrixOperand a(site, coefficients);
  const MatrixOperand b(site, sides);
  a.require_square();
  if (coefficients.element() != sides.element() || a.batch() != b.batch() ||
      a.rows() != (system.is_left ? b.rows() : b.columns())) {
    site.fail("a {} and a {} do not make a system", to_text(coefficients.type()),
              to_text(sides.type()));
  }
  // x @ a = b is a.T @ x.T = b.T.
  const bool flips = system.transposes == system.is_left;
  const Matrix given = flips ? transposed(a.matrix()) : a.matrix();
  const Matrix unit{given.rows, given.columns,
                    [&](Value i, Value j) { return select(i == j, 1, given(i, j)); }};
  const Matrix x = solve_triangle(system.has_unit_diagonal ? unit : given,
                                  system.is_lower != flips ? Triangle::Lower : Triangle::Upper,
                                  system.is_left ? b.matrix() : transposed(b.matrix()));
  return {b.like_itself(system.is_left ? x : transposed(x))};
}

Tensors triangular_solve(Site& site) {
  const std::string_view op = site.word("transpose_a");
  if (op != "NO_TRANSPOSE" && op != "TRANSPOSE" && op != "ADJOINT") {
    site.fail("transpose_a is {}, not NO_TRANSPOSE, TRANSPOSE or ADJOINT", op);
  }
  return solve_system(site, site.operand(0), site.operand(1),
                      {site.flag("left_side"), site.flag("lower"), op != "NO_TRANSPOSE",
                       site.flag("unit_diagonal")});
}

// Whether a setting, which is a letter's code, is the first of those allowed.
bool is_first_letter(const Site& site, std::string_view key, std::string_view letters) {
  const std::int64_t code = site.integer(key);
  if (std::ranges::find(letters, code) == letters.end()) {
    site.fail("{} is {}, which is the code of none of the letters {}", key, code, letters);
  }
  return code == letters[0];
}

// The older spellings give their settings as constant operands.
bool is_set(const Site& site, std::size_t operand) {
  const std::optional<aasm::Bits> bits = site.operand(operand).value.constant_value();
  if (!bits) site.fail("operand {} must be a constant", operand);
  return *bits != 0;
}

Tensor times_alpha(const Site& site, const Tensor& b, const Tensor& alpha) {
  site.require(alpha.type() == Type{b.element(), {}} && aasm::is_float(b.element()),
               "alpha must be a scalar of the matrices' type");
  return {b.value * alpha.value, b.shape};
}

Tensors trsm_with_settings(Site& site) {
  const Tensors& in = site.operands();
  site.require(in.size() == 2 || in.size() == 3, "it takes a, b, and perhaps alpha");
  return solve_system(
      site, in[0], in.size() == 3 ? times_alpha(site, in[1], in[2]) : in[1],
      {is_first_letter(site, "side", "LR"), is_first_letter(site, "uplo", "LU"),
       !is_first_letter(site, "trans_x", "NTC"), is_first_letter(site, "diag", "UN")});
}

// The operands are the four settings, three sizes, alpha, a and b.
Tensors trsm_with_operands(Site& site) {
  return solve_system(site, site.operand(8), times_alpha(site, site.operand(9), site.operand(7)),
                      {is_set(site, 0), is_set(site, 1), is_set(site, 2), is_set(site, 3)});
}

}  // namespace

void add_linear_algebra(Translations& table) {
  table["stablehlo.cholesky"] = {1, cholesky_operation};
  table["stablehlo.triangular_solve"] = {2, triangular_solve};
  for (const char precision : {'s', 'd'}) {
    const auto row = [&](std::string_view library, std::string_view routine) -> Translation& {
      return table[custom_call_to(fmt::format("{}_{}{}", library, precision, routine))];
    };
    row("lapack", "potrf_ffi") = {1, [](Site& site) {
                                    return potrf(site, site.operand(0),
                                                 is_first_letter(site, "uplo", "LU"));
                                  }};
    row("lapack", "potrf") = {
        4, [](Site& site) { return potrf(site, site.operand(3), is_set(site, 0)); }};
    row("lapack", "getrf_ffi") = {1, getrf};
    row("lapack", "getrf") = {kAny, getrf};
    row("lapack", "geqrf_ffi") = {1, geqrf};
    row("lapack", "orgqr_ffi") = {2, orgqr};
    row("lapack", "trsm_ffi") = {kAny, trsm_with_settings};
    row("blas", "trsm") = {10, trsm_with_operands};
  }
}

}  // namespace catenc::front::stablehlo
