"""Finds draws from NumPy's, Python's and PyTorch's generators, which a trace would freeze.

Their methods are native code that no hook of Python's sees, so the state of each generator that a
line can get at is compared before and after it. A draw is harmless if Python would repeat it too:
if the generator was seeded in the same function or loop body, or is gone when that ends.
"""

from __future__ import annotations

import types
from dataclasses import dataclass, field
from typing import Any

from catenc import _foreign_generators as foreign
from catenc._steps import Site, Step, Survivors


@dataclass
class _Scope:
    """The traced function, or a loop in it."""

    seeded: Survivors = field(default_factory=Survivors)
    drawn: Survivors = field(default_factory=Survivors)
    sites: dict[int, list[Site]] = field(default_factory=dict)  # of draws, by the generator's id

    def note_draw(self, generator: Any, site: Site) -> None:
        if id(generator) not in self.drawn:  # its id may have been a dead one's
            self.sites[id(generator)] = []
        self.drawn.add(generator)
        self.sites[id(generator)].append(site)

    def frozen_sites(self) -> list[Site]:
        """Once the scope has ended: the draws from generators that outlive it."""
        self.seeded = Survivors()  # which would keep them alive
        for collect in False, True:
            if any(number in self.drawn for number in self.sites):
                self.drawn.drop_dead(collect)
        return [site for k, sites in self.sites.items() if k in self.drawn for site in sites]


class FrozenDraws:
    def __init__(self, warnings: dict[Site, str]) -> None:
        self.count = 0  # of the frozen draws found so far
        self.system_seeds = 0  # how many generators the operating system has seeded
        self._warnings = warnings
        self._scopes = [_Scope()]
        self._entropy: set[int | None] = set()  # what it gave to NumPy's
        self._unseeded = Survivors()  # the others

    def probe(self, step: Step) -> _Probe | None:
        generators = foreign.generators_of(step)
        if generators or step.statement.of_results:
            return _Probe(self, self._scopes[-1], step, generators)
        return None

    def enter_loop(self) -> None:
        self._scopes.append(_Scope())

    def leave(self) -> None:
        """Ends the innermost loop, or the function."""
        for site in self._scopes.pop().frozen_sites():
            self.warn(site)

    def note_return(self, frame: types.FrameType, value: Any, step: Step) -> None:
        """Is told of each return from the module `random`."""
        if foreign.gets_numpys_entropy(frame, step):
            self.system_seeds += 1
            self._entropy.add(value)
        elif (generator := foreign.left_unseeded(frame)) is not None:
            self.system_seeds += 1
            self._unseeded.add(generator)
        elif foreign.draws_from_the_system(frame):
            self.warn(step.site())

    def note_seeding(self, scope: _Scope, generator: Any, by_the_system: bool) -> None:
        if by_the_system:
            self._unseeded.add(generator)
        else:
            self._unseeded.discard(generator)
            self._entropy.discard(foreign.entropy_of(generator))
            scope.seeded.add(generator)

    def note_draw(self, scope: _Scope, generator: Any, site: Site) -> None:
        if id(generator) in self._unseeded or foreign.entropy_of(generator) in self._entropy:
            self.warn(site)
        elif id(generator) not in scope.seeded:
            scope.note_draw(generator, site)

    def warn(self, site: Site) -> None:
        self.count += 1
        self._warnings[site] = (
            f"{site} draws from a generator of NumPy's, Python's or PyTorch's. That happens only "
            "while the function is traced, so every call and every step of a loop gets the same "
            "values; draw with catenc's samplers, such as catenc.normal, or pass the values in"
        )


@dataclass
class _Probe:
    """Compares the generators that one line can get at, before and after a stretch of it."""

    draws: FrozenDraws
    scope: _Scope
    step: Step
    generators: list[Any]

    def before(self) -> None:
        self._states = list(map(foreign.state_of, self.generators))
        self._system_seeds = self.draws.system_seeds

    def after(self) -> None:
        draws, step = self.draws, self.step
        took_entropy = draws.system_seeds > self._system_seeds
        if took_entropy and foreign.draws_from_a_new_generator(step):
            draws.warn(step.site())
        for generator, state in zip(self.generators, self._states, strict=True):
            if foreign.seeds(step, generator):
                by_the_system = took_entropy or foreign.seeds_from_the_system(step, generator)
                draws.note_seeding(self.scope, generator, by_the_system)
            elif foreign.state_of(generator) != state:
                draws.note_draw(self.scope, generator, step.site())
