"""What the decorators do for the option `grad`, which names parameters of a Python function."""

import inspect
from collections.abc import Collection
from typing import Any

from catenc import _arrays, _core
from catenc._program import Options, differentiated
from catenc._tensor import Tensor, operand, wrap

NESTED = "a function with grad= cannot be called inside another; give grad= to the outer one"


def variables_of(
    options: Options, signature: inspect.Signature, static: Collection[str] = ()
) -> tuple[str, ...]:
    """The names in `grad`, checked."""
    names = tuple(differentiated(options))
    for name in names:
        parameter = signature.parameters.get(name)
        if names.count(name) > 1:
            raise _core.Error(f"grad names '{name}' twice")
        if parameter is None:
            listed = ", ".join(signature.parameters)
            raise _core.Error(
                f"grad names '{name}', but the function has no such parameter; "
                + (f"its parameters are: {listed}" if listed else "it has none")
            )
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise _core.Error(
                f"cannot differentiate by '{name}', which collects arguments; give each a parameter"
            )
        if name in static:
            raise _core.Error(
                f"cannot differentiate by '{name}', which is static and so compiled in; take it "
                "out of static"
            )
    return names


def with_decimal_points(argument: Any) -> Any:
    """An argument that is named in `grad`, with the whole numbers of its lists as floats."""
    if type(argument) not in (list, tuple):
        return argument
    return type(argument)(
        float(item) if type(_arrays.number(item)) is int else with_decimal_points(item)
        for item in argument
    )


def marked(name: str, argument: Any) -> Any:
    """The argument of a jitted function, as the function must see it."""
    if not _is_numeric(argument):
        raise _core.Error(
            f"cannot differentiate by '{name}', which is a {type(argument).__name__}; pass a "
            "number, an array or a list of numbers"
        )
    return wrap(_core.differentiate_by(name, operand(argument)).opened())


def _is_numeric(argument: Any) -> bool:
    if type(argument) is tuple:
        return all(map(_is_numeric, argument))
    return isinstance(argument, Tensor)


def appended(result: Any, derivatives: dict[str, Any]) -> Any:
    """A script's result with its derivatives: a dict gains keys, and all else becomes a tuple."""
    if not isinstance(result, dict):
        return (*(result if isinstance(result, tuple | list) else [result]), *derivatives.values())
    for name in result.keys() & derivatives.keys():
        raise _core.Error(f"a derivative is called {name}, but so is a result; rename the result")
    return {**result, **derivatives}
