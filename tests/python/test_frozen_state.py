"""Python's own state, changed in a body that runs only to be traced.

Each case is the text of a function of `n`, in which a line that ends in `#!` is the one at fault.
"""

import sys
import textwrap
import threading
import warnings
from typing import Any

import pytest

import catenc as ct

PRELUDE = """
import contextlib, dataclasses, functools, itertools, types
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
    "a count that is used on the loop's own line": """
        state = {"count": 0}
        def step(t, x):
            state["count"] += 1; return x + 1 #!
        return ct.loop(n, step, 0) / state["count"]
    """,
    "a count that is used on the line that calls the loop's function": """
        state = types.SimpleNamespace(count=0)
        def step(t, x):
            state.count += 1 #!
            return x + 1
        def run():
            return ct.loop(n, step, 0)
        return run() / state.count
    """,
    "an element far into a large array": """
        rates = np.ones(1_000_000)
        def step(t, x):
            rates[500_000] *= 0.9 #!
            return x + rates[500_000]
        return ct.loop(n, step, ct.f64(0))
    """,
    "a long list that grows": """
        seen = [0] * 100_000
        def step(t, x):
            seen.append(0) #!
            return x + len(seen)
        return ct.loop(n, step, 0)
    """,
    "a list that grows by an operator": """
        seen = []
        def step(t, x):
            alias = seen
            alias += [0] #!
            return x + len(seen)
        return ct.loop(n, step, 0)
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
    "a flag that turns at each step": """
        up = True
        def step(t, x):
            nonlocal up
            up = not up #!
            return x + ct.f64(1 if up else 2)
        return ct.loop(n, step, 0)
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
    "a list whose length is used on the loop's own line": """
        steps = []
        def step(t, x):
            steps.append(1) #!
            return x + 1
        return ct.loop(n, step, 0) / len(steps)
    """,
    "a list of tensors whose length is used afterwards": """
        path = []
        def step(t, x):
            path.append(x) #!
            return x + 1
        total = ct.loop(n, step, ct.zeros(2))
        return total / len(path)
    """,
    "a list that a side appends to": """
        fees = []
        def side():
            fees.append(5) #!
            return n
        return ct.branch(n > 5, side, lambda: n) + sum(fees)
    """,
    "a default that only a side gives": """
        fee = None
        def side():
            nonlocal fee
            if fee is None: fee = 5 #!
        ct.branch(n > 5, side, lambda: None)
        return n + (fee or 0)
    """,
    "an item that only a side adds": """
        fees = {}
        def side():
            fees["late"] = 5 #!
        ct.branch(n > 5, side, lambda: None)
        return n + fees.get("late", 0)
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
    "the stages of a step": """
        k, buffer, names = [None] * 2, [], {"one": 1}
        def step(t, x):
            k[0] = x * 2
            k[1] = k[0] - x
            buffer.clear()
            buffer.append((k[1], np.ones(2)))
            names.update(x=buffer[0][0])
            return (lambda x, one: x + one)(**names)
        return ct.loop(n, step, 0) * 2 - ct.loop(n, step, 0)
    """,
    "changes that are undone": """
        stack, state = [1], types.SimpleNamespace(scale=1)
        @contextlib.contextmanager
        def scaled(scale):
            old, state.scale = state.scale, scale
            yield
            state.scale = old
        def step(t, x):
            stack.append(3)
            with scaled(2):
                y = x + stack[-1] - state.scale
            stack.pop()
            return y
        x = ct.branch(n > 1, lambda: ct.loop(n, step, 0), lambda: step(0, n))
        return x * stack[-1] * state.scale
    """,
    "a setting that each body makes for itself": """
        state = types.SimpleNamespace()
        def advance(x, dt):
            state.dt = dt
            return x + state.dt
        x = ct.loop(n, lambda t, x: advance(x, 1), 0) - ct.loop(n, lambda t, x: advance(x, 1), 0)
        return advance(ct.branch(n > 1, lambda: advance(x, 1), lambda: advance(x, 2)), 2)
    """,
    "counts that each step starts anew": """
        count, state, tally = 0, types.SimpleNamespace(count=0), {"count": 0}
        def step(t, x):
            nonlocal count
            count = 0
            state.count = 0
            tally["count"] = 0
            for _ in range(3):
                x = x + 9
                count += 1
                state.count += 1
                tally["count"] += 1
            return x
        x = ct.loop(n, step, 0)
        return x // count // state.count // tally["count"]
    """,
    "a memo": """
        memo = {}
        def fibonacci(k):
            if k not in memo: memo[k] = k if k < 2 else fibonacci(k - 1) + fibonacci(k - 2)
            return memo[k]
        x = ct.loop(n, lambda t, x: x + fibonacci(5), 0) // fibonacci(5)
        x = ct.branch(n > 1, lambda: x + fibonacci(7), lambda: x) - fibonacci(7)
        return x * memo[7] // 13
    """,
    "a log that the loop's line reads before the loop": """
        log = []
        def step(t, x):
            log.append(1)
            return x + 1
        return ct.loop(n, step, len(log))
    """,
    "a row of an array too large to copy": """
        rows, out = np.broadcast_to(np.ones(4), (10**10, 4)), [None]
        rows.flags.writeable = True
        def step(t, x):
            x += rows[7]
            out[0] = rows[7]
            return x
        return ct.loop(n, step, ct.zeros(4, ct.f64))[0]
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


def test_another_threads_writes_to_a_closure_are_kept() -> None:
    count, stop, made_in_all = 0, threading.Event(), []

    def work() -> None:
        nonlocal count
        own = 0
        while not stop.is_set():
            count, own = count + 1, own + 1
        made_in_all.append(own)

    def main(n: Any) -> Any:
        for _ in range(16):
            n = n + (count < 0)
        return n

    worker, interval = threading.Thread(target=work), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    worker.start()
    try:
        for _ in range(20):
            ct.jit(main, backend="interp")(1)
    finally:
        stop.set()
        worker.join()
        sys.setswitchinterval(interval)
    assert [count] == made_in_all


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
