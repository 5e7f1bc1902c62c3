"""Random Caten kernels, each with what it gives when its statements are run one by one."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

SIZE = 64
ARRAYS = ["a", "b", "c"]


class Loops:
    """Loops, branches and stores on integers, in Caten's notation and in Python."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.caten: list[str] = []
        self.python: list[str] = []
        self.count = 0
        self.indices: dict[int, list[str]] = {}  # by depth; kernels often use one again
        self.block([], [], 0)
        self.text = "\n".join(["{", *self.caten, "}"])

    def run(self, arguments: dict[str, Any]) -> dict[str, list[int]] | None:
        """The arrays afterwards, or None if an index is out of range."""
        names = {name: dict(enumerate(arguments[name])) for name in ARRAYS}
        names["n"] = arguments["n"]
        try:
            exec("\n".join(self.python), names)
        except KeyError:
            return None
        if any(len(names[name]) > SIZE for name in ARRAYS):
            return None
        return {name: list(names[name].values()) for name in ARRAYS}

    def line(self, depth: int, caten: str, python: str = "") -> None:
        self.caten.append("  " * (depth + 1) + caten)
        if python:
            self.python.append("  " * depth + python)

    def index(self, loops: list[str]) -> str:
        """Text that both languages read alike."""
        choose = self.random.choice
        used = [each for key, all in self.indices.items() for each in all if key <= len(loops)]
        if used and self.random.random() < 0.6:
            return choose(used)
        terms = [str(choose([0, 0, 0, 1, 5]))]
        strides: Any = choose(
            [[1, 4, 16], [1, 3, 9], [1, "n", 16], [4, 1, 16], [1, 1, 0], [0, 1, 4], [2, 9, 0]]
        )
        terms += [
            f"({stride}*{name})" for stride, name in zip(strides, reversed(loops), strict=False)
        ]
        text = terms[0]
        for term in terms[1:]:
            text = f"({text}+{term})"
        if self.random.random() < 0.1:
            text = f"({choose(ARRAYS)}[{text}]%7)"
        self.indices.setdefault(len(loops), []).append(text)
        return text

    def value(self, loops: list[str], variables: list[str], depth: int = 2) -> str:
        """It is never negative, and small."""
        choose = self.random.choice
        kind = choose(["load", "load", "name", "sum", "sum"] if depth else ["load", "name"])
        if kind == "load":
            return f"{choose(ARRAYS)}[{self.index(loops)}]"
        if kind == "name":
            return choose([*loops, *variables, *variables, "3"])
        a, b = (self.value(loops, variables, depth - 1) for _ in range(2))
        return f"((({a}*3)+{b})%101)"

    def block(self, loops: list[str], variables: list[str], depth: int) -> None:
        variables = list(variables)
        choose = self.random.choice
        for _ in range(self.random.randint(1, 3)):
            kinds = ["store", "store", "set", "update", "add"]
            if depth < 4:
                kinds += ["if"] + ["for"] * (3 - len(loops)) * 2
            kind = choose(kinds)
            value = self.value(loops, variables)
            if kind == "for":
                self.loop(loops, variables, depth)
            elif kind == "if":
                test = f"({value}<{choose([2, 50, self.value(loops, variables, 0)])})"
                self.line(depth, f"if ({test}) {{", f"if {test}:")
                self.block(loops, variables, depth + 1)
                if self.random.random() < 0.2:
                    self.line(depth, "} else {", "else:")
                    self.block(loops, variables, depth + 1)
                self.line(depth, "} // endif")
            else:
                if kind == "update" and variables:
                    target = choose(variables)
                elif kind in ("set", "update"):
                    self.count += 1
                    target, kind = f"val_{self.count}", "set"
                    variables.append(target)
                else:
                    target = f"{choose(ARRAYS)}[{self.index(loops)}]"
                if kind in ("update", "add"):
                    value = f"((({target}*2)+{value})%101)"
                self.line(depth, f"{target} = {value};", f"{target} = {value}")

    def loop(self, loops: list[str], variables: list[str], depth: int) -> None:
        choose = self.random.choice
        name = f"_gid{len(loops)}"
        start, end, step = (
            "0",
            choose(["3", "3", "4", "4", "n", "n", "1", "0"]),
            choose([1, 1, 1, 1, 2]),
        )
        if loops and self.random.random() < 0.35:
            outer = choose(loops)
            start, end = choose(
                [
                    ("0", outer),
                    ("0", f"({outer}+1)"),
                    (outer, end),
                    (f"({outer}+1)", end),
                    (outer, f"-(max(-(({outer}+2)), -({end})))"),
                    (f"max(0, ({outer}+-1))", f"({outer}+1)"),
                    ("0", f"(({outer}*{outer})%4)"),
                ]
            )
        elif variables and self.random.random() < 0.1:
            self.count += 1
            end = f"limit_{self.count}"
            assignment = f"{end} = ({choose(variables)}%4)"
            self.line(depth, f"{assignment};", assignment)
        self.line(
            depth,
            f"for (int {name}={start};({name}<{end});{name}+={step}) {{",
            f"for {name} in range({start}, {end}, {step}):",
        )
        self.block([*loops, name], variables, depth + 1)
        self.line(depth, f"}} // {name}")


def printed_expression(chooser: random.Random, kind: str, depth: int, x: Any) -> tuple[str, Any]:
    """A tree of Caten's operations on the floats x: its text as Caten prints it, and its value."""

    def part(of: str) -> tuple[str, Any]:
        return printed_expression(chooser, of, depth - 1, x)

    if depth <= 0 and kind == "float32":
        number = np.float32(chooser.choice([2.0, -3.0, 0.5, 7.0]))
        return chooser.choice([("x[i]", x), (str(number), number)])
    if depth <= 0 and kind == "int32":
        return chooser.choice([("i", np.arange(len(x), dtype=np.int32)), ("3", np.int32(3))])
    forms = {
        "bool": ["<", "!="] + ["and", "or", "xor", "!", "?", "cast"] * (depth > 0),
        "float32": ["+", "*", "max", "-", "1/", "?", "?", "cast"],
        "int32": ["+", "*", "max", "-", "and", "IDIV", "MOD", "?", "?", "cast"],
    }
    form = chooser.choice(forms[kind])
    if form == "?":
        (c, holds), (a, yes), (b, no) = part("bool"), part(kind), part(kind)
        return f"{c} ? {a} : {b}", np.where(holds, yes, no)
    if form == "cast":
        text, value = part("bool" if kind == "int32" else "int32")
        return f"({kind}){text}", np.asarray(value).astype(kind)
    unary: dict[str, Callable[..., Any]] = {
        "-": np.negative,
        "!": np.logical_not,
        "1/": np.reciprocal,
    }
    if form in unary:
        text, value = part(kind)
        return f"{form}({text})", unary[form](value)
    if form in ("IDIV", "MOD"):
        text, value = part(kind)
        remainder = np.fmod(value, np.int32(-2))
        return f"{form}({text} -2)", remainder if form == "MOD" else (value - remainder) // -2
    of = chooser.choice(["float32", "int32"]) if form in ("<", "!=") else kind
    (a, left), (b, right) = part(of), part(of)
    if form == "max":
        return f"max({a}, {b})", np.maximum(left, right)
    binary: dict[str, Callable[..., Any]] = {
        "+": np.add,
        "*": np.multiply,
        "<": np.less,
        "!=": np.not_equal,
        "and": np.bitwise_and,
        "or": np.bitwise_or,
        "xor": np.bitwise_xor,
    }
    joint = f" {form} " if form.isalpha() else form
    return f"({a}{joint}{b})", binary[form](left, right)
