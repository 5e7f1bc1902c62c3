"""catenc.jax.jit, against jax.jit. Skipped where JAX is missing."""

import dataclasses
import functools
import pickle
from typing import Any, NamedTuple

import numpy as np
import pytest

import catenc as ct

jax = pytest.importorskip("jax")
jnp = jax.numpy
random = jax.random
jit = ct.jax.jit

pytestmark = pytest.mark.filterwarnings("error")

KEY = random.key(7)
X = np.linspace(0.5, 2, 6, dtype=np.float32)


def assert_agrees(mine: Any, theirs: Any) -> None:
    assert jax.tree.structure(mine) == jax.tree.structure(theirs)
    for a, b in zip(jax.tree.leaves(mine), jax.tree.leaves(theirs), strict=True):
        assert (type(a), jax.typeof(a)) == (type(b), jax.typeof(b))
        if jnp.issubdtype(b.dtype, jax.dtypes.prng_key):
            np.testing.assert_array_equal(random.key_data(a), random.key_data(b))
        elif jnp.issubdtype(b.dtype, jnp.floating):
            tolerance = 100 * float(jnp.finfo(b.dtype).eps) if b.dtype.itemsize > 2 else 0
            np.testing.assert_allclose(np.float64(a), np.float64(b), tolerance, tolerance)
        elif b.dtype != jax.dtypes.float0:
            np.testing.assert_array_equal(a, b)


def check(function: Any, *args: Any, **kwargs: Any) -> None:
    assert_agrees(jit(function)(*args, **kwargs), jax.jit(function)(*args, **kwargs))


@pytest.fixture
def compiled(monkeypatch: Any) -> list[bytes]:
    """The modules that catenc is given."""
    texts: list[bytes] = []
    real = ct._core.from_text

    def from_text(name: bytes, text: bytes, *rest: Any) -> Any:
        texts.append(text)
        return real(name, text, *rest)

    monkeypatch.setattr(ct._core, "from_text", from_text)
    return texts


def gamma(key: Any) -> Any:
    return random.gamma(key, jnp.array([0.3, 1.0, 4.5]), (20, 3))


def choice(key: Any) -> Any:
    weighted = random.choice(key, X, (9,), p=X / X.sum())
    return weighted, random.choice(key, 50, (8,), replace=False)


def multivariate_normal(key: Any) -> Any:
    root = jnp.eye(3) + 0.2 * random.uniform(key, (3, 3))
    return random.multivariate_normal(key, X[:3], root @ root.T, (10,))


def scatter_max(key: Any) -> Any:
    return jnp.zeros(5).at[random.randint(key, (30,), -2, 7)].max(random.normal(key, (30,)))


def walks(key: Any) -> Any:
    def step(level: Any, key: Any) -> Any:
        level = 0.9 * level + random.normal(key)
        return level, level

    return jax.vmap(lambda k: jax.lax.scan(step, 0.0, random.split(k, 12)))(random.split(key, 5))


def vega(key: Any) -> Any:
    def price(sigma: Any) -> Any:
        return jnp.maximum(jnp.exp(sigma * random.normal(key, (1000,))) - 1, 0).mean()

    return jax.value_and_grad(price)(0.2)


@pytest.mark.parametrize("draw", [gamma, choice, multivariate_normal, scatter_max, walks, vega])
def test_random_functions_agree_with_xla(draw: Any) -> None:
    def function(key: Any) -> Any:
        key, used = random.split(key)
        return {"key": key, "value": draw(used)}

    check(function, KEY)


def test_keys_of_every_kind_go_in_and_out() -> None:
    def function(keys: Any) -> Any:
        return jax.tree.map(lambda key: (random.fold_in(key, 1), random.bits(key, (3,))), keys)

    check(function, [KEY, random.key(7, impl="rbg"), random.PRNGKey(7)])
    check(jax.vmap(lambda key: random.split(key, 5000)), random.split(KEY, 3))


class Pair(NamedTuple):
    first: Any
    second: Any


@functools.partial(jax.tree_util.register_dataclass, data_fields=["x"], meta_fields=["power"])
@dataclasses.dataclass
class Scaled:
    x: Any
    power: int


def test_pytrees_keep_their_structure() -> None:
    def function(pair: Any, unused: Any, *, z: Any, scaled: Any) -> Any:
        return {"b": Pair(pair.second, None), "a": [Scaled(scaled.x**scaled.power - z, 1), (), 3]}

    for power in 2, 3:
        check(function, Pair(None, {"x": X}), 1j * X, z=X[::-1], scaled=Scaled(jnp.array(X), power))
    check(lambda: None)


