"""Finds draws from NumPy's, Python's and PyTorch's generators, which a trace would freeze.

Their methods are native code that no hook of Python's sees, so the state of each generator that a
line can get at is compared before and after it. A draw is harmless if Python would repeat it too:
if the generator was seeded in the same function or loop body, or is gone when that ends.
"""

import functools
import random
import re
import sys
import types
from dataclasses import dataclass, field
from typing import Any

from catenc._steps import Site, Step, Survivors

_SEEDING = frozenset(("seed", "manual_seed", "set_state", "setstate"))
_TORCH_DRAW = re.compile(
    "rand|normal|uniform|bernoulli|dropout|multinomial|poisson|binomial|exponential|geometric"
    "|cauchy|gamma|dirichlet|rrelu"
)
# These take the system's entropy even when they are given a state, and then throw it away.
_DISCARD_ENTROPY = frozenset(("RandomState", "Philox", "jumped"))
_NUMPY_ENTROPY_BITS = 128
_NUMPY_UNPICKLER = "numpy.random._pickle"


def may_draw(names: tuple[str, ...]) -> bool:
    """Whether code that uses these names can draw from a generator, or seed one."""
    methods = _methods("numpy.random" in sys.modules)
    return not methods.isdisjoint(names) or _TORCH_DRAW.search(" ".join(names)) is not None


@functools.cache
def _methods(with_numpy: bool) -> frozenset[str]:
    kinds: list[type] = [random.Random]
    if with_numpy:
        kinds += [sys.modules["numpy.random"].Generator, sys.modules["numpy.random"].RandomState]
    return _SEEDING | {name for kind in kinds for name in dir(kind) if not name.startswith("_")}


def _is_a(item: Any, module: str, name: str) -> bool:
    # isinstance would ask a proxy for its __class__, and so run the user's code.
    return issubclass(type(item), getattr(sys.modules.get(module), name, ()))


def _state(item: Any) -> object:
    """Something that changes when the generator draws, or None if the item is not one."""
    if _is_a(item, "numpy.random", "RandomState") and item._bit_generator is not None:
        return _flat(item.get_state(legacy=False))
    if _is_a(item, "numpy.random", "BitGenerator"):
        return _flat(item.state), _state(item.seed_seq)
    if _is_a(item, "numpy.random", "SeedSequence"):
        return item.n_children_spawned
    if _is_a(item, "torch", "Generator"):
        return item.get_state().tolist()
    if _is_a(item, "random", "Random"):
        return super(random.Random, item).getstate(), vars(item).get("gauss_next")
    return None


def _flat(state: Any) -> object:
    if isinstance(state, dict):
        return list(map(_flat, state.values()))
    return state.tobytes() if hasattr(state, "tobytes") else state


def _generators(step: Step) -> list[Any]:
    found = [
        item.bit_generator if _is_a(item, "numpy.random", "Generator") else item
        for item in step.objects
    ]
    if _numpy_functions(step):
        found.append(sys.modules["numpy.random"].mtrand._rand)
    # PyTorch's functions draw from its default generators without naming them.
    names = " ".join(step.statement.attributes | step.statement.variables)
    if "torch" in sys.modules and _TORCH_DRAW.search(names) and any(map(_is_torchs, step.objects)):
        found += [sys.modules["torch"].default_generator]
        found += sys.modules["torch"].cuda.default_generators
    return found


def _numpy_functions(step: Step) -> set[str]:
    """Those that use NumPy's global generator, but are not its bound methods as the others are."""
    module = sys.modules.get("numpy.random")
    functions = {id(getattr(module, name, None)): name for name in ("seed", "sample", "ranf")}
    return {functions[id(item)] for item in step.objects if id(item) in functions}


def _is_torchs(item: Any) -> bool:
    if type(item) is types.ModuleType:
        home = vars(item).get("__name__")
    else:
        home = (item if type(item) is types.BuiltinFunctionType else type(item)).__module__
    return str(home).partition(".")[0] == "torch" or _is_a(item, "torch", "Tensor")


def _seeding_methods(step: Step) -> frozenset[str]:
    bound = types.MethodType, types.BuiltinMethodType
    names = {getattr(item, "__name__", "") for item in step.objects if type(item) in bound}
    if "state" in step.statement.assigned:
        names.add("set_state")
    return _SEEDING & (names | _numpy_functions(step) | step.statement.attributes)


@dataclass
class _Scope:
    """The traced function, or a loop in it. Generators go by their ids."""

    seeded: Survivors = field(default_factory=Survivors)
    drawn: Survivors = field(default_factory=Survivors)
    sites: dict[int, list[Site]] = field(default_factory=dict)


