"""The extension module, built from python/core.

An object is a number, a Tensor, a type's name, None, Ellipsis, or a slice, tuple or list of them.
"""

import enum
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

version: str
max_shards: int

class Error(RuntimeError):
    line: int
    column: int

def run_command(arguments: list[bytes], /) -> int: ...

class Array:
    source: Any  # what it is a view of, if the package has noted that
    @property
    def address(self) -> int: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def dtype(self) -> str: ...
    def to_dlpack(self) -> Any: ...
    def fetch(self) -> Any: ...

class FloatList(Array):
    def __init__(self, digits: Array, /) -> None: ...

def view(source: object, writable: bool, as_bf16: bool, /) -> Array | None: ...

class Cipher(enum.Enum):
    threefry = 0
    philox = 1

class Generator:
    counter: int
    def __init__(self, seed: int, cipher: Cipher, /) -> None: ...
    @property
    def cipher(self) -> Cipher: ...
    @property
    def seed(self) -> int: ...
    def split(self, index: int, /) -> Generator: ...
    def save(self, path: bytes, /) -> None: ...

def load_generator(path: bytes, /) -> Generator: ...
def default_generator() -> Generator: ...
def seed(value: int, /) -> None: ...

class Backend(enum.Enum):
    llvm = 0
    c = 1
    interp = 2
    cuda = 3

class FloatShifts(enum.Enum):
    exact = 0
    intent = 1

class Syntax(enum.Enum):
    language = 0
    stablehlo = 1
    caten = 2

class ResultForm(enum.Enum):
    single = 0
    tuple = 1
    dict = 2

class Options: ...

def options(
    backend: Backend,
    threads: int,
    cpu: str,
    fold: bool,
    const_seed: bool,
    float_shifts: FloatShifts | None,
    /,
) -> Options: ...

_Tracer = Callable[[tuple[Tensor, ...]], tuple[ResultForm, dict[str, Any]]]

class Program:
    @property
    def parameters(self) -> list[str]: ...
    def call(
        self,
        generator: Generator,
        values: list[bool | int | float | Array],
        keywords: tuple[str, ...],
        outs: list[Array] | None,
        tracer: _Tracer | None,
        /,
    ) -> Any: ...
    def written(
        self,
        generator: Generator,
        values: list[bool | int | float | Array],
        keywords: tuple[str, ...],
        tracer: _Tracer | None,
        /,
    ) -> list[int]: ...
    def run_shard(
        self,
        generator: Generator,
        values: list[bool | int | float | Array],
        keywords: tuple[str, ...],
        tracer: _Tracer | None,
        shards: int,
        shard: int | None,
        /,
    ) -> bytes: ...
    def combine(
        self,
        generator: Generator,
        values: list[bool | int | float | Array],
        keywords: tuple[str, ...],
        tracer: _Tracer | None,
        shards: int,
        partials: list[bytes],
        /,
    ) -> Any: ...

def from_function(names: list[str], options: Options, /) -> Program: ...
def from_text(name: bytes, text: bytes, syntax: Syntax, options: Options, /) -> Program: ...
def read_file(path: bytes, /) -> tuple[bytes, Syntax]: ...
def is_tracing() -> bool: ...

class Tensor:
    def constant(self) -> bool | int | float | None: ...
    def describe(self) -> str: ...
    def is_same(self, other: Tensor, /) -> bool: ...

class Builtin:
    @property
    def name(self) -> str: ...
    @property
    def doc(self) -> str: ...
    @property
    def is_attribute(self) -> bool: ...
    @property
    def parameters(self) -> list[tuple[str, str, str]]: ...
    @property
    def value(self) -> float | None: ...
    def __call__(self, positional: tuple[Any, ...], named: dict[str, Any], /) -> Any: ...

def table() -> list[tuple[str, Builtin]]: ...
def point_at(file: bytes, line: int, text: bytes, byte: int, /) -> None: ...
def fail(message: str, /) -> NoReturn: ...
def capture(array: Array, /) -> Tensor: ...
def unary(symbol: str, x: object, /) -> Tensor: ...
def binary(symbol: str, a: object, b: object, /) -> Tensor: ...
def in_place(symbol: str, a: object, b: object, /) -> Tensor: ...
def subscript(x: object, index: object, /) -> Tensor: ...
def assign(x: object, index: object, value: object, /) -> None: ...
def unpack(x: object, /) -> tuple[Tensor, ...]: ...
def check(condition: object, message: str, /) -> None: ...

_Body = Callable[..., Sequence[Any]]

def loop(count: object, body: _Body, carried: Sequence[Any], /) -> tuple[Tensor, ...]: ...
def while_loop(test: _Body, body: _Body, carried: Sequence[Any], /) -> tuple[Tensor, ...]: ...
def branch(condition: object, if_true: _Body, if_false: _Body, /) -> tuple[Tensor, ...]: ...
