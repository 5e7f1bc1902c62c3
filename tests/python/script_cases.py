"""Functions that draw nothing, so that Python and NumPy give what `ct.script` must."""

# mypy: ignore-errors

import copy
import functools
import itertools
import math
import statistics
from dataclasses import dataclass, field
from math import sqrt as root
from typing import NamedTuple

import numpy as np
import numpy.linalg as la
from scipy import special
from scipy.stats import norm

X = np.array([0.5, -1.25, 3.0, 2.0, -0.75, 3.0, 0.0, 7.5])
Y = np.array([1.0, 4.0, -2.0, 0.5, 6.0, -3.0, 2.5, 1.5])
K = np.array([3, 1, 4, 1, 5, 0, 2, 4])
M = np.arange(24.0).reshape(6, 4) * 7 % 11 - 4
CASES = []


def case(*calls):
    """Each call is a tuple of arguments."""

    def add(function):
        CASES.extend((function, arguments) for arguments in calls or [()])
        return function

    return add


# ---- break, continue, return and else


@case((0,), (3,), (100,))
def breaks_and_continues(n):
    total = last = 0
    for i in range(n):
        if i % 3 == 0:
            continue
        if total > 40:
            break
        total += i
        last = i
    return total, last


@case((2,), (9,), (13,))
def else_of_a_loop(n):
    for d in range(2, n):
        if n % d == 0:
            factor = d
            break
    else:
        factor = -1
    return factor


@case((6,), (27,))
def returns_from_while_true(k):
    steps = 0
    while True:
        if k == 1:
            return steps, k * 0.5
        k = k // 2 if k % 2 == 0 else 3 * k + 1
        steps += 1


@case((M, 5.0), (M, 99.0))
def returns_from_two_loops(m, sought):
    for i in range(m.shape[0]):
        for j in range(m.shape[1]):
            if j > i:
                break
            if m[i, j] == sought:
                return i, j
    return -1, -1


@case((X,), (X[:1],))
def break_skips_the_condition(x):
    i = 0
    while x[i] < 100:
        i += 1
        if i == len(x):
            break
    return i


@case((X, 2.5), (X, 99.0))
def none_on_some_paths(x, limit):
    def first_above():
        for i, value in enumerate(x):
            if value > limit:
                return i
        return None

    found = first_above()
    return -1 if found is None else found


@case((X,))
def starts_as_none(x):
    best = previous = None
    rises = 0
    for value in x:
        if best is None or value < best:
            best = value
        if previous is not None and value > previous:
            rises += 1
        previous = value
    return best, rises


@case((1,), (2,))
def set_by_some_arms(kind):
    if kind == 1:
        y = X
    elif kind == 2:
        y = Y
    return y


@case((4,))
def exits_of_an_unrolled_loop(n):
    total = 0.0
    for size in (1, 2, 3, 4, 5):
        if size == 2:
            continue
        if size > n:
            break
        total += np.ones(size).sum()
    return total


@case((3,))
def widens_in_a_loop(n):
    s = np.full(4, 100)
    count = K.sum()
    for _ in range(n):
        s = s * 1.5
        count = count / 2
    return s, count


# ---- lists, dicts and objects


@case((0,), (1,), (70,))
def appends(n):
    prices = [100.0]
    for t in range(n):
        prices.append(prices[-1] * 1.01 + t)
    return np.array(prices), len(prices), np.zeros(len(prices))


@case((5, 3))
def appends_in_inner_loops(n, m):
    flat, rows = [], []
    for i in range(n):
        row = []
        for j in range(m):
            flat.append(i * j)
            row.append(i - j / 2)
        flat.append(-1)
        rows.append(row)
    return np.array(flat), np.array(rows), np.vstack(rows), np.concatenate(rows), np.stack(rows, 1)


@case((X,))
def appends_sometimes(x):
    kept = []
    for value in x:
        if value > 0:
            kept.append(value * 2)
    return len(kept), np.mean(kept), max(kept), kept[-1], sum(kept[1:3]), np.median(kept)


