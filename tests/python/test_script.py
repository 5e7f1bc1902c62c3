"""How a script finds its functions and its generator, and what it refuses."""

# mypy: ignore-errors

import importlib.util
import itertools
import math
import pickle
import random
import runpy
import textwrap
import threading

import numpy as np
import pytest
import tutorial_programs
from support import SOURCE, assert_same, command, language, python

import catenc as ct

CASES = (
    runpy.run_path(str(SOURCE / "examples/numpy_programs.py"))["CASES"] + tutorial_programs.CASES
)
DEPEND_ON_DATA = {
    "percolation": "cannot pop from a list that a loop made",
    "stop_loss_premium": "size cannot depend",
}
SCALE = 2.0
WEIGHTS = np.array([1.0, 2.0])
GLOBAL_RNG = np.random.default_rng(5)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].__name__)
def test_an_ordinary_program_runs_unedited_and_meets_its_value(case):
    function, arguments, exact, tolerance = case
    generator = ct.Generator(1)
    if "rng" in function.__code__.co_varnames[: function.__code__.co_argcount]:
        arguments = arguments | {"rng": generator}
    if function.__name__ == "pi" or "seed" in arguments:
        generator = None
    if cause := DEPEND_ON_DATA.get(function.__name__):
        with pytest.raises(ct.Error, match=cause):
            ct.script(function)(**arguments)
        return
    result = ct.script(function)(**arguments, generator=generator)
    assert abs((result[0] if isinstance(result, tuple) else result) - exact) < tolerance


def normals(rng, n):
    return rng.normal(size=n)


def expected_normals(seed, n=3, dtype="f64"):
    return language(f"randn({n}, dtype={dtype})", seed)


def test_a_generator_of_catencs_is_the_calls():
    generator = ct.Generator(7)
    assert_same(ct.script(normals)(generator, 3), expected_normals(7))
    assert generator.counter == 3


def test_a_generator_of_numpys_gives_the_seed_and_advances_unless_the_call_fails():
    ours, twin = np.random.default_rng(3), np.random.default_rng(3)
    script = ct.script(normals)
    with pytest.raises(ct.Error, match="negative"):
        script(ours, -1)
    for _ in range(2):
        assert_same(script(ours, 3), expected_normals(int(twin.integers(2**64, dtype=np.uint64))))


def test_a_global_generator_counts_as_an_argument():
    script = ct.script(lambda: GLOBAL_RNG.random())
    assert script() != script()
    with pytest.raises(ct.Error, match="second generator"):
        script(generator=ct.Generator(0))


def test_a_seeded_generator_draws_the_same_at_every_call_and_leaves_the_callers_alone():
    @ct.script
    def seeded(seed):
        rng = np.random.default_rng(seed)
        return rng.standard_normal(3)

    generator = ct.Generator(1, counter=9)
    for seed in (42, 42, 43):
        assert_same(seeded(seed, generator=generator), expected_normals(seed))
    assert generator.counter == 9
    assert_same(seeded(None, generator=ct.Generator(7)), expected_normals(7))


def test_a_helper_that_seeds_itself_gives_common_random_numbers():
    def price(spot, seed):
        return spot * np.random.default_rng(seed).random(4)

    @ct.script
    def bumped(n):
        return price(2, 0) - price(1, 0), np.array([price(1, seed) for seed in range(n)])

    gap, rows = bumped(70)
    assert_same(gap, language("rand(4, dtype=f64)", 0))
    assert_same(rows[69], language("rand(4, dtype=f64)", 69))


def test_the_legacy_functions_draw_from_the_call_until_they_are_seeded():
    @ct.script
    def legacy(seed):
        before = np.random.randn(3)
        if seed > 0:
            np.random.seed(seed)
        return before, np.random.normal(size=3)

    generator = ct.Generator(7)
    assert_same(legacy(5, generator=generator), (expected_normals(7), expected_normals(5)))
    assert generator.counter == 3
    assert_same(np.concatenate(legacy(0, generator=ct.Generator(7))), expected_normals(7, 6))


def two_seeded():
    a, b = np.random.default_rng(0), np.random.default_rng(1)
    return a.random() + b.random()


def seeded_and_legacy():
    rng = np.random.default_rng(0)
    return rng.random() + np.random.rand()


def passed_and_seeded(rng=GLOBAL_RNG):
    return rng.random() + np.random.default_rng(0).random()


@pytest.mark.parametrize("function", [two_seeded, seeded_and_legacy, passed_and_seeded])
def test_a_second_generator_is_refused(function):
    with pytest.raises(ct.Error, match="second generator"):
        ct.script(function)()


