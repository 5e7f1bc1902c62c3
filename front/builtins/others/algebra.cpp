// NumPy's other functions of matrices and polynomials.
#include <catenc/arrange.h>
#include <catenc/linalg.h>
#include <fmt/format.h>

#include <algorithm>

#include "front/algorithms/elimination.h"
#include "front/algorithms/linear_slopes.h"
#include "front/builtins/array_builtins.h"
#include "front/builtins/others/einsum.h"
#include "front/operations/arranging.h"
#include "front/operations/edges.h"
#include "front/operations/matrices.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

using std::optional;

// A polynomial with a constant number of terms up to this needs no loop.
constexpr aasm::Bits kMostTermsWritten = 16;

optional<int> few_terms(Value count) {
  const aasm::Bits terms = count.constant_value().value_or(0);
  return terms > 0 && terms <= kMostTermsWritten ? optional(static_cast<int>(terms)) : std::nullopt;
}

Tensor diagonal_along(Tensor a, Tensor offset, int first, int second) {
  return diagonal_view(move_axes(a, {first, second}, {-2, -1}), offset);
}

Tensor trace_along(Tensor a, Tensor offset, int first, int second) {
  return sum(diagonal_along(a, offset, first, second), -1);
}

Tensor inner_product(Tensor a, Tensor b) {
  return dot(a, a.ndim() > 0 && b.ndim() > 1 ? swapaxes(b, -1, -2) : b);
}

Tensor kronecker(Tensor a, Tensor b) {
  const int rank = std::max(a.ndim(), b.ndim());
  const Tensor blocks = with_rank(b, rank);
  Tensor spread = with_rank(a, rank);
  const Shape counts = spread.shape();
  for (int k = 0; k < rank; ++k) spread = repeat(spread, blocks.shape().begin()[k], k);
  return spread * reshape(tile(blocks, counts), spread.shape());
}

Tensor determinant(Tensor a) {
  const Values batch = batch_of(a, "det");
  const Matrix square = as_square(a, batch, "det");
  const LuFactors lu = lu_factors(square);
  const Value pivots =
      over(aasm::Op::Mul, lu.packed.rows, [&](Value k) { return lu.packed(k, k); });
  Value value = lu.sign * pivots + 0;  // never -0
  if (differentiates()) value = determinant_with_slopes(value, lu, square);
  return from_batch(value, batch, floating(type_of(a)));
}

// By repeated squaring.
Tensor matrix_power(const Given& matrix, Tensor exponent) {
  Tensor a = array_or_same(matrix);
  as_square(a, batch_of(a, "matrix_power"), "matrix_power");
  Value n = whole_number(exponent, "the exponent of matrix_power");
  if (is_true(n < 0)) {
    a = inv(a);
    n = simplified(-n);
  }
  require(n >= 0, "matrix_power: write the exponent {} as a constant, or raise inv(a)", {n});
  Shape shape = a.shape();
  shape.back() = shape.rbegin()[1];
  const Tensor one = convert(broadcast_to(eye(shape.back(), {}, 0, a.dtype()), shape), type_of(a));
  return std::get<1>(while_loop([](const Tensor& left, const Tensor& /*power*/,
                                   const Tensor& /*square*/) { return left > 0; },
                                [](const Tensor& left, const Tensor& power, const Tensor& square) {
                                  return std::tuple(left >> 1,
                                                    where(left & 1, matmul(power, square), power),
                                                    matmul(square, square));
                                },
                                make_tensor(n), copy(one), copy(reshape(a, shape))));
}

// By Horner's rule.
Tensor polynomial_at(Tensor p, Tensor x) {
  if (p.ndim() == 0) fail("polyval: 'p' must be a vector of coefficients, the highest power first");
  const auto next = [&](const Tensor& k, const Tensor& y) { return y * x + p[k]; };
  Tensor y = convert(zeros_like(x + sum(p, 0), DType::Bool), common_type({p, x}));
  const optional<int> terms = few_terms(shape_of(p)[0]);
  if (!terms) return loop(p.shape()[0], next, y);
  for (int k = 0; k < *terms; ++k) y = next(k, y);
  return y;
}

