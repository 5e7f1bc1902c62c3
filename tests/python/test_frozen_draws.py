"""Other libraries' generators draw only while a function is traced, and a warning says where.

Each case is a module's text, whose lines that end in `#!` must be warned of, and no others.
"""

import bdb
import random
import sys
import textwrap
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import python

import catenc as ct

PRELUDE = """
import copy, functools, random, secrets
import numpy as np
import catenc as ct
rng, legacy, own = np.random.default_rng(1), np.random.RandomState(1), random.Random(1)
"""


def warned_lines(text: str) -> tuple[list[int], list[int]]:
    """The lines that calling the text's `main(n)` warns of, and those that it marks."""
    source = PRELUDE + textwrap.dedent(text)
    names: dict[str, Any] = {"__name__": "model"}
    exec(compile(source, "/project/model.py", "exec"), names)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ct.jit(names["main"], backend="interp")(3)
    for each in caught:
        assert (each.category, each.filename) == (RuntimeWarning, "/project/model.py")
        assert str(each.message).startswith(f"model.py:{each.lineno} draws")
    marked = [k + 1 for k, line in enumerate(source.splitlines()) if line.endswith("#!")]
    return sorted(each.lineno for each in caught), marked


@pytest.mark.parametrize(
    "draw",
    [
        "rng.laplace(0, 1, 3)",
        "legacy.normal()",
        "np.random.normal()",
        "int(rng.bit_generator.random_raw())",
        "rng.spawn(1)[0].normal()",
        "np.random.default_rng().normal()",
        "np.random.default_rng(None).normal()",
        "np.random.default_rng(rng).normal()",
        "np.random.RandomState().normal()",
        "np.random.Generator(np.random.PCG64()).normal()",
        "[rng.random() for _ in range(3)]",
        "list(map(rng.normal, (0, 1, 2)))",
        "getattr(np.random, 'normal')()",
        "random.random()",
        "own.gauss(0, 1)",
        "random.Random().random()",
        "secrets.randbelow(10)",
    ],
)
def test_a_draw_is_warned_of(draw: str) -> None:
    found, marked = warned_lines(
        f"def main(n):\n  x = ct.randn(n)\n  y = {draw} #!\n  return x + y"
    )
    assert found == marked


CASES = {
    "closure, default and alias": """
        from numpy.random import normal
        half_made = functools.partial(rng.normal, 0)
        def make(inner):
            def main(n, unused=None):
                a = inner.normal() #!
                b = normal() #!
                return a + b + half_made(1) #!
            return main
        main = make(np.random.default_rng(2))
    """,
    "attributes, slots and properties": """
        class Slotted:
            __slots__ = ("rng",)
        class Model:
            shared, unbound = np.random.default_rng(2), staticmethod(rng.normal)
            def __init__(self):
                self.part, self._hidden, self.scale = Slotted(), np.random.default_rng(3), 2
                self.part.rng = np.random.default_rng(4)
            @property
            def hidden(self):
                return self._hidden
            def __call__(self, n):
                a = self.part.rng.normal() #!
                b = self.scale * n
                b += self.unbound() #!
                c = self.hidden.normal() #!
                return a + b + c + self.shared.normal() #!
        main = Model()
    """,
    "containers and caches": """
        many = [np.random.default_rng(k) for k in range(100)]
        named = {"noise": {"price": rng}}
        cached = functools.cache(lambda: np.random.default_rng(5))
        def main(n):
            k = 90
            a = many[k].normal() #!
            b = named["noise"]["price"].normal() #!
            c = cached()
            return a + b + c.normal() #!
    """,
    "helpers, whose line it is": """
        def noise(generator):
            return generator.normal() #!
        def stream():
            while True:
                yield legacy.normal() #!
        def main(n):
            return noise(rng) + next(stream())
    """,
    "only the line that ran": """
        def main(n):
            if rng is None:
                return rng.normal()
            return (rng
                .uniform()) #!
    """,
    "the second of a pair of normals": """
        legacy.normal(), own.gauss(0, 1)
        def main(n):
            a = legacy.normal() #!
            return a + own.gauss(0, 1) #!
    """,
    "bodies": """
        def main(n):
            x = ct.loop(n, lambda t, x: x + rng.normal(), 0.0) #!
            x = ct.while_loop(lambda x: x < -9 - own.random(), lambda x: x + 1, x) #!
            return ct.branch(n > 1, lambda: x, lambda: x * np.random.rand()) #!
    """,
    "made inside without a seed": """
        def main(n):
            a, b, c = np.random.default_rng(), np.random.RandomState(), random.Random()
            unused = np.random.default_rng()
            x = a.normal() #!
            x += b.normal() #!
            x += c.random() #!
            np.random.seed()
            return x + np.random.normal() #!
    """,
    "made inside from a seed": """
        class Model:
            def __init__(self, seed):
                self.rng, self.itself = np.random.default_rng(seed), self
        def main(n):
            a, b, c = np.random.default_rng(0), np.random.RandomState(0), random.Random(0)
            x = a.normal() + b.normal() + c.random() + Model(1).rng.normal()
            x += np.random.default_rng(0).normal() + np.random.RandomState(0).normal()
            x += copy.deepcopy(rng).normal() + a.spawn(1)[0].normal()
            jumped = np.random.Generator(np.random.PCG64(0).jumped())
            keyed = np.random.Generator(np.random.Philox(key=1))
            x += jumped.normal() + keyed.normal()
            return ct.branch(n > 1, lambda: x + a.normal(), lambda: 0.0)
    """,
    "seeded inside": """
        def main(n):
            x = np.random.normal() #!
            np.random.seed(0)
            random.seed(0)
            later = random.Random()
            later.seed(0)
            return x + np.random.normal() + random.random() + later.random()
    """,
    "seeded inside, but outside the loop": """
        def main(n):
            inner = np.random.default_rng(0)
            np.random.seed(0)
            for _ in range(100):
                inner.normal()
            def step(t, x):
                fresh = np.random.default_rng(1)
                x = x + fresh.normal()
                x = x + np.random.normal() #!
                return x + inner.normal() #!
            return ct.loop(n, step, 0.0)
    """,
}


