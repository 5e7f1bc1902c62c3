"""How type checkers see a call of a compiled function. Nothing here exists at run time.

A ParamSpec can neither change a parameter's type nor add a keyword, and a call needs both: numbers
and arrays stand for tensors, and the call has options of its own. So there is an overload for each
kind of right call, which leaves unchecked only what it must.
"""

# fmt: off
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from numpy.typing import NDArray

from catenc._generator import Generator
from catenc._program import Program
from catenc._progress import Progress
from catenc._tensor import Tensor

_Function = TypeVar("_Function", covariant=True)
_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")

class Jitted(Program, Generic[_Function]):
    __name__: str
    @property
    def __wrapped__(self) -> _Function: ...

    # With an option. Inside another compiled function a call gives tensors, so only one with a
    # generator, which is refused there, is known to give arrays.
    @overload
    def __call__(self, /, *args: Any, out: object, **kw: Any) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[..., Tensor]], /, *args: Any, generator: Generator, **kw: Any
    ) -> NDArray[Any]: ...
    @overload
    def __call__(
        self: Jitted[Callable[..., tuple[Tensor, ...]]],
        /, *args: Any, generator: Generator, **kw: Any,
    ) -> tuple[NDArray[Any], ...]: ...
    @overload
    def __call__(
        self: Jitted[Callable[..., dict[str, Tensor]]],
        /, *args: Any, generator: Generator, **kw: Any,
    ) -> dict[str, NDArray[Any]]: ...
    @overload
    def __call__(self, /, *args: Any, generator: Generator | None, **kw: Any) -> Any: ...
    @overload
    def __call__(self, /, *args: Any, progress: Progress, **kw: Any) -> Any: ...

    # As the function is declared, except that an argument by position may have any type.
    @overload
    def __call__(
        self: Jitted[Callable[_Rest, Any]], /, *args: _Rest.args, **kw: _Rest.kwargs
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, _Rest], Any]],
        a: object, /, *args: _Rest.args, **kw: _Rest.kwargs,
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, _Rest], Any]],
        a: object, b: object, /, *args: _Rest.args, **kw: _Rest.kwargs,
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, Any, _Rest], Any]],
        a: object, b: object, c: object, /, *args: _Rest.args, **kw: _Rest.kwargs,
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, Any, Any, _Rest], Any]],
        a: object, b: object, c: object, d: object, /, *args: _Rest.args, **kw: _Rest.kwargs,
    ) -> Any: ...

    # A parameter that takes a tensor is left for a keyword, or may be, since there are many.
    @overload
    def __call__(self: Jitted[Callable[Concatenate[Tensor, ...], Any]], /, **kw: Any) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Tensor, ...], Any]], a: object = ..., /, **kw: Any
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, Tensor, ...], Any]],
        a: object = ..., b: object = ..., /, **kw: Any,
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, Any, Tensor, ...], Any]],
        a: object = ..., b: object = ..., c: object = ..., /, **kw: Any,
    ) -> Any: ...
    @overload
    def __call__(
        self: Jitted[Callable[Concatenate[Any, Any, Any, Any, Any, ...], Any]],
        /, *args: Any, **kw: Any,
    ) -> Any: ...

    # As a method.
    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> Callable[..., Any]: ...

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool) -> Any: ...

class Scripted(Program, Generic[_Function]):
    """A script takes and gives what its function does."""

    __name__: str
    @property
    def __wrapped__(self) -> _Function: ...
    @overload
    def __call__(self, /, *args: Any, out: object, **kw: Any) -> Any: ...
    @overload
    def __call__(
        self: Scripted[Callable[..., _Result]], /, *args: Any, generator: object, **kw: Any
    ) -> _Result: ...
    @overload
    def __call__(
        self: Scripted[Callable[..., _Result]], /, *args: Any, progress: Progress, **kw: Any
    ) -> _Result: ...
    # One of catenc's generators may stand for one of NumPy's.
    @overload
    def __call__(
        self: Scripted[Callable[..., _Result]], rng: Generator, /, *args: Any, **kw: Any
    ) -> _Result: ...
    @overload
    def __call__(
        self: Scripted[Callable[..., _Result]], /, *args: Any, rng: Generator, **kw: Any
    ) -> _Result: ...
    @overload
    def __call__(
        self: Scripted[Callable[_Rest, _Result]], /, *args: _Rest.args, **kw: _Rest.kwargs
    ) -> _Result: ...
    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> Callable[..., Any]: ...
    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any], in_shards: bool) -> Any: ...
