"""Scrambled Sobol points. The expected bits are SciPy's, scrambled as docs/random.md says."""

import hashlib
import textwrap
import warnings
from typing import Any

import numpy as np
import pytest
from scipy import stats
from scipy.stats import qmc
from support import SOURCE, assert_same, built, output_of, python

import catenc as ct
from catenc._generator import Cipher

pytestmark = pytest.mark.filterwarnings("error")

TABLE = 3667
CALLS = 48
CIPHERS: list[Cipher] = ["threefry", "philox", "ars"]


def sobol(text: str, backend: Any = "interp", **options: Any) -> Any:
    return ct.compile(textwrap.dedent(text), backend=backend, sobol="n", **options)


def run(text: str, backend: Any = "interp", **arguments: Any) -> Any:
    return sobol(text, backend)(generator=ct.Generator(7), **arguments)


def remarks_of(text: str, **arguments: Any) -> tuple[Any, str]:
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        result = run(text, **arguments)
    return result, "\n".join(str(each.message) for each in said)


def unscrambled(indices: Any, dimensions: int) -> Any:
    """SciPy's points as u32, in the natural order: its point g is point g ^ g >> 1."""
    if max(indices) < 1024:
        points = qmc.Sobol(dimensions, scramble=False, bits=32).random(1024) * 2.0**32
        gray = np.arange(1024) ^ np.arange(1024) >> 1
        return points[np.argsort(gray)][indices].astype(np.uint32)
    # SciPy can only step to so late a point, so it is made from SciPy's direction numbers.
    numbers = qmc.Sobol(dimensions, scramble=False, bits=32)._sv.astype(np.uint32)
    chosen = (np.array(indices)[:, None, None] >> np.arange(32) & 1).astype(np.uint32)
    return np.bitwise_xor.reduce(chosen * numbers, axis=2)


def reversed_bits(x: Any) -> Any:
    return sum((x >> k & 1) << 31 - k for k in range(32))


def scrambled(points: Any, cipher: Cipher = "threefry") -> Any:
    block = 2 if cipher == "threefry" else 4
    keys = ct.Generator(7, cipher).bits((points.shape[1], block))
    x = reversed_bits(points)
    x ^= x * np.uint32(0x3D20ADEA)
    x = (x + keys[:, 0]) * (keys[:, 1] | 1)
    x ^= x * np.uint32(0x05526C56)
    x ^= x * np.uint32(0x53A22864)
    return reversed_bits(x)


def is_stratified(u: Any) -> bool:
    """Whether each column has one value in each of as many bins as there are rows."""
    return bool((np.arange(len(u)) == np.sort(np.floor(u * len(u)), axis=0).T).all())


@pytest.mark.parametrize("cipher", CIPHERS)
def test_the_points_are_scipys_scrambled(cipher: Cipher) -> None:
    generator = ct.Generator(7, cipher)
    words = sobol("bits((n, 40))")(n=1000, generator=generator)
    assert_same(words, scrambled(unscrambled(np.arange(1000), 40), cipher))
    assert generator.counter == 40


@pytest.mark.parametrize("bits", [16, 20, 32])
def test_every_dimension_and_every_bit_of_the_index_is_right(bits: int) -> None:
    indices = [1 << k for k in range(bits)] + [2**bits - 1, 0xDEADBEEF % 2**bits]
    words = run("bits((n, d))[rows]", "llvm", n=2**bits, d=TABLE, rows=indices)
    assert_same(words, scrambled(unscrambled(indices, TABLE)))


IN_ORDER = {
    "paths last": "bits((6, n)).T",
    "paths between": "bits((2, n, 3)).swapaxes(0, 1).reshape(n, 6)",
    "several draws": "concatenate([bits((n, 1)), bits((n, 2)), bits((3, n)).T], axis=1)",
    "a float and a shape": "m = int(n); bits((zeros(m).shape[0], len(range(6))))",
    "a loop": """
        x = zeros((n, 6), dtype=u32)
        for t in range(2 * k): x[:, t] = bits(n)
        x""",
    "nested loops of uneven lengths": """
        x = zeros((n, 6), dtype=u32)
        for s in range(k):
            for t in range(s + 1): x[:, s * (s + 1) // 2 + t] = bits(n)
        x""",
    "a while loop, and what follows": """
        x = zeros((n, 6), dtype=u32)
        t = 0
        while t < k + 2:
            x[:, t] = bits(n)
            t += 1
        x[:, 5] = bits(n)
        x""",
    "branches and a break": """
        x = zeros((n, 6), dtype=u32)
        for t in range(1000 * k):
            if t == 10: break
            if t % 2 == 1: x[:, t // 2] = bits(n)
        x[:, 5] = bits(n)
        x""",
}


