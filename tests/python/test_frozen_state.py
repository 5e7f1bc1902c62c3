"""Python's own state, changed in a body that runs only to be traced.

Each case is the text of a function of `n`, in which a line that ends in `#!` is the one at fault.
"""

import textwrap
import warnings
from typing import Any

import pytest

import catenc as ct

PRELUDE = """
import dataclasses, functools, itertools, types
import numpy as np
import catenc as ct
shared = 0
def main(n):
"""


def made(text: str) -> tuple[ct.Program, list[int]]:
    source = PRELUDE + textwrap.indent(textwrap.dedent(text), "    ")
    names: dict[str, Any] = {"__name__": "model"}
    exec(compile(source, "model.py", "exec"), names)
    marked = [k + 1 for k, line in enumerate(source.splitlines()) if line.endswith("#!")]
    return ct.jit(names["main"], backend="interp"), marked


def cases(table: dict[str, Any]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("case", table.values(), ids=list(table))


WRONG = {
    "nonlocal": """
        level = 0
        def step(t, x):
            nonlocal level; level = level + 1 #!
            return x + level
        return ct.loop(n, step, 0)
    """,
    "global, used before it is changed": """
        def step(t, x):
            global shared
            rate = 0.5 * shared
            shared += 1 #!
            return x + rate * ct.randn()
        return ct.loop(n, step, 0.0)
    """,
    "in a helper": """
        def counter():
            count = 0
            def bump():
                nonlocal count
                return (count := count + 1) #!
            return bump
        bump = counter()
        return ct.while_loop(lambda x: x < n, lambda x: x + bump(), 0)
    """,
    "on one line with its use": """
        level = 0
        def step(t, x):
            nonlocal level; level += 1; return x + level #!
        return ct.loop(n, step, 0)
    """,
    "a flag": """
        first = True
        def step(t, x):
            nonlocal first
            y = x + 1 if first else x - 1
            first = False #!
            return y
        return ct.loop(n, step, 0)
    """,
    "in the condition": """
        limit = 10
        def test(x):
            nonlocal limit
            limit -= 1 #!
            return x < limit
        return ct.while_loop(test, lambda x: x + 1, n)
    """,
    "a condition that would never turn": """
        count = 0
        def step(x):
            nonlocal count
            count += 1 #!
            return x + 1
        return ct.while_loop(lambda x: count < 100, step, n)
    """,
    "a tensor": """
        level = ct.zeros(2)
        def step(t, x):
            nonlocal level
            level = level + 1 #!
            return x + level
        return ct.loop(n, step, ct.zeros(2))
    """,
    "a tensor, in a body that draws": """
        total = 0.0
        def step(t):
            nonlocal total
            total = total + ct.randn() #!
        ct.loop(n, step)
        return total
    """,
    "a count that is used afterwards": """
        count = 0
        def step(t):
            nonlocal count
            count += 1 #!
        ct.loop(n, step)
        return n + count
    """,
    "in an inner loop": """
        level = 0
        def inner(t):
            nonlocal level
            level += 1 #!
        def outer(t, x):
            x = x + level
            ct.loop(n, inner)
            return x
        return ct.loop(n, outer, 0)
    """,
    "an attribute": """
        state = types.SimpleNamespace(rate=1.0)
        def step(t, x):
            state.rate *= 0.9 #!
            return x + state.rate
        return ct.loop(n, step, 0.0)
    """,
    "an item of a dict": """
        state = {"rate": 1.0}
        def step(t, x):
            state["rate"] *= 0.9 #!
            return x + state["rate"]
        return ct.loop(n, step, 0.0)
    """,
    "an element of an array": """
        rates = np.ones(2)
        def step(t, x):
            rates[0] *= 0.9 #!
            return x + rates
        return ct.loop(n, step, ct.zeros(2, ct.f64))
    """,
    "a list of the steps": """
        path = []
        def step(t, x):
            path.append(x + 1) #!
            return x
        ct.loop(n, step, ct.zeros(2))
        return ct.stack(path)
    """,
    "a list that is used up": """
        rates = [1, 2, 3]
        return ct.loop(n, lambda t, x: x + rates.pop(), 0) #!
    """,
    "an iterator": """
        rates = itertools.count()
        return ct.loop(n, lambda t, x: x + next(rates), 0) #!
    """,
    "a tensor from a side of a branch": """
        y = ct.zeros(2)
        def side():
            nonlocal y
            y = y + 1 #!
        ct.branch(n > 5, side, lambda: None)
        return y
    """,
}


@cases(WRONG)
def test_a_result_that_would_be_wrong_is_refused_at_the_line(case: str) -> None:
    program, (line,) = made(case)
    with pytest.raises(ct.Error, match=rf"^model\.py:{line}:.*carry the value") as caught:
        program(3)
    assert caught.value.line == line


DOUBTFUL = {
    "a change that shows only at a later step": """
        count = 0
        def step(t, x):
            nonlocal count
            count += 1 #!
            return x * 2 if count == 50 else x
        return ct.loop(n, step, 1)
    """,
    "tensors that change places": """
        a, b = ct.zeros(2), ct.ones(2)
        def step(t, x):
            nonlocal a, b
            a, b = b, a #!
            return x + a
        return ct.loop(n, step, ct.zeros(2))
    """,
    "a list whose length is used afterwards": """
        steps = []
        def step(t):
            steps.append(0) #!
        ct.loop(n, step)
        return len(steps)
    """,
    "a number from a side of a branch": """
        scale = 1
        def side():
            nonlocal scale
            scale = 2 #!
        ct.branch(n > 5, side, lambda: None)
        return n * scale
    """,
    "one side seen by the other": """
        state = {"scale": 1}
        def side():
            state["scale"] = 2 #!
            return n
        return ct.branch(n > 5, side, lambda: n * state["scale"])
    """,
}


@cases(DOUBTFUL)
def test_a_result_that_may_be_wrong_is_warned_of(case: str) -> None:
    program, marked = made(case)
    with pytest.warns(RuntimeWarning, match="carry the value") as caught:
        program(3)
    assert [(each.filename, each.lineno) for each in caught] == [("model.py", *marked)]


RIGHT = {
    "counters of traces": """
        count, shapes, stats = 0, [], types.SimpleNamespace(calls=0, scale=1)
        tally = {"calls": 0, "scale": 1}
        def step(t, x):
            global shared
            nonlocal count
            count += 1
            shared = shared + 1
            shapes.append(x.ndim)
            stats.calls += 1
            tally["calls"] += 1
            return x + stats.scale * tally["scale"]
        x = ct.branch(n > 1, lambda: ct.loop(n, step, 0), lambda: ct.loop(n, step, 0))
        count += 1
        return x
    """,
    "counters that share a line with the result": """
        count, traces = 0, []
        def step(t, x):
            nonlocal count; count += 1; return x + 1
        x = ct.loop(n, step, 0)
        return ct.loop(n, lambda t, x: traces.append(t) or x, x)
    """,
    "temporaries": """
        @dataclasses.dataclass
        class Sum:
            value: object = 0
        def step(t, x):
            terms, total, count = [], Sum(), 0
            total.itself = total
            def bump():
                nonlocal count
                count += 1
            for k in range(2):
                bump()
                terms.append(x * k)
                total.value += terms[-1]
            return total.value + count - 1
        return ct.loop(n, step, 0)
    """,
    "a scratch variable": """
        scratch = None
        def step(t, x):
            nonlocal scratch
            scratch = x + 1
            return scratch
        x = ct.loop(n, step, 0)
        scratch = 1
        return x * scratch
    """,
    "caches": """
        one, table = None, {}
        def get(key):
            nonlocal one
            if one is None:
                one = 1
            if key not in table:
                table[key] = one
            return table[key]
        x = ct.loop(n, lambda t, x: x + get("a"), 0)
        return ct.branch(n > 1, lambda: x * get("b"), lambda: x) * get("a") * get("b")
    """,
    "a write in place, which the loop carries": """
        total = ct.zeros(2)
        def step(t):
            nonlocal total
            total += 1
            ct.check(total[0] > 0, "it has grown")
        ct.loop(n, step)
        return total[0]
    """,
    "a loop of one step": """
        level = 2
        def step(t, x):
            nonlocal level
            level += 1
            return x
        return ct.loop(1, step, n)
    """,
    "a branch that the trace decides": """
        scale = 0
        def side():
            nonlocal scale
            scale = 1
        ct.branch(True, side, lambda: None)
        return n * scale
    """,
}


@cases(RIGHT)
def test_state_that_cannot_change_the_result_is_left_alone(case: str) -> None:
    with warnings.catch_warnings(action="error"):
        assert made(case)[0](3) == 3


def test_the_run_that_settles_a_doubt_leaves_no_draw_or_write_behind() -> None:
    def walk(n: Any, doubtful: bool) -> Any:
        count, total = 0, ct.zeros(2)

        def step(x: Any) -> Any:
            nonlocal count
            count += doubtful
            total[0] += 1
            return x + ct.rand() if count < 100 else x

        return ct.while_loop(lambda x: x + ct.rand() < n, step, ct.f64(0)), total, ct.rand()

    mine, theirs = ct.Generator(1), ct.Generator(1)
    with pytest.warns(RuntimeWarning, match="'count' is rebound"):
        results = ct.jit(walk)(5, True, generator=mine)
    assert str(results) == str(ct.jit(walk)(5, False, generator=theirs))
    assert mine.counter == theirs.counter