def test_the_types_are_numpys_unless_the_option_says_f32():
    def made(rng):
        return rng.random(2), np.zeros(2), rng.integers(5, size=2), np.array([0.5]), rng.random()

    assert [each.dtype for each in ct.script(made)(ct.Generator(0))] == [
        "f8",
        "f8",
        "i8",
        "f8",
        "f8",
    ]
    narrow = ct.script(made, float="f32")(ct.Generator(0))
    assert [each.dtype for each in narrow] == ["f4", "f4", "i8", "f4", "f4"]
    assert type(narrow[-1]) is np.float32


def scaled_sum():
    return SCALE * WEIGHTS.sum()


def test_a_change_to_a_global_or_a_helper_is_seen(monkeypatch):
    script = ct.script(lambda: scaled_sum())
    assert script() == 6
    monkeypatch.setitem(globals(), "SCALE", 3)
    assert script() == 9
    monkeypatch.setitem(globals(), "WEIGHTS", np.zeros(3))
    WEIGHTS[1] = 5
    assert script() == 15
    monkeypatch.setitem(globals(), "scaled_sum", lambda: math.pi)
    assert script() == math.pi


def test_a_write_to_an_argument_is_a_write_to_the_array():
    @ct.script
    def floor_at_zero(x):
        x[x < 0] = 0

    x = np.array([1.0, -1.0])
    assert floor_at_zero(x) is None
    assert x.tolist() == [1, 0]


def test_vmap_works_in_a_script():
    def passage(rng, limit):
        x = steps = 0
        while True:
            x += 1 if rng.random() < 0.5 else -1
            steps += 1
            if abs(x) == limit:
                return steps, 0.1 * steps

    @ct.script
    def times(n):
        return ct.vmap(passage, size=n)(np.random.default_rng(0), 5)

    steps, tenths = times(20_000)
    assert abs(steps.mean() - 25) < 5 * 20 / math.sqrt(20_000)
    assert_same(tenths, 0.1 * steps)
    assert_same(times(10)[0], steps[:10])


def test_an_element_of_a_vmap_may_hold_none_and_its_own_lists():
    def last_above(row):
        best, seen = None, [0.0]
        for value in row:
            seen.append(value)
            if value > 1:
                best = value
        return -1 if best is None else best, seen

    best, seen = ct.script(lambda m: ct.vmap(last_above)(m))(np.array([[2.0, 3.0], [0.0, 1.0]]))
    assert (best.tolist(), seen.tolist()) == ([3, -1], [[0, 2, 3], [0, 0, 1]])

    def shared(m):
        everything = []
        return ct.vmap(lambda row: everything.append(row))(m)

    with pytest.raises(ct.Error, match="elements of a vmap share"):
        ct.script(shared)(np.ones((2, 2)))


def mean_above(rng, n, level=1.0):
    x = rng.normal(size=n)
    return {"mean": x[x > level].mean()}


def test_a_script_shards_pickles_and_takes_out():
    script = pickle.loads(pickle.dumps(ct.script(mean_above, threads=1)))
    whole = script(ct.Generator(3), 50_000)
    shards = script.shards(3, ct.Generator(3), 50_000)
    assert shards.combine([pickle.loads(pickle.dumps(each))() for each in shards]) == whole
    out = np.empty(3)
    assert ct.script(normals)(ct.Generator(7), 3, out=out) is out
    assert_same(out, expected_normals(7))


def test_a_script_is_inlined_in_a_jitted_function():
    @ct.script
    def first_above(x, level):
        for value in x:
            if value > level:
                return value
        return 0.0

    assert ct.jit(lambda x: 2 * first_above(x, 1))(np.array([0.5, 3.0, 2.0])) == 6


def test_a_small_stack_is_enough(tmp_path):
    deep = module_of(tmp_path, "def f(x):\n    return " + "(1 + " * 90 + "x" + ")" * 90)
    script, results = ct.script(deep.f), []
    threading.stack_size(128 << 10)
    try:
        thread = threading.Thread(target=lambda: results.append(script(0)))
        thread.start()
    finally:
        threading.stack_size(0)
    thread.join()
    assert results == [90]


def test_pythons_random_module_shuffles_and_chooses_from_lists():
    @ct.script
    def deal(trials):
        deck, pairs, moves = list(range(52)), 0, 0
        for _ in range(trials):
            random.shuffle(deck)
            pairs += deck[0] % 13 == deck[1] % 13
            moves += random.choice([(0, 1), (1, 0)])[0] + (random.choice(["a", "b"]) == "a")
        return pairs / trials, moves / trials, sorted(deck), random.sample(deck, 52)

    share, moves, deck, sample = deal(20_000, generator=ct.Generator(0))
    assert abs(share - 3 / 51) < 5 * math.sqrt(3 / 51 / 20_000)
    assert abs(moves - 1) < 5 * math.sqrt(0.5 / 20_000)
    assert deck == sorted(sample) == list(range(52)) != sample