def test_arguments_and_results_have_jaxs_types() -> None:
    def function(*values: Any) -> Any:
        return [(value * 2, value * jnp.bfloat16(3)) for value in values]

    values = 1.5, 3, True, np.float64(0.25), np.arange(3), jnp.ones(2, jnp.bfloat16), np.zeros(0)
    mine = jit(function)
    for x64 in False, True:
        with jax.enable_x64(x64):
            assert_agrees(mine(*values), jax.jit(function)(*values))
    check(jax.grad(lambda n, x: n * x, argnums=(0, 1), allow_int=True), 3, 2.0)
    with pytest.raises(OverflowError):
        jit(lambda n: n + 1)(2**40)


def test_a_setting_that_changes_the_trace_is_followed() -> None:
    def draw() -> Any:
        return random.bits(random.key(1), (3,))

    mine = jit(draw)
    for partitionable in True, False:
        with jax.threefry_partitionable(partitionable):
            assert_agrees(mine(), draw())


def test_it_lowers_once_for_each_set_of_shapes_and_static_values(compiled: list[bytes]) -> None:
    def power(x: Any, n: int, sign: str = "+") -> Any:
        return x**n if sign == "+" else -(x**n)

    for _ in range(2):
        mine = jit(static_argnames=("n", "sign"), donate_argnums=0, threads=1)(power)
        for x in X, jnp.array(X + 1), X[:2]:
            assert_agrees(mine(x, 2), jnp.array(x * x))
        assert_agrees(mine(X, 3, sign="-"), jnp.array(-X * X * X))
    assert len(compiled) == 3
    assert jit(power, static_argnums=1)(3, n=2) == jit(power, static_argnums=-1)(3, 2) == 9


class Model:
    weight = 3.0

    @functools.partial(jit, static_argnums=0)
    def apply(self, x: Any) -> Any:
        """Scales."""
        return self.weight * x


def test_it_stands_in_for_a_method_and_can_be_pickled() -> None:
    model = Model()
    assert (model.apply(2.0), model.apply.__doc__) == (6, "Scales.")
    model.weight = 4.0
    Model.apply.clear_cache()
    assert model.apply(2.0) == 8
    assert Model.apply.eval_shape(model, X).shape == X.shape
    assert pickle.loads(pickle.dumps(jit(pow, static_argnums=1)))(3, 2) == 9


def test_a_large_constant_is_frozen_and_stays_out_of_the_text(compiled: list[bytes]) -> None:
    table, keys = np.arange(10**6, dtype=np.int32), random.split(KEY, 1000)
    mine = jit(lambda i: (jnp.take(table, i), keys[i]))
    assert_agrees(mine(5), (jnp.int32(5), keys[5]))
    table[6] = 0
    assert mine(6)[0] == 6
    assert len(compiled[0]) < 50_000


def test_large_arrays_are_not_copied(monkeypatch: Any) -> None:
    addresses = []
    real = ct._core.call_text

    def call_text(text: Any, parameters: Any, args: Any, kwargs: Any) -> Any:
        result = real(text, parameters, args, kwargs)
        addresses.extend([args[0].ctypes.data, result.ctypes.data])
        return result

    monkeypatch.setattr(ct._core, "call_text", call_text)
    with jax.default_device(jax.devices("cpu")[0]):
        x = jnp.ones(100_000, jnp.bfloat16)
        y = jit(lambda x: x + x)(x)
    assert addresses == [x.unsafe_buffer_pointer(), y.unsafe_buffer_pointer()]
    assert (y == 2).all()


halve_gradient = jax.custom_vjp(lambda x: x)
halve_gradient.defvjp(lambda x: (x, None), lambda _, g: (g / 2,))


def loss(x: Any, key: Any) -> Any:
    total, _ = jax.lax.scan(lambda total, v: (jnp.sin(total) + v * v, None), 0.0, x)
    return total * random.uniform(key), {"key": random.fold_in(key, 1), "count": (x > 1).sum()}


