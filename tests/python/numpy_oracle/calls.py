"""Random chains of NumPy's calls, masks and writes, in Python as NumPy's users write it.

Each line is run as it is written, and dropped if NumPy refuses it. So the forms need no rules for
their shapes and types.
"""

import math
import random
import re
from typing import Any

import numpy as np
from scipy import special, stats

from numpy_oracle.call_forms import EXACT, ROUNDED, SELECTIONS, WRITES
from numpy_oracle.program import Form, Program, Statement
from numpy_oracle.running import quietly

Shape = tuple[int, ...]
WIDE_TYPES = ("float64", "float64", "float64", "int64", "int64", "float32", "int32")
TYPES = (*WIDE_TYPES, "bool", "uint8")
MOST_ELEMENTS = 100

# With NaN or an infinity these fail, or their results depend on the order of the work.
FOR_FINITE_VALUES = r"linalg|polyfit|logsumexp|\dj|^min|^max|sorted"


def random_calls(seed: int) -> Program:
    return _Writer(random.Random(seed)).program()


def _is_exact_operand(value: Any) -> bool:
    """Whether sums of products of such arrays do not round, even in f32."""
    if not isinstance(value, np.ndarray) or not value.ndim or not 0 < value.size <= MOST_ELEMENTS:
        return False
    finite = value[np.isfinite(value)].astype(float)
    return value.ndim < 4 and bool(np.all((abs(finite) <= 16) & (finite * 4 % 1 == 0)))


