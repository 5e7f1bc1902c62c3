"""Static values get a program each if they would compile differently, and share one otherwise."""

import dataclasses
import decimal
import functools
import tracemalloc
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest

import catenc as ct


@dataclasses.dataclass(frozen=True)
class Config:
    value: Any


@dataclasses.dataclass(frozen=True, slots=True)
class Slotted:
    value: Any


class Named(NamedTuple):
    value: Any


class Custom:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Custom) and bool(self.value == other.value)

    def __hash__(self) -> int:
        return 0


def shown(wrap: Callable[[Any], Any], values: list[Any], static: bool = True) -> None:
    """Each call must see its own value, and a second round must trace nothing."""
    traced: list[str] = []

    def show(given: Any) -> int:
        traced.append(repr(getattr(given, "value", given)))
        return len(traced)

    program = ct.jit(show, static="given" if static else (), backend="interp")
    for _ in range(2):
        assert [program(wrap(value)) for value in values] == list(range(1, len(values) + 1))


NUMBERS = [1, 1.0, True, 0.0, -0.0, np.float32(0), np.float32(-0.0), np.float64(0), np.int8(1)]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: x,
        Config,
        Slotted,
        Named,
        Custom,
        lambda x: frozenset([x]),
        lambda x: Config((Named(frozenset([Slotted(x)])),)),
        lambda x: Custom({"rates": [x]}),
    ],
)
def test_equal_numbers_are_told_apart_wherever_they_are(wrap: Callable[[Any], Any]) -> None:
    shown(wrap, NUMBERS)


def test_other_equal_values_are_told_apart() -> None:
    shown(lambda x: x, [(1,), Named(1), 0j, -0j, range(0), range(1, 1)])
    shown(decimal.Decimal, ["0", "-0", "0.0"])


def test_the_keys_of_a_dict_are_told_apart() -> None:
    shown(lambda key: {key: 5}, [1, 1.0, True, (0.0,), (-0.0,)], static=False)


def test_the_type_of_a_field_reaches_the_result() -> None:
    program = ct.jit(lambda config: ct.array(config.value), static="config")
    assert [program(Config(x)).dtype for x in (1, 1.0, True)] == [np.int64, np.float32, np.bool_]


def test_the_type_of_an_array_in_a_value_is_told_apart() -> None:
    shown(lambda dtype: Custom(np.ones(1, dtype)), [np.float32, np.float64])


def test_a_tuple_is_compared_to_its_end() -> None:
    shown(lambda x: (*range(5000), x), [1, 1.0])


@dataclasses.dataclass(frozen=True)
class Period:
    years: float
    label: Any = dataclasses.field(compare=False, default=None)

    @functools.cached_property
    def dt(self) -> float:
        return self.years / 4


class Lazy(Custom):
    def __init__(self, value: Any, label: Any) -> None:
        self.value, self.label, self.cache, self.itself = value, label, None, self

    @property
    def dt(self) -> Any:
        self.cache = self.cache or self.value / 4
        return self.cache


@pytest.mark.parametrize("kind", [Period, Lazy])
def test_what_equality_leaves_out_traces_nothing(kind: Any) -> None:
    traces = []

    @ct.jit(static="period", backend="interp")
    def step(period: Any) -> Any:
        traces.append(period)
        return period.dt

    for label in "a", "b", 3, [4], None:
        assert step(kind(2.0, label)) == 0.5
    assert len(traces) == 1


class Model:
    def __init__(self) -> None:
        self.scale, self.traces, self.mean = 2, 0, 0.0
        self.table = np.ones(1_000_000)

    @ct.jit(static="self", backend="interp")
    def apply(self, x: Any) -> Any:
        self.traces += 1
        return (ct.full(2, x) * getattr(self, "SCALE".lower()) * self.table[3]).mean()


def test_an_object_keeps_the_value_that_it_had_at_the_trace() -> None:
    model = Model()
    for x in 1.0, 2.0, 3.0:
        model.mean = float(model.apply(x))
        model.scale += 1
        assert model.mean == 2 * x
    assert model.traces == 1


def test_a_call_copies_nothing_that_an_object_holds() -> None:
    model = Model()
    model.apply(1.0)
    program = ct.jit(lambda held: held.value, static="held", backend="interp")
    equals = [Lazy(1, [float(k) for k in range(100_000)]) for _ in range(2)]
    program(equals[0])
    tracemalloc.start()
    try:
        assert (model.apply(1.0), program(equals[1])) == (2, 1)
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()
