"""Finds Python's own state that a loop's body or a branch's side changes.

A body runs only to be traced, and both sides of a branch do, so such a change is not made once for
each step or only on the side that is taken. That is harmless for a temporary, a cache, or a counter
that nothing reads. It is an error where the result is certain to be wrong, and otherwise a warning.
"""

import collections
import types
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from catenc import _arrays, _core, _positions
from catenc._statements import Statement
from catenc._steps import ABSENT, Site, Step, Survivors, attribute, is_global, variable
from catenc._tensor import Tensor

_WHOLE = object()  # as a key: any item of a container
_MOST_ITEMS = 32  # that are noted of one change to a container


class Place(NamedTuple):
    """A variable, an attribute or an item."""

    owner: int | tuple[str, str]  # an object's id; for a closure's variable, its file and function
    key: Hashable


@dataclass
class Change:
    what: str
    site: Site
    was_empty: bool  # it held None or nothing, as a cache does before it is filled
    value: Any = None  # the latest, if it is a number or a tensor
    statements: set[Statement] = field(default_factory=set)


@dataclass
class Body:
    """What happened in all the runs of a loop's body and condition, or on one side of a branch."""

    is_loop: bool
    traced: list[object] = field(default_factory=list)  # its operations and constants, in order
    changes: dict[Place, Change] = field(default_factory=dict)
    owners: Survivors = field(default_factory=Survivors)
    readers: dict[Place, set[Statement]] = field(default_factory=dict)
    consulting: dict[Place, set[Statement]] = field(default_factory=dict)  # some of the readers
    read_first: set[Place] = field(default_factory=set)  # before the body had written them
    own_cells: set[Place] = field(default_factory=set)  # of the functions that it called

    def inherits(self, place: Place) -> bool:
        """Whether a step starts from what the step before it left there."""
        return not self.read_first.isdisjoint((place, Place(place.owner, _WHOLE)))

    def uses(self, place: Place) -> bool:
        """Whether it reads the place, other than to update it."""
        whole = Place(place.owner, _WHOLE)
        readers = self.consulting.get(place, set()) | self.consulting.get(whole, set())
        updates = self.changes[place].statements
        return any(not (each.only_updates and each in updates) for each in readers)

    def suspects(self) -> dict[Place, Change]:
        """The changes through which one step can affect the next."""
        return {
            p: change for p, change in self.changes.items() if self.inherits(p) and self.uses(p)
        }

    def drop_temporaries(self, collect: bool) -> None:
        self.owners.drop_dead(collect)
        self.changes = {
            place: change
            for place, change in self.changes.items()
            if not isinstance(place.owner, int) or place.owner in self.owners
        }


