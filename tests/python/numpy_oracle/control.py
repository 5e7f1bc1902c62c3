"""Random Python with early exits, lists, dicts and masks, for one path or under `vmap`.

Every program has the same variables, each of one kind, so any statement may stand anywhere. Floats
are only added and halved, and so never round.
"""

import random
import re

from numpy_oracle.program import RETURN, Block, Form, Program, Statement

DEEPEST = 3

START = (
    "a, b = p + 1, 2",
    "f = 0.5",
    "total = 0",  # widens to a float
    "best = None",
    "u = np.zeros(len(v))",
    "grid = np.outer(v, np.arange(3))",
    "xs = {[]|[]|[1]|[p, q, 3]}",
    "ys = {[0, 0, 0]|[0] * 3|[q, 1, p]|[k * k for k in range(3)]}",
    "rows = []",
    "d = { 'hits': 0, 'sum': 0.0, 'row': {u|u + 1} }",
    "scaled = lambda k, by=2: k * by + p",
    "{alias = xs|alias = []}",
    "zs = {ys|ys[:]|ys.copy()}",
    "w = {u|u[::-1]|grid[:, 0]|u.copy()}",
    "pair = [{u|u + 1}, v * 2]",
    "table = [[0, 1], [p, 3]]",
)

# $i is an integer, $f a float, $v a vector, $c a condition and $m a mask. {a|b} is one of these.
# The first forms of each kind have no holes.
EXPRESSIONS = {
    "i": (
        "{a|b|p|q|1|2|5}",
        "($i {+|-} $i)",
        "($i * $i % 11)",
        "($i {//|%} 3)",
        "{min|max}($i, $i)",
        "($i if $c else $i)",
        "{len(xs)|sum(xs)|len(rows)|sum(ys)|max(ys)|d['hits']|len(alias)}",
        "ys[$i % 3]",
        "(xs[{0|-1|$i % len(xs)}] if {xs|len(xs) > 0} else $i)",
        "(3, 1, 4)[$i % 3]",
        "int($m.sum())",
        "{len(v[$m])|int($f)|int($c)|scaled($i)|scaled($i, by=3)|ys.count($i)}",
        "sum({k|k * $i|1} for k in {range(len(v))|ys|xs|(1, 2)}{| if k % 2| if k > $i})",
        "len([k for k in {ys|xs|range(4)} if k != $i])",
        "({$i|0} if best is None else best)",
        "{zs[$i % 3]|table[$i % 2][$i % 2]|sum(table[1])|sorted(ys)[1]|ys.index(min(ys))}",
        "{d.get('hits', 5)|int(np.argmax($v))|divmod($i, 3)[1]|round($f)|abs($i)}",
        "({max(xs)|min(xs)|sorted(xs)[-1]|xs[len(xs) // 2]} if xs else 0)",
        "{sum(xs[1:])|sum(xs[-2:])|len(xs[:2])|xs.count($i)|len(set(xs))}",
        "first_above({$v|ys}, $i)",
        "({a|p} {and|or} $i)",
    ),
    "f": (
        "{f|0.25|total|v[0]|u[-1]}",
        "($f {+|-} $f)",
        "($i / 2)",
        "{abs($f)|max($f, $f)|d['sum']|float($i)}",
        "$v[$i % len(v)]",
        "$v.{sum|max}()",
        "$v[$m].sum()",
        "grid[$i % len(v), $i % 3]",
        "($f if $c else $f)",
    ),
    "v": (
        "{u|v|v|w}",
        "($v {+|-} {$v|$f|$i})",
        "np.where($m, $v, $f)",
        "{$v[::-1]|np.cumsum($v)|np.sort($v)|grid[:, $i % 3]}",
        "(rows[{-1|0}] if len(rows) else $v)",
        "(np.{sum|max}(rows, axis=0) if rows else $v)",
        "{pair[$i % 2]|d['row']|np.array([x + $i for x in v])}",
    ),
    "m": ("({u|v} > {0|1})", "($v {<|>=} {$f|$v})", "(~$m)", "($m & $m)"),
    "c": (
        "({a|b|p|q} {>|==|!=} {0|1|2})",
        "($i {<|>|==|!=} $i)",
        "($i % 2 == 0)",
        "($f > $f)",
        "($c {and|or} $c)",
        "(not $c)",
        "(best is {|not }None)",
        "($i {|not }in {(1, 2)|ys|xs|range(1, 4)})",
        "$m.{any|all}()",
        "{any|all}(k > $i for k in {ys|xs})",
    ),
}

