"""Finds Python's own state that a loop's body or a branch's side changes.

A body runs only to be traced, and both sides of a branch do, so such a change is not made once for
each step or only on the side that is taken. That is harmless for a temporary, a cache, scratch
that each step overwrites, or a counter that nothing reads. It is an error where the result is
certain to be wrong, and otherwise a warning.
"""

import functools
import itertools
import types
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from catenc import _arrays, _core, _positions
from catenc._contents import has_ended, is_as_before, is_container, is_same, items_of
from catenc._statements import Statement
from catenc._steps import ABSENT, Site, Step, Survivors, attribute, is_global, variable
from catenc._tensor import Tensor

_WHOLE = object()  # as a key: any item of a container
_UNKNOWN = object()  # as a value: one that depends on a side or a step
_MOST_ITEMS = 32  # that are noted of one change to a container


_Owner = int | tuple[str, str]  # an object's id; for a closure's variable, its file and function


class Place(NamedTuple):
    """A variable, an attribute or an item."""

    owner: _Owner
    key: Hashable


@dataclass
class Change:
    what: str
    site: Site
    was_empty: bool  # it held None or nothing, as a cache does before it is filled
    guards: frozenset[Statement]  # that had looked at its owner by then, as a cache's test does
    start: Any  # what it held, until the body ends
    value: Any = None  # the latest, if it is a number or a tensor
    is_undone: bool = False  # it holds what it did at the start
    endures: bool = False  # some run of the body has ended without undoing it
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
    lookers: dict[_Owner, set[Statement]] = field(default_factory=dict)  # that did more than update
    written: set[Place] = field(default_factory=set)  # even with the value that they had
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

    def end_run(self) -> None:
        for change in self.changes.values():
            change.endures |= not change.is_undone

    def end(self) -> None:
        self.end_run()
        self.changes = {place: change for place, change in self.changes.items() if change.endures}
        for change in self.changes.values():
            change.start = None  # which may keep a temporary alive
        self.drop_temporaries(collect=False)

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

    @property
    def bodies_ended(self) -> int:
        return len(self._ended)

    def probe(self, step: Step) -> "StateProbe | None":
        if not self._open and not self._ended:
            return None
        consulted = self.note_later_reads(step)
        for body, place in itertools.product(self._open, self._just_read):
            body.readers.setdefault(place, set()).add(step.statement)
            if place in consulted:
                body.consulting.setdefault(place, set()).add(step.statement)
                if not step.statement.only_updates:
                    body.lookers.setdefault(place.owner, set()).add(step.statement)
            if place not in body.written:
                body.read_first.add(place)
        return StateProbe(self, step)

    def note_later_reads(self, step: Step) -> set[Place]:
        """Checks what the line reads of earlier bodies' changes, and gives what it consults."""
        self._just_read = list(_reads(step))
        consulted = _consulted(step, self._just_read)
        for body, place in itertools.product(self._ended, consulted):
            self._check_later_read(body, place, step)
        return consulted

    def note_call(self, code: types.CodeType) -> None:
        for body in self._open:
            body.own_cells.update(_cell(code, name) for name in code.co_cellvars)

    def note_change(self, owner: Any, place: Place, old: Any, new: Any, step: Step) -> None:
        if place not in self._just_read:
            for body in self._ended:
                body.changes.pop(place, None)
        for body in self._open:
            body.written.add(place)
            if place in body.own_cells:
                continue
            if owner is not None:
                body.owners.add(owner)
            if place not in body.changes:
                what, was_empty = _describe(owner, place, step), old is None or old is ABSENT
                guards = frozenset(body.lookers.get(place.owner, ()))
                body.changes[place] = Change(what, step.site(), was_empty, guards, old)
            change = body.changes[place]
            change.value = new if _is_operand(new) else None
            change.is_undone = is_as_before(change.start, new)
            change.statements.add(step.statement)

    def note_stores(self, step: Step) -> None:
        """A line has ended. What it overwrote is new, even where the value is the old one."""
        if not self._open and not self._ended:
            return
        for owner, place, value in _overwritten(step):
            if any(place in body.changes for body in self._ended):
                self._just_read = []
                self.note_change(owner, place, _UNKNOWN, value, step)
            for body in self._open:
                body.written.add(place)

    def note_traced(self, value: Any) -> None:
        """Is told of each operation and operand, and refuses one that a body left behind."""
        is_tensor = type(value) is Tensor
        for body in self._open + self._ended if is_tensor else self._ended:
            for place, change in body.changes.items():
                if change.value is not value or value is None:
                    continue
                if has_ended(value) if is_tensor else self._is_read_after(body, place):
                    _refuse(body, change)
        if self._open and not isinstance(value, tuple | list | slice):
            gist = Tensor if is_tensor else _gist(value)
            for body in self._open:
                body.traced.append(gist)

    def _is_read_after(self, loop: Body, place: Place) -> bool:
        """Whether the line reads a number that each step of the loop computes from the last."""
        accumulates = not loop.changes[place].statements.isdisjoint(loop.readers.get(place, ()))
        return loop.is_loop and accumulates and loop.inherits(place) and place in self._just_read

    def enter(self, is_loop: bool) -> Body:
        self._open.append(Body(is_loop))
        return self._open[-1]

    def leave(self) -> None:
        self._open.pop().end()

    def judge_side(self, side: Body) -> None:
        self._remember(side)

    @staticmethod
    def is_in_doubt(loop: Body) -> bool:
        """Whether it takes another run of the body to tell if the loop's steps would differ."""
        if loop.suspects():
            loop.drop_temporaries(collect=True)
        return bool(loop.suspects())

    @staticmethod
    def judge_again(loop: Body, again: Body, differs: bool) -> None:
        suspects = loop.suspects()
        if differs:
            # A tensor in a cache has ended with its body, so that run failed for no good reason.
            certain = [
                c for c in suspects.values() if not (c.was_empty and type(c.value) is Tensor)
            ]
            if certain:
                _refuse(loop, min(certain, key=lambda change: change.was_empty))
            return
        if {place.owner for place in suspects}.isdisjoint(
            place.owner for place in again.suspects()
        ):
            for place in suspects:
                del loop.changes[place]  # a cache, which is now full, or scratch

    def judge_loop(self, loop: Body) -> None:
        for change in loop.suspects().values():
            self._warn(loop, change)
        # What each step overwrites ends as the trace left it, unless that is a tensor.
        loop.changes = {
            place: change
            for place, change in loop.changes.items()
            if loop.inherits(place) or type(change.value) is Tensor
        }
        self._remember(loop)

    def _remember(self, body: Body) -> None:
        if body.changes:
            self._ended.append(body)

    def _check_later_read(self, body: Body, read: Place, step: Step) -> None:
        statement = step.statement
        for place, change in list(body.changes.items()):
            if place.owner != read.owner or read.key not in (place.key, _WHOLE):
                continue
            if isinstance(place.owner, int) and place.owner not in body.owners:
                continue
            if statement.only_updates and (
                place.key in statement.rebound | statement.assigned or statement.mutates
            ):
                continue
            if type(change.value) is Tensor:
                # One that is put to use is refused then, but those that were appended are counted.
                if change.was_empty and body.inherits(place) and not body.uses(place):
                    self._warn(body, change)
            elif change.was_empty and statement in change.guards and not body.is_loop:
                del body.changes[place]  # a cache, which this line would have had filled now
            else:
                self._warn(body, change)

    def _warn(self, body: Body, change: Change) -> None:
        self._warnings.setdefault(change.site, f"{change.site}: {_explain(body, change)}")