@case((7,))
def appends_until_full(n):
    found, k = [], 0
    while len(found) < n:
        k += 1
        if k % 3 == 1:
            found.append(k)
    return np.array(found)


@case((80,))
def running_means(n):
    seen, means = [], []
    for i in range(n):
        seen += [i * i]
        means.append(np.mean(seen))
    return np.array(means)


@case((X, Y))
def comprehensions(x, y):
    squares = [a * b for a, b in zip(x, y, strict=True)]
    x = [x + 1 for x in x]
    pairs = [(i, v) for i, v in enumerate(y, 1)]
    places, values = zip(*pairs, strict=True)
    return np.array(squares), sum(v for v in x if v > 1), K[np.array(places) - 1], np.array(values)


@case((1, 2), (0, 0))
def short_filtered_lists(a, b):
    left = [d for d in [0, 1, 2] if d not in (a, b)]
    return len(left), left[0], left[-1]


@case((K, 8))
def lists_as_arrays(k, n):
    counts, levels = [0] * 6, [0] * n
    for i in range(n):
        counts[k[i]] += 1
        levels[i] = k[i] / 2
    return np.array(counts), np.array(levels), counts.index(2), counts.count(1)


@case((5,))
def a_change_shows_through_every_name(n):
    def push(items, value):
        items.append(value)

    a = [1]
    b = a
    table = {"rows": a, "total": 0}
    for i in range(n):
        push(b, i)
        table["total"] += i
    return np.array(a), len(table["rows"]), table["total"]


@case((K,))
def dicts(k):
    counts = {face: 0 for face in range(6)}
    for face in k:
        counts[face] += 1
    shares = {face: count / len(k) for face, count in counts.items()}
    return {"shares": shares, "missing": counts.get(9, -1), "name": "dice", "nothing": None}


@case(([10, 20], {"a": 2, "b": 0.5}))
def containers_as_arguments(sizes, weights):
    def mix(x, *more, a, **others):
        return a * x + others["b"] + len(more)

    return {n: mix(np.ones(n).sum(), 1, 2, **weights) for n in sizes}, sizes * 2


@dataclass
class Market:
    spot: float
    rate: float = 0.05

    @property
    def growth(self):
        return math.exp(self.rate)

    def forward(self, years):
        return self.spot * self.growth**years


class Account:
    FEE = 1

    def __init__(self, balance):
        self.balance = balance
        self.history = []

    def pay(self, amount):
        if amount > self.balance:
            return False
        self.balance -= amount + self.FEE
        self.history.append(self.balance)
        return True


class Summary(NamedTuple):
    mean: float
    count: int = 1


@case((Market(100.0), Y))
def objects(market, amounts):
    account = Account(12)
    paid = sum(account.pay(abs(amount)) for amount in amounts)
    other = Market(50, rate=0.1)
    summary = Summary(np.mean(account.history), paid)
    mean, _ = summary
    return market.forward(2), other.forward(1), account.balance, summary, mean


@case((20,))
def strings_that_change(n):
    after = {"sun": {"even": "sun", "odd": "rain"}, "rain": {"even": "fog", "odd": "sun"}}
    state, seen = "sun", []
    for i in range(n):
        state = "rain" if state == "fog" else after[state]["odd" if i % 3 else "even"]
        seen.append(state)
    return seen.count("sun"), np.mean(np.array(seen) == "fog"), state in ("sun", "fog")


@case(("Call", np.median), ("put", lambda x: x.max()))
def strings_and_functions_as_arguments(kind, statistic):
    sign = 1 if kind.lower() == "call" else -1
    return statistic(sign * X)


def scaled(x, by=2):
    return by * x


TRIPLE = functools.partial(scaled, by=3)
HALF = lambda x: x / 2  # noqa: E731


@case((X, 0))
def finds_functions_under_any_alias(x, axis):
    def adder(a):
        return lambda b: a + b

    return (
        TRIPLE(x),
        HALF(x),
        root(2),
        la.norm(x),
        adder(1)(2),
        M.sum(axis),
        norm.cdf(x),
        special.expit(x),
    )


