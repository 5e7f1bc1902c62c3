"""vmap against a plain Python loop over the elements, whose streams are written out here."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest

import catenc as ct
from catenc._generator import Cipher

MASK = 2**32 - 1


def threefry(key: int, counter: int) -> tuple[int, int]:
    """Threefry2x32-20, from the paper of Salmon and others."""
    keys = [key & MASK, key >> 32, (key & MASK) ^ (key >> 32) ^ 0x1BD11BDA]
    a, b = (counter + keys[0]) & MASK, ((counter >> 32) + keys[1]) & MASK
    for turn in range(20):
        r = (13, 15, 26, 6, 17, 29, 16, 24)[turn % 8]
        a = (a + b) & MASK
        b = ((b << r | b >> (32 - r)) & MASK) ^ a
        if turn % 4 == 3:
            n = turn // 4 + 1
            a, b = (a + keys[n % 3]) & MASK, (b + keys[(n + 1) % 3] + n) & MASK
    return a, b


class Stream:
    """The stream of docs/vmap.md, with the samplers that the programs below use."""

    def __init__(self, words: list[int], index: int) -> None:
        self.key = (words[0] + (words[1] << 32) + index * 0x9E3779B97F4A7C15) % 2**64
        self.first = words[2] + (words[3] << 32)
        self.position = 0

    def word(self) -> int:
        self.position += 1
        block, place = divmod(self.position - 1, 2)
        return threefry(self.key, (self.first + block) % 2**64)[place]

    def rand(self, *shape: int, dtype: Any = np.float32) -> Any:
        if shape:
            values = [self.rand(dtype=dtype) for _ in range(np.prod(shape))]
            return np.array(values).reshape(shape)
        if dtype is np.float32:
            return np.float32((self.word() >> 8) / 2**24)
        return np.float64((self.word() + (self.word() << 32) >> 11) / 2**53)

    def randint(self, low: int, high: int) -> int:
        return low + ((self.word() + (self.word() << 32)) * (high - low) >> 64)


def in_python(text: str, n: int, words: list[int]) -> Any:
    """Runs the text as Python. The first vmap takes `words`."""
    streams: list[Stream] = []

    def vmap(f: Callable[..., Any], size: int | None = None) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            own = [streams[-1].word() for _ in range(4)] if streams else words
            rows = []
            for k in range(size or next(len(x) for x in arguments if np.ndim(x))):
                streams.append(Stream(own, k))
                rows.append(f(*(x[k].copy() if np.ndim(x) else x for x in arguments)))
                streams.pop()
            if isinstance(rows[0], tuple):
                return tuple(map(np.array, zip(*rows, strict=True)))
            return np.array(rows)

        return run

    names = "arange", "array", "argsort", "bincount", "cumsum", "searchsorted", "sort", "sum"
    scope: dict[str, Any] = {name: getattr(np, name) for name in names} | {
        "vmap": vmap,
        "f32": np.float32,
        "f64": np.float64,
        "i64": np.int64,
        "zeros": lambda shape, dtype=np.float32: np.zeros(shape, dtype),
        "rand": lambda *shape, **options: streams[-1].rand(*shape, **options),
        "randint": lambda low, high: streams[-1].randint(low, high),
    }
    exec(text, scope)
    return scope["main"](n)


PROGRAMS = {
    "one word a step": """
def f(limit):
    x = steps = 0
    while abs(x) < limit:
        x += 1 if rand() < 0.5 else -1
        steps += 1
    return steps, x, rand()
def main(n): return vmap(f, n)(4)
""",
    "draws under branches": """
def f():
    total = rand()
    while rand() < 0.9:
        if rand() < 0.5:
            total += rand()
        elif rand() < 0.5:
            total -= f32(rand(dtype=f64))
        if total > 1:
            total *= rand()
    return total, rand(2)
def main(n): return vmap(f, n)()
""",
    "break, continue and return": """
def f(most):
    total = f32(0)
    for t in range(most):
        u = rand()
        if u < 0.1:
            break
        if u < 0.3:
            continue
        if u > 0.95:
            return rand() - f32(t)
        total += rand()
    return total
def g(most): return f(most), rand()
def main(n): return vmap(g, n)(11)
""",
    "counts of its own, and a shared array": """
def main(n):
    table = arange(13) ** 2
    def f(first):
        total = f64(0)
        for j in range(first, 13):
            total += table[j] * rand(dtype=f64)
        for j in range(5):
            total += rand()
        return total, randint(0, 99)
    return vmap(f)(arange(n) % 16)
""",
    "an inner loop that would never end for an element that has stopped": """
def f(x):
    halvings = 0
    while x > 1:
        while x % 2 == 0:
            x = x // 2
            halvings += 1
        x = x - 1
        while rand() < 0.3:
            halvings += 100
    return halvings, rand()
def main(n): return vmap(f)(arange(n))
""",
    "a small vector of state": """
