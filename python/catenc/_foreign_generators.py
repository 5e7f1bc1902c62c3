"""What is known here of NumPy's, Python's and PyTorch's generators. None of them is imported."""

import functools
import random
import re
import sys
import types
from typing import Any

from catenc._steps import Step

_SEEDING = frozenset(("seed", "manual_seed", "set_state", "setstate"))
_TORCH_DRAW = re.compile(
    "rand|normal|uniform|bernoulli|dropout|multinomial|poisson|binomial|exponential|geometric"
    "|cauchy|gamma|dirichlet|rrelu"
)
# These take the system's entropy even when they are given a state, and then throw it away.
_DISCARD_ENTROPY = frozenset(("RandomState", "Philox", "jumped"))
_NUMPY_ENTROPY_BITS = 128


def may_draw(names: tuple[str, ...]) -> bool:
    """Whether code that uses these names can draw from a generator, or seed one."""
    methods = _methods(_loaded("numpy.random", "Generator"), _loaded("numpy.random", "RandomState"))
    return not methods.isdisjoint(names) or _TORCH_DRAW.search(" ".join(names)) is not None


def generators_of(step: Step) -> list[Any]:
    """Those that the line can get at."""
    found = [
        item.bit_generator if _is_a(item, "numpy.random", "Generator") else item
        for item in step.objects
    ]
    if _numpy_functions(step):
        found.append(_loaded("numpy.random.mtrand", "_rand"))
    # PyTorch's functions draw from its default generators without naming them.
    names = " ".join(step.statement.attributes | step.statement.variables)
    if _TORCH_DRAW.search(names) and any(map(_is_torchs, step.objects)):
        found += [_loaded("torch", "default_generator")]
        found += _loaded("torch.cuda", "default_generators") or ()
    return [each for each in found if state_of(each) is not None]


def state_of(item: Any) -> object:
    """Something that changes when the generator draws, or None if the item is not one."""
    if _is_a(item, "numpy.random", "RandomState") and item._bit_generator is not None:
        return _flat(item.get_state(legacy=False))
    if _is_a(item, "numpy.random", "BitGenerator"):
        return _flat(item.state), state_of(item.seed_seq)
    if _is_a(item, "numpy.random", "SeedSequence"):
        return item.n_children_spawned
    if _is_a(item, "torch", "Generator"):
        return item.get_state().tolist()
    if _is_a(item, "random", "Random"):
        return super(random.Random, item).getstate(), vars(item).get("gauss_next")
    return None


def entropy_of(generator: Any) -> int | None:
    """The number that one of NumPy's was seeded with."""
    bits = getattr(generator, "_bit_generator", generator)
    entropy = getattr(getattr(bits, "seed_seq", bits), "entropy", None)
    return entropy if type(entropy) is int else None


def seeds(step: Step, generator: Any) -> bool:
    """Whether the line gives the generator a new state."""
    if "state" in step.statement.assigned:
        return True
    return any(hasattr(generator, method) for method in _SEEDING & _called(step))


def seeds_from_the_system(step: Step, generator: Any) -> bool:
    """As PyTorch's `seed` does, where no hook sees it."""
    return _is_torchs(generator) and _SEEDING & _called(step) == {"seed"}


def draws_from_a_new_generator(step: Step) -> bool:
    """For a line that took entropy: as in `default_rng().normal()`, which no variable holds."""
    statement = step.statement
    uses_entropy = _DISCARD_ENTROPY.isdisjoint(statement.attributes | statement.variables)
    return any(
        may_draw((method,)) and (uses_entropy or arguments == 0)
        for method, arguments in statement.of_results
    )


# The three below look at a call in the module `random`, through which NumPy gets its entropy too.


def gets_numpys_entropy(frame: types.FrameType, step: Step) -> bool:
    """Not for a copy or a jump, which sets the state straight afterwards."""
    caller = frame.f_back and frame.f_back.f_globals.get("__name__")
    sets_state = caller == "numpy.random._pickle" or "jumped" in step.statement.attributes
    return _is_numpys_request(frame) and not sets_state


def draws_from_the_system(frame: types.FrameType) -> bool:
    kind, _, method = frame.f_code.co_qualname.partition(".")
    draws = kind == "SystemRandom" and method in ("random", "getrandbits", "randbytes")
    return draws and not _is_numpys_request(frame)


def left_unseeded(frame: types.FrameType) -> random.Random | None:
    is_seeding = frame.f_code is random.Random.seed.__code__
    return frame.f_locals["self"] if is_seeding and frame.f_locals["a"] is None else None


def _is_numpys_request(frame: types.FrameType) -> bool:
    is_request = frame.f_code is random.SystemRandom.getrandbits.__code__
    return is_request and frame.f_locals["k"] == _NUMPY_ENTROPY_BITS


@functools.cache
def _methods(*numpys: type | None) -> frozenset[str]:
    kinds = random.Random, *filter(None, numpys)
    return _SEEDING | {name for kind in kinds for name in dir(kind) if not name.startswith("_")}


def _called(step: Step) -> set[str]:
    """The names of the methods that the line may call, whatever it knows them by."""
    bound = types.MethodType, types.BuiltinMethodType
    names = {getattr(item, "__name__", "") for item in step.objects if type(item) in bound}
    return names | _numpy_functions(step) | step.statement.attributes


def _numpy_functions(step: Step) -> set[str]:
    """Those that use NumPy's global generator, but are not its bound methods as the others are."""
    functions = {id(_loaded("numpy.random", name)): name for name in ("seed", "sample", "ranf")}
    return {functions[id(item)] for item in step.objects if id(item) in functions}


def _is_torchs(item: Any) -> bool:
    if type(item) is types.ModuleType:
        home = vars(item).get("__name__")
    else:
        home = (item if type(item) is types.BuiltinFunctionType else type(item)).__module__
    return str(home).partition(".")[0] == "torch" or _is_a(item, "torch", "Tensor")


def _is_a(item: Any, module: str, name: str) -> bool:
    # isinstance would ask a proxy for its __class__, and so run the user's code.
    return issubclass(type(item), _loaded(module, name) or ())


def _loaded(module: str, name: str) -> Any:
    """None if the module is not imported, or another thread is still importing it."""
    return getattr(sys.modules.get(module), name, None)


def _flat(state: Any) -> object:
    if isinstance(state, dict):
        return list(map(_flat, state.values()))
    return state.tobytes() if hasattr(state, "tobytes") else state
