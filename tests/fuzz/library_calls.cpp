#include "library_calls.h"

#include <fmt/format.h>

#include <map>
#include <string_view>

namespace catenc::fuzz {
namespace {

// $u and $v are float vectors, and $m is a mask of them that selects something. $A is a matrix with
// a row for each of their elements, $F a finite one, and $P is positive definite and fits a row.
constexpr std::string_view kPlainCalls[] = {
    "meshgrid($u, $A[0])[i % 2]",
    "vstack(($u, $v, $A.T))",
    "hstack(($A, $A[:, ::-1]))",
    "column_stack(($u, $A))",
    "tile($A, (2, 2))",
    "repeat($A, 2, 1)",
    "diag($A, 1).sum() + diag($A[0], -1) + eye(len($A[0]) + 1, k=i)",
    "tril($A, i) - triu($A, 1)",
    "matmul(transpose($A), $A)",
    "diff($A, axis=0).sum(1)",
    "median($A, 0)",
    "percentile($u, [5, 50, 95])",
    "average($A, 0, abs($F[:, 0]) + 1)",
    "cov($A, rowvar=False)",
    "corrcoef($u, $v)",
    "logsumexp($A, 1, abs($F))",
    "interp($u, sort($F[:, 0]), $v)",
    "digitize($u, sort($F[0]))",
    "histogram($u, [-2, -0.5, 0, 3], weights=$v)[0]",
    "histogram($u, 5, (-2, 2), density=True)[0]",
    "dot($u, $A) + dot($u, $v)",
    "outer($u, $A[0])",
    "cross(tile($A, 3)[:, :3], [1, -2, 0.5])",
    "norm($A, axis=1) + norm($u, 1) + norm($A)",
    "cholesky($P)",
    "inv(stack(($P, $P * 2)))",
    "solve($P, $F.T)",
    "lstsq($F, $F[::-1, 0])[0]",
    "permutation(len($u))",
    "permuted($A, 1)",
    "(lambda x: (shuffle(x), x)[1])(copy($A))",
    "choice($u, len($u) // 2, replace=False)",
    "choice($A, 3, p=softmax($F[:, 0]))",
    "dirichlet(abs($F[0]) + 0.1, len($u))",
    "multinomial(20, [0.2, 0.3, 0.5], len($u))",
    "multivariate_hypergeometric([5, 10, 20], 12, len($u))",
    "multivariate_normal($F[0], $P, len($u))",
    "sum($u[$m] * $v[$m]) + mean($u[$m]) + $u[$m].size",
    "stack((min($u[$m]), max($v[$m]), std($u[$m]), prod($u[$m])))",
    "argmax($u[$m]) + argmin(cumsum($v[$m])) + len($u[$m][1:])",
    "sort($u[$m])[-1] + $v[$m][0] + sum(diff($u[$m]))",
    "quantile($u[$m], [0.1, 0.5]) + median($v[$m])",
    "mean($A[$m], axis=0) + var($A[$m, ::-1], axis=0)",
    "$A[$m].T @ $A[$m]",
    "sum($A[$A > 0]) + sum($A.T[:, $m])",
    "histogram($u[$m], 4, (-2, 2))[0]",
    "sum(normal($u[$m], 1))",
    "median($A[$A[:, 0] > 0], axis=0) + median($A[$A[:, 0] > 1])",
};

constexpr std::string_view kNumpyCalls[] = {
    "np.pad($A, 2, 'reflect') + np.pad($A, 2, 'wrap')",
    "np.insert($u, 0, 2) + np.append($v, 1)",
    "np.delete($A, 0, 1)",
    "np.dstack(($A, $F))",
    "np.select([$m, $u > 1], [$u, $v], 2)",
    "np.array(np.unravel_index(np.argmax($A), $A.shape))",
    "np.nanmean($A, 0) + np.nanstd($A, 0) + np.nanmax($A, 0)",
    "np.isin($u, $A[0])",
    "np.trapezoid($A, axis=0)",
    "np.gradient(np.append($u, $v))",
    "np.convolve($u, $A[0], 'same')",
    "np.kron($A[0], $P)",
    "np.einsum('ij,ik->jk', $A, $F)",
    "np.linalg.det($P) + np.trace(np.linalg.matrix_power($P, 3))",
    "np.polyval($A[0], $u)",
    "np.polyfit($F[:, 0], $F[::-1, -1], 2)",
    "np.unique($u).size + np.flatnonzero($m)[-1]",
    "np.arcsinh($u) + np.cbrt($v) + np.fmod($u, $v) + np.sinc($u)",
    "scipy.special.gamma($u) + scipy.stats.norm.logcdf($v)",
    "np.abs(np.exp($u * 1j) / ($v + 0.5j))",
    "np.random.f(3, 4, len($u)) + np.random.power(2, len($u))",
    "np.random.permutation($A)",
};

class CallWriter {
 public:
  CallWriter(Choices& choices, Draft& draft)
      : choices_(choices), draft_(draft), write_(choices, draft) {}

