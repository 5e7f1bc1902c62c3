"""Static values get a program each if they would compile differently, and share one otherwise."""

import dataclasses
import decimal
import enum
import functools
import logging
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


@dataclasses.dataclass(frozen=True)
class Unequal:
    value: Any = dataclasses.field(compare=False)


class Named(NamedTuple):
    value: Any


class Custom:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Custom)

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
        Unequal,
        Named,
        Custom,
        lambda x: frozenset([x]),
        lambda x: Config((Named(frozenset([Slotted(x)])),)),
        lambda x: Unequal({"rates": [x]}),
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


class Mode(enum.Enum):
    PLAIN = 1
    NEGATED = 2


class Model:
    def __init__(self) -> None:
        self.weights, self.part, self.mode = np.ones(2), Custom([2]), Mode.PLAIN
        self.calls, self.traces, self.log, self.itself = 0, 0, logging.getLogger("model"), self

    def scale(self) -> Any:
        return self.part.value[0]

    @ct.jit(static="self")
    def apply(self, x: Any) -> Any:
        self.traces += 1
        y = ct.sum(x * self.weights) * self.itself.scale()
        return -y if self.mode is Mode.NEGATED else y


def test_an_object_that_has_changed_is_traced_again() -> None:
    model = Model()
    assert model.apply(1) == 4
    model.weights[0] = 2
    assert model.apply(1) == 6
    model.part.value[0] = 3
    assert model.apply(1) == 9
    model.mode = Mode.NEGATED
    assert model.apply(1) == -9


def test_a_change_that_the_function_does_not_read_or_made_itself_traces_nothing() -> None:
    model = Model()
    for x in 1, 1, 0.5, 1, 0.5:
        model.calls += 1
        assert model.apply(x) == 4 * x
    assert model.traces == 2


def test_attributes_that_are_read_by_computed_names_count_too() -> None:
    model = Model()
    program = ct.jit(lambda model: getattr(model, "CALLS".lower()), static="model")
    for model.calls in 1, 2, 1:
        assert program(model) == model.calls


def test_a_method_and_a_partial_follow_their_object() -> None:
    model = Model()
    program = ct.jit(lambda function: function(), static="function")
    for function in model.scale, functools.partial(Model.scale, model):
        for model.part.value[0] in 2, 5:
            assert program(function) == model.scale()


def test_a_later_trace_sees_its_own_argument_and_not_an_equal_one_that_changed() -> None:
    program = ct.jit(lambda x, held: x * held.value, static="held")
    first = Custom(2)
    assert program(1, first) == 2
    first.value = 100
    assert program(1.5, Custom(2)) == 3