TRANSFORMATIONS: dict[str, Any] = {
    "grad": lambda f: jax.value_and_grad(f, has_aux=True)(X, KEY),
    "hessian": lambda f: jax.hessian(lambda x: f(x, KEY)[0])(X),
    "vmap": lambda f: jax.vmap(f, (1, None), (0, {"key": None, "count": 0}))(np.outer(X, X), KEY),
    "vmap of grad": lambda f: jax.vmap(jax.grad(f, has_aux=True), (None, 0))(X, random.split(KEY)),
}


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_a_transformed_function_runs_in_catenc(name: str, compiled: list[bytes]) -> None:
    transform, mine = TRANSFORMATIONS[name], jit(lambda x, key: loss(x, key))
    assert_agrees(transform(mine), transform(jax.jit(loss)))
    count = len(compiled)
    transform(mine)
    assert len(compiled) == count > 0


def test_gradients_follow_closures_custom_rules_and_unused_results() -> None:
    assert jax.grad(lambda a: jit(lambda x: a * a * x)(5.0))(3.0) == 30
    assert jax.grad(jit(lambda x: 3 * halve_gradient(x)))(1.0) == 1.5
    assert jax.grad(lambda x: jit(lambda x: (2 * x, jnp.sqrt(x)))(x)[0])(0.0) == 2


def test_a_transformation_leaves_alone_the_results_that_it_does_not_reach() -> None:
    def pair(x: Any, y: Any) -> Any:
        return jax.lax.scan(lambda c, _: ((c[0] + 1, 2 * c[1]), None), (x, y), length=3)[0]

    def moved(f: Any) -> Any:
        mapped = jax.vmap(f, (0, None), (0, None))(X, 2.0)
        return mapped, jax.jvp(lambda x: sum(map(jnp.sqrt, f(x, 0.0))), (1.0,), (1.0,))

    assert_agrees(moved(jit(pair)), moved(jax.jit(pair)))


def test_the_outermost_jit_compiles_the_whole(compiled: list[bytes]) -> None:
    inner = jit(lambda x: x * x)
    assert jax.jit(jax.grad(inner))(3.0) == jax.lax.fori_loop(0, 1, lambda _, x: inner(x) - 3, 3.0)
    with jax.disable_jit():
        assert jit(lambda x: x if x > 0 else -x)(-2) == 2
    with jax.debug_nans(True), pytest.raises(FloatingPointError, match="log"):
        jit(lambda x: 2 * jnp.log(x))(-1.0)
    assert not compiled
    assert jit(lambda x: inner(x) + jax.grad(inner)(x))(3.0) == 15
    assert len(compiled) == 1
    assert_agrees(
        jax.vmap(jit(lambda x: x - jax.lax.pmax(x, "i")), axis_name="i")(X), jnp.array(X - 2)
    )


def test_what_cannot_run_is_reported_at_its_line() -> None:
    def prints(x: Any) -> Any:
        return jax.lax.fori_loop(0, 2, lambda _, x: jax.debug.print("{}", x) or x, x)

    def calls(x: Any) -> Any:
        return jax.pure_callback(np.sin, x, x)

    def transforms(x: Any) -> Any:
        return jnp.fft.rfft(x).real

    def decomposes(x: Any) -> Any:
        return jnp.linalg.eigvalsh(jnp.outer(x, x))

    reasons = "debug.print", "pure_callback", "complex", "syev"
    for function, reason in zip((prints, calls, transforms, decomposes), reasons, strict=True):
        line = function.__code__.co_firstlineno + 1
        with pytest.raises(ct.Error, match=rf"test_jax_jit\.py:{line}:.*{reason}"):
            jit(function)(X)


def test_bad_arguments_get_jaxs_errors() -> None:
    with pytest.raises(TypeError, match="static_argnums"):
        jit(lambda mode: 1)("fast")
    with pytest.raises(ValueError, match="hashable"):
        jit(lambda shape: 1, static_argnums=0)([2])
    with pytest.raises(TypeError, match="unknown option 'in_shardings'"):
        jit(abs, in_shardings=None)  # type: ignore[call-arg]
    with pytest.raises(ct.Error, match="return its new value"):
        jit(lambda ref: ref[...])(jax.new_ref(X))


def test_importing_everything_does_not_hide_another_jit() -> None:
    names: dict[str, Any] = {}
    exec("from catenc import *\nfrom catenc.jax import *", names)
    assert (names["jit"], names["split"]) == (ct.jit, ct.jax.split)


def test_the_option_grad_is_refused_in_favour_of_jax_grad() -> None:
    with pytest.raises(TypeError, match=r"use jax\.grad"):
        jit(abs, grad="a")
