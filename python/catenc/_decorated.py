"""What the decorators share: an object that stands in for the function that it was made of."""

import abc
import inspect
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

from catenc._program import Program, keyword_advice


class Decorated(abc.ABC):
    _function: Callable[..., Any]

    @abc.abstractmethod
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    @abc.abstractmethod
    def _decorator(self) -> Callable[..., Any]:
        """What makes this again from its function, and can be pickled."""

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name: str = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name  # the decorated function cannot be found by its name any more
        return self._decorator(), (self._function,)


class DecoratedProgram(Program, Decorated):
    _signature: inspect.Signature

    def _bad_call(self, error: TypeError, keywords: Iterable[str]) -> TypeError:
        advice = (keyword_advice(each) for each in keywords if each not in self.parameters)
        name = getattr(self, "__name__", "function")
        return TypeError(f"{name}(): {error}{next(filter(None, advice), '')}")

    def __repr__(self) -> str:
        return f"<catenc.Program: {getattr(self, '__name__', 'function')}{self._signature}>"
