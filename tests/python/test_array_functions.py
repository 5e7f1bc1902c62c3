"""NumPy's functions of whole arrays: each line runs in NumPy and in catenc, and must agree."""
# ruff: noqa: E501 (each line of a table is one program)

import re
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from support import assert_same

import catenc as ct
from catenc import _table

RANDOM = np.random.default_rng(0)
GAPS = RANDOM.normal(size=(3, 4))
GAPS[0, 1] = GAPS[:, 2] = np.nan
ARRAYS = {
    "v": RANDOM.normal(size=7),
    "w": RANDOM.random(7),
    "u": RANDOM.normal(size=3),
    "m": RANDOM.normal(size=(3, 4)),
    "s": RANDOM.normal(size=(4, 4)),
    "t": RANDOM.normal(size=(2, 3, 4)),
    "f": RANDOM.normal(size=(3, 4)).astype(np.float32),
    "i": RANDOM.integers(-3, 4, size=(3, 4)),
    "g": GAPS,
    "e": np.array([-1.5, -0.5, 0, 0, 1, 2]),
    "z": np.zeros((0, 3)),
    "n": 3,
}

# A line is statements, and then an expression. The arrays are arguments, so their sizes are known
# only at run time.
CASES = {
    "views": """
        np.asarray(m), np.asarray([1, 2]), np.asarray(2.5), np.asarray(i, np.float32)
        np.ravel(t), np.ravel(m.T), np.ravel(m, "F"), np.ravel(z), np.ravel(3), np.flatten(m, "F")
        np.squeeze(m[None, :, :1]), np.squeeze(t[:, :1], -2), np.squeeze(np.ones((n - 2, 2)), 0)
        np.expand_dims(m, -1), np.expand_dims(v, (2, 0)), np.expand_dims(2.0, 0)
        np.swapaxes(t, 0, -1), np.moveaxis(t, 0, -1), np.moveaxis(t, [0, 1], [-1, 0])
        np.atleast_1d(2), np.atleast_1d(m), np.atleast_2d([1, 2]), np.flipud(m), np.fliplr(t)
    """,
    "writes through views, and not through copies": """
        x = +m; np.asarray(x)[0] = 1; np.asarray(x, np.float32)[1] = 2; x
        x = +m; np.ravel(x)[5] = 1; np.ravel(x[1:])[0] = 2; np.ravel(x[2, 1:])[0] = 3; x
        x = +m; np.ravel(x.T)[0] = 1; np.ravel(x[:, 1])[1] = 2; np.ravel(x[2, ::2])[0] = 3; x
        x = +m; np.ravel(x[:, 1:])[0] = 1; np.ravel(x[0, ::-1])[0] = 2; np.flatten(x)[7] = 3; x
        x = +m.T; np.ravel(x.T)[1] = 1; np.ravel(x, "F")[2] = 2; np.ravel(x)[4] = 3; x
        x = +m; np.squeeze(x[:1])[1] = 1; np.expand_dims(x, 1)[2] = 2; np.swapaxes(x, 0, 1)[3] = 3; x
        x = +m; np.tile(x, 1)[0] = 1; np.repeat(x, 1, 0)[1] = 2; np.vstack([x])[2] = 3; x
        x = +m; np.tril(x, 9)[0] = 1; np.meshgrid(x[1])[0][0] = 2; np.pad(x, 0)[2] = 3; x
        x = +m; d = np.diag(x); x[1, 1] = 5; d
        x = +m; np.fill_diagonal(x, 0); y = +s; np.fill_diagonal(y[1:], [1, 2]); x, y
        x = +t; np.put_along_axis(x, np.argsort(t, 1)[:, :2], 9, 1); x
    """,
    "repeating and joining": """
        np.tile(v, n), np.tile(v, (n, 1)), np.tile(m, 2), np.tile(t, (n, 2)), np.tile(2, n)
        np.tile(z, (2, 2)), np.tile(v, n - 3), np.tile(np.arange(3), (2, 1, n))
        np.repeat(m, n), np.repeat(m, 2, -2), np.repeat(1.5, n), np.repeat(v, n - 3), np.repeat(z, 2, 0)
        np.repeat([5, 6], [n, 2]), np.repeat(m, [1, 0, n], 0), np.repeat(u, np.array([2, 1, 2]))
        *np.meshgrid(v, u), *np.meshgrid(v, u, [1, 2], indexing="ij"), *np.meshgrid(v, u, w, sparse=True)
        *np.meshgrid([1, 2, 3]), np.einsum("ii", [[1, 2], [3, 4]])
        np.vstack([v, w]), np.vstack((m, s[0])), np.vstack([1, 2]), np.vstack([z, u])
        np.hstack([v, 1, u]), np.hstack([m, i]), np.hstack([t, t]), np.dstack([v, w]), np.dstack([t, t[..., 0]])
        np.column_stack([v, w]), np.column_stack([u, m]), np.column_stack([1, 2]), np.column_stack([i[0], s[0]])
    """,
    "diagonals": """
        np.eye(n), np.eye(2, n, 1), np.eye(n, k=-1, dtype=np.int32), np.eye(n - 3), np.identity(n)
        np.diag(u), np.diag(i[0], -2), np.diag(u, n), np.diag(z[:, 0], 1), np.diag(np.diag(s))
        np.diag(m), np.diag(m, 2), np.diag(m, -1), np.diag(m, 9), np.diag(z), np.diag(s, n)
        np.tril(m), np.triu(t, 1), np.tril(i > 0, -1), np.triu(u), np.tril(g, n - 2), np.triu(z)
        np.diagonal(t), np.diagonal(t, -1, 2, 1), np.trace(s), np.trace(i, 1), np.trace(t, 0, -1, -2)
    """,
    "editing": """
        np.append(np.asarray(i, np.int32), 2**40)
        np.append(v, 1), np.append(m, s, 0), np.append(m, i), np.delete(v, -2), np.delete(m, n, 1), np.delete(m, 0)
        np.insert(v, 0, 5), np.insert(v, 7, u), np.insert(m, -1, u, 1), np.insert(m, n, s[:2], 0), np.insert(i, 2, 1.5)
        np.insert(m, 1, 0, axis=1), np.insert(z, 0, u, 0), np.insert(t, 1, 2, -1)
        np.pad(v, n), np.pad(m, (1, 2), constant_values=(7, 8)), np.pad(i, ((1, 0), (0, n)), "edge"), np.pad(z, 1)
        np.pad(u, (7, 8), "wrap"), np.pad(u, (7, 8), "reflect"), np.pad(u, 7, "symmetric"), np.pad(u[:1], 2, "reflect")
        np.select([m > 1, m > 0], [m, -m], 9), np.select([i > 0, i < 0], [1, 2]), np.select([f > 0], [f])
        np.partition(v, n)[n], np.argpartition(m, 1, 0)[1], np.partition(m, [0, -1], None)[-1]
        np.logspace(0, 2, n), np.logspace(1, 5, 4, False, 2), np.geomspace(1, 1000, 4), np.geomspace(-8, -1, n, False)
    """,
    "summaries": """
        np.median(v), np.median(m), np.median(i, 1), np.median(t, (0, -1), keepdims=True), np.median(f, 0), np.median(g, 0)
        np.percentile(v, 95), np.percentile(m, [0, 2.5, 100], -1), np.percentile(i, 100 * w, 0, keepdims=True)
        np.ptp(m), np.ptp(i, 0), np.ptp(t, (1, 2), keepdims=True), np.ptp(z, 1)
        np.count_nonzero(i), np.count_nonzero(m > 0, -1, keepdims=True), np.count_nonzero(g, 0), np.count_nonzero(z, 0)
        np.average(m), np.average(v, weights=w), np.average(i, 0, [1, 2, 3]), np.average(f, 1, f * f, keepdims=True)
        np.average(t, (2, 0), s[:, :2] ** 2), *np.average(m, 0, w[:3], True), *np.average(i, 1, returned=True)
        np.nansum(g), np.nansum(i, 0), np.nanmean(g, 0), np.nanmean(f), np.nanmean(i, 1, keepdims=True)
        np.nanvar(g, 0), np.nanstd(g, 1, ddof=1), np.nanstd(g, 0, ddof=2), np.nanmax(g, 0), np.nanmin(g), np.nanmax(i)
        np.isin(i, [1, -2]), np.isin(g, g[1], invert=True), np.isin(i, e), np.isin(i, z), np.isin(2, i)
        np.array_equal(m, +m), np.array_equal(m, s), np.array_equal(v, m), np.array_equal(g, g), np.array_equal(g, g, True)
    """,
    "covariances": """
        np.cov(m), np.cov(m, rowvar=False), np.cov(v), np.cov(v, w), np.cov(m, s), np.cov(i, bias=True), np.cov(f, ddof=2)
        np.cov(m, u, False), np.cov(v, rowvar=False), np.cov(v + 1e9, w), np.cov(np.stack([v, w, v * w]))
        np.cov(m, fweights=[1, 2, 0, 3]), np.cov(v, aweights=w), np.cov(m, fweights=i[0] ** 2 + 1, aweights=w[:4])
        np.corrcoef(m), np.corrcoef(v, w), np.corrcoef(i, rowvar=False), np.corrcoef(v), np.corrcoef(v, 0 * v)
    """,
    "tables": """
        np.digitize(i, e), np.digitize(i, e, True), np.digitize(g, e[::-1]), np.digitize(i, e[::-1], right=True)
        np.digitize(m, [0, 1]), np.digitize(0.5, e), np.digitize(v, z[:, 0]), np.digitize(f * 0 + 0.7, [0.7])
        np.interp(3 * m, e, v[1:]), np.interp(i, e, v[1:], -9, 9), np.interp(g, [0, 1], [5, 7]), np.interp(f, [0], [1])
        np.interp(0.25, e, e * e), np.interp(9 * v, 5 * w, v, period=4), np.interp(w, [0, 1], [np.inf, 0])
        *np.histogram(i, e), *np.histogram(g, [-np.inf, 0, 1]), *np.histogram(i, np.arange(-2, 3), density=True)
        *np.histogram(v, n, weights=w), *np.histogram(m, 4, (-1, 1), True, m * m), *np.histogram(m, e, weights=i)
        *np.histogram(f, 3, weights=f), *np.histogram(v, density=True), *np.histogram(z, e)
    """,
    "calculus": """
        np.trapezoid(v), np.trapezoid(v, w), np.trapezoid(i, dx=0.5, axis=0), np.trapezoid(t, t * t, axis=1), np.trapezoid(z, axis=0)
        np.gradient(v), np.gradient(v, np.cumsum(w)), *np.gradient(i, 0.5), np.gradient(f, axis=0), np.gradient(v[:2])
        np.convolve(v, u), np.convolve(u, v, "same"), np.convolve(v, s[0], "same"), np.convolve(u, v, "valid"), np.convolve(i[0], [1, 2])
        np.polyval(u, m), np.polyval([1, 2, 3], i), np.polyval(v, 0.5), np.polyval(z[:, 0], v), np.polyval([0.5, 1], 2)
        np.vander(u), np.vander(i[0], 3, True), np.vander(v, n), np.vander(f[0], 2), np.vander(u, n - 3)
        np.polyfit(v, w, 2), np.polyfit(v, w, n, w=w), np.polyfit(u, m, 1), np.polyfit(1000 + 100 * v, w, 3), np.polyfit(i[0], i[1], 0)
    """,
    "products": """
        np.dot(v, w), np.dot(m, s), np.dot(u, m), np.dot(t, s[0]), np.dot(2, m), np.dot(i[0], i[1]), np.dot(f[0], f[1])
        np.dot(u, t), np.dot(m.T, t), np.dot(t, t.swapaxes(1, 2)), np.dot(z.T, z), np.dot(z[:, 0], z[:, 1])
        np.outer(v, u), np.outer(i, [1, 2]), np.inner(v, w), np.inner(t, s), np.inner(2, m), np.kron(u, m), np.kron(i, i.T), np.kron(2, u)
        np.cross(u, v[:3]), np.cross(m.T, u), np.cross(m, i, axis=0), np.cross(t, u, axisa=1, axisc=0), np.cross([1, 0, 0], [0, 1, 0])
        np.einsum("ij,jk->ik", m, s), np.einsum("ij,jk,ik->i", m, s, m), np.einsum("ii", s), np.einsum("ii->i", s), np.einsum("ji", i)
        np.einsum("...j,kj->k...", t, s), np.einsum("...j,...j", t, m[:1]), np.einsum("i, j", u, v), np.einsum("ij->", i), np.einsum("ij,ij", i > 0, i > 1)
        np.linalg.matrix_power(s, n), np.linalg.matrix_power(i[:, 1:], 6), np.linalg.matrix_power(s, -2), np.linalg.matrix_power(t[..., 1:], 0)
    """,
    "norms": """
        np.linalg.norm(t), np.linalg.norm(i, axis=1), np.linalg.norm(f, axis=-2, keepdims=True), np.linalg.norm(z), np.linalg.norm(t, axis=(0, 2))
        *(np.linalg.norm(v, p) for p in (0, 1, 2, 0.5, -1, n, np.inf, -np.inf)), np.linalg.norm(z, np.inf, 0), np.linalg.norm(f, 3, 1, True)
        *(np.linalg.norm(m, p) for p in (1, -1, np.inf, -np.inf, "fro")), np.linalg.norm(t, 1, (2, 0), True)
        np.linalg.norm(m, 2), np.linalg.norm(t, -2, (2, 1)), np.linalg.norm(t, "nuc", (0, 1), True)
    """,
    "systems": """
        np.linalg.solve(s, m.T), np.linalg.solve(t[..., 1:], u), np.linalg.solve(m[:, 1:], t), np.linalg.solve([[0, 1], [2, 0]], [1, 2])
        np.linalg.inv(s), np.linalg.inv(t[..., :3]), np.linalg.inv(f[:, 1:]), np.linalg.inv(z[:, :0]), np.linalg.inv([[4]])
        np.linalg.cholesky(s @ s.T), np.linalg.cholesky(t @ t.swapaxes(1, 2), upper=True), np.linalg.cholesky(np.tril(i @ i.T)), np.linalg.cholesky(z[:, :0])
        np.linalg.det(s), np.linalg.det(t[..., 1:]), np.linalg.det([[1, 2], [2, 4]]), np.linalg.det(i[:, :3]), np.linalg.det(z[:, :0])
        *np.linalg.lstsq(m.T, s[0]), *np.linalg.lstsq(f.T, f[0]), *np.linalg.lstsq(np.column_stack([v, w]), np.outer(v * w, u))
    """,
}

