"""Arrays that a jitted function uses without having been given them."""

import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import assert_same, built, python

import catenc as ct

LARGE = 1_000_000
TABLE = np.sqrt(np.arange(LARGE, dtype=np.float64))


def bootstrap(n: Any) -> Any:
    return ct.mean(ct.take(TABLE, ct.randint(0, LARGE, n)))


@pytest.mark.parametrize("backend", ["llvm", "c", "interp"])
def test_a_large_array_gives_the_bits_that_it_gives_as_an_argument(backend: Any) -> None:
    given = ct.jit(lambda table, n: ct.mean(table[ct.randint(0, LARGE, n)]))
    for cipher in "threefry", "philox":
        mine, theirs = ct.Generator(3, cipher), ct.Generator(3, cipher)
        program = ct.jit(bootstrap, backend=backend)
        for n in 100, 5000:
            assert_same(program(n, generator=mine), given(TABLE, n, generator=theirs))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "uint64", "float16", "float64"])
def test_its_size_changes_neither_its_type_nor_its_values(dtype: str) -> None:
    large = (np.arange(600 * 500) % 7).astype(dtype).reshape(600, 500).T[::-1]
    for table in large, large[:3, :4], large[:1, :1], large[:0]:
        picked, rows = ct.jit(lambda: (ct.array(table)[:3, :4] * True, len(ct.array(table))))()  # noqa: B023
        assert_same(picked, table[:3, :4] * True)
        assert rows == len(table)


def test_each_trace_keeps_the_value_that_it_saw() -> None:
    table = np.zeros(LARGE, np.float32)
    traces: list[None] = []

    @ct.jit
    def look_up(i: Any, scale: Any) -> Any:
        traces.append(None)
        return scale * ct.take(table, i)

    table[5] = 1
    assert look_up(5, 1) == 1
    table[5] = 2
    assert [look_up(5, 1), look_up(5, 1.0)] == [1, 2]
    table[5] = 3
    out = np.zeros((), np.float32)
    assert [look_up(5, 10), look_up(5, 10.0), look_up(5, 100, out=out)] == [10, 20, 100]
    assert len(traces) == 2


def test_arrays_that_are_made_or_changed_during_the_trace_are_told_apart() -> None:
    def totals(i: Any) -> Any:
        scratch = np.ones(LARGE, np.int64)
        first = ct.array(scratch)
        scratch[-1] = 5
        second = ct.array(scratch)
        second[0] = 3
        return first[i], second.sum(), ct.sum(scratch), ct.sum(scratch.view(np.float64) > 0)

    assert ct.jit(totals)(-1) == (1, LARGE + 6, LARGE + 4, LARGE)


def test_bodies_use_a_large_array_beside_an_argument_that_is_written() -> None:
    @ct.jit
    def walk(x: Any, steps: Any) -> None:
        x[0] = ct.loop(steps, lambda t, total: total + ct.take(TABLE, t * t), ct.f64(0))
        x[1] = ct.branch(steps > 2, lambda: ct.max(TABLE), lambda: ct.min(TABLE))

    x = np.zeros(2)
    walk(x, 1000)
    assert x.tolist() == [999 * 1000 / 2, TABLE[-1]]


def test_a_compiled_seed_follows_the_generator() -> None:
    program = ct.jit(bootstrap, const_seed=True)
    for seed in 1, 2, 1:
        expected = ct.jit(bootstrap)(10, generator=ct.Generator(seed))
        assert program(10, generator=ct.Generator(seed)) == expected


def test_shards_and_pickles_find_the_array_again() -> None:
    program = pickle.loads(pickle.dumps(ct.jit(bootstrap)))
    shards = program.shards(3, 20_000, generator=ct.Generator(1))
    partials = [pickle.loads(pickle.dumps(shard))() for shard in shards]
    assert_same(shards.combine(partials), program(20_000, generator=ct.Generator(1)))


def test_shards_that_saw_different_arrays_do_not_combine() -> None:
    table = np.ones(LARGE)
    shards = ct.jit(lambda n: ct.take(table, ct.randint(0, LARGE, n)).sum()).shards(2, 20_000)
    first = shards[0]()
    table[0] = 2
    with pytest.raises(ct.Error, match="cannot combine"):
        shards.combine([first, shards[1]()])


def test_a_large_array_stays_out_of_the_code(tmp_path: Path) -> None:
    script = """
        import numpy as np
        table = np.random.default_rng(0).random(1_000_000)
        print(ct.jit(lambda i: ct.take(table, i))(7) == table[7])
    """
    assert python(script, CATENC_CACHE_DIR=str(tmp_path / "cache")) == "True"
    files = [Path(folder, name) for folder, _, names in os.walk(tmp_path) for name in names]
    assert 0 < sum(file.stat().st_size for file in files) < 100_000


def test_the_elements_of_a_smaller_array_are_constants() -> None:
    sizes = np.arange(2**18)
    assert ct.jit(lambda: ct.ones(int(ct.array(sizes)[3])))().tolist() == [1, 1, 1]
    assert ct.jit(lambda: ct.ones(np.array(2)))().tolist() == [1, 1]


def test_a_masked_array_is_taken_only_if_nothing_is_masked() -> None:
    assert ct.jit(lambda: ct.sum(np.ma.array([1, 2])))() == 3
    with pytest.raises(TypeError, match="mask"):
        ct.jit(lambda: ct.sum(np.ma.array([1, 2], mask=[False, True])))()


def test_a_large_array_reaches_the_gpu() -> None:
    script = """
        import numpy as np
        table = np.arange(300_000)
        print(ct.jit(lambda i: ct.take(table, i + ct.arange(2)), backend="cuda")(299_998))
    """
    assert python(script, LD_LIBRARY_PATH=str(built("tests/simulator"))) == "[299998 299999]"
