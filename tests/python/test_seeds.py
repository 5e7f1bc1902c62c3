"""What a generator takes as its seed."""

import copy
import pickle
from typing import Any

import numpy as np
import pytest
from support import python

import catenc as ct

# The first two 32-bit words of SeedSequence([3735928559, 195939070, 229505742, 305419896]), from
# the reference data in NumPy's test_seed_sequence.py.
ENTROPY = [3735928559, 195939070, 229505742, 305419896]
STATE = 3914649087 + (576849849 << 32)


@pytest.mark.parametrize("seed", [0, 7, 2**63, 2**64 - 1, np.uint64(2**64 - 1), np.int8(3), True])
def test_an_integer_of_up_to_64_bits_is_the_seed_itself(seed: Any) -> None:
    assert ct.Generator(seed).seed == int(seed)


def test_a_seed_sequence_gives_its_first_word_and_stays_as_it_was() -> None:
    sequence = np.random.SeedSequence(ENTROPY)
    assert [ct.Generator(sequence).seed for _ in range(2)] == [STATE, STATE]
    assert len({STATE, *(ct.Generator(child).seed for child in sequence.spawn(3))}) == 4


def test_a_longer_integer_goes_through_a_seed_sequence() -> None:
    number = sum(word << 32 * k for k, word in enumerate(ENTROPY))
    assert ct.Generator(number).seed == STATE
    assert len({ct.Generator(n).seed for n in (0, 2**64, 2**65, 2**100, 2**1000)}) == 5


@pytest.mark.parametrize("kind", ["PCG64", "PCG64DXSM", "Philox", "SFC64"])
def test_a_numpy_generator_gives_its_next_64_bits_and_advances(kind: str) -> None:
    bits = getattr(np.random, kind)(5)
    expected = copy.deepcopy(bits).random_raw(3).tolist()
    sources = bits, np.random.Generator(bits), np.random.RandomState(bits)
    assert [ct.Generator(source).seed for source in sources] == expected


def test_the_mersenne_twister_gives_two_words_the_high_one_first() -> None:
    # The first outputs of std::mt19937, whose default seed this is.
    assert ct.Generator(np.random.RandomState(5489)).seed == (3499211612 << 32) + 581869302


def test_the_seed_that_was_derived_is_what_a_pickle_keeps() -> None:
    generator = ct.Generator(np.random.default_rng(1), "philox", 9)
    assert repr(pickle.loads(pickle.dumps(generator))) == repr(generator)


def test_the_default_generator_takes_the_same_seeds() -> None:
    script = f"""
        import numpy as np
        ct.seed(np.random.SeedSequence({ENTROPY}))
        print(ct.default_generator().seed)
    """
    assert int(python(script)) == STATE


def test_a_mistake_leaves_numpys_generator_where_it_was() -> None:
    rng: Any = np.random.default_rng(1)
    with pytest.raises(ct.Error, match="counter"):
        ct.Generator(rng, counter=-1)
    assert rng.random() == np.random.default_rng(1).random()
    with pytest.raises(ct.Error, match="negative"):
        ct.Generator(-(2**70))
    with pytest.raises(TypeError, match=r"SeedSequence.*not str"):
        ct.Generator("3")  # type: ignore[arg-type]
