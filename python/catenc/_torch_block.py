"""What a thread's `with generator:` puts in force, and how checkpointing gets it back.

The draws themselves are taken in PyTorch's dispatcher, by _torch_kernels.py. A block only has to
say which generator they come from, and to make compiled code call the dispatcher for them.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
import torch._functorch.config
import torch._inductor.config
from torch.compiler import is_dynamo_compiling
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack

from catenc import _core, _torch_traced

if TYPE_CHECKING:
    from catenc.torch import Generator


class _Mode(TorchFunctionMode):  # type: ignore[misc]
    """Compiled code is guarded on the modes, so this keeps a block's code apart from the rest."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if is_dynamo_compiling():
            return _torch_traced.call(function, args, kwargs)
        if function in _BACKWARD:
            # It may compile the backward half of a function that was first called outside.
            with _compiling_with(THREAD.outer[0].options if THREAD.outer else _options()):
                return function(*args, **kwargs)
        if function is torch.normal and kwargs.get("out") is None:
            return function(*args, **kwargs).contiguous()  # see _torch_draws.normal_of_tensors
        return function(*args, **kwargs)


_MODE = _Mode()
_BACKWARD = {torch.Tensor.backward, torch.autograd.backward, torch.autograd.grad}

# A block turns these on. The first leaves draws to the dispatcher, in their order. The second
# compiles a function's backward half with its forward half, and so with the same options.
_OPTIONS = (
    (torch._inductor.config, "fallback_random"),
    (torch._functorch.config, "force_non_lazy_backward_lowering"),
)


def _options() -> tuple[bool, ...]:
    return tuple(getattr(config, name) for config, name in _OPTIONS)


def _set_options(values: tuple[bool, ...]) -> None:
    for (config, name), value in zip(_OPTIONS, values, strict=True):
        setattr(config, name, value)  # for this thread alone


@contextlib.contextmanager
def _compiling_with(values: tuple[bool, ...]) -> Iterator[None]:
    before = _options()
    _set_options(values)
    try:
        yield
    finally:
        _set_options(before)


_NO_STAND_INS: dict[Generator, Any] = {}


class _Thread(threading.local):
    def __init__(self) -> None:
        self.generator: Generator | None = None
        # While checkpointing repeats draws, they move these copies of the generators' states.
        self.stand_ins = _NO_STAND_INS
        self.outer: list[_Setting] = []  # what each open block replaced


THREAD = _Thread()


class _Setting(NamedTuple):
    generator: Generator | None
    stand_ins: dict[Generator, Any]
    has_mode: bool  # PyTorch takes it away while it handles a call, such as that of `backward`
    options: tuple[bool, ...]

    @staticmethod
    def now() -> _Setting:
        has_mode = _MODE in _get_current_function_mode_stack()
        return _Setting(THREAD.generator, THREAD.stand_ins, has_mode, _options())

    def apply(self) -> None:
        THREAD.generator, THREAD.stand_ins = self.generator, self.stand_ins
        _set_options(self.options)
        modes = _get_current_function_mode_stack()
        if self.has_mode and _MODE not in modes:
            torch._C._push_on_torch_function_stack(_MODE)
        elif _MODE in modes and not self.has_mode:
            above = modes[modes.index(_MODE) + 1 :]
            for _ in range(len(above) + 1):
                torch._C._pop_torch_function_stack()
            for mode in above:
                torch._C._push_on_torch_function_stack(mode)


def enter(generator: Generator) -> None:
    THREAD.outer.append(_Setting.now())
    _Setting(generator, THREAD.stand_ins, has_mode=True, options=(True, True)).apply()
    # A checkpointed function may have a block of its own, which must begin here again.
    state = words_of(generator).copy()
    for saved in _BEFORE_ANY_BLOCK, *_living(_SAVED).values():
        if saved.setting.stand_ins is THREAD.stand_ins:
            saved.states.setdefault(generator, state)


def leave() -> None:
    if THREAD.outer:  # a forked child has left its blocks already
        THREAD.outer.pop().apply()


def _leave_all() -> None:
    """Or else each worker of a DataLoader would repeat its parent's draws."""
    while THREAD.outer:
        leave()


