"""The symbolic values inside a traced function, and their element types."""

from __future__ import annotations

import builtins
import enum
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from catenc import _arrays, _core
from catenc._libraries import library_path
from catenc._positions import point_at_caller

if TYPE_CHECKING:
    from catenc._builtins import _Operand, _TensorMethods
else:
    _TensorMethods = object

BUILTINS = {builtin.name: builtin for _, builtin in _core.table()}


class DType(enum.Enum):
    """An element type. Calling one converts a tensor to it, as in `f32(x)`."""

    bool = "bool"
    u8 = "uint8"
    u16 = "uint16"
    u32 = "uint32"
    u64 = "uint64"
    i8 = "int8"
    i16 = "int16"
    i32 = "int32"
    i64 = "int64"
    f16 = "float16"
    bf16 = "bfloat16"
    f32 = "float32"
    f64 = "float64"

    def __call__(self, x: _Operand) -> Tensor:
        return apply(BUILTINS["astype"], (x, self), {})  # type: ignore[no-any-return]

    def __eq__(self, other: object) -> builtins.bool:
        return self is dtype_of(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"catenc.{self.name}"

    def __str__(self) -> str:
        return self.name


_BY_NAME = {name: each for each in DType for name in (each.name, each.value)}
_BY_NAME.update({"int": DType.i64, "float": DType.f64})


def dtype_of(value: Any) -> DType | None:
    """The type that a name, or a type of Python's, NumPy's, PyTorch's or JAX's, stands for."""
    if isinstance(value, DType):
        return value
    if isinstance(value, str):
        return _BY_NAME.get(value)
    if isinstance(value, type):
        return _BY_NAME.get(value.__name__)
    if _arrays.is_instance(value, "numpy", "dtype") or _arrays.is_instance(value, "torch", "dtype"):
        return _BY_NAME.get(str(value).removeprefix("torch."))
    return None


class _Listener(threading.local):
    hear: Callable[[Any], None] | None = None


# While it is set, it is told the name and the operands of each operation that this thread traces.
LISTENER = _Listener()


def operand(value: Any) -> Any:
    """The value as the extension module takes it."""
    if LISTENER.hear is not None:
        LISTENER.hear(value)
    if isinstance(value, Tensor):
        return value._handle
    if value is None or value is Ellipsis:
        return value
    if (number := _arrays.number(value)) is not None:
        return number
    if isinstance(value, tuple):
        return tuple(map(operand, value))
    if isinstance(value, list):
        return list(map(operand, value))
    if isinstance(value, slice):
        return slice(operand(value.start), operand(value.stop), operand(value.step))
    if (dtype := dtype_of(value)) is not None:
        return dtype.name
    if isinstance(value, str):
        return value
    if _arrays.is_array(value):
        return _core.capture(_arrays.captured(value))
    shown = repr(value) if isinstance(value, type) else type(value).__name__
    raise TypeError(f"expected a tensor, a number, a list or one of catenc's types, not {shown}")


def wrap(result: Any) -> Any:
    """What the extension module gave, as users see it."""
    if result is None:
        return None
    if isinstance(result, tuple):
        return tuple(map(wrap, result))
    return DType[result] if isinstance(result, str) else Tensor(result)


def _begin(operation: str) -> None:
    point_at_caller()
    if LISTENER.hear is not None:
        LISTENER.hear(operation)


def apply(builtin: _core.Builtin, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    _begin(builtin.name)
    return wrap(builtin(operand(args), {name: operand(each) for name, each in kwargs.items()}))


def _operate(form: Callable[..., _core.Tensor], symbol: str, *operands: Any) -> Tensor:
    _begin(symbol)
    return Tensor(form(symbol, *operand(operands)))


_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//",
    "remainder": "%", "power": "**", "matmul": "@", "bitwise_and": "&", "bitwise_or": "|",
    "bitwise_xor": "^", "left_shift": "<<", "right_shift": ">>", "less": "<", "less_equal": "<=",
    "greater": ">", "greater_equal": ">=", "equal": "==", "not_equal": "!=",
}  # fmt: skip


def _call_library(
    path: str | None, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if path is None:
        raise TypeError("catenc does not have this function, so it cannot take a traced tensor")
    _begin(path)
    named = {name: operand(each) for name, each in kwargs.items()}
    return wrap(
        _core.call_library(path, "" if method == "__call__" else method, operand(args), named)
    )


def _unary(symbol: str) -> Callable[[Tensor], Tensor]:
    return lambda x: _operate(_core.unary, symbol, x)


def _binary(symbol: str) -> Callable[[Tensor, _Operand], Tensor]:
    return lambda a, b: _operate(_core.binary, symbol, a, b)


_Method = Callable[["Tensor", "_Operand"], "Tensor"]


def _arithmetic(symbol: str) -> tuple[_Method, _Method, _Method]:
    """The methods for `x + y`, `y + x` and `x += y`."""
    return (
        _binary(symbol),
        lambda b, a: _operate(_core.binary, symbol, a, b),
        lambda a, b: _operate(_core.in_place, symbol, a, b),
    )


class Tensor(_TensorMethods):
    """A value in a function that `jit` is tracing. `x.f(...)` is the built-in `f(x, ...)`.

    It may also be a selection, `x[mask]`, which can be reduced or assigned, but not returned.
    """

    __slots__ = ("_handle",)

    def __init__(self, handle: _core.Tensor | _core.Object) -> None:
        if not isinstance(handle, _core.Tensor | _core.Object):
            raise TypeError("make a tensor with catenc.array(...), inside a jit function")
        self._handle = handle

    __pos__, __neg__, __invert__ = _unary("+"), _unary("-"), _unary("~")
    __lt__, __le__, __gt__, __ge__ = _binary("<"), _binary("<="), _binary(">"), _binary(">=")
    __eq__, __ne__ = _binary("=="), _binary("!=")  # type: ignore[assignment]
    __add__, __radd__, __iadd__ = _arithmetic("+")
    __sub__, __rsub__, __isub__ = _arithmetic("-")
    __mul__, __rmul__, __imul__ = _arithmetic("*")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("//")
    __mod__, __rmod__, __imod__ = _arithmetic("%")
    __pow__, __rpow__, __ipow__ = _arithmetic("**")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("@")
    __and__, __rand__, __iand__ = _arithmetic("&")
    __or__, __ror__, __ior__ = _arithmetic("|")
    __xor__, __rxor__, __ixor__ = _arithmetic("^")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("<<")
    __rshift__, __rrshift__, __irshift__ = _arithmetic(">>")

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        if "out" in kwargs:
            if not isinstance(kwargs["out"][0], Tensor):
                raise TypeError(
                    "a NumPy array cannot hold a traced value; write x = x + y, not x += y"
                )
            (kwargs["out"],) = kwargs["out"]
        if ufunc.__name__ in _OPERATORS and method == "__call__" and not kwargs:
            return _operate(_core.binary, _OPERATORS[ufunc.__name__], *args)  # as `array + tensor`
        return _call_library(library_path(ufunc), method, args, kwargs)

    def __array_function__(
        self, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        result = _call_library(library_path(function), "__call__", args, kwargs)
        return int(result) if function.__name__ == "ndim" else result

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(f"'Tensor' object has no attribute '{name}'")
            if f"ndarray.{name}" not in BUILTINS:
                raise AttributeError(f"a traced tensor has no '{name}'{_core.advice_for(name)}")
            return lambda *args, **kwargs: apply(BUILTINS[f"ndarray.{name}"], (self, *args), kwargs)

    def __abs__(self) -> Tensor:
        return self.abs()

    def __round__(self) -> Tensor:
        return self.round()

    # copy.copy(x) would otherwise be a second name for the same elements.
    def __copy__(self) -> Tensor:
        return self.copy()

    def __getitem__(self, index: Any) -> Tensor:
        point_at_caller()
        return Tensor(_core.subscript(operand(self), operand(index)))

    def __setitem__(self, index: Any, value: _Operand) -> None:
        point_at_caller()
        _core.assign(operand(self), operand(index), operand(value))

    def __iter__(self) -> Iterator[Tensor]:
        point_at_caller()
        return map(Tensor, _core.unpack(self._handle))

    def __len__(self) -> int:
        return int(self.len()._known("len() needs a Python int", "write x.shape[0]"))

    def __bool__(self) -> bool:
        advice = "use catenc.where, branch or while_loop, with & | ~ for and, or, not"
        return bool(self._known("Python needs True or False here", advice))

    def __index__(self) -> int:
        value = self._known("Python needs an int here", "for range(n), use catenc.loop")
        if isinstance(value, float):
            raise TypeError(f"{value} is a float, not an int")
        return int(value)

    def __int__(self) -> int:
        return int(self._known("int() needs a Python number", "write catenc.i64(x)"))

    def __float__(self) -> float:
        advice = "use catenc's functions, such as catenc.sqrt for math.sqrt"
        return float(self._known("Python needs a float here", advice))

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            "NumPy cannot make an array of a traced tensor; write catenc.array(x), or compile the "
            "function with catenc.script"
        )

    def __repr__(self) -> str:
        try:
            return f"<catenc.Tensor: {self._handle.describe()}>"
        except _core.Error:
            return "<catenc.Tensor of a trace that has ended>"

    def _known(self, need: str, advice: str) -> float:
        point_at_caller()
        value = self._handle.constant() if isinstance(self._handle, _core.Tensor) else None
        if value is None:
            raise TypeError(
                f"{need}, but this value is known only at run time; {advice}, or compile the "
                "parameter in with jit(static=...)"
            )
        return value