def test_a_product_takes_one_list_or_tuple_as_one_sequence():
    def pairs(a, b):
        of_list = [10 * x + y for x, y in itertools.product([a, b], repeat=2)]
        return of_list, [x - y for x, y in itertools.product((0, 1), repeat=2)]

    assert ct.script(pairs, backend="interp")(1.0, 2.0) == pairs(1.0, 2.0)


def test_differences_take_ends_on_selections_and_complex_numbers():
    def gaps(x):
        chosen = np.diff(x[x > 0], prepend=0, append=20)
        turned = np.diff(x * (1 + 2j), prepend=3, append=1j)
        return (chosen**2).sum(), len(chosen), turned.real, turned.imag

    x = np.array([1.0, -2, 4, 8])
    np.testing.assert_equal(ct.script(gaps, backend="interp")(x), gaps(x))


def test_printing_gets_a_remark():
    def noisy(x):
        print(f"x is {x:.2f}", flush=True)
        return x

    with pytest.warns(RuntimeWarning, match="prints nothing"):
        assert ct.script(noisy)(2) == 2


def module_of(folder, text):
    path = folder / "model.py"
    path.write_text(text)
    spec = importlib.util.spec_from_file_location("model", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("body", "line", "says"),
    [
        ("return x[x > 0]", 1, r"x\[mask\].mean\(\)"),
        ("return np.unique(x)", 1, "depends on data"),
        ("return np.zeros((x > 0).sum())", 1, "largest size"),
        ("y = []\nwhile x[0] < 9:\n    x[0] += 1\n    y.append(1)\nreturn y", 2, "no bound"),
        ("return np.fft.fft(x)", 1, "does not have 'numpy.fft'"),
        ("return np.maen(x)", 1, "did you mean 'mean'"),
        ("return time.time()", 1, "outside this function"),
        ("SEEN.append(1)", 1, "that Python holds"),
        ("y = [1]\nz = y if x[0] > 0 else [2]\nz[0] = 3\nreturn y", 3, "another name"),
        ("if x[0] > 5:\n    y = 1\nreturn y", 3, "has no value"),
        ("y = None if x[0] > 0 else 1\nreturn y + 1", 2, "is None here"),
        ("if x[0] > 0:\n    raise ValueError('positive')\nreturn x", 2, "ValueError: positive"),
        ("return x[x > 1].sum() + x[x > 9].max()", 1, "selects none"),
        ("return (x[x > 1] + x[x < 2]).sum()", 1, "different masks"),
        ("y = []\nfor _ in x:\n    x += 1\n    y.append(x)\nreturn y", 3, r"x.copy\(\)"),
        ("y = [[0] for _ in x]\nfor r in [r for r in y if x[0]]:\n    r[0] = 1", 3, "a copy"),
        ("y = [[0] for _ in x]\ny[1:][0][0] = 1", 2, "a copy"),
        ("y = [[0] for _ in x]\ny.copy()[0][0] = 1", 2, "a copy"),
        (
            "y = [x, x + 1]\nfor i in range(len(x)):\n    y[i % 2] += 1\nreturn x",
            4,
            "from the list",
        ),
        ("r = [0]\ny = [r, [1]]\ny[int(x[0])][0] = 2\nreturn r", 4, "from the list"),
        ("y = []\nfor v in x:\n    y.append(-x if v > 1 else x)\n    x += 1", 4, "a copy"),
        ("y = z = [0]\nfor _ in x:\n    z[0] += 1\n    y = list(y)\nreturn y", 3, "another name"),
        ("return all([[0] for _ in x])", 1, "numbers or bools"),
        ("i = int(x[0])\nreturn x[i : i + 2]", 2, "must lie within its axis of 2, but is 1:3"),
        ("y = [[0] for _ in x]\ny[0].append(1)\nreturn y", 2, "an item of a list"),
        (
            "y = [1]\nfor i in range(len(x)):\n    y.append(i)\nfor v in y:\n    y.append(v)",
            4,
            "no bound",
        ),
        (
            "k = len(x)\nfor _ in x:\n    k = (6364136223846793005 * k + 1) % 7\nreturn k",
            3,
            "not fit",
        ),
        ("return sum(i**5 for i in range(1000 * len(x)))", 1, "not fit"),
        ("return e * x", 1, "unknown name 'e'"),
        ("return x[7]", 1, "index 7 is out of range"),
        ("try:\n    pass\nfinally:\n    pass", 1, "cannot be caught"),
    ],
)
def test_an_error_names_the_file_and_the_line(tmp_path, body, line, says):
    head = "import time\nimport numpy as np\nSEEN = []\ndef outer(x):\n    return f(x)\ndef f(x):\n"
    model = module_of(tmp_path, head + textwrap.indent(body, "    "))
    with pytest.raises(ct.Error, match=says) as caught:
        ct.script(model.outer)(np.array([1.0, 2.0]))
    assert str(caught.value).startswith(f"{tmp_path / 'model.py'}:{6 + line}:")


