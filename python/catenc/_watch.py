"""Follows a function line by line while it is traced, to find what the trace would freeze.

It uses `sys.settrace`, which sees one thread, and passes every event on to the debugger or the
coverage tool that had the hook before. Nothing of it is left when the trace has ended.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from catenc import _tensor
from catenc._foreign_generators import may_draw
from catenc._frozen_draws import FrozenDraws
from catenc._frozen_state import Body, FrozenState
from catenc._statements import UNNAMED, Statement, rest_of, statements_of
from catenc._steps import Site, Step, reachable, step_of

_Hook = Callable[..., Any]

# Between the starts and ends of bodies, a line is examined this often, and a function is followed
# this often, so that long loops and recursions in Python stay quick.
_VISITS, _CALLS = 16, 64
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep, "<frozen "
_LAZY = "__getattr__"  # which is how `np.random` is first reached


class _Probe(Protocol):
    def before(self) -> None: ...
    def after(self) -> None: ...


class _Current(threading.local):
    watch: Watch | None = None


_CURRENT = _Current()


def current() -> Watch | None:
    return _CURRENT.watch


class _Code:
    """What is known of a function that has run."""

    def __init__(self, code: types.CodeType, is_users: bool, is_watched: bool) -> None:
        self.code = code  # keeps its id from being used again
        self.is_users = is_users
        self.statements = statements_of(code) if is_watched else None
        self.visits: dict[int, int] = {}
        self.calls = 0


class Watch:
    """A context to call the function in. Leaving it gives the warnings."""

    def __init__(self) -> None:
        self._warnings: dict[Site, str] = {}
        self.draws = FrozenDraws(self._warnings)
        self.state = FrozenState(self._warnings)
        self._codes: dict[int, _Code] = {}
        self._package: str | None = None  # of the traced function, which may be installed too
        self._running: _Frame | None = None
        self._importing = False

    def __enter__(self) -> Watch:
        self._outer_watch, _CURRENT.watch = _CURRENT.watch, self
        self._outer_listener, _tensor.LISTENER.hear = _tensor.LISTENER.hear, None
        self._outer: _Hook | None = sys.gettrace()
        self._hook = self._on_call
        sys.settrace(self._hook)
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if sys.gettrace() in (self._hook, None):  # otherwise breakpoint() has started a debugger
            sys.settrace(self._outer)
        _CURRENT.watch = self._outer_watch
        _tensor.LISTENER.hear = self._outer_listener
        del self._hook, self.state  # which would keep the function's objects alive
        if kind is None:
            self.draws.leave()
            for site, message in self._warnings.items():
                warnings.warn_explicit(message, RuntimeWarning, site.file, site.line)

    @contextlib.contextmanager
    def inside_body(self, is_loop: bool) -> Iterator[Body]:
        _tensor.LISTENER.hear = self.state.note_traced
        self._forget_visits()
        if is_loop:
            self.draws.enter_loop()
        try:
            yield self.state.enter(is_loop)
        finally:
            self.state.leave()
            if is_loop:
                self.draws.leave()
            self._forget_visits()

    def after_body(self) -> None:
        """The line that led to a body may go on to read what that has changed."""
        if self._running is not None:
            self._running.look_ahead()

    def _forget_visits(self) -> None:
        for code in self._codes.values():
            code.visits.clear()
            code.calls = 0

    def _forward(self, hook: _Hook, frame: types.FrameType, event: str, value: Any) -> Any:
        try:
            return hook(frame, event, value)
        finally:
            # A debugger unhooks itself to continue, and coverage.py's hook installs itself anew.
            if sys.gettrace() is not self._hook and _CURRENT.watch is self:
                self._outer = sys.gettrace()
                sys.settrace(self._hook)

    def _on_call(self, frame: types.FrameType, event: str, value: Any) -> Any:
        outer = self._outer and self._forward(self._outer, frame, event, value)
        if self._importing:
            return outer
        code = self._codes.get(id(frame.f_code))
        if code is None:
            if frame.f_globals.get("__package__") == __package__:
                return outer
            module = frame.f_globals.get("__name__")
            # A module seeds its generators, once, as it loads.
            self._importing = module in ("importlib._bootstrap", "_frozen_importlib")
            if self._importing or module == "random":
                frame.f_trace_lines = outer is not None
                return _Frame(self, frame, None, outer).on_event
            code = self._meet(frame.f_code, str(module))
        if code.statements is None:
            return outer
        caller = self._running
        if code.calls >= _CALLS and (caller is None or caller.calls >= _CALLS):
            frame.f_trace = outer  # a generator that resumes still has the hook of its last turn
            return outer
        code.calls += 1
        self.state.note_call(code.code)
        return _Frame(self, frame, code, outer).on_event

    def _meet(self, code: types.CodeType, module: str) -> _Code:
        package = module.partition(".")[0]
        is_installed = any(f"{kind}-packages" in code.co_filename for kind in ("site", "dist"))
        is_standard = not is_installed and code.co_filename.startswith(_STANDARD_LIBRARY)
        is_standard |= module.startswith("namedtuple_")  # a constructor, which is in no file
        if self._package is None and not is_standard:
            self._package = package
        is_users = not is_standard and (not is_installed or package == self._package)
        is_watched = is_users or code.co_name == _LAZY or (is_installed and may_draw(code.co_names))
        return self._codes.setdefault(id(code), _Code(code, is_users, is_watched))

    def _site(self, frame: types.FrameType, line: int) -> Site:
        """That line, or the user's that led to it if it is a library's."""
        caller: types.FrameType | None = frame
        while caller is not None:
            if (code := self._codes.get(id(caller.f_code))) and code.is_users:
                return Site(code.code.co_filename, line if caller is frame else caller.f_lineno)
            caller = caller.f_back
        return Site(frame.f_code.co_filename, line)


class _Frame:
    """One call. Its probes rest while it waits for another, so a change is found where it is made.

    With no code, it only waits for the call to end.
    """

    def __init__(
        self, watch: Watch, frame: types.FrameType, code: _Code | None, outer: _Hook | None
    ) -> None:
        self._watch, self._code, self._outer = watch, code, outer
        self._step: Step | None = None
        self._probes: list[_Probe] = []
        self._caller = watch._running
        # How many calls its line has made. The first are followed even into a function that has had
        # its share, since the line may draw from what they return.
        self.calls = _CALLS
        self._bodies_seen = 0
        if code is not None:
            watch._running = self
            if self._caller is not None:
                self._caller.calls += 1
                self._caller._pause()

    def on_event(self, frame: types.FrameType, event: str, value: Any) -> Any:
        if self._outer is not None:
            self._outer = self._watch._forward(self._outer, frame, event, value) or self._outer
        if _CURRENT.watch is not self._watch:  # the trace has ended, and a generator goes on
            return self._outer
        code = self._code
        if event == "line" and code is not None:
            line = frame.f_lineno
            if self._step is not None:
                self._end_step(code.statements and code.statements.get(line))
            visits = code.visits.get(line, 0)
            if visits < _VISITS and code.statements and line in code.statements:
                code.visits[line] = visits + 1
                self._begin_step(frame, code.statements[line])
        elif event == "return":
            self._return(frame, value)
        return self.on_event

    def look_ahead(self) -> None:
        """If a body has left changes behind since the line began, checks the rest of the line."""
        state, step = self._watch.state, self._step
        if step is not None and self._is_users() and self._bodies_seen != state.bodies_ended:
            self._bodies_seen = state.bodies_ended
            rest = rest_of(step.frame.f_code, step.statement, step.frame.f_lasti)
            state.note_later_reads(step_of(rest, step.frame, step.site))

    def _is_users(self) -> bool:
        return self._code is not None and self._code.is_users

    def _begin_step(self, frame: types.FrameType, statement: Statement) -> None:
        site = functools.partial(self._watch._site, frame, frame.f_lineno)
        self._step = step_of(statement, frame, site)
        self.calls, self._bodies_seen = 0, self._watch.state.bodies_ended
        self._probe(self._step)

    def _probe(self, step: Step) -> None:
        watch = self._watch
        probes = watch.draws.probe(step), watch.state.probe(step) if self._is_users() else None
        self._probes = [probe for probe in probes if probe is not None]
        for probe in self._probes:
            probe.before()

    def _pause(self) -> None:
        for probe in self._probes:
            probe.after()

    def _end_step(self, following: object = None) -> None:
        self._pause()
        # A statement of several lines is reported again at each, and stores only after the last.
        if self._step is not None and self._step.statement is not following and self._is_users():
            self._watch.state.note_stores(self._step)
        self._step, self._probes, self.calls = None, [], _CALLS

    def _return(self, frame: types.FrameType, value: Any) -> None:
        watch, caller = self._watch, self._caller
        if self._code is None:
            if watch._importing:
                watch._importing = False
            elif caller is not None and caller._step is not None:
                watch.draws.note_return(frame, value, caller._step)
            return
        self._end_step()
        watch._running = caller
        if caller is not None and caller._step is not None:
            # The caller knows a property by its name, and what `__getattr__` gives by any.
            name = frame.f_code.co_name
            names = caller._step.statement.attributes if name == _LAZY else (name, UNNAMED)
            returned = dict.fromkeys(names, value)
            caller._resume(caller._step, returned if frame.f_back is caller._step.frame else {})
            caller.look_ahead()

    def _resume(self, step: Step, returned: dict[str, Any]) -> None:
        """The line can now get at what a function or a property has returned to it too."""
        known = set(map(id, step.objects))
        found = reachable(returned, step.statement, step.keys)
        if new := [each for each in found if id(each) not in known]:
            step.objects.extend(new)
            return self._probe(step)
        for probe in self._probes:
            probe.before()