@case((X, 2.5))
def pythons_functions(x, a):
    numbers = int(-a), float(3), round(a), round(a / 3, 2), abs(-a), divmod(7, 2), pow(2, 3)
    extremes = max(a, 1), min(a, 1, -2.0), max(x), min([3, 1, 2]), sum(M), sum(range(5), 1)
    rest = np.array(sorted(x, reverse=True)), len(set(K)), list(reversed([1, 2])), 3.0 in x
    maths = math.floor(a), math.log(8, 2), math.hypot(3, 4), statistics.stdev(x), float("inf")
    return numbers, extremes, rest, maths, isinstance(a, float), any(v > 7 for v in x)


# ---- NumPy


@case((X, Y))
def masked_writes(x, y):
    x, y, m = x.copy(), y.copy(), M.copy()
    x[x > 2] = 2
    y[x < 0] += 10 * x[x < 0]
    x[y > 3] = np.sqrt(y[y > 3])
    m[m < 0] *= -1
    m[m[:, 0] > 3] = [1, 2, 3, 4]
    m[:, m[0] > 2] = -1
    m[2, m[2] > 1] = 9
    y[K == 1] = np.array([7.0, 8.0])
    y[np.where(K > 3)] = 0
    return x, y, m


@case((X, Y))
def masked_reductions(x, y):
    s = x[y > 0]
    first = s.sum(), s.mean(), s.std(ddof=1), s.var(), s.min(), s.max(), s.prod(), np.ptp(s)
    second = len(s), s.size, s.shape[0], s.argmax(), s.argmin(), s[0], s[-2], s[1:4].sum()
    third = np.median(s), np.percentile(s, [10, 95]), s.any(), s.all(), np.count_nonzero(s)
    fourth = np.sort(s)[1], np.cumsum(s).max(), np.diff(s).max(), s[s > 0].mean(), s @ y[y > 0]
    rows = M[M[:, 0] > 0]
    fifth = rows.mean(0), rows.sum(axis=1).max(), rows[:, 1].mean(), M[M > 0].mean(), K[K > 1].sum()
    counts = (
        np.histogram(s, 3)[0],
        np.bincount(K[y > 0], minlength=6),
        np.average(s, weights=y[y > 0]),
    )
    return first, second, third, fourth, fifth, counts


@case((X, K))
def selected_indices(x, k):
    places = np.where(x > 0)[0]
    values, counts = np.unique(k, return_counts=True)
    table = np.arange(5.0)
    return places[0], len(places), Y[places].sum(), values[counts.argmax()], table[k[k < 5]].sum()


@case((X, Y))
def fits_a_selection(x, y):
    chosen = y > 0
    line = np.polyfit(x[chosen], y[chosen], 1)
    basis = np.column_stack([np.ones_like(x[chosen]), x[chosen]])
    fitted = np.zeros_like(x)
    fitted[chosen] = basis @ np.linalg.lstsq(basis, y[chosen], rcond=None)[0]
    return line, fitted, np.polyval(line, x[chosen]).sum()


@case((X, Y))
def numpys_signatures(x, y):
    z = x.copy()
    z.sort()
    totals = np.zeros(6, dtype=int)
    np.add.at(totals, K, 2)
    totals[0] = 2.9
    first = M.max(0), np.min(M, 1), np.diff(x, 2, prepend=0), np.round(x / 3, 2), z, totals
    second = np.clip(x, a_min=0, a_max=None), np.full(2, fill_value=0.1), np.sum(K, dtype=float)
    third = np.maximum.accumulate(x), np.subtract.outer(x, y), np.searchsorted(z, 3.0, side="right")
    fourth = np.divide(y, x, out=np.zeros_like(x), where=x != 0), np.r_[0, x], np.c_[x, y]
    fifth = x.astype(int), x.astype("float32"), np.linspace(0, 1, 3, retstep=True), x[:, np.newaxis]
    return first, second, third, fourth, fifth, np.finfo(float).eps, np.e, x[:1].item()


@case((X, Y, 0.3 - 0.4j))
def complex_numbers(x, y, c):
    z = x + 1j * y
    w = 0
    for _ in range(70):
        w = w * w * 0.5 + c
    path = np.zeros(len(x), dtype=complex)
    path[1:] = np.cumsum(np.exp(1j * x))[:-1]
    return z * np.conj(z) / (2 + 1j), abs(z), np.angle(z), z.real, w, path, z[x > 0].mean(), z**2