class StateProbe:
    """Compares what one line may change, before and after a stretch of it."""

    def __init__(self, state: FrozenState, step: Step) -> None:
        self._state, self._step = state, step

    def before(self) -> None:
        self._contents = [
            (owner, name, look, look()) for owner, name, look in _writable(self._step)
        ]

    def after(self) -> None:
        for owner, name, look, old in self._contents:
            new = look()
            changed = [k for k in old | new if not is_same(old.get(k, ABSENT), new.get(k, ABSENT))]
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
        if not is_container(item) and not _is_iterator(item):
            continue
        keys = step.keys if issubclass(type(item), dict) and statement.gets_items else ()
        if named := [key for key in keys if dict.__contains__(item, key)]:
            yield from (Place(id(item), key) for key in named)
        elif statement.gets_items or not statement.sets_items:
            yield Place(id(item), _WHOLE)


def _consulted(step: Step, reads: list[Place]) -> set[Place]:
    """Leaves out `calls`, `log` and `tally` in `calls += 1; log.append(t); tally[0] += 1`."""
    statement, frame = step.statement, step.frame
    updated = statement.variables - statement.consulted
    owners = {id(variable(frame, name)) for name in updated}
    variables = {_variable(frame, name) for name in updated}
    return {place for place in reads if place.owner not in owners} - variables


def _overwritten(step: Step) -> Iterator[tuple[Any, Place, Any]]:
    """What the line stores to without reading it: the owner, the place, and what it holds now."""
    statement, frame = step.statement, step.frame
    for name in statement.rebound - statement.variables:
        yield _holder(frame, name), _variable(frame, name), variable(frame, name)
    for item in step.objects:
        owner = _namespace(item)
        for name in statement.assigned - statement.attributes:
            yield owner, Place(id(owner), name), attribute(item, name)
        if statement.sets_items and not statement.gets_items and type(item) is dict:
            yield from ((item, Place(id(item), k), item[k]) for k in step.keys if k in item)


def _writable(step: Step) -> Iterator[tuple[Any, _Owner, Callable[[], dict[Any, Any]]]]:
    """Each object that the line may change, its name in a Place, and how to see what it holds."""
    statement, frame = step.statement, step.frame
    for name in statement.rebound:
        look = functools.partial(_members, variable, frame, {name})
        yield _holder(frame, name), _variable(frame, name).owner, look
    changes_items = statement.sets_items or statement.mutates
    augmented = {id(variable(frame, name)) for name in statement.augmented}
    for item in step.objects:
        if statement.assigned:
            owner = _namespace(item)
            yield owner, id(owner), functools.partial(_members, attribute, item, statement.assigned)
        if _is_iterator(item):
            if "next" in statement.variables:
                yield item, id(item), lambda: {"position": object()}  # never the same again
        elif (changes_items or id(item) in augmented) and is_container(item):
            yield item, id(item), functools.partial(items_of, item, step.keys)


def _members(get: Callable[[Any, str], Any], owner: Any, names: set[str]) -> dict[str, Any]:
    return {name: get(owner, name) for name in names}


def _holder(frame: types.FrameType, name: str) -> Any:
    return frame.f_globals if is_global(frame, name) else None


def _is_iterator(item: Any) -> bool:
    return hasattr(type(item), "__next__")


def _is_operand(value: Any) -> bool:
    return type(value) is Tensor or _arrays.number(value) is not None


def _gist(operand: Any) -> object:
    """Equal in two runs of a body that trace the same program."""
    return hash(operand.tobytes()) if hasattr(operand, "tobytes") else repr(operand)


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