class _Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.values: dict[str, Any] = {"np": np, "math": math, "special": special, "stats": stats}
        self.arguments: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.holes: dict[str, str] = {}
        self.types: tuple[str, ...] = TYPES  # of the current line's operands
        self.needs_finite = False

    def program(self) -> Program:
        body, results = [], []
        for k in range(self.rng.randint(2, 6)):
            forms = self.rng.choices((EXACT, WRITES, ROUNDED), (5, 2, 3))[0]
            self.types = WIDE_TYPES if forms is ROUNDED else TYPES
            if forms is WRITES:  # NumPy's casts of what does not fit vary with the machine
                self.types = (self.rng.choice(WIDE_TYPES),)
            name = f"r{k}"
            line = self.valid_line(("" if forms is WRITES else f"{name} = "), forms)
            body.append(Statement(line))
            if forms is not WRITES:
                results.append(name)
            if forms is EXACT and _is_exact_operand(self.values[name]):
                self.operands.append(name)
        form = self.rng.choice((Form.TEXT, Form.SCRIPT))
        if self.rng.random() < 0.25:  # then the sizes are constants
            body[:0] = [Statement(f"{name} = {value}") for name, value in self.arguments]
            results += self.operands
            self.arguments = []
        names = tuple(name for name, _ in self.arguments)
        return Program(names, tuple(self.arguments), tuple(body), (*results, "0"), form)

    def valid_line(self, start: str, forms: tuple[str, ...]) -> str:
        while True:
            form = self.rng.choice(forms)
            for _ in range(5):
                before = len(self.arguments), len(self.operands)
                line = start + self.filled(form)
                try:
                    with quietly():
                        exec(line, self.values)
                except (TypeError, ValueError, IndexError, ArithmeticError, SyntaxError):
                    pass
                else:
                    # NumPy's types for a bool's square or its rounding are not followed.
                    result = self.values.get(start.removesuffix(" = "))
                    if np.asarray(result).dtype.name not in ("int8", "float16"):
                        return line
                del self.arguments[before[0] :], self.operands[before[1] :]

    def filled(self, form: str) -> str:
        form = self.chosen(form)
        rank = 1 if "$v" in form else 2 if "$a" in form else self.rng.choice((1, 1, 2, 2, 3))
        self.needs_finite = bool(re.search(FOR_FINITE_VALUES, form))
        known = [name for name in self.usable() if self.values[name].ndim == rank]
        shape = tuple(self.rng.choice((1, 2, 3, 3, 4, 4, 5)) for _ in range(rank))
        if known and self.rng.random() < 0.7:
            subject = self.rng.choice(known[-2:])
        else:
            subject = self.new_array(shape)
        self.holes = dict.fromkeys("xva", subject)
        return self.substituted(form)

    def chosen(self, form: str) -> str:
        return re.sub(r"{(.*?)}", lambda found: self.rng.choice(found[1].split("|")), form)

    def substituted(self, form: str) -> str:
        def filling(found: re.Match[str]) -> str:
            if found[1] not in self.holes:
                self.holes[found[1]] = self.hole(found[1], self.values[self.holes["x"]].shape)
            return self.holes[found[1]]

        return re.sub(r"\$(.)", filling, form)

    def hole(self, letter: str, shape: Shape) -> str:
        rng, rank = self.rng, len(shape)
        match letter:
            case "z" | "Z":
                return self.array(shape)
            case "y" | "Y" if rng.random() < 0.6:
                part = shape[rng.randrange(rank) :]
                return self.array(tuple(rng.choice((size, size, 1)) for size in part))
            case "y" | "Y" | "s":
                floats = (0.5, -1.25, 2.0) if "float" in "".join(self.types) else ()
                return self.number(rng.choice((0, 1, 2, 3, -1, *floats)))
            case "w":
                return self.array((rng.randint(1, 5),))
            case "e":
                return self.argument(f"np.array({sorted(rng.sample(range(-6, 7), 4))}) / 2")
            case "k" | "l":
                return str(rng.randrange(-rank, rank))
            case "K":
                several = tuple(rng.sample(range(rank), min(rank, 2)))
                return str(rng.choice((None, several, -1, *range(rank))))
            case "j":
                return self.number(rng.randrange(-shape[0], shape[0]))
            case "J":
                return self.argument(f"np.array({rng.choices(range(-shape[0], shape[0]), k=3)})")
            case "m" | "r" | "c":
                return self.mask({"m": shape, "r": shape[:1], "c": shape[-1:]}[letter])
            case "S":
                self.holes["S"] = self.substituted("$x[$m]")
                for _ in range(rng.choice((0, 0, 1, 1, 2, 3))):
                    self.holes["S"] = self.substituted(self.chosen(rng.choice(SELECTIONS)))
                return self.holes["S"]
            case "i":
                return self.number(rng.randint(-2, 2))
            case "n" | "N":
                return self.number(rng.randint(1, 3))
            case "b" | "B":
                return rng.choice(("True", "False"))
        return "np." + rng.choice(("float64", "float32", "bool"))

    def number(self, value: float) -> str:
        if self.rng.random() < 0.3:
            return self.argument(str(value))
        return f"({value})" if value < 0 else str(value)

    def mask(self, shape: Shape) -> str:
        if self.rng.random() < 0.3:
            return self.new_array(shape, "bool")
        return f"({self.array(shape)} {self.rng.choice(('> 0', '< 1', '!= 1', '> -2'))})"

    def usable(self) -> list[str]:
        return [
            name
            for name in self.operands
            if self.values[name].dtype.name in self.types
            and (not self.needs_finite or np.isfinite(self.values[name]).all())
        ]

    def array(self, shape: Shape) -> str:
        known = [name for name in self.usable() if self.values[name].shape == shape]
        return (
            self.rng.choice(known) if known and self.rng.random() < 0.5 else self.new_array(shape)
        )

    def new_array(self, shape: Shape, dtype: str = "") -> str:
        dtype = dtype or self.rng.choice(self.types)
        numbers: list[float] = list(range(2) if dtype == "bool" else range(5))
        if dtype.startswith(("int", "float")):
            numbers += [-1, -2, -3]
        if dtype.startswith("float"):
            numbers += [0.25, 0.5, -0.75, 1.5]
            if not self.needs_finite and self.rng.random() < 0.2:
                numbers += self.rng.choice(([math.nan] * 2, [math.inf, -math.inf]))
        items = re.sub("nan|inf", r"np.\g<0>", str(self.rng.choices(numbers, k=math.prod(shape))))
        layout = f"reshape({shape})" if self.rng.random() < 0.7 else f"reshape({shape[::-1]}).T"
        name = self.argument(f"np.array({items}, np.{dtype}).{layout}")
        self.operands.append(name)
        return name

    def argument(self, value: str) -> str:
        name = f"x{len(self.arguments)}"
        self.arguments.append((name, value))
        self.values[name] = eval(value, {"np": np})
        return name