@pytest.mark.parametrize("text", CASES.values(), ids=list(CASES))
def test_exactly_the_frozen_draws_are_warned_of(text: str) -> None:
    found, marked = warned_lines(text)
    assert found == marked


def test_scipys_draws_are_laid_at_the_users_line() -> None:
    pytest.importorskip("scipy.stats")
    found, marked = warned_lines("""
        from scipy import stats
        def main(n):
            x = stats.norm.rvs(size=3) #!
            x = x + stats.gamma(2).rvs(random_state=rng) #!
            x = x + stats.multivariate_normal([0, 0, 0]).rvs() #!
            return x + stats.norm.rvs(random_state=0) + stats.norm.ppf(0.3)
    """)
    assert found == marked


def test_pytorchs_draws_are_warned_of() -> None:
    pytest.importorskip("torch")
    found, marked = warned_lines("""
        import torch
        from torch import rand
        outer, layer = torch.Generator(), torch.nn.Dropout()
        def main(n):
            x = ct.randn(3) + torch.ones(3)
            x = x + torch.randn(3) #!
            x = x + rand(3, generator=outer) #!
            x = x + torch.empty(3).normal_() #!
            x = x + layer(torch.ones(3)) #!
            x = x + layer.eval()(torch.ones(3))
            inner = torch.Generator().manual_seed(0)
            x = x + torch.randn(3, generator=inner)
            inner.seed()
            x = x + torch.randn(3, generator=inner) #!
            torch.manual_seed(0)
            return x + torch.randn(3)
    """)
    assert found == marked


def test_a_function_that_has_run_often_is_no_longer_followed() -> None:
    followed = []

    def helper() -> None:
        followed.append(sys._getframe().f_trace is not None)

    def main() -> None:
        for _ in range(1000):
            helper()

    before = sys.gettrace()
    sys.settrace(None)
    try:
        ct.jit(main)()
    finally:
        sys.settrace(before)
    assert followed == [True] * 64 + [False] * 936


def test_a_draw_is_found_after_long_work_in_python() -> None:
    found, marked = warned_lines("""
        def source():
            return rng
        def main(n):
            for k in (k for k in range(1000)):
                source()
            n = n + sum(k for k in range(1000))
            return n + source().normal() #!
    """)
    assert found == marked