@pytest.mark.parametrize("name", IN_ORDER)
def test_each_element_of_a_path_takes_the_next_dimension(name: str) -> None:
    text = f"k + 0\n{textwrap.dedent(IN_ORDER[name])}"
    assert_same(remarks_of(text, n=64.0, k=3)[0], scrambled(unscrambled(np.arange(64), 6)))


@pytest.mark.parametrize("default", ["16", "1.6e1", "2**4", "1 << 4"])
def test_the_paths_may_have_a_default(default: str) -> None:
    assert_same(run(f"def main(n={default}): return rand(n)"), run("rand(n)", n=16))


def test_a_seed_starts_the_dimensions_again() -> None:
    text = "import numpy as np\nx = zeros((2, n))\nfor k in range(m):\n np.random.seed(3)\n"
    first, second = run(text + " x[k] = rand(n)\nx", n=16, m=2)
    assert_same(first, second)


INVERTED = {
    "rand({})": stats.uniform(),
    "randn({})": stats.norm(),
    "randn({}, dtype=f64)": stats.norm(),
    "uniform(2, 5, {}, f64)": stats.uniform(2, 3),
    "exponential(2, {})": stats.expon(scale=2),
    "gumbel({})": stats.gumbel_r(),
    "laplace(size={})": stats.laplace(),
    "lognormal(size={})": stats.lognorm(1),
    "weibull(2, {})": stats.weibull_min(2),
    "standard_cauchy({})": stats.cauchy(),
    "randint(0, 256, {}) + 0.5": stats.uniform(0, 256),
    "integers(0, 2**40, {})": stats.uniform(0, 2**40),
    "choice(256, {}) + 0.5": stats.uniform(0, 256),
    "categorical(zeros(256), {}) + 0.5": stats.uniform(0, 256),
}


@pytest.mark.parametrize("sampler", INVERTED)
def test_each_bin_of_a_sampler_holds_one_point(sampler: str) -> None:
    first, last = run(f"{sampler.format('(n, 5)')}, {sampler.format('(5, n)')}", n=256)
    assert is_stratified(INVERTED[sampler].cdf(np.hstack([first, last.T]).astype(float)))


def test_a_sampler_of_two_fractions_takes_two_dimensions() -> None:
    x, after = run("standard_t(4, n), bits(n)", n=1024)
    assert stats.kstest(x, stats.t(4).cdf).pvalue > 0.9
    assert_same(after, scrambled(unscrambled(np.arange(1024), 3))[:, 2])


def test_one_point_is_uniform_in_all_its_bits_and_independent_between_dimensions() -> None:
    program, generator = sobol("bits((n, 2), u64)[3]"), ct.Generator(1)
    words = np.array([program(n=4, generator=generator) for _ in range(2000)])
    digits = (words[:, :, None] >> np.arange(64, dtype=np.uint64) & 1).reshape(2000, 128) * 2.0 - 1
    assert np.abs(digits.mean(axis=0)).max() < 4.5 / np.sqrt(2000)
    assert np.abs(digits.T @ digits / 2000 - np.eye(128)).max() < 5 / np.sqrt(2000)


def test_the_scrambling_has_the_variance_of_owens() -> None:
    # Each point is uniform in its bin, independently. A digital shift has n times this variance.
    for n in 4, 64, 1024:
        means = run("mean(rand(n, 3000, dtype=f64), axis=0)", "llvm", n=n)
        assert np.mean((means - 0.5) ** 2) * 12 * n**3 == pytest.approx(1, abs=0.25)


WALK = """
    def walk():
        x = rand()
        if x < 0.5: x += rand() * rand()
        for t in range(k): x += rand(2).prod()
        return x, rand()
    x, u = vmap(walk, size=n)()
    mean(x * rand(n)), u
    """


