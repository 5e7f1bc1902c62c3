"""StableHLO's linear algebra, convolution and special functions, against SciPy."""

import itertools
from typing import Any

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import scipy.special
from stablehlo_modules import check, module_of, run

import catenc as ct

CLOSE = 1e-12
SQUARES = np.random.default_rng(0).standard_normal((2, 4, 4))
POSITIVE = SQUARES @ SQUARES.mT + np.eye(4)
INDEFINITE = np.diag([1.0, 2, -3, 4])


def settings(**letters: str) -> str:
    codes = ", ".join(f"{key} = {ord(letter)} : ui8" for key, letter in letters.items())
    return f'{{backend_config = "", mhlo.backend_config = {{{codes}}}}}'


def test_cholesky_reads_one_triangle_and_gives_nan_unless_it_is_positive_definite() -> None:
    a = np.tril([*POSITIVE, INDEFINITE]) + np.triu(np.full((4, 4), np.nan), 1)
    wanted = np.array([*np.linalg.cholesky(POSITIVE), np.full((4, 4), np.nan)])
    check("stablehlo.cholesky $, lower = true", [a], [wanted], tolerance=CLOSE)
    check('"stablehlo.cholesky"($)', [a.mT], [wanted.mT], tolerance=CLOSE)


@pytest.mark.parametrize("uplo", "LU")
def test_potrf_keeps_the_other_triangle_and_names_the_step_that_fails(uplo: str) -> None:
    a = np.array([POSITIVE[0], INDEFINITE])
    operation = f"stablehlo.custom_call @lapack_dpotrf_ffi($) {settings(uplo=uplo)}"
    factors, info = run(module_of(operation, [a], [a, np.array([0, 0], np.int32)]), [a])
    wanted = [scipy.linalg.lapack.dpotrf(each, lower=uplo == "L", clean=False) for each in a]
    np.testing.assert_allclose(factors[0], wanted[0][0], CLOSE)
    assert info.tolist() == [wanted[0][1], wanted[1][1]] == [0, 3]


@pytest.mark.parametrize("flags", [*itertools.product((False, True), repeat=4)])
def test_triangular_solve_and_trsm_with_every_setting(flags: tuple[bool, ...]) -> None:
    left, lower, transposes, unit = flags
    b = SQUARES[:, :, :3] if left else SQUARES[:, :3]
    a = POSITIVE + np.triu(SQUARES, 1)
    solved = [
        scipy.linalg.blas.dtrsm(1, *pair, not left, lower, transposes, unit)
        for pair in zip(a, b, strict=True)
    ]
    operation = f""""stablehlo.triangular_solve"($) {{left_side = {left}, lower = {lower},
        unit_diagonal = {unit},
        transpose_a = #stablehlo<transpose {"NO_" * (not transposes)}TRANSPOSE>}}"""
    operation = operation.replace("True", "true").replace("False", "false")
    check(operation, [a, b], [np.array(solved)], tolerance=CLOSE)
    letters = settings(side="RL"[left], uplo="UL"[lower], trans_x="NT"[transposes], diag="NU"[unit])
    operation = f"stablehlo.custom_call @lapack_dtrsm_ffi($) {letters}"
    check(operation, [a, b, 2.0], [2 * np.array(solved)], tolerance=CLOSE, backends=["interp"])


def test_the_older_spellings_take_their_settings_as_operands() -> None:
    text = """func.func @main(%a: M, %b: M) -> (M, M) {
      %no = stablehlo.constant dense<0> : I
      %yes = stablehlo.constant dense<1> : I
      %n = stablehlo.constant dense<4> : I
      %one = stablehlo.constant dense<1.0> : tensor<f32>
      %l:2 = stablehlo.custom_call @lapack_spotrf(%yes, %yes, %n, %a) : (I, I, I, M) -> (M, I)
      %x = stablehlo.custom_call @blas_strsm(%yes, %yes, %no, %no, %n, %n, %yes, %one, %l#0, %b)
          : (I, I, I, I, I, I, I, tensor<f32>, M, M) -> M
      %lu:3 = stablehlo.custom_call @lapack_sgetrf(%yes, %n, %n, %b)
          : (I, I, I, M) -> (M, tensor<4xi32>, I)
      return %x, %lu#0 : M, M
    }""".replace("M", "tensor<4x4xf32>").replace("I", "tensor<i32>")
    a, b = np.float32(POSITIVE[0]), np.float32(SQUARES[1])
    x, lu = run(text, [a, b])
    np.testing.assert_allclose(np.linalg.cholesky(a) @ x, b, atol=1e-6)
    np.testing.assert_allclose(lu, scipy.linalg.lu_factor(b)[0], atol=1e-6)


@pytest.mark.parametrize("shape", [(5, 5), (6, 3), (3, 6), (1, 1)])
def test_lu_and_qr_have_lapacks_pivots_and_signs(shape: tuple[int, ...]) -> None:
    a = np.random.default_rng(1).standard_normal(shape)
    lu, pivots, info = scipy.linalg.lapack.dgetrf(a)
    wanted = [lu, np.array(pivots + 1, np.int32), np.int32(info)]
    check("stablehlo.custom_call @lapack_dgetrf_ffi($)", [a], wanted, tolerance=CLOSE)
    packed, scales, *_ = scipy.linalg.lapack.dgeqrf(a)
    check("stablehlo.custom_call @lapack_dgeqrf_ffi($)", [a], [packed, scales], tolerance=CLOSE)
    arguments = [packed[:, : len(scales)], scales]
    q = np.linalg.qr(a).Q
    check("stablehlo.custom_call @lapack_dorgqr_ffi($)", arguments, [q], tolerance=CLOSE)


