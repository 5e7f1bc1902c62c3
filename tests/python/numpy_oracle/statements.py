"""Random statements on views and aliases, and whole programs made of them."""

import math
import random

from numpy_oracle.expressions import Array, Expressions, Shape
from numpy_oracle.program import Block, Program, Statement

DEEPEST = 3


def random_views(seed: int) -> Program:
    return _Writer(random.Random(seed)).program()


class _Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.e = Expressions(rng, rng.choice(("i64", "f64")))
        self.unused_names = iter(f"{letter}{n}" for n in ("", *range(1, 99)) for letter in "abcd")

    def program(self) -> Program:
        e, rng = self.e, self.rng
        e.sizes = {"n": rng.choice((1, 2, 2, 3)), "m": rng.choice((2, 3, 4, 6))}
        numbers = {**e.sizes, "p": rng.randrange(3), "q": rng.randrange(4)}
        e.counters = ["p", "q"]
        parameters = [f"{name}={value}" for name, value in numbers.items()]
        arguments = []
        size = rng.choice((4, 6, 8, 12, 12, 24))
        if e.chance(0.4):
            e.arrays["x"] = e.factored(size)
            parameters.insert(0, "x")
            arguments.append(("x", self.strided(e.arrays["x"])))
        if e.chance(0.4):
            e.lists["w"] = rng.randint(2, 4)
            # An f32 does not hold the last of these.
            items = (0, 1, 2, 3) if e.dtype == "i64" else (0.5, 1.0, 2.0, 2.0**30 + 1)
            values = str(rng.choices(items, k=e.lists["w"]))
            is_passed = e.chance(0.5)
            parameters.append(f"w={[1] if is_passed else values}")
            arguments += [("w", values)] if is_passed else []

        start = [Statement("k = 1")]
        for _ in range(rng.randint(1, 2)):
            start.append(self.define(e.new(e.factored(size))))
        body = (*start, *self.block(rng.randint(2, 7), 0))
        names = list(e.arrays)
        results = rng.sample(names, rng.choice((1, rng.randint(1, len(names)), len(names))))
        return Program(tuple(parameters), tuple(arguments), body, tuple(results))

    def strided(self, shape: Shape) -> str:
        """An argument of that shape, as a view of an array in any order."""
        order = self.rng.sample(range(len(shape)), len(shape))
        steps = [self.rng.choice((1, 1, 1, 2, -1)) for _ in shape]
        whole = [shape[k] * abs(steps[k]) + self.rng.choice((0, 0, 0, 1)) for k in order]
        return (
            f"arange({math.prod(whole)}, dtype={self.e.dtype}).reshape({whole})"
            f".transpose({[order.index(k) for k in range(len(shape))]})"
            f"[{', '.join(f'::{step}' for step in steps)}]"
            f"[{', '.join(f':{size}' for size in shape)}]"
        )

    def block(self, count: int, depth: int) -> Block:
        return tuple(each for _ in range(count) for each in self.statements(depth))

    def inner_block(self, depth: int, counter: str | None = None) -> Block:
        outer = dict(self.e.arrays), self.e.counters
        self.e.counters = [*outer[1], *[counter] * 3] if counter else outer[1]
        block = self.block(self.rng.randint(1, 3), depth + 1)
        self.e.arrays, self.e.counters = outer
        return block

    def statements(self, depth: int) -> Block:
        if depth < DEEPEST and self.e.chance(0.3 + 0.1 * (depth == 1)):
            return self.compound(depth)
        if self.e.chance(0.25):
            return (self.define(self.e.variable() if self.e.chance(0.3) else self.e.any()),)
        forms = (self.rebind, self.write, self.swap, self.count)
        return (Statement(self.rng.choices(forms, (4, 6, 1, 1))[0]()),)

    def compound(self, depth: int) -> Block:
        e, counter = self.e, "ijl"[depth]
        if e.chance(0.5):
            head = f"if {e.condition()}:"
            body = self.inner_block(depth)
            return (Statement(head, body, self.inner_block(depth) if e.chance(0.4) else ()),)
        steps = self.rng.choice(("2", "3", *e.counters))
        body = self.inner_block(depth, counter)
        if e.chance(0.75):
            return (Statement(f"for {counter} in range({steps}):", body),)
        head = f"while {counter} < {steps}" + (f" and {e.condition()}:" if e.chance(0.3) else ":")
        return Statement(f"{counter} = 0"), Statement(head, body, last=f"{counter} += 1")

    def define(self, value: Array) -> Statement:
        name = next(self.unused_names)
        self.e.arrays[name], self.e.latest = value.shape, name
        return Statement(f"{name} = {value.text}")

    def rebind(self) -> str:
        x = self.e.target()
        value = self.e.alike(x) if self.e.chance(0.5) else self.e.shaped(x.shape)
        return f"{x.text} = {value.text}"

    def swap(self) -> str:
        x = self.e.variable()
        names = [name for name, shape in self.e.arrays.items() if shape == x.shape]
        self.rng.shuffle(names)
        return f"{', '.join(names)} = {', '.join(names[1:] + names[:1])}"

    def write(self) -> str:
        e = self.e
        operator = self.rng.choice(("=", "+=", "-="))
        if e.chance(0.35):
            x = e.target()
            return f"{x.text} {operator.rjust(2, '+')} {e.operand(x.shape)}"
        x = e.view(e.target())
        element = Array(f"{x.text}[{', '.join(map(e.index, x.shape))}]", ())
        target = self.rng.choice((element, e.gathered(x), Array(f"{x.text}[...]", x.shape)))
        return f"{target.text} {operator} {e.operand(target.shape)}"

    def count(self) -> str:
        """Python's integers, which soon pass 64 bits."""
        if self.e.chance(0.5):
            return f"k = k * {self.rng.choice((3, 10**9, 10**18))} + {self.e.counters[-1]}"
        return f"{self.e.variable().text} += k % {self.rng.choice((7, 8))}"