@np.vectorize
def ramp(x, top):
    return 0.0 if x < 0 else min(x / 3, top)


@case((X, M))
def functions_for_each_element(x, m):
    def spread(row):
        return row.max() - row.min()

    halves = np.array(list(map(lambda v: v / 2, x)))
    along = np.apply_along_axis(spread, 0, m), np.apply_along_axis(np.sort, 0, m)
    return ramp(m, 1.5), ramp(x[:, None], Y), halves, along, list(map(abs, [1, -2]))


@case((3,))
def lists_of_lists(n):
    grid = [[0] * n for _ in range(n)]
    table = [[0, 1], [2, 3], [4, 5]]
    for i in range(n):
        row = grid[i]
        row[i] = 0.5
        grid[i][0] += i / 4
        table[i][1] *= 1.5
    grid[0], grid[1] = grid[1], grid[0]
    last = grid[-1][:]
    last[0] = 9
    return grid, table, last, grid[0] + grid[1], sum(row == [0.5, 0, 0] for row in grid)


@case((3,))
def lists_of_arrays_and_tuples(n):
    arrays = [np.full(2, float(i)) for i in range(n)]
    old = arrays[1]
    arrays[1] = old * 5
    arrays[2] += 1
    pairs = [(i, -i / 2) for i in range(n)]
    best = max(pairs, key=lambda pair: pair[1])
    return arrays, old, pairs, best, sorted(pairs, key=lambda pair: pair[1])


@case()
def loops_that_change_their_lists():
    queue, ones, buckets = [1], [1, 1, 1, 1], [[] for _ in range(2)]
    for x in queue:
        if x < 4:
            queue.append(x + 1)
    for i, x in enumerate(ones):
        if i < 3:
            ones[i + 1] = x + 1
    buckets[1].append(5)
    return queue, ones, buckets


@dataclass
class Walker:
    place: np.ndarray
    visits: list = field(default_factory=list)


@case((3, 2))
def copies_and_products(n, m):
    walker = Walker(np.zeros(2))
    twin = copy.deepcopy(walker)
    for i, j in itertools.product(range(n), range(m)):
        walker.place += (i, j)
        walker.visits.append(i * j)
    return walker.place, walker.visits, twin.place, twin.visits


@case((X, 1), (X, 0))
def lists_that_grow_in_inner_loops(x, flag):
    seen = [flag, 3]
    for i, value in enumerate(x):
        if i > 5:
            break
        for j in range(len(x)):
            if value > j and i + j not in seen:
                seen.extend([i + j, -1])
    if flag == 0:
        return 0, 0, 0
    k = 0
    while k < 9 and any(each > k for each in seen):
        k += 1
    return len(seen), sum((i + 1) * each for i, each in enumerate(seen)), k


@case((X, Y, 20))
def gaps_and_best_pairs(x, y, n):
    p = x[y > 0]
    rows = list(zip(np.arange(n), np.cos(np.arange(n)), strict=True))
    small = np.array([4, 2, 3], np.uint8)
    np.add.at(small, [0, 0, -1], np.array([255, 3, 1], np.uint8))
    best = min((math.cos(i), i) for i in range(n)), max(zip(x, K, strict=True))
    return (p[1:] - p[:-1]).max(), p[::-1][0], rows, best, small, dict(a=1), math.prod(range(1, n))


@case((1, 1), (1, 3))
def a_table_that_a_branch_may_not_change(p, q):
    table = [[0, 1], [p, 3]]
    if q == 1:
        for i in range(p):
            table[i][0] = 7
        table[0][1] += 1
    return np.array(table)


@case((3, K, 100))
def lists_that_grow_by_augmented_assignment(p, counts, n):
    first, second = [p, 3], [p]
    for i, count in enumerate(counts):
        first += [i * count]
    for i in range(n):
        for j in range(2):
            second += [i - j]
    return first, second