class FrozenState:
    def __init__(self, warnings: dict[Site, str]) -> None:
        self._warnings = warnings
        self._open: list[Body] = []
        self._ended: list[Body] = []  # those that left changes behind
        self._just_read: list[Place] = []

    def probe(self, step: Step) -> "StateProbe | None":
        if not self._open and not self._ended:
            return None
        self._just_read = list(_reads(step))
        updated = set(_only_updated(step))
        for place in self._just_read:
            for body in self._open:
                body.readers.setdefault(place, set()).add(step.statement)
                if place not in updated:
                    body.consulting.setdefault(place, set()).add(step.statement)
                if place not in body.changes:
                    body.read_first.add(place)
            for body in self._ended if place not in updated else ():
                self._check_later_read(body, place, step)
        return StateProbe(self, step)

    def note_call(self, code: types.CodeType) -> None:
        for body in self._open:
            body.own_cells.update(_cell(code, name) for name in code.co_cellvars)

    def note_change(self, owner: Any, place: Place, old: Any, new: Any, step: Step) -> None:
        if place not in self._just_read:
            for body in self._ended:
                body.changes.pop(place, None)
        for body in self._open:
            if place not in body.own_cells:
                if owner is not None:
                    body.owners.add(owner)
                first = Change(
                    _describe(owner, place, step), step.site(), old is None or old is ABSENT
                )
                change = body.changes.setdefault(place, first)
                change.value = new if _is_operand(new) else None
                change.statements.add(step.statement)

    def note_traced(self, value: Any) -> None:
        """Is told of each operation and operand, and refuses one that a body left behind."""
        is_tensor = type(value) is Tensor
        for body in self._open + self._ended if is_tensor else self._ended:
            for place, change in body.changes.items():
                if change.value is not value or value is None:
                    continue
                if _has_ended(value) if is_tensor else self._is_read_after(body, place):
                    _refuse(body, change)
        if self._open and not isinstance(value, tuple | list | slice):
            gist = Tensor if is_tensor else _gist(value)
            for body in self._open:
                body.traced.append(gist)

    def _is_read_after(self, loop: Body, place: Place) -> bool:
        """Whether the line reads a number that each step of the loop computes from the last."""
        accumulates = not loop.changes[place].statements.isdisjoint(loop.readers.get(place, ()))
        return loop.is_loop and accumulates and place in self._just_read

    def enter(self, is_loop: bool) -> Body:
        self._open.append(Body(is_loop))
        return self._open[-1]

    def leave(self) -> None:
        self._open.pop().drop_temporaries(collect=False)

    def judge_side(self, side: Body) -> None:
        for place, change in list(side.changes.items()):
            if change.was_empty and side.inherits(place) and type(change.value) is not Tensor:
                del side.changes[place]  # a cache
        self._remember(side)

    @staticmethod
    def is_in_doubt(loop: Body) -> bool:
        """Whether it takes another run of the body to tell if the loop's steps would differ."""
        if loop.suspects():
            loop.drop_temporaries(collect=True)
        # A tensor in a cache has ended with its body, so another run would fail for no good reason.
        return any(not c.was_empty or type(c.value) is not Tensor for c in loop.suspects().values())

    @staticmethod
    def judge_again(loop: Body, again: Body, differs: bool) -> None:
        suspects = loop.suspects()
        if differs:
            _refuse(loop, min(suspects.values(), key=lambda change: change.was_empty))
        if {place.owner for place in suspects}.isdisjoint(
            place.owner for place in again.suspects()
        ):
            for place in suspects:
                del loop.changes[place]  # a cache, which is now full

    def judge_loop(self, loop: Body) -> None:
        for change in loop.suspects().values():
            self._warn(loop, change)
        self._remember(loop)

    def _remember(self, body: Body) -> None:
        if body.changes:
            self._ended.append(body)

    def _check_later_read(self, body: Body, read: Place, step: Step) -> None:
        statement = step.statement
        for place, change in body.changes.items():
            if place.owner != read.owner or read.key not in (place.key, _WHOLE):
                continue
            if isinstance(place.owner, int) and place.owner not in body.owners:
                continue
            writes = place.key in statement.rebound | statement.assigned or statement.mutates
            # A tensor that is put to use is refused then.
            if not (statement.only_updates and writes) and not isinstance(change.value, Tensor):
                self._warn(body, change)

    def _warn(self, body: Body, change: Change) -> None:
        self._warnings.setdefault(change.site, f"{change.site}: {_explain(body, change)}")


class StateProbe:
    """Compares what one line may change, before and after a stretch of it."""

    def __init__(self, state: FrozenState, step: Step) -> None:
        self._state, self._step = state, step

    def before(self) -> None:
        self._contents = list(_writable(self._step))

    def after(self) -> None:
        for (owner, name, old), (_, _, new) in zip(
            self._contents, _writable(self._step), strict=False
        ):
            changed = [k for k in old | new if not _same(old.get(k, ABSENT), new.get(k, ABSENT))]
            for key in changed[:_MOST_ITEMS]:
                was, now = old.get(key, ABSENT), new.get(key, ABSENT)
                self._state.note_change(owner, Place(name, key), was, now, self._step)
        self._contents = []


def _cell(code: types.CodeType, name: str) -> Place:
    """A frame does not give its cells, so a closure's variable goes by where it is written."""
    return Place((code.co_filename, code.co_qualname.partition(".<locals>")[0]), name)


def _variable(frame: types.FrameType, name: str) -> Place:
    return Place(id(frame.f_globals), name) if is_global(frame, name) else _cell(frame.f_code, name)