def test_names_are_normalised_as_python_does(tmp_path):
    text = "M = 2\ndef f(d):\n    return M * d['M']\n".replace("M", "\N{MICRO SIGN}")
    assert ct.script(module_of(tmp_path, text).f)({"\N{MICRO SIGN}": 3}) == 6


def test_a_source_that_is_lost_or_has_changed_is_refused(tmp_path):
    model = module_of(tmp_path, "def f():\n    return 1 + len([])\n")
    (tmp_path / "model.py").write_text("def f():\n    return 1 - len([])\n")
    with pytest.raises(ct.Error, match="has changed"):
        ct.script(model.f)
    assert "did not keep the source" in python(
        "try: ct.script(lambda: 1)\nexcept ct.Error as error: print(error)"
    )


def nested(depth, wrap):
    value = 1.0
    for _ in range(depth):
        value = wrap(value)
    return value


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: nested(30, lambda x: (x, x, *[None] * 1000)), "262144 items in all"),
        (lambda: dict.fromkeys(range(2**18 + 1)), "262144 items in all, and 'x'"),
        (lambda: ["a"] * (2**18 + 1), "262144 items in all, and 'x'"),
        (lambda: nested(40, lambda x: [x]), "nested more than 32 deep"),
    ],
)
def test_an_argument_past_a_limit_is_refused(make, says):
    with pytest.raises(ct.Error, match=says):
        ct.script(lambda x: x)(make())


def test_a_result_may_be_nested_as_deep_as_an_argument():
    value = nested(32, lambda x: {"a": x})
    assert ct.script(lambda x: x)(value) == value
    with pytest.raises(ct.Error, match="result is nested more than 32 deep"):
        ct.script(lambda x: [x])(value)


def test_a_source_past_the_limit_is_refused(tmp_path):
    model = module_of(tmp_path, "def f():\n    #" + " " * 10**6 + "\n    return 1\n")
    with pytest.raises(ct.Error, match=r"'f' has \d+ bytes, and the limit is 1 MB"):
        ct.script(model.f)


def test_a_long_chain_of_helpers_meets_the_limit_on_calls_and_not_pythons(tmp_path):
    helpers = "".join(f"def f{k + 1}(x): return f{k}(x)\n" for k in range(400))
    model = module_of(tmp_path, "def f0(x): return x + 1\n" + helpers)
    assert ct.script(model.f100)(1) == 2
    with pytest.raises(ct.Error, match="nested more than 600 deep"):
        ct.script(model.f400)(1)


def test_the_same_spellings_work_in_a_file(tmp_path):
    path = tmp_path / "walk.py"
    path.write_text(
        "import numpy as np\nfrom scipy.special import ndtr\n"
        "def main(n=3):\n    return ndtr(np.random.default_rng().normal(size=n)).max(0)\n"
        "if __name__ == '__main__':\n    print(main())\n"
    )
    assert command(path, "--seed", "7")["0"] == language("max(ndtr(randn(3, dtype=f64)))")


def test_numpys_functions_take_traced_tensors():
    def mixed(x):
        y = np.where(x > 0, np.exp(x), np.float64(2) * x) + np.arange(3)
        y[y > 5] = 5
        return np.maximum.accumulate(y), np.linalg.norm(y), np.sum(y, axis=0), y[x > 0].mean()

    x = np.array([0.5, -1.0, 2.0])
    for ours, theirs in zip(ct.jit(mixed)(x), mixed(x), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-14)


def test_a_name_that_python_lacks_gets_the_commands_advice():
    with pytest.raises(AttributeError, match="did you mean 'sqrt'"):
        getattr(ct, "sqtr")  # noqa: B009
    with pytest.raises(AttributeError, match=r"clip\(x, lo, hi\)"):
        ct.jit(lambda x: x.clamp(0, 1))(1.0)


def test_a_dict_cannot_change_once_the_run_has_chosen_a_copy_of_it():
    def by_key(x):
        servers = [{"free": x[0]}, {"free": x[1]}]
        first = min(servers, key=lambda server: server["free"])
        servers[1]["free"] = 9.0
        return first["free"]

    def by_index(x):
        servers = [{"free": x[0]}, {"free": x[1]}]
        first = servers[np.argmin(x)]
        servers[1]["free"] = 9.0
        return first["free"]

    for function in by_key, by_index:
        with pytest.raises(ct.Error, match="which a run-time index reads"):
            ct.script(function, backend="interp")(np.array([3.0, 1.0]))