def main(n):
    change = array([[-1, 1, 0], [0, -1, 1], [1, 0, -1]])
    def f(x):
        events = 0
        while x[2] < 3:
            x += change[searchsorted(cumsum(x), randint(0, 4) + 1)]
            events += sum(rand(3) < 0.5)
        return x, events, argsort(rand(4))
    return vmap(f)(zeros((n, 3), dtype=i64) + array([3, 1, 0]))
""",
    "a long array of state, and a long sort": """
def f():
    path = zeros(40)
    t = 0
    while t < 40 and rand() < 0.7:
        path[t] = sort(rand(33))[2]
        t += 1
    return path, bincount(i64(rand(9) * 4), minlength=4)
def main(n): return vmap(f, n)()
""",
    "a grid that each element reads and writes": """
def f():
    seen = zeros((35, 34), dtype=i64)
    x = y = 17
    while seen[x, y] == 0 and 0 < x < 33 and 0 < y < 33:
        seen[x, y] = x + y
        if rand() < 0.5:
            x += 2 * randint(0, 2) - 1
        else:
            y += 2 * randint(0, 2) - 1
            seen[0, y] += 1
    return sum(seen, axis=0), x
def main(n): return vmap(f, n)()
""",
    "nested, and in a loop of its own": """
def trials(p):
    k = 0
    while rand() < p:
        k += 1
    return k
def f(limit):
    total = 0
    while total < limit:
        total += sum(vmap(trials)(array([0.25, 0.5]))) + 1
    return total, vmap(trials, 3)(0.75)
def main(n): return vmap(f)(arange(n) % 5)
""",
}


def first_words(generator: ct.Generator) -> list[int]:
    return [int(word) for word in ct.compile("bits(4, u32)")(generator=generator)]


@pytest.mark.parametrize("backend", ["interp", "llvm"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_each_element_does_what_python_does_with_its_stream(name: str, backend: Any) -> None:
    expected = in_python(PROGRAMS[name], 150, first_words(ct.Generator(9)))
    found = ct.compile(PROGRAMS[name], backend=backend)(150, generator=ct.Generator(9))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("cipher", "blocks", "digest"),
    [
        ("threefry", 2, "88c2e3dfb329068b"),
        ("philox", 1, "a2be9749a62d1d31"),
        ("ars", 1, "65341e493d202ce5"),
    ],
)
def test_the_streams_are_frozen_and_the_generator_advances_by_four_words(
    cipher: Cipher, blocks: int, digest: str
) -> None:
    generator = ct.Generator(2**40 + 7, cipher)
    found = ct.compile("def f(): return bits(5, u32)\nvmap(f, n)()")(100, generator=generator)
    assert generator.counter == blocks
    words = first_words(ct.Generator(2**40 + 7, cipher))
    streams = [Stream(words, k) for k in range(100)]
    assert found.tolist() == [[stream.word() for _ in range(5)] for stream in streams]
    assert hashlib.sha256(found.astype("<u4").tobytes()).hexdigest()[:16] == digest


def test_a_jitted_function_gives_the_bits_of_the_language() -> None:
    def passage(limit: Any) -> Any:
        def step(x: Any, steps: Any) -> Any:
            return x + ct.branch(ct.rand() < 0.5, lambda: 1, lambda: -1), steps + 1

        x, steps = ct.while_loop(lambda x, _: abs(x) < limit, step, 0, 0)
        return steps, x, ct.rand()

    program = ct.jit(lambda n: ct.vmap(passage, size=n)(4))
    expected = ct.compile(PROGRAMS["one word a step"])(200, generator=ct.Generator(1))
    for ours, theirs in zip(program(200, generator=ct.Generator(1)), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_python_passes_arrays_in_tuples_and_by_name_and_returns_dicts() -> None:
    class Pair(NamedTuple):
        low: Any
        high: Any

    shared = np.array([10.0, 20.0, 30.0])

    def f(pair: Pair, scale: int, *, index: Any, how: str) -> Any:
        assert (scale, how) == (2, "twice")
        return {"sum": (pair.low + pair.high) * scale, "picked": ct.array(shared)[index]}

    @ct.jit
    def program(low: Any, high: Any) -> Any:
        return ct.vmap(f)(Pair(low, high), 2, index=[2, 0], how="twice")

    results = program(np.array([1.0, 2.0]), np.array([[1.0, 2.0], [3.0, 4.0]]))
    assert results["sum"].tolist() == [[4, 6], [10, 12]]
    assert results["picked"].tolist() == [30, 10]


def test_python_refuses_state_that_the_elements_would_share() -> None:
    @ct.jit
    def program(x: Any) -> Any:
        total = 0

        def f(item: Any) -> Any:
            nonlocal total
            total += 1
            return item + total

        return ct.vmap(f)(x)

    with pytest.raises(ct.Error, match="total"):
        program(np.zeros(3))


def test_python_refuses_vmap_outside_a_trace_and_what_is_no_function() -> None:
    with pytest.raises(ct.Error, match=r"catenc\.jit"):
        ct.vmap(lambda x: x)(np.zeros(3))
    with pytest.raises(TypeError, match="must be a function"):
        ct.vmap(3)  # type: ignore[arg-type]