def test_a_static_argument_is_watched_and_only_a_trace_warns() -> None:
    program = ct.jit(lambda x, rng: x + rng.normal(), static="rng")
    rng = np.random.default_rng(0)
    with pytest.warns(RuntimeWarning, match="catenc.normal"):
        first = program(0.0, rng)
    with warnings.catch_warnings(action="error"):
        assert program(0.0, rng) == first


@pytest.mark.filterwarnings("error")
def test_another_threads_draws_are_not_the_functions() -> None:
    rng = np.random.default_rng(0)
    other: Any = threading.Thread(
        target=lambda: (rng.normal(), np.random.normal(), random.random())
    )

    def main(n: Any) -> Any:
        return ct.randn(n), other.start() or other.join() or np.random.default_rng(0).normal()

    assert ct.jit(main)(2)[0].shape == (2,)


def test_loading_numpys_generators_is_no_draw_and_nothing_loads_pytorch() -> None:
    script = """
        import sys, numpy as np
        print("numpy.random" in sys.modules)
        ct.jit(lambda: np.random.default_rng(0).normal())()
        print("torch" in sys.modules)
    """
    assert python(script, PYTHONWARNINGS="error").split() == ["False", "False"]


def test_a_draw_is_found_on_the_line_that_loads_numpys_generators() -> None:
    script = """
        import warnings, numpy as np
        with warnings.catch_warnings(record=True) as caught:
            ct.jit(lambda: np.random.normal())()
        print([each.lineno for each in caught])
    """
    assert python(script) == "[5]"


@pytest.mark.parametrize("entry", ["None", "types.ModuleType('torch')"])
def test_a_pytorch_that_is_blocked_or_half_imported_is_left_alone(entry: str) -> None:
    script = f"""
        import sys, types
        torch = sys.modules["torch"] = {entry}
        print(ct.jit(lambda: (torch, ct.rand(3))[1])().shape, ct.Generator(1).rand(2).shape)
    """
    assert python(script) == "(3,) (2,)"


def noisy(x: Any) -> Any:
    y = x + 1
    return y + np.random.normal()


def test_a_hook_that_was_set_sees_the_lines_and_is_put_back() -> None:
    lines = []

    def hook(frame: Any, event: str, value: Any) -> Any:
        if frame.f_code is noisy.__code__ and event == "line":
            lines.append(frame.f_lineno - noisy.__code__.co_firstlineno)
        return hook

    before = sys.gettrace()
    sys.settrace(hook)
    try:
        with pytest.warns(RuntimeWarning, match="draws"):
            ct.jit(noisy)(1)
        with pytest.raises(ZeroDivisionError):
            ct.jit(lambda: 1 // 0)()
        after = sys.gettrace()
    finally:
        sys.settrace(before)
    assert (after, lines) == (hook, [1, 2])


def test_a_debugger_stops_in_the_function_and_then_leaves() -> None:
    seen = []

    class Debugger(bdb.Bdb):
        def user_line(self, frame: Any) -> None:
            if frame.f_code is noisy.__code__:
                seen.append(sorted(frame.f_locals))
                self.clear_all_breaks()
            self.set_continue()

    debugger, before = Debugger(), sys.gettrace()
    debugger.set_break(__file__, noisy.__code__.co_firstlineno + 2)
    try:
        with pytest.warns(RuntimeWarning, match="draws"):
            after = debugger.runcall(lambda: (ct.jit(noisy)(1), sys.gettrace())[1])
    finally:
        sys.settrace(before)
    assert (seen, after) == ([["x", "y"]], None)


def test_coverage_is_measured_in_and_after_a_trace(tmp_path: Path) -> None:
    pytest.importorskip("coverage")
    (tmp_path / "model.py").write_text(
        "import catenc as ct, random\n"
        "def main(x):\n"
        "    return x + random.random()\n"
        "ct.jit(main)(1)\n"
        "done = True\n"
    )
    script = f"""
        import coverage, runpy, warnings
        measured = coverage.Coverage(data_file=None)
        with warnings.catch_warnings(record=True) as caught, measured.collect():
            runpy.run_path({str(tmp_path / "model.py")!r})
        print(sorted(measured.get_data().lines({str(tmp_path / "model.py")!r})))
        print([each.lineno for each in caught])
    """
    assert python(script).splitlines() == ["[1, 2, 3, 4, 5]", "[3]"]