STATEMENTS = (
    "{a|b} {=|+=|-=} $i",
    "a, b = b, $i",
    "f {=|+=} {$f + 0.5|f / 2}",
    "total += {$f|$i}",
    "best = $i",
    "u {=|+=} $v + 1",
    "u[$i % len(v)] {=|+=} $f",
    "u[$m] {=|+=|-=} $f",
    "u[v > 0] = 2 * $v[v > 0]",
    "grid[{$m|$m, 1|$m, 1:|grid > 1|$i % len(v)}] {=|+=} $f",
    "ys[$i % 3] {=|+=} $i",
    "{zs[$i % 3]|table[$i % 2][$i % 2]} {=|+=} $i",
    "ys[0], ys[{1|$i % 3}] = ys[-1], ys[0]",
    "ys.{reverse|sort}()",
    "w[{0|$m|1:}] += $f",
    "pair[{0|1|$i % 2}]{[0]|[-1]|} {+=|-=} $f",
    "d['row']{[0]|[$m]|} += $f",
    "{u, w = w, u|u = u.copy()|u = u * 1|w = u[::-1]|ys = list(ys)|zs = [k + 1 for k in zs]}",
    "{best = None|total = total / 2|total = 0}",
    "d.update({ 'hits': $i })",
    "grid{[:, 0]|.T[1]} = $v",
    "tally(d, {ys|zs}, $i)",
    "d['hits'] += $i",
    "d['sum'] {=|+=} $f + 0.5",
)

# These make lists grow, which a loop may do only if its steps have a bound.
APPENDS = (
    "{xs|xs|alias}.append($i)",
    "xs.extend([$i, $i])",
    "xs += [$i]",
    "rows.append($v{.copy()|.copy()|})",
)

# $k is the loop's new integer, and $x its new float.
LOOPS = (
    "for $k in range({3|4|q|p + 2|1, q + 2|q, -1, -1|0, 5, 2}):",
    "for $k in range({3|4|q|len(v)}):",
    "for $k in {(1, 2, 4)|[p, q]|reversed(range(q))|list(ys)|np.arange(3)}:",
    "for $k in {list(xs)|xs[:]|[k for k in ys if k > 0]}:",
    "for $k, $x in {enumerate(v)|enumerate(v[::-1], 1)|zip(range(3), v)|zip((5, 1), v)}:",
)

RESULTS = (
    "a",
    "b",
    "f",
    "total + 0.0",
    "-1 if best is None else best",
    "u",
    "grid",
    "len(xs)",
    "sum((k + 1) * x for k, x in enumerate(xs))",
    "int(np.cumsum(xs).sum())",
    "len(alias)",
    "np.array(ys)",
    "np.array(zs)",
    "np.array(table)",
    "w",
    "pair[0] - pair[1]",
    "d['row']",
    "np.sum(rows) + 0.0",
    "sum(row[0] for row in rows) + 0.0",
    "d['hits']",
    "d['sum']",
)


def random_control(seed: int) -> Program:
    return _Writer(random.Random(seed)).program()