def test_matrices_of_the_wrong_shape_are_refused() -> None:
    with pytest.raises(ct.Error, match="tensor<4x3xf64> is not square"):
        check("stablehlo.cholesky $", [SQUARES[0, :, :3]], [SQUARES[0, :, :3]])
    letters = settings(side="L", uplo="L", trans_x="N", diag="N")
    with pytest.raises(ct.Error, match="do not make a system"):
        check(
            f"stablehlo.custom_call @lapack_dtrsm_ffi($) {letters}",
            [POSITIVE, SQUARES[0]],
            [SQUARES[0]],
        )


@pytest.mark.parametrize(("feature_groups", "batch_groups"), [(1, 1), (2, 1), (1, 2)])
def test_convolution_with_strides_dilations_padding_and_groups(
    feature_groups: int, batch_groups: int
) -> None:
    rng = np.random.default_rng(2)
    x = rng.integers(-5, 6, (4, 6, 5, 7))  # batch, feature, rows, columns
    kernel = rng.integers(-5, 6, (4, 6 // feature_groups, 3, 2))
    spread = np.zeros((4, 6, 9, 7), int)
    spread[:, :, ::2] = x
    spread = np.pad(spread, ((0, 0), (0, 0), (1, 2), (3, 0)))[..., :-1]
    taps = np.zeros((*kernel.shape[:3], 3), int)
    taps[..., ::2] = kernel[:, :, ::-1]
    groups = (
        np.split(spread, 2, axis=feature_groups - 1)
        if feature_groups != batch_groups
        else [spread] * 2
    )
    wanted = [
        [scipy.signal.correlate(image, taps[k], "valid")[0, :, ::3] for image in groups[k // 2]]
        for k in range(4)
    ]
    counts = (
        f"feature_group_count = {feature_groups} : i64, batch_group_count = {batch_groups} : i64"
    )
    layouts = "[b, 1, 0, f]x[o, i, 0, 1]->[f, b, 0, 1]"
    pretty = f"""stablehlo.convolution($) dim_numbers = {layouts}, window = {{stride = [1, 3],
        pad = [[1, 2], [3, -1]], lhs_dilate = [2, 1], rhs_dilate = [1, 2],
        reverse = [true, false]}} {{{counts}}}"""
    generic = f""""stablehlo.convolution"($) <{{dimension_numbers = #stablehlo.conv<{layouts}>,
        window_strides = array<i64: 1, 3>, padding = dense<[[1, 2], [3, -1]]> : tensor<2x2xi64>,
        lhs_dilation = array<i64: 2, 1>, rhs_dilation = array<i64: 1, 2>,
        window_reversal = array<i1: true, false>, {counts}}}>"""
    for operation in (pretty, generic):
        check(operation, [x.transpose(0, 3, 2, 1).copy(), kernel], [np.array(wanted)])


def test_special_functions() -> None:
    x = np.concatenate([np.geomspace(1e-3, 1e4, 60), -np.geomspace(0.11, 60.3, 20)])
    orders = np.arange(80.0) % 5
    check("chlo.digamma $", [x], [scipy.special.digamma(x)], tolerance=CLOSE)
    check("chlo.digamma $", [np.array([0.0, -2])], [np.full(2, np.nan)])
    check("chlo.polygamma $", [orders, x], [scipy.special.polygamma(orders, x)], tolerance=CLOSE)
    s = np.append(np.geomspace(1.01, 40, 78), [1, 0.5])
    check("chlo.zeta $", [s, abs(x)], [scipy.special.zeta(s, abs(x))], tolerance=CLOSE)
    check("chlo.bessel_i1e $", [x], [scipy.special.i1e(x)], tolerance=1e-15)


def test_reactants_activations() -> None:
    x = np.linspace(-9, 9, 37)
    check("enzymexla.ml.relu $", [x], [np.maximum(x, 0)])
    check("enzymexla.math.softplus $", [x], [np.logaddexp(x, 0)], tolerance=CLOSE)
    exact = x * scipy.special.ndtr(x)
    check("enzymexla.ml.gelu $, approximation = NONE", [x], [exact], tolerance=CLOSE)
    rough = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    check("enzymexla.math.gelu $, approximation = TANH", [x], [rough], tolerance=CLOSE)


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int32, np.int64, np.uint64])
def test_the_high_half_of_a_product(dtype: Any) -> None:
    limits = np.iinfo(dtype)
    x, y = np.random.default_rng(3).integers(limits.min, limits.max, (2, 20), dtype, True)
    wanted = [int(a) * int(b) >> limits.bits for a, b in zip(x, y, strict=True)]
    check("chlo.mulhi $", [x, y], [np.array(wanted, dtype)])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.int64])
def test_bits_become_bools_and_back_lowest_first(dtype: Any) -> None:
    x = np.array([5, 100, 0, 127], dtype)
    bits = np.unpackbits(x[:, None].view(np.uint8), axis=1, bitorder="little").astype(bool)
    check("stablehlo.bitcast_convert $", [x], [bits])
    check("stablehlo.bitcast_convert $", [bits], [x])
