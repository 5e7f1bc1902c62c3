"""Calls in shards, sent through pickles."""

import pickle
import sys
from typing import Any

import numpy as np
import pytest
from support import SOURCE, assert_same, command, output_of, python

import catenc as ct
from catenc._generator import Cipher


@ct.jit
def resample(data: Any, n: Any) -> Any:
    picks = data[ct.randint(0, data.shape[0], n)]
    return {"mean": ct.mean(picks, axis=0), "spread": ct.std(picks)}


def sent(shard: ct.Shard) -> bytes:
    return pickle.loads(pickle.dumps(shard))()  # type: ignore[no-any-return]


def test_shards_of_a_text_run_in_another_process() -> None:
    path = SOURCE / "examples/heston.ctn"
    generator = ct.Generator(3)
    shards = ct.compile_file(path).shards(3, 20_000, steps=4, generator=generator)
    script = (
        f"import pickle; print(*(s().hex() for s in pickle.loads({pickle.dumps(shards[1:])!r})))"
    )
    partials = [*map(bytes.fromhex, python(script).split()), shards[0]()]
    assert generator.counter == 0
    results = shards.combine(partials)
    expected = command(path, "paths=20000", "steps=4", "--seed", "3")
    assert results | {"counter": generator.counter} == expected


@pytest.mark.parametrize("cipher", ["philox", "ars"])
def test_shards_of_a_function_take_arrays_whose_strides_a_pickle_changes(cipher: Cipher) -> None:
    data = np.random.default_rng(0).normal(size=(40, 6))[::2, ::3]
    mine, theirs = ct.Generator(5, cipher), ct.Generator(5, cipher)
    shards = resample.shards(4, data, n=30_000, generator=mine)
    assert_same(shards.combine(map(sent, shards)), resample(data, 30_000, generator=theirs))
    assert mine.counter == theirs.counter > 0


def test_shards_do_not_combine_once_their_generator_has_moved() -> None:
    generator = ct.Generator(1)
    shards = ct.compile("mean(rand(n))").shards(2, n=9000, generator=generator)
    partials = [shard() for shard in shards]
    first = shards.combine(partials)
    with pytest.raises(ct.Error, match=r"counter 0, but the generator is at .* counter 4500"):
        shards.combine(partials)
    assert [shard() for shard in shards] == partials
    generator.counter = 0
    assert shards.combine(partials) == first


def test_mistakes_are_named_at_once() -> None:
    program = ct.compile("mean(rand(n))")
    with pytest.raises(ct.Error, match="cannot be sharded: a sort"):
        ct.compile("quantile(rand(n), 0.5)").shards(2, n=9000)
    for count in (0, 2**70):
        with pytest.raises(ct.Error, match=f"cannot make {count} shards"):
            program.shards(count, n=9)
    with pytest.raises(TypeError, match="no out"):
        program.shards(2, n=9, out=np.zeros(()))
    shards = program.shards(2, n=9)
    with pytest.raises(TypeError, match="not Shard"):
        shards.combine(shards)  # type: ignore[arg-type]
    with pytest.raises(ct.Error, match="shard 1 is missing"):
        shards.combine([shards[0]()])


def test_the_dask_example_prints_the_commands_values() -> None:
    pytest.importorskip("distributed")
    example = SOURCE / "examples/asian_on_dask.py"
    lines = output_of(sys.executable, example, "--paths", "2e4", "--shards", "3").splitlines()
    printed = {name: float(value) for name, value in (line.split(": ") for line in lines)}
    expected = command(example.with_name("asian.ctn"), "paths=2e4", "--seed", "42")
    del expected["counter"]
    assert printed == expected
