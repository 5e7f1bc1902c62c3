"""What a thread's `with generator:` puts in force, and how checkpointing gets it back.

The draws themselves are taken in PyTorch's dispatcher, by _torch_kernels.py. A block only has to
say which generator they come from, and to make compiled code call the dispatcher for them.
"""

from __future__ import annotations

import contextlib
import copy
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

from catenc import _torch_traced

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


class _Thread(threading.local):
    def __init__(self) -> None:
        self.generator: Generator | None = None
        self.outer: list[_Setting] = []  # what each open block replaced


THREAD = _Thread()


class _Setting(NamedTuple):
    generator: Generator | None
    has_mode: bool  # PyTorch takes it away while it handles a call, such as that of `backward`
    options: tuple[bool, ...]

    @staticmethod
    def now() -> _Setting:
        has_mode = _MODE in _get_current_function_mode_stack()
        return _Setting(THREAD.generator, has_mode, _options())

    def apply(self) -> None:
        THREAD.generator = self.generator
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
    _Setting(generator, has_mode=True, options=(True, True)).apply()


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
    state: Any  # a copy of that of the setting's generator, in NumPy
    backward_pass: int


# By storage, which outlives the aliases that autograd makes of a saved tensor.
_SAVED: weakref.WeakKeyDictionary[Any, _Saved] = weakref.WeakKeyDictionary()
_BEFORE_ANY_BLOCK = _Saved(_Setting(None, has_mode=False, options=(False, False)), None, -1)
_CHECKPOINTING = "torch.utils.checkpoint", "torch._prims.rng_prims"


def words_of(generator: Generator) -> Any:
    """Its state's own memory, as a NumPy array."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        return generator.state.numpy()


def _save(tensor: torch.Tensor) -> None:
    setting = _Setting.now()
    state = None if setting.generator is None else words_of(setting.generator).copy()
    _SAVED[tensor.untyped_storage()] = _Saved(setting, state, torch._C._current_graph_task_id())


def _restore(saved: _Saved) -> None:
    """Rewinds the generator. In a backward pass, it also goes back into or out of the block."""
    setting, backward_pass = saved.setting, torch._C._current_graph_task_id()
    if (generator := setting.generator) is not None:
        if backward_pass not in (-1, saved.backward_pass):
            # Draws are about to be repeated, and those must not move the generator itself.
            twin = copy.copy(generator)
            twin.state = torch.from_numpy(saved.state.copy())
            setting = setting._replace(generator=twin)
        elif generator is THREAD.generator or backward_pass != -1:
            words_of(generator)[:] = saved.state
    if backward_pass != -1:
        setting.apply()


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
        # The caller is above Dynamo's wrapper.
        elif sys._getframe(2).f_globals.get("__name__") in _CHECKPOINTING:
            _restore(_BEFORE_ANY_BLOCK)

    for module in torch, torch.random:
        module.get_rng_state = torch.compiler.disable(get_rng_state)
        module.set_rng_state = torch.compiler.disable(set_rng_state)


def install() -> None:
    _follow_rng_state(torch.get_rng_state, torch.set_rng_state)
    os.register_at_fork(after_in_child=_leave_all)
    _torch_traced.never_compile(_Mode.__torch_function__, nor_its_calls=False)