def test_a_vmap_over_the_paths_takes_points_and_is_unbiased() -> None:
    program, generator = sobol(WALK, "llvm"), ct.Generator(3)
    results = [program(n=1024, k=2, generator=generator) for _ in range(100)]
    means = np.array([mean for mean, _ in results], float)
    assert is_stratified(results[0][1][:, None])
    assert means.std() < 0.25 * 0.36 / np.sqrt(1024)
    assert abs(means.mean() - 0.5625) < 4 * means.std() / 10


def test_paths_that_end_at_different_steps_are_unbiased() -> None:
    text = """
        def count():
            total, steps = f32(0), 0
            while total < 1:
                total += rand()
                steps += 1
            return steps + rand()
        mean(vmap(count, size=n)() * rand(n))
        """
    with pytest.warns(RuntimeWarning, match="a loop here may take any number of dimensions"):
        compiled, expected = run(text, "llvm", n=2**16), run(text, n=2**16)
    assert_same(compiled, expected)
    assert compiled == pytest.approx((np.e + 0.5) / 2, abs=0.016)


def test_numpy_programs_and_traced_functions_take_points() -> None:
    def correlated(rng: Any, paths: int) -> Any:
        x = rng.multivariate_normal([0.0, 0.0], [[1.0, 0.5], [0.5, 1.0]], size=paths)
        return np.mean(x[:, 0] * x[:, 1]), rng.normal(size=(3, paths))

    product, z = ct.script(correlated, sobol="paths")(ct.Generator(1), 4096)
    assert product == pytest.approx(0.5, abs=0.003)
    assert is_stratified(stats.norm.cdf(z.T))
    assert is_stratified(ct.jit(lambda paths=64: ct.rand(paths, 2), sobol="paths")())


def test_dimensions_past_the_table_are_pseudo_random() -> None:
    u, said = remarks_of("rand(n, d)", n=64, d=TABLE + 200)
    assert f"takes up to {TABLE + 200} dimensions" in said
    assert is_stratified(u[:, :TABLE])
    assert not any(is_stratified(column[:, None]) for column in u[:, TABLE:].T)
    assert stats.kstest(u[:, TABLE:].ravel(), "uniform").pvalue > 0.01


def test_a_program_suits_each_calls_sizes() -> None:
    program = sobol("bits((n, d))[-1, -1]", "llvm")
    for n, d in (8, 2), (8, 600), (2**17, 2), (8, 2):
        expected = scrambled(unscrambled([n - 1], d))[0, -1]
        assert program(n=n, d=d, generator=ct.Generator(7)) == expected


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("rand(n // 2)", "has the size 'n'"),
        ("rand(8) * n", "no axis of its shape (8,) has the size 'n'"),
        ("gamma(2, 1, n)", "uses rejection"),
        ("permutation(n)", "random order"),
        ("choice(n, n, replace=False)", "random order"),
        ("vmap(lambda: rand(n), size=3)()", "not directly in an outermost vmap"),
    ],
)
def test_other_draws_stay_as_they_were_with_a_remark(text: str, remark: str) -> None:
    result, said = remarks_of(text, n=8)
    assert remark in said and "no draw takes Sobol points" in said
    assert ("randn(n)" in said) == ("no axis" in said)
    assert_same(result, ct.compile(text, backend="interp")(n=8, generator=ct.Generator(7)))


def test_a_sampler_that_may_reject_keeps_its_law() -> None:
    (small, large), said = remarks_of("poisson(3, n), poisson(100, n)", n=4096)
    assert "only for the parameters that it inverts" in said
    assert small.mean() == pytest.approx(3, abs=0.003)
    assert (large.mean(), large.std()) == pytest.approx((100, 10), abs=0.6)


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("rand(n, n)", {"n": 4}, "two axes of the size 'n'"),
        ("vmap(lambda: rand(n), size=n)()", {"n": 4}, "counting the vmap's"),
        ("rand(m)", {"m": 4}, "no such parameter; its parameters are: m"),
        ("def main(n=len([1, 2])): return rand(n)", {}, "pass it too"),
        ("rand(len(n))", {"n": [1, 2]}, "'n' is an array"),
        ("rand(n)[0]", {"n": 2**32 + 1}, r"only 2\*\*32 Sobol points"),
    ],
)
def test_what_cannot_be_done_is_refused(text: str, arguments: Any, message: str) -> None:
    with pytest.raises(ct.Error, match=message):
        run(text, **arguments)