// The columns 1, x, x * x and so on, or in the other order.
Tensor powers_of(const Tensor& x, const Tensor& count, bool increasing) {
  const optional<int> terms = few_terms(extent_of(count));
  if (!terms) {
    const Tensor powers = cumprod(where(arange(count) == 0, 1, expand_dims(x, 1)), 1);
    return increasing ? powers : copy(flip(powers, 1));
  }
  Tensors columns{ones_like(x, x.dtype())};
  while (std::ssize(columns) < *terms) columns.push_back(columns.back() * x);
  if (!increasing) std::ranges::reverse(columns);
  return stack(columns, 1);
}

Tensor vandermonde(Tensor x, const optional<Tensor>& count, bool increasing) {
  require_vector(x, "vander: 'x'");
  const Type type = aasm::is_float(x.dtype()) ? at_least_default(type_of(x)) : Type{DType::I64};
  return powers_of(convert(x, type), count.value_or(x.size()), increasing);
}

// As in NumPy, the columns are scaled to a length of 1 before the small singular values are cut.
Tensor polynomial_fit(Tensor x, Tensor y, Tensor degree, const optional<Tensor>& rcond,
                      const optional<Tensor>& weights) {
  require_vector(x, "polyfit: 'x'");
  if (y.ndim() != 1 && y.ndim() != 2) fail("polyfit: 'y' must be a vector, or a matrix of columns");
  require_of_shapes(simplified(shape_of(x)[0] == shape_of(y)[0]) & (shape_of(x)[0] > 0),
                    "polyfit: 'x' and 'y' need the same length, of 1 or more, not {} and {}",
                    {shape_of(x), shape_of(y)});
  require(degree >= 0, "polyfit: the degree cannot be {}", {degree});
  const auto by_row = [&](const Tensor& v) { return y.ndim() == 1 ? v : expand_dims(v, 1); };
  Tensor basis = powers_of(in_f64(x), degree + 1, false);
  Tensor targets = in_f64(y);
  if (weights) {
    require_vector(*weights, "polyfit: 'w'");
    basis = basis * expand_dims(in_f64(*weights), 1);
    targets = targets * by_row(in_f64(*weights));
  }
  const Matrix columns = as_matrix(basis, {});
  const Tensor squares =
      hold(diag(from_matrix(column_products(columns, columns), {}, {DType::F64})));
  const Tensor scales = where(squares > 0, rsqrt(squares), 1);
  return convert(lstsq(basis * scales, targets, rcond).x * by_row(scales),
                 at_least_default(common_type({x, y})));
}

}  // namespace

// clang-format off
std::vector<Builtin> numpy_algebra() {
  return {
    {"np.diagonal(a, offset=0, axis1=0, axis2=1)", diagonal_along, "A read-only view of a diagonal, as the last axis."},
    {"np.trace(a, offset=0, axis1=0, axis2=1)", trace_along, "Its sum."},
    {"np.inner(a, b)", inner_product, "The sums of products along the last axis of each."},
    {"np.kron(a, b)", kronecker, "The Kronecker product: a copy of b times each element of a."},
    {"np.einsum(subscripts, *operands, optimize=False)", +[](const std::string& text, const Given& operands, const Given& /*optimize*/) { return einsum(text, each_operand(operands)); }, "A sum of products in Einstein's notation, as one pass over all its letters."},
    {"np.linalg.det(a)", determinant, "The determinant."},
    {"np.linalg.matrix_power(a, n)", matrix_power, "A matrix times itself. A negative n must be a constant."},
    {"np.vander(x, N=None, increasing=False)", vandermonde, "The powers of x as columns, the highest first."},
    {"np.polyval(p, x)", polynomial_at, "The polynomial with the coefficients p, the highest power first, at x."},
    {"np.polyfit(x, y, deg, rcond=None, *, w=None)", polynomial_fit, "Such coefficients, by least squares. `w` multiplies each point's error."},
  };
}
// clang-format on

}  // namespace catenc::front