class FrozenDraws:
    def __init__(self, warnings: dict[Site, str]) -> None:
        self.count = 0  # of the frozen draws found so far
        self._warnings = warnings
        self._scopes = [_Scope()]
        self._entropy: list[int] = []  # what the system has given to seed generators
        self._unseeded = Survivors()

    def probe(self, step: Step) -> "DrawProbe | None":
        generators = [each for each in _generators(step) if _state(each) is not None]
        if generators or step.statement.of_results:
            return DrawProbe(self, self._scopes[-1], step, generators)
        return None

    def enter_loop(self) -> None:
        self._scopes.append(_Scope())

    def leave(self) -> None:
        """Ends the innermost loop, or the function."""
        scope = self._scopes.pop()
        scope.seeded = Survivors()  # which would keep them alive
        for collect in False, True:
            if any(number in scope.drawn for number in scope.sites):
                scope.drawn.drop_dead(collect)
        for number, sites in scope.sites.items():
            for site in sites if number in scope.drawn else ():
                self.warn(site)

    def note_return(self, frame: types.FrameType, value: Any, step: Step) -> None:
        """Is told of each return from the module `random`, through which NumPy gets entropy too."""
        name, given = frame.f_code.co_qualname, frame.f_locals
        if name == "SystemRandom.getrandbits" and given["k"] == _NUMPY_ENTROPY_BITS:
            is_copy = frame.f_back and frame.f_back.f_globals.get("__name__") == _NUMPY_UNPICKLER
            if not is_copy and "jumped" not in step.statement.attributes:  # these set a state next
                self._entropy.append(value)
        elif name in ("SystemRandom.getrandbits", "SystemRandom.random", "SystemRandom.randbytes"):
            self.warn(step.site())
        elif name == "Random.seed" and given["a"] is None:
            self._entropy.append(-1)
            self._unseeded.add(given["self"])

    def warn(self, site: Site) -> None:
        self.count += 1
        self._warnings[site] = (
            f"{site} draws from a generator of NumPy's, Python's or PyTorch's. That happens only "
            "while the function is traced, so every call and every step of a loop gets the same "
            "values; draw with catenc's samplers, such as catenc.normal, or pass the values in"
        )

    def _is_unseeded(self, generator: Any) -> bool:
        bits = (
            generator._bit_generator
            if _is_a(generator, "numpy.random", "RandomState")
            else generator
        )
        entropy = getattr(getattr(bits, "seed_seq", None), "entropy", None)
        return id(generator) in self._unseeded or (
            type(entropy) is int and entropy in self._entropy
        )


class DrawProbe:
    """Compares the generators that one line can get at, before and after a stretch of it."""

    def __init__(
        self, draws: FrozenDraws, scope: _Scope, step: Step, generators: list[Any]
    ) -> None:
        self._draws, self._scope, self._step, self._generators = draws, scope, step, generators

    def before(self) -> None:
        self._states = list(map(_state, self._generators))
        self._entropy_count = len(self._draws._entropy)

    def after(self) -> None:
        draws, scope, step = self._draws, self._scope, self._step
        took_entropy = len(draws._entropy) > self._entropy_count
        if took_entropy and self._draws_from_a_new_generator():
            draws.warn(step.site())
        for generator, state in zip(self._generators, self._states, strict=True):
            if methods := {name for name in _seeding_methods(step) if self._seeds(generator, name)}:
                # PyTorch's `seed` takes none, and asks the system.
                by_system = took_entropy or (methods == {"seed"} and _is_torchs(generator))
                (draws._unseeded if by_system else scope.seeded).add(generator)
            elif _state(generator) != state:
                if draws._is_unseeded(generator):
                    draws.warn(step.site())
                elif id(generator) not in scope.seeded:
                    self._note_draw(generator)

    @staticmethod
    def _seeds(generator: Any, method: str) -> bool:
        return hasattr(generator, method) or method == "set_state"

    def _note_draw(self, generator: Any) -> None:
        scope = self._scope
        if id(generator) not in scope.drawn:  # its id may have been a dead one's
            scope.sites[id(generator)] = []
        scope.drawn.add(generator)
        scope.sites[id(generator)].append(self._step.site())

    def _draws_from_a_new_generator(self) -> bool:
        """As in `default_rng().normal()`, where no variable ever holds the generator."""
        statement = self._step.statement
        uses_entropy = _DISCARD_ENTROPY.isdisjoint(statement.attributes | statement.variables)
        return any(
            may_draw((method,)) and (uses_entropy or arguments == 0)
            for method, arguments in statement.of_results
        )