def test_a_module_that_makes_its_own_bits_is_refused() -> None:
    module = "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }"
    with pytest.raises(ct.Error, match="makes its own random bits"):
        ct.compile(module, syntax="stablehlo", sobol="arg0")


# Each way in which the scheduler can lay the points out. The sizes leave lanes idle.
EVERYWHERE = """
x = zeros(n)
for t in range(d): x = x * 0.5 + randn(n)
w = brownian(n, d)
(mean(x), mean(randn(n, d)), mean(randn(d, n, dtype=f64)), mean(max(randn(n, d), axis=1)),
 mean(w * w), mean(vmap(lambda: rand(), size=n)()))
"""
SIZES: dict[str, Any] = {"n": 4500, "d": 19}
GOLDEN = {"threefry": "ec07642945406552", "philox": "23b2857cfd3376c6", "ars": "56beffd3edc5a4ed"}


def digest(results: Any) -> str:
    return hashlib.sha256(b"".join(each.tobytes() for each in results)).hexdigest()[:16]


@pytest.mark.parametrize("cipher", CIPHERS)
def test_the_bits_never_change(cipher: Cipher) -> None:
    text = """(randn(n, 3), rand(n, dtype=f64), integers(0, 2**62, n), standard_t(3, n),
        brownian((n, 2), 21), brownian(n, times=[0.5, 0.75, 2], dtype=f64),
        vmap(lambda: rand(2), size=n)(), brownian(3, 10), rand(n, 3700)[:, -1])"""
    with pytest.warns(RuntimeWarning):
        results = sobol(text)(n=37, generator=ct.Generator(7, cipher))
    assert digest(results) == GOLDEN[cipher]


def test_every_back_end_and_shards_give_the_same_bits() -> None:
    expected = run(EVERYWHERE, **SIZES)
    assert_same(run("mean(brownian(n, d))", "c", **SIZES), run("mean(brownian(n, d))", **SIZES))
    program = sobol(EVERYWHERE, "llvm", threads=3)
    assert_same(program(generator=ct.Generator(7), **SIZES), expected)
    shards = program.shards(2, generator=ct.Generator(7), **SIZES)
    assert_same(shards.combine([shard() for shard in shards]), expected)


def test_the_gpu_gives_the_same_bits() -> None:
    text = "mean(randn(d, n)), mean(brownian(n, d))"
    script = f"""
        program = ct.compile({text!r}, backend="cuda", sobol="n")
        print(*map(float, program(n=300, d=11, generator=ct.Generator(7))))
        """
    printed = python(script, LD_LIBRARY_PATH=str(built("tests/simulator")))
    assert list(map(float, printed.split())) == list(map(float, run(text, n=300, d=11)))


def test_exported_stablehlo_gives_the_same_bits() -> None:
    text = "bits((n, 11), u64), brownian(n, 11)"
    module = output_of(built("catenc"), "emit", "stablehlo", "-e", text, "n=9", "--sobol", "n")
    state = np.array([7, 0], np.uint64)
    words, motion, _ = ct.compile(module, syntax="stablehlo", backend="interp")(state)
    expected = run(text, n=9)
    assert_same(words, expected[0])
    np.testing.assert_allclose(motion, expected[1], atol=1e-5)  # StableHLO has no fma


@pytest.mark.parametrize(("example", "gain"), [("asian", 6), ("asian_bridge", 30)])
def test_the_asian_options_error_falls(example: str, gain: int) -> None:
    program = ct.compile_file(SOURCE / f"examples/{example}.ctn", sobol="paths")
    generator = ct.Generator(1)
    calls = [program(paths=16384, generator=generator) for _ in range(CALLS)]
    geometric = np.array([call["geometric_price"] for call in calls], float)
    assert abs(geometric.mean() - 5.5655088) < 4 * geometric.std() / np.sqrt(CALLS)
    # A path's payoff has a deviation of 7.99, and the test allows for the noise in this one.
    assert np.std([call["price"] for call in calls]) * gain < 1.25 * 7.99 / np.sqrt(16384)
