"""What JAX lowers, against XLA's results."""

import re
from typing import Any

import numpy as np
import pytest
from support import SOURCE

import catenc as ct

jax = pytest.importorskip("jax")
jnp, lax = jax.numpy, jax.lax

INDICES = np.array([3, -1, 0, 3, 9, 3, 1], np.int32)


def positive(x: Any) -> Any:
    return x @ x.T + jnp.eye(len(x))


def pooled_convolution(x: Any) -> Any:
    y = lax.conv(x[None, None], x[None, None, :2, :3], (1, 1), "SAME")
    return (lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "SAME") ** 2).sum()


FUNCTIONS = {
    "updates": lambda x: [
        x.at[INDICES].max(x[2]),
        x.at[:, INDICES].divide(2),
        x.at[INDICES, 1:3].apply(jnp.sin),
        jax.vmap(lambda row, k: row.at[k].min(0))(x, INDICES[:5]),
    ],
    "factors": lambda x: [
        jnp.linalg.cholesky(jnp.stack([positive(x), -positive(x)])),
        jnp.linalg.solve(positive(x), x),
        jnp.linalg.slogdet(x),
        jnp.linalg.qr(x[:, :3]),
    ],
    "gradient of cholesky": jax.grad(lambda x: jnp.linalg.cholesky(positive(x)).sum()),
    "gradient of a convolution": jax.grad(pooled_convolution),
    "second derivative of lgamma": jax.grad(lambda x: lax.digamma(1 + x * x).sum()),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_module_gives_what_xla_does(name: str) -> None:
    x = np.random.default_rng(0).standard_normal((5, 5), np.float32)
    lowered = jax.jit(FUNCTIONS[name]).lower(x)
    got = ct.compile(lowered.as_text(), syntax="stablehlo")(x)
    wanted = lowered.compile()(x)
    for mine, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(wanted), strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=1e-4, atol=1e-5, strict=True)


def test_the_manual_names_every_operation_of_stablehlo() -> None:
    dialect = pytest.importorskip("jaxlib.mlir.dialects.stablehlo")
    names = {getattr(each, "OPERATION_NAME", "") for each in vars(dialect).values()}
    operations = {name.removeprefix("stablehlo.") for name in names if name}
    words = set(re.findall(r"[\w-]+", (SOURCE / "docs/stablehlo.md").read_text()))
    assert operations - words <= {"return"}