class _Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.locals: dict[str, list[str]] = {"i": [], "f": []}  # of the loops around
        self.is_bounded = True
        self.form = rng.choice((Form.TEXT, Form.SCRIPT, Form.VMAP))

    def program(self) -> Program:
        rng, length = self.rng, self.rng.choice((2, 3, 5))

        def argument(numbers: range, *shape: int) -> str:
            shape = (5, *shape) if self.form is Form.VMAP else shape
            return f"np.array({nested(numbers, shape)})" if shape else str(rng.choice(numbers))

        def nested(numbers: range, shape: tuple[int, ...]) -> object:
            return (
                [nested(numbers, shape[1:]) for _ in range(shape[0])]
                if shape
                else rng.choice(numbers)
            )

        arguments = (
            ("p", argument(range(3))),
            ("q", argument(range(5))),
            ("v", argument(range(-4, 7), length) + " / 2"),
        )
        start = [Statement(self.filled(line)) for line in START]
        body = (*start, *self.block(rng.randint(2, 4), 0, in_loop=False))
        return Program(("p", "q", "v"), arguments, body, RESULTS, self.form)

    def filled(self, form: str, depth: int = 2) -> str:
        form = re.sub(r"{(\S.*?)}", lambda found: self.rng.choice(found[1].split("|")), form)
        return re.sub(r"\$(.)", lambda found: self.expression(found[1], depth), form)

    def expression(self, kind: str, depth: int) -> str:
        if depth > 0 and self.rng.random() < 0.55:
            return self.filled(self.rng.choice(EXPRESSIONS[kind]), depth - 1)
        if self.locals.get(kind) and self.rng.random() < 0.5:
            return self.rng.choice(self.locals[kind])
        if kind == "c" and self.locals["i"] and self.rng.random() < 0.7:
            return self.filled(f"({self.rng.choice(self.locals['i'])} {{==|>|% 2 ==}} {{1|p}})")
        return self.filled(EXPRESSIONS[kind][0])

    def block(self, count: int, depth: int, in_loop: bool) -> Block:
        return tuple(each for _ in range(count) for each in self.statements(depth, in_loop))

    def statements(self, depth: int, in_loop: bool) -> Block:
        share = self.rng.random()
        if depth < DEEPEST and share < (0.6 if depth == 0 else 0.2):
            return self.loop(depth)
        if depth < DEEPEST and share < (0.75 if depth == 0 else 0.55):
            return (self.branch(depth, in_loop),)
        if share > 0.95:
            return self.set_on_one_path(depth)
        appends = self.is_bounded and self.rng.random() < 0.3
        return (Statement(self.filled(self.rng.choice(APPENDS if appends else STATEMENTS))),)

    def branch(self, depth: int, in_loop: bool) -> Statement:
        def side() -> Block:
            block = self.block(self.rng.randint(0, 2), depth + 1, in_loop)
            if block and self.rng.random() < 0.6:
                return block
            exits = ("break", "break", "continue", "continue", RETURN) if in_loop else (RETURN,)
            return (*block, Statement(self.rng.choice(exits)))

        head = self.filled("if $c:")
        return Statement(head, side(), side() if self.rng.random() < 0.3 else ())

    def set_on_one_path(self, depth: int) -> Block:
        flag, name = f"has{depth}", f"kept{depth}"
        return (
            Statement(self.filled(f"{flag} = $c")),
            Statement(f"if {flag}:", (Statement(self.filled(f"{name} = $i")),)),
            Statement(f"if {flag}:", (Statement(f"a += {name}"),)),
        )

    def loop(self, depth: int) -> Block:
        counter, item = f"i{depth}", f"x{depth}"
        outer = self.locals, self.is_bounded
        before: Block = ()
        first = ""
        if self.rng.random() < 0.25:
            head = self.filled(f"while {counter} {{< 4|<= q|< 5 and $c}}:")
            before, first = (Statement(f"{counter} = 0"),), f"{counter} += 1"
            self.is_bounded = False
        else:
            head = self.filled(self.rng.choice(LOOPS).replace("$k", counter).replace("$x", item))
            self.is_bounded &= "xs" not in head and " if " not in head
            # Under vmap no shape may depend on the element.
            self.is_bounded &= self.form is not Form.VMAP or not re.search(r"range\(.*[pq]", head)
        floats = [item] if item in head else []
        self.locals = {"i": [*outer[0]["i"], counter], "f": [*outer[0]["f"], *floats]}
        body = self.block(self.rng.randint(1, 3), depth + 1, in_loop=True)
        self.locals, self.is_bounded = outer
        otherwise = self.block(1, DEEPEST, in_loop=False) if self.rng.random() < 0.25 else ()
        return (*before, Statement(head, body, otherwise, first=first))