class _Saved(NamedTuple):
    """What goes with a state of PyTorch's generator."""

    setting: _Setting
    # That of the setting's generator, and of each other when its block next began.
    states: weakref.WeakKeyDictionary[Generator, Any]
    backward_pass: int


# By storage, which outlives the aliases that autograd makes of a saved tensor.
_SAVED: weakref.WeakKeyDictionary[Any, _Saved] = weakref.WeakKeyDictionary()
_BEFORE_ANY_BLOCK = _Saved(
    _Setting(None, _NO_STAND_INS, has_mode=False, options=(False, False)),
    weakref.WeakKeyDictionary(),
    backward_pass=-1,
)
# The hashes of the last states that were taken in blocks, by which their copies are recognised.
_TAKEN_IN_BLOCKS: collections.deque[int] = collections.deque(maxlen=4096)


def _living(entries: weakref.WeakKeyDictionary[Any, Any]) -> dict[Any, Any]:
    """Unlike iteration, this bears another thread's insertions."""
    return {key: entries[key] for ref in entries.keyrefs() if (key := ref()) is not None}


def _memory_of(tensor: torch.Tensor) -> Any:
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        return tensor.numpy()


def words_of(generator: Generator) -> Any:
    """The state that this thread's draws from it move, as a NumPy array."""
    stand_in = THREAD.stand_ins.get(generator)
    return _memory_of(generator.state) if stand_in is None else stand_in


def _save(tensor: torch.Tensor) -> None:
    saved = _Saved(_Setting.now(), weakref.WeakKeyDictionary(), torch._C._current_graph_task_id())
    if (generator := THREAD.generator) is not None:
        saved.states[generator] = words_of(generator).copy()
        if saved.backward_pass == -1:
            _TAKEN_IN_BLOCKS.append(hash(_memory_of(tensor).tobytes()))
    _SAVED[tensor.untyped_storage()] = saved


def _restore(saved: _Saved) -> None:
    """Rewinds the generator. In a backward pass, it also goes back into or out of the block."""
    setting, backward_pass = saved.setting, torch._C._current_graph_task_id()
    if backward_pass not in (-1, saved.backward_pass):  # draws are about to be repeated
        stand_ins = {generator: state.copy() for generator, state in _living(saved.states).items()}
        setting._replace(stand_ins=stand_ins).apply()
        return
    if backward_pass != -1:
        setting.apply()
    if (generator := setting.generator) is not None and generator is THREAD.generator:
        words_of(generator)[:] = saved.states[generator]


def _restore_unknown(tensor: torch.Tensor, caller: str) -> None:
    """In a backward pass, for a state that is older than the first block, or is a copy."""
    if caller.startswith("torch._dynamo"):  # it guards its tracing, and repeats no draws
        return
    is_original = caller == "torch.utils.checkpoint"
    if not is_original and hash(_memory_of(tensor).tobytes()) in _TAKEN_IN_BLOCKS:
        raise _core.Error(
            "this is a copy of a state that torch.get_rng_state gave in a generator's block, and "
            "cannot rewind that generator, so the gradients would come from other draws than the "
            "result did; give torch.set_rng_state the tensor itself"
        )
    if is_original or caller == "torch._prims.rng_prims":
        _restore(_BEFORE_ANY_BLOCK)


def _follow_rng_state(get: Callable[[], Any], put: Callable[[Any], None]) -> None:
    """Checkpointing has no hook for other generators, but always calls these two functions."""

    @functools.wraps(get)
    def get_rng_state() -> torch.Tensor:
        state = get()
        _save(state)
        return state

    @functools.wraps(put)
    def set_rng_state(new_state: torch.Tensor) -> None:
        put(new_state)
        if saved := _SAVED.get(new_state.untyped_storage()):
            _restore(saved)
        elif torch._C._current_graph_task_id() != -1:
            caller = sys._getframe(2)  # above Dynamo's wrapper
            _restore_unknown(new_state, caller.f_globals.get("__name__", ""))

    for module in torch, torch.random:
        module.get_rng_state = torch.compiler.disable(get_rng_state)
        module.set_rng_state = torch.compiler.disable(set_rng_state)


def install() -> None:
    _follow_rng_state(torch.get_rng_state, torch.set_rng_state)
    os.register_at_fork(after_in_child=_leave_all)
    _torch_traced.never_compile(_Mode.__torch_function__, nor_its_calls=False)