@case((X, K, 2))
def windows_that_start_where_the_data_say(x, starts, width):
    y, sums = x.copy(), []
    for i in starts:
        sums.append(y[i : i + width].sum())
        y[i + 1 : i + 3] *= 2
    k = starts[1]
    return sums, y, x[k * width : (k + 1) * width], x[k - 1 : k + width + 1], bool([[0] for _ in x])


@case((K, 9))
def flags_that_a_loop_sets(places, n):
    seen, table = np.zeros(n, bool), [[False] * n for _ in range(n)]
    for i, place in enumerate(places):
        if i % 3:
            seen[place] = True
            table[i][place] = True
    copies = [row[:] for row in table[1:]]
    copies[0][0] = True
    return seen, np.array(table), np.array(copies)


@case((K,))
def differences_of_narrow_integers(k):
    return np.diff(k.astype(np.uint8), prepend=5), np.fabs(k - 3), np.fabs(np.array([-0.0, -2.5]))


@case((5,))
def a_row_that_a_dict_chooses(n):
    state, table = {"row": 0}, [[0, 1], [n, 3]]
    for i in range(n * n):
        table[state["row"]][i % 2] += i
        state["row"] = 1 - state["row"]
    return np.array(table)


@case((X, 1), (X, 9))
def lists_that_read_themselves_under_a_condition(x, least):
    tops, best = [1.0], None
    if x[0] > least:
        return 0.0
    for value in x:
        tops.append(max(tops) + value)
    if x[1] > -least:
        best = x[1]
        tops.extend([1, 0 if best is None else best])
    return sum(tops)


# ---- what samplers of chains and searches of grids are written with


@case((20, 5, 3), (20, 0, 1), (7, -4, 2), (9, 8, -4))
def burns_in_and_thins(n, burn, thin):
    late, thinned, early, mixed = [], [], [], [0.5]
    for i in range(1, n):
        x = X * i
        if i >= burn:
            late.append(x)
        if i > burn - 2 and (i - burn) % thin == 0:
            thinned.append(x[2])
        if n - i > 3 and n > 5:
            early.append(i)
        if i % 3 == 2:
            mixed.extend([i, -i])
        if i < burn or i % thin != 0:
            continue
        mixed.append(i / 2)
    return np.array(late), np.array(thinned), np.array(early), np.array(mixed)


@case((0.0,), (2.5,))
def quantiles_of_kept_rows(least):
    rows = []
    for i in range(len(X)):
        if X[i] > least:
            rows.append(Y * X[i] + i)
    kept = np.array(rows)
    return (
        np.quantile(kept, [0.1, 0.75]),
        np.median(kept, axis=0),
        np.percentile(kept, [5, 95], axis=0, keepdims=True),
        np.median(kept, keepdims=True),
        np.median(M[:, M[0] > least]),
        np.sort(kept.ravel())[3],
        np.median(np.concatenate(rows)),
    )


@dataclass
class Trial:
    level: int
    cost: float


@case((3.2,), (-1.0,))
def picks_the_best(target):
    records, trials = [], []
    for level in range(5):
        records.append({"level": level, "cost": (level - target) ** 2, "row": X * level})
        trials.append(Trial(level, abs(level - target)))
    best = min(records, key=lambda record: record["cost"])
    row, column = np.unravel_index(np.argmin(abs(M - target)), M.shape)
    nested = min([((abs(k - target) // 2, -k), k) for k in range(5)])
    worst = max(trials, key=lambda trial: trial.cost).level
    return best, worst, nested, row, column, np.unravel_index(K, (2, 3))


@case((X.astype(np.float32),))
def keeps_each_type_of_the_least_tuple(x):
    flat = min([(x[0], 20_000_001), (x[1], 20_000_003)])[1]
    return flat - 20_000_000, max((x[0], (2**53 + 1, 1)), (x[1], (3, 2)))[1][0] % 8


@case((2.0,))
def adds_at_pairs_of_indices(weight):
    table = M.copy()
    np.add.at(table, (K, K % 3 - 1), weight * X)
    np.maximum.at(table.T, (1, K[:, None]), 0.5)
    return table
