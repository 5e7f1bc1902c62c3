"""Generators, and the samplers that run at once."""

import copy
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import assert_same, command, language, python

import catenc as ct
from catenc import _table
from catenc._generator import Cipher

SAMPLES = {
    "rand": "2, 3",
    "randn": "(2, 3), dtype=f64",
    "bits": "5, u8",
    "uniform": "-1, 2.5, [2, 3]",
    "normal": "[0.0, 10.0], std=2, size=[3, 2]",
    "truncated_normal": "-1, 1, 5, std=0.5",
    "exponential": "",
    "gumbel": "5, dtype=f16",
    "gamma": "0.5, 2, 5",
    "beta": "2, 3, 5",
    "randint": "10, size=5",
    "bernoulli": "0.3, 9",
    "poisson": "30, 5",
    "binomial": "100, 0.3, 5",
    "categorical": "[2.0, 1.0, 0.0], 5",
    "permutation": "6",
    "brownian": "3, 5",
    "dropout": "x, 0.25",
    "stochastic_round": "x, f16",
    "random": "5",
    "standard_normal": "(2, 3), f64",
    "standard_exponential": "5, method='inv'",
    "standard_gamma": "0.5, 5",
    "standard_cauchy": "5",
    "standard_t": "3, 5",
    "chisquare": "x",
    "noncentral_chisquare": "0.5, x",
    "noncentral_f": "3, 4, 2, 5",
    "laplace": "1, 2, 5",
    "logistic": "scale=x",
    "lognormal": "size=5",
    "pareto": "3, 5",
    "rayleigh": "2, 5, f16",
    "triangular": "0, x, 2",
    "vonmises": "1, 4, 5",
    "wald": "1, 2, 5",
    "weibull": "1.5, 5",
    "integers": "1, 6, 9, u8, endpoint=True",
    "geometric": "0.3, 5",
    "negative_binomial": "2.5, 0.3, 5",
    "hypergeometric": "7, 9, 5, 5",
    "logseries": "0.9, 5",
    "zipf": "2, 5",
    "dirichlet": "[1, 0.5, 2], 2",
    "multinomial": "20, [0.1, 0.2, 0.7], 2",
    "multivariate_hypergeometric": "[5, 9, 2], 6, 2, method='count'",
    "multivariate_normal": "[0, 0.1], [[1, 0.3], [0.3, 2]], 3, 'raise', dtype=f64",
    "choice": "x, 3, replace=False",
    "permuted": "x, axis=0",
}
FILLS = {"rand_": "", "uniform_": "2, 3", "normal_": "std=3", "random_": "-2, 2", "bernoulli_": ""}


def call(name: str, arguments: str, x: Any) -> Any:
    return eval(f"Generator(7).{name}({arguments})", vars(ct) | {"x": x})


@pytest.mark.parametrize("name", [name for name in _table.SAMPLERS if name != "shuffle"])
def test_a_sampler_gives_what_the_language_gives(name: str) -> None:
    x = np.linspace(1, 2, 7, dtype=np.float32)
    assert_same(call(name, SAMPLES[name], x), language(f"y = x; {name}({SAMPLES[name]})", x=x))


@pytest.mark.parametrize("name", _table.FILLS)
def test_a_fill_goes_by_logical_index_and_touches_nothing_else(name: str) -> None:
    base = np.full((4, 6), 99, np.float16)
    x = base[::-1, ::2].T
    assert call(name, f"x, {FILLS[name]}", x) is x
    assert_same(x, language(f"empty((3, 4), f16).{name}({FILLS[name]})"))
    assert (base[:, 1::2] == 99).all()


def test_the_streams_are_the_published_ones() -> None:
    assert ct.Generator(0).bits(2).tolist() == [0x6B200159, 0x99BA4EFE]
    assert ct.Generator(20111115, "philox").bits(10_000)[-1] == 1955073260


def test_new_sizes_and_numbers_compile_nothing(tmp_path: Path) -> None:
    script = """
        import os, numpy as np
        for seed, n, std in (1, 10, 0.5), (2, 1000, 3.0), (2**63, 77, 1e-3):
            ct.Generator(seed).normal(0, std, (n, n + 1))
            ct.Generator(seed).normal_(np.empty((n, 3)).T, 0, std)
            print(sum(len(files) for _, _, files in os.walk(os.environ["CATENC_CACHE_DIR"])))
    """
    first, *later = map(int, python(script, CATENC_CACHE_DIR=str(tmp_path / "cache")).split())
    assert first >= 2
    assert later == [first, first]


def test_the_counter_counts_blocks_and_can_be_moved() -> None:
    generator = ct.Generator(2**64 - 1)
    whole = generator.rand(3, 3).ravel()
    assert (generator.seed, generator.counter) == (2**64 - 1, 5)
    generator.counter = 2
    assert_same(generator.rand(5), whole[4:])


@pytest.mark.parametrize("cipher", ["philox", "ars"])
def test_a_copy_a_pickle_and_a_repr_repeat_the_stream(cipher: Cipher) -> None:
    generator = ct.Generator(5, cipher, counter=9)
    twins = [copy.copy(generator), pickle.loads(pickle.dumps(generator))]
    twins.append(eval(repr(generator), {"catenc": ct}))
    expected = generator.bits(4)
    for twin in twins:
        assert_same(twin.bits(4), expected)


def test_a_split_depends_on_the_seed_and_the_index_alone() -> None:
    children = [ct.Generator(5, counter=c).split(i) for c, i in ((0, 0), (9, 0), (0, 1))]
    assert children[0].seed == children[1].seed != children[2].seed
    assert children[1].counter == 0


@pytest.mark.parametrize("cipher", ["philox", "ars"])
def test_the_command_resumes_a_saved_generator_and_python_resumes_the_commands(
    tmp_path: Path, cipher: Cipher
) -> None:
    file = tmp_path / "run.state"
    generator = ct.Generator(5, cipher, counter=3)
    generator.save(file)
    assert (command("-e", "bits(4)", "--state", file)["0"] == generator.bits(4)).all()
    assert repr(ct.Generator.load(file)) == repr(generator)
    file.write_text(file.read_text()[:-5])
    with pytest.raises(ct.Error, match=r"run\.state"):
        ct.Generator.load(file)


def test_the_default_generator_is_new_in_each_process_and_child_until_it_is_seeded() -> None:
    script = """
        import os
        def draw_in_child():
            if os.fork() == 0:
                print(ct.compile("bits((), u64)")(), flush=True)
                os._exit(0)
            os.wait()
        draw_in_child(); draw_in_child()
        ct.seed(0)
        draw_in_child()
        print(ct.default_generator().bits(dtype=ct.u64))
    """
    first, second, *seeded = map(int, python(script).split())
    assert first != second
    assert seeded == [0x99BA4EFE_6B200159] * 2
    assert ct.Generator().seed != ct.Generator().seed