ERRORS = """
    np.squeeze(m, 0)                          | cannot squeeze axis 0 out of the shape (3, 4)
    np.expand_dims(v, 2)                      | axis 2 is out of range
    np.ravel(m, "K")                          | 'order' must be 'C' or 'F'
    np.tile(v, n - 4)                         | a size cannot be negative
    np.repeat(u, i[0])                        | a shape cannot depend on data
    np.repeat(u, [1, 2])                      | repeat has 2 counts
    np.vstack([v, u])                         | cannot concatenate shapes (1, 7) and (1, 3)
    np.diag(t)                                | diag needs a vector or a matrix
    np.diag(m, i[0, 0])                       | cannot depend on array elements
    np.diag(m)[0] = 1; m                      | write to a copy
    np.median(z)                              | median needs at least one element
    np.percentile(v, 98 + n)                  | a percentile must lie in [0, 100], and 101 does not
    np.average(m, weights=u)                  | have neither the shape
    np.average(v, weights=0 * w)              | the weights add up to 0
    np.cov(t)                                 | cov needs vectors or matrices
    np.corrcoef(v, u)                         | differ in their observations
    np.cov(v, fweights=w)                     | 'fweights' are counts
    np.digitize(v, v)                         | must rise or fall all the way
    np.interp(v, e[::-1], e)                  | 'xp' must rise
    np.interp(v, e, v)                        | need the same length
    np.histogram(v, e[::-1])[0]               | the edges of a histogram must rise
    np.histogram(v, "auto")                   | a number of bins or their edges
    np.histogram(m, weights=s[0])[0]          | weights in the shape of its data
    np.dot(m, m)                              | dot: the inner sizes of the shapes (3, 4) and (3, 4)
    np.cross(m, m)                            | cross needs vectors of 3 elements
    np.linalg.norm(t, 2)                      | along one axis or two, not 3
    np.linalg.norm(m, 3)                      | the 'ord' of a matrix
    np.linalg.inv(m)                          | inv needs a square matrix, not one of shape (3, 4)
    np.linalg.solve(s, u)                     | their rows differ
    np.linalg.cholesky(v)                     | cholesky needs a matrix
    np.insert(v, 5 + n, 0)                    | cannot insert at 8 in an axis of size 7
    np.delete(v, [1, 2])                      | 'obj' must be one position
    np.pad(v, 1, "mean")                      | 'mode' must be 'constant'
    np.pad(z, 1, "wrap")                      | only a constant can extend an empty axis
    np.partition(v, 4 + n)                    | index 7 is out of range
    np.einsum("ij,ij", m, s)                  | one 'i' of einsum from the shapes (3,) and (4,)
    np.einsum("ij->k", m)                     | all from the operands
    np.geomspace(-1, n)                       | two ends of one sign
    np.linalg.matrix_power(s, -n)             | raise inv(a)
"""