  std::vector<std::string> run() && {
    const Extent n = draft_.parameters[0];
    const Extent m = draft_.parameters[1];
    rows_ = choices_.pick<Extent>({n.value == 0 ? n + Extent{1} : n, {5}, {33}});
    columns_ = choices_.pick<Extent>({{3}, {2}, m.value <= 7 ? m : Extent{4}});
    type_ = choices_.pick({DType::F32, DType::F64});
    std::vector<std::string> results;
    do {
      const std::string call =
          filled(draft_.is_python && !choices_.one_in(3) ? choices_.pick(kNumpyCalls)
                                                         : choices_.pick(kPlainCalls));
      results.push_back(fmt::format("r{}", draft_.names++));
      draft_.line(fmt::format("{} = {}", results.back(), call));
    } while (choices_.one_in(2));
    if (draft_.is_python && choices_.one_in(3)) results.push_back(updated_at_indices());
    if (choices_.one_in(2))
      draft_.define(type_, {}, fmt::format("{}(sum({}))", aasm::name(type_), results.back()));
    return results;
  }

 private:
  // A Scatter of each mode that joins the old element and the new.
  std::string updated_at_indices() {
    const std::string name = fmt::format("r{}", draft_.names++);
    draft_.line(fmt::format("{} = {}", name, filled("copy($u)")));
    const auto ufunc = choices_.pick<std::string_view>({"add", "multiply", "minimum", "maximum"});
    draft_.line(
        fmt::format("np.{}.at({}, {})", ufunc, name, filled("randint(0, len($u), len($v)), $v")));
    return name;
  }

  std::string filled(std::string_view form) {
    std::string result;
    for (std::size_t k = 0; k < form.size(); ++k) {
      result += form[k] == '$' ? operand(form[++k]) : std::string(1, form[k]);
    }
    return result;
  }

  std::string operand(char hole) {
    if (!operands_.contains(hole)) {
      const std::string name = new_operand(hole);
      operands_[hole] = name;
    }
    return operands_[hole];
  }

  std::string new_operand(char hole) {
    const Shape shape = hole == 'A' || hole == 'F' ? Shape{rows_, columns_} : Shape{rows_};
    if (hole == 'm') {
      const std::string mask = write_.expression(DType::Bool, shape, 1);
      return draft_.define(DType::Bool, shape,
                           fmt::format("{0} | (arange({1}) == i % {1})", mask, rows_.text()));
    }
    if (hole == 'P') {
      return draft_.define(
          type_, {columns_, columns_},
          filled(fmt::format("$F.T @ $F + eye({}, dtype=$F.dtype)", columns_.text())));
    }
    return draft_.define(type_, shape,
                         hole == 'F' || choices_.one_in(2)
                             ? fmt::format("randn({}, dtype={})", text(shape), aasm::name(type_))
                             : write_.expression(type_, shape, 1));
  }

  Choices& choices_;
  Draft& draft_;
  ExpressionWriter write_;
  Extent rows_{};
  Extent columns_{};
  DType type_{};
  std::map<char, std::string> operands_;
};

}  // namespace

std::vector<std::string> write_library_calls(Choices& choices, Draft& draft) {
  return CallWriter(choices, draft).run();
}

}  // namespace catenc::fuzz