def _namespace(item: Any) -> Any:
    """A module's attributes are its global variables."""
    return vars(item) if type(item) is types.ModuleType else item


def _reads(step: Step) -> Iterator[Place]:
    statement, frame = step.statement, step.frame
    cells = (*frame.f_code.co_cellvars, *frame.f_code.co_freevars)
    for name in statement.variables:
        if name in cells or is_global(frame, name):
            yield _variable(frame, name)
    for item in step.objects:
        yield from (Place(id(_namespace(item)), name) for name in statement.attributes)
        if not _is_container(item):
            continue
        keys = step.keys if issubclass(type(item), dict) and statement.gets_items else ()
        if named := [key for key in keys if dict.__contains__(item, key)]:
            yield from (Place(id(item), key) for key in named)
        elif statement.gets_items or not statement.sets_items:
            yield Place(id(item), _WHOLE)


def _only_updated(step: Step) -> Iterator[Place]:
    """As `calls` and `log` are in `calls += 1; log.append(t); return x`."""
    for name in step.statement.variables - step.statement.consulted:
        yield _variable(step.frame, name)
        yield Place(id(variable(step.frame, name)), _WHOLE)


def _writable(step: Step) -> Iterator[tuple[Any, int | tuple[str, str], dict[Any, Any]]]:
    """Each object that the line may change, its name in a Place, and what it holds now."""
    statement, frame = step.statement, step.frame
    for name in statement.rebound:
        owner = frame.f_globals if is_global(frame, name) else None
        yield owner, _variable(frame, name).owner, {name: variable(frame, name)}
    changes_items = statement.sets_items or statement.mutates
    for item in step.objects:
        if statement.assigned:
            owner = _namespace(item)
            yield owner, id(owner), {name: attribute(item, name) for name in statement.assigned}
        if hasattr(type(item), "__next__"):
            if "next" in statement.variables:
                yield item, id(item), {"position": object()}  # which is never the same again
        elif changes_items and _is_container(item):
            yield item, id(item), _items(item)


def _is_container(item: Any) -> bool:
    kind = type(item)
    is_array = kind.__name__ == "ndarray" and kind.__module__ == "numpy"
    return (
        is_array
        or hasattr(kind, "__next__")
        or issubclass(kind, dict | list | set | collections.deque)
    )


def _items(container: Any) -> dict[Any, Any]:
    if isinstance(container, dict):
        return dict(dict.items(container))
    if isinstance(container, set):
        return dict.fromkeys(container, True)
    if isinstance(container, list | collections.deque):
        return dict(enumerate(container))
    return {"elements": container.tobytes()}


def _is_operand(value: Any) -> bool:
    return type(value) is Tensor or _arrays.number(value) is not None


def _same(a: Any, b: Any) -> bool:
    if type(a) is Tensor and type(b) is Tensor:
        return a._handle.is_same(b._handle)  # as after `x += y`, which a loop does carry
    return a is b or (type(a) is type(b) and type(a) in (int, float, str, bytes) and a == b)


def _gist(operand: Any) -> object:
    """Equal in two runs of a body that trace the same program."""
    return hash(operand.tobytes()) if hasattr(operand, "tobytes") else repr(operand)


def _has_ended(tensor: Tensor) -> bool:
    try:
        tensor._handle.describe()
    except _core.Error:
        return True
    return False


def _describe(owner: Any, place: Place, step: Step) -> str:
    if place.key in step.statement.rebound:
        return f"the variable '{place.key}' is rebound"
    if place.key in step.statement.assigned:
        return f"the attribute '{place.key}' is set"
    return f"this {type(owner).__name__} is changed"


def _explain(body: Body, change: Change) -> str:
    if body.is_loop:
        return (
            f"{change.what} in a loop's body, which Python runs only to trace it, and not once for "
            "each step; carry the value: pass it to the loop, take it as a parameter of the body, "
            "and return it"
        )
    return (
        f"{change.what} on one side of catenc.branch, but Python runs both sides to trace them, "
        "whichever is taken; carry the value out by returning it from both sides"
    )


def _refuse(body: Body, change: Change) -> NoReturn:
    _positions.point_at_line(*change.site)
    _core.fail(_explain(body, change))