ROWS = {
    name: member
    for prefix in ("", "np", "np.linalg", "ndarray")
    for name, member in _table.namespace(prefix).items()
}
OURS = SimpleNamespace(**ROWS, linalg=SimpleNamespace(**ROWS))
OURS.float32, OURS.int32 = ct.f32, ct.i32
THEIRS = SimpleNamespace(**vars(np), flatten=np.ndarray.flatten)


def evaluate(line: str, module: Any, arrays: dict[str, Any]) -> Any:
    *statements, last = line.strip().split("; ")
    names = {"np": module, **arrays}
    exec("\n".join(statements), names)
    return eval(f"({last},)", names)


def compiled(lines: list[str], backend: Any) -> Any:
    def function(**arrays: Any) -> Any:
        return tuple(result for line in lines for result in evaluate(line, OURS, arrays))

    return ct.jit(function, float="f64", backend=backend)(**ARRAYS)


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("line", [line for text in CASES.values() for line in lines_of(text)])
def test_the_result_is_numpys(line: str) -> None:
    expected = [np.asarray(each) for each in evaluate(line, THEIRS, ARRAYS)]
    for k, (ours, theirs) in enumerate(zip(compiled([line], "interp"), expected, strict=True)):
        assert (k, ours.dtype, ours.shape) == (k, theirs.dtype, theirs.shape)
        close = 1e-5 if theirs.dtype == np.float32 else 1e-10
        np.testing.assert_allclose(ours, theirs, rtol=close, atol=close / 1000, err_msg=str(k))


@pytest.mark.parametrize("topic", CASES)
def test_machine_code_gives_the_interpreters_bits(topic: str) -> None:
    def without_nan(results: Any) -> Any:
        return tuple(np.nan_to_num(each, nan=123) for each in results)

    lines = lines_of(CASES[topic])
    assert_same(without_nan(compiled(lines, "llvm")), without_nan(compiled(lines, "interp")))


@pytest.mark.parametrize("row", lines_of(ERRORS))
def test_bad_input_is_refused(row: str) -> None:
    line, message = (part.strip() for part in row.split("|"))
    with pytest.raises(ct.Error, match=re.escape(message)):
        compiled([line], "interp")
