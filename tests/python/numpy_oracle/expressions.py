"""Random expressions on arrays. Each comes with its shape, and is a view, a copy or either."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

Shape = tuple[int, ...]
MOST_AXES = 4
MOST_ELEMENTS = 48


class Array(NamedTuple):
    text: str  # binds as tightly as a name
    shape: Shape


class Expressions:
    """Knows the names that are in scope."""

    def __init__(self, rng: random.Random, dtype: str) -> None:
        self.rng = rng
        self.dtype = dtype
        self.arrays: dict[str, Shape] = {}
        self.sizes: dict[str, int] = {}  # parameters, which may spell an extent
        self.counters: list[str] = []  # small integers that are not negative
        self.lists: dict[str, int] = {}  # parameters that are lists, and their lengths
        self.latest = ""  # the variable that was last set or written to

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def extent(self, size: int) -> str:
        names = [name for name, value in self.sizes.items() if value == size]
        return self.rng.choice(names) if names and self.chance(0.5) else str(size)

    def shape_text(self, shape: Shape) -> str:
        return "(" + "".join(self.extent(size) + ", " for size in shape).rstrip() + ")"

    def factored(self, size: int) -> Shape:
        """A shape with that many elements."""
        shape = []
        for _ in range(self.rng.choice((0, 1, 1, 1, 2, 2, 3))):
            divisors = [d for d in range(2, size) if size % d == 0]
            shape.append(self.rng.choice(divisors) if divisors and self.chance(0.85) else 1)
            size //= shape[-1]
        shape.insert(self.rng.randint(0, len(shape)), size)
        return tuple(shape)

    def index(self, size: int) -> str:
        if self.chance(0.5):
            return f"{self.rng.choice(self.counters)} % {size}"
        return str(self.rng.randrange(-size, size))

    def indices(self, size: int, count: int) -> list[int]:
        return [self.rng.randrange(-size, size) for _ in range(count)]

    def element(self) -> str:
        x = self.variable()
        return f"{x.text}[{', '.join(map(self.index, x.shape))}]"

    def number(self) -> str:
        if self.lists and self.chance(0.15):
            name, length = self.rng.choice(list(self.lists.items()))
            item = f"{name}[{self.index(length)}]"
            return self.rng.choice((item, f"({item} * 3 - 1)", f"sum({name} + {name})"))
        if self.chance(0.15):
            return self.element()
        return self.rng.choice(self.counters) if self.chance(0.3) else str(self.rng.randint(1, 9))

    def condition(self) -> str:
        counter, value = self.rng.choice(self.counters), self.rng.randrange(3)
        if self.lists and self.chance(0.1):
            return f"any({self.rng.choice(list(self.lists))} == {counter})"
        if self.chance(0.2):
            return f"{self.element()} % 3 > 0"
        return f"{counter} {self.rng.choice(('==', '!=', '>', '<'))} {value}"

    def variable(self) -> Array:
        return Array(*self.rng.choice(list(self.arrays.items())))

    def target(self) -> Array:
        """A variable to change. Programs tend to work on one for a while."""
        if self.latest not in self.arrays or self.chance(0.5):
            self.latest = self.variable().text
        return Array(self.latest, self.arrays[self.latest])

    def new(self, shape: Shape) -> Array:
        if self.chance(0.25):
            return Array(f"zeros({self.shape_text(shape)}, {self.dtype})", shape)
        numbers = f"arange({math.prod(shape)}).astype({self.dtype})"
        return Array(f"{numbers}.reshape({self.shape_text(shape)})", shape)

    def view(self, x: Array) -> Array:
        """Some steps that NumPy does not copy for, unless a reshape must."""
        steps = (self.sliced, self.permuted, self.reshaped, self.reshaped, self.flipped)
        for _ in range(self.rng.choice((0, 0, 1, 1, 2, 3))):
            x = self.rng.choice(steps)(x)
        return x

    def any(self) -> Array:
        x = self.view(self.variable())
        if self.chance(0.45):
            y = self.rng.choice((self.alike, self.alike, self.rearranged, self.reduced))(x)
            if 0 < len(y.shape) <= MOST_AXES and math.prod(y.shape) <= MOST_ELEMENTS:
                return self.view(y)
        return x

    def existing(self, shape: Shape) -> Array:
        """An array of that shape, if possible one that shares a variable's elements."""
        for _ in range(6):
            x = self.view(self.variable())
            if x.shape == shape:
                return x
            if math.prod(x.shape) == math.prod(shape) and self.chance(0.5):
                return Array(f"{x.text}.reshape({self.shape_text(shape)})", shape)
        return self.new(shape)

    def shaped(self, shape: Shape) -> Array:
        x = self.existing(shape)
        return self.alike(x) if self.chance(0.5) else x

    def operand(self, shape: Shape) -> str:
        """Something that broadcasts to the shape."""
        lists = [name for name, length in self.lists.items() if shape[-1:] == (length,)]
        if lists and self.chance(0.3):
            name = self.rng.choice(lists)
            return self.rng.choice((name, f"({name} * 2)", f"flip({name})", f"cumsum({name})"))
        if not shape or self.chance(0.5):
            return self.number()
        if self.chance(0.15):
            return str([self.rng.randint(0, 9) for _ in range(shape[-1])])
        return self.existing(shape[self.rng.choice((0, 0, len(shape) - 1)) :]).text

    def sliced(self, x: Array) -> Array:
        entries: list[str] = []
        shape: list[int] = []
        for size in x.shape:
            if len(x.shape) + entries.count("None") < MOST_AXES and self.chance(0.05):
                entries.append("None")
                shape.append(1)
            if self.chance(0.2):
                entries.append(self.index(size))
                continue
            start, stop, step = (
                self.rng.choice(options)
                for options in ((None, None, None, 1), (None, None, -1, 1, 2), (1, 1, 1, 2, -1))
            )
            count = len(range(size)[start:stop:step])
            bounds = ("" if bound is None else str(bound) for bound in (start, stop, step))
            entries.append(":".join(bounds).removesuffix(":1") if count else ":")
            shape.append(count or size)
        return Array(f"{x.text}[{', '.join(entries)}]", tuple(shape)) if shape else x

    def permuted(self, x: Array) -> Array:
        if self.chance(0.6):
            return Array(f"{x.text}.T", x.shape[::-1])
        order = tuple(self.rng.sample(range(len(x.shape)), len(x.shape)))
        return Array(f"transpose({x.text}, {order})", tuple(x.shape[k] for k in order))

    def flipped(self, x: Array) -> Array:
        axis = self.rng.choice((None, *range(len(x.shape))))
        return Array(f"flip({x.text}, {axis})", x.shape)

    def reshaped(self, x: Array) -> Array:
        shape = self.factored(math.prod(x.shape))
        extents = [self.extent(size) for size in shape]
        if self.chance(0.5):
            extents[self.rng.randrange(len(shape))] = "-1"
        return Array(f"{x.text}.reshape({', '.join(extents)})", shape)

    def alike(self, x: Array) -> Array:
        """An array of the same shape: mostly a new one, whose layout follows its operands'."""
        axis = self.rng.randrange(len(x.shape))

        def other() -> str:
            return self.existing(x.shape).text

        forms: tuple[Callable[[], str], ...] = (
            lambda: f"({x.text} * 2)",
            lambda: f"({x.text} {self.rng.choice('+-')} {self.operand(x.shape)})",
            lambda: f"({other()} + {x.text})",
            lambda: f"(-{x.text})",
            lambda: f"where({x.text} % 2 == 0, {other()}, 7)",
            lambda: f"maximum({x.text}, {other()})",
            lambda: f"{x.text}.copy()",
            lambda: f"{x.text}.astype({self.dtype})",
            lambda: f"{self.rng.choice(('array', 'ones_like'))}({x.text})",
            lambda: f"{self.rng.choice(('sort', 'cumsum'))}({x.text}, {axis})",
            lambda: f"argsort({x.text}, {axis}).astype({self.dtype})",
            lambda: f"take_along_axis({x.text}, argsort({other()}, {axis}), {axis})",
            lambda: f"roll({x.text}, 1, {self.rng.choice((axis, None))})",
            lambda: f"({x.text} if {self.condition()} else {other()})",
            lambda: f"pick({self.condition()}, {x.text}, {other()})",
            lambda: f"[{x.text}, {other()}][{self.index(2)}]",
            lambda: f"{self.rng.choice(('bump', 'doubled'))}({x.text})",
            lambda: f"raised({x.text}, {self.rng.choice(self.counters)})",
        )
        return Array(self.rng.choice(forms[: 2 if self.chance(0.25) else None])(), x.shape)

    def gathered(self, x: Array) -> Array:
        axis = self.rng.randrange(len(x.shape))
        before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
        index = ":, " * axis + str(self.indices(size, 2))
        if after and self.chance(0.3):
            index += f", {self.indices(after[0], 2)}"
            after = after[1:]
        return Array(f"{x.text}[{index}]", (*before, 2, *after))

    def rearranged(self, x: Array) -> Array:
        axis = self.rng.randrange(len(x.shape))
        before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
        pair = f"({x.text}, {self.existing(x.shape).text})"
        wider = (2, *x.shape)
        return self.rng.choice(
            (
                self.gathered(x),
                Array(f"concatenate({pair}, {axis})", (*before, 2 * size, *after)),
                Array(f"stack({pair}, {axis})", (*before, 2, size, *after)),
                Array(f"take({x.text}, {self.indices(size, 3)}, {axis})", (*before, 3, *after)),
                Array(f"broadcast_to({x.text}, {wider})", wider),
                Array(f"(broadcast_to({x.text}, {wider}) + 1)", wider),
                Array(f"array(broadcast_to({x.text}, {wider}))", wider),
            )
        )

    def reduced(self, x: Array) -> Array:
        axis = self.rng.randrange(len(x.shape))
        shape = x.shape[:axis] + x.shape[axis + 1 :]
        # The order of a sum of floats is not NumPy's.
        if self.dtype == "i64" and len(x.shape) > 1 and self.chance(0.3):
            return Array(f"({x.text} @ {self.new((x.shape[-1], 2)).text})", (*x.shape[:-1], 2))
        name = self.rng.choice(("max", "argmax", "sum" if self.dtype == "i64" else "min"))
        return Array(f"{x.text}.{name}(axis={axis}).astype({self.dtype})", shape)
