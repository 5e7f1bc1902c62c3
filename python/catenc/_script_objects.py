"""Traces a script from its description, and gives its results the shape that Python would."""

import ast
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from catenc import _core
from catenc._script_reading import DEEPEST, Description, FunctionDescription
from catenc._tensor import Tensor, operand

Classes = dict[str, type]  # by their names


class CallDescription(NamedTuple):
    callee: Description
    args: tuple[Description, ...]
    kwargs: tuple[tuple[str, Description], ...]
    functions: tuple[FunctionDescription, ...]


def trace(call: CallDescription, values: Sequence[Any]) -> tuple[Any, list[Tensor]]:
    """Adds the call to the current trace. Gives the outline of its results, and their tensors."""
    script = _core.Script()
    operands = [operand(value) for value in values]
    functions = [script.add_function(*each.source[:3]) for each in call.functions]

    def make(description: Description) -> Any:
        match description:
            case ("value", number):
                return operands[number]
            case ("variable", name, argument):
                return _core.differentiate_by(name, make(argument))
            case ("function", number):
                return functions[number]
            case ("float", digits):
                return float.fromhex(digits)
            case ("text", text):
                return _core.text(text)
            case ("library", path):
                return _core.library(path)
            case ("tuple", items):
                return tuple(map(make, items))
            case ("list", items):
                return list(map(make, items))
            case ("long list", rows, depth):
                return _core.long_list(make(rows), depth)
            case ("range", bounds):
                return _core.make_range(make(bounds))
            case ("complex", real, imaginary):
                return _core.make_complex(make(real), make(imaginary))
            case ("dict", keys, items, class_name):
                return _core.make_dict(tuple(map(make, keys)), tuple(map(make, items)), class_name)
        return description[1]

    for number, function in enumerate(call.functions):
        for pairs, is_default in ((function.names, False), (function.defaults, True)):
            for name, description in pairs:
                script.bind(number, name, make(description), is_default)
    kwargs = {name: make(description) for name, description in call.kwargs}
    tensors: list[Tensor] = []
    return _outline(
        script.run(make(call.callee), tuple(map(make, call.args)), kwargs), tensors
    ), tensors


def _outline(result: Any, tensors: list[Tensor], depth: int = 0) -> Any:
    """The result with 0 for each tensor. A dict or an object is its class, keys and values."""
    if isinstance(result, _core.Tensor):
        tensors.append(Tensor(result))
        return 0
    if isinstance(result, dict):
        return {part: _outline(items, tensors, depth) for part, items in result.items()}
    if isinstance(result, tuple | list):
        if depth >= DEEPEST:
            raise _core.Error(f"a script's result is nested more than {DEEPEST} deep")
        return type(result)(_outline(item, tensors, depth + 1) for item in result)
    return result


def filled(outline: Any, leaves: Iterator[Any], classes: Classes) -> Any:
    if isinstance(outline, int):
        return next(leaves)
    if isinstance(outline, tuple | list):
        return type(outline)([filled(item, leaves, classes) for item in outline])
    if not isinstance(outline, dict):
        return outline
    values, keys = (filled(outline[part], leaves, classes) for part in ("values", "keys"))
    if outline["class"] in _OWN_CLASSES:
        return _OWN_CLASSES[outline["class"]](*values)
    fields = dict(
        zip([key.item() if hasattr(key, "item") else key for key in keys], values, strict=True)
    )
    if not outline["class"]:
        return fields
    kind: Any = classes[outline["class"]]
    if issubclass(kind, tuple):
        return kind(*[fields[name] for name in kind._fields])
    instance = object.__new__(kind)
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
    return instance


def _complex(real: Any, imaginary: Any) -> Any:
    import numpy as np

    whole = np.empty(np.shape(real), np.result_type(real, imaginary, np.complex64))
    whole.real, whole.imag = real, imaginary
    return whole[()]


def _numbers(array: Any) -> Any:
    return array.tolist() if hasattr(array, "flags") else array  # not in a trace, or on a GPU


# What the extension module calls complex values, and lists that were the rows of a tensor.
_OWN_CLASSES: dict[str, Callable[..., Any]] = {
    "complex": _complex,
    "numbers": _numbers,
    "arrays": lambda array: list(array) if hasattr(array, "flags") else array,
    "rows": lambda *columns: list(zip(*columns, strict=True)),
}


def flattened(outline: Any, tensors: list[Tensor]) -> Any:
    """What a jitted function may return. Unless that is the outline, it is in the first name."""
    if outline is None or outline == 0 or (outline and outline == (0,) * len(tensors)):
        return filled(outline, iter(tensors), {})
    named = {str(number): tensor for number, tensor in enumerate(tensors[1:], 1)}
    return {repr(outline): tensors[0] if tensors else False, **named}


_read_outline = functools.lru_cache(ast.literal_eval)


def restored(results: Any, classes: Classes) -> Any:
    """From the arrays of such a function, with NumPy's scalars for those without axes."""
    if isinstance(results, dict):
        return filled(_read_outline(next(iter(results))), map(plain, results.values()), classes)
    return tuple(map(plain, results)) if isinstance(results, tuple) else plain(results)


def with_keys(errors: Any, means: Any) -> Any:
    """An estimate's errors, but with the means of those arrays that are the keys of a dict."""
    if not isinstance(errors, dict):
        return errors
    are_keys = _are_keys(_read_outline(next(iter(errors))), False)
    return {name: means[name] if next(are_keys, False) else errors[name] for name in errors}


def _are_keys(outline: Any, is_key: bool) -> Iterator[bool]:
    if isinstance(outline, int):
        yield is_key
    elif isinstance(outline, tuple | list):
        for item in outline:
            yield from _are_keys(item, is_key)
    elif isinstance(outline, dict):
        yield from _are_keys(outline["values"], is_key)
        yield from _are_keys(outline["keys"], True)


def plain(array: Any) -> Any:
    return array[()] if getattr(array, "ndim", None) == 0 and hasattr(array, "flags") else array
