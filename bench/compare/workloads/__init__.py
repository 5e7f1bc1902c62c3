"""Whole programs as their users first write them: their arguments, and the check of their results.

The modules here have the peers' versions. A version is a function with its program's name. It takes
a generator or a key, and by name the workload's size and arrays. It gives the program's first
result, or a tuple that starts with it.
"""

import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import getsource, signature
from pathlib import Path
from typing import Any

import numpy as np

from bench.compare.jobs import JAX_JOBS, JOBS, TORCH_JOBS, Floats, JaxJob, Job
from bench.compare.workloads.inputs import (
    FEATURES,
    GROUPS,
    LOADINGS,
    OUTCOMES,
    factor,
    mixture,
    observations,
)

EXAMPLE_FOLDER = Path(__file__).parents[3] / "examples"
FOLDERS = EXAMPLE_FOLDER / "workloads", Path(__file__).parent / "sciences"


@dataclass(frozen=True)
class Workload:
    title: str
    program: str
    size: int
    unit: str  # what the size counts, and the name of its parameter
    mean: float  # of a call's first result, at this size
    deviation: float
    arrays: dict[str, Floats] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    example: str | None = None  # the file in examples/ that has the program, if one does
    function: Callable[..., Any] | None = None  # one for NumPy and `ct.script` alike, if no text
    is_seeded: bool = False  # every call gives the same draws

    def text(self) -> str:
        if self.example:
            return (EXAMPLE_FOLDER / self.example).read_text()
        (path,) = (path for folder in FOLDERS for path in folder.glob(f"{self.program}.ctn"))
        return path.read_text()

    def arguments(self) -> dict[str, Any]:
        return {self.unit: self.size, **self.arrays, **self.numbers}

    def with_generator(self, generator: Any) -> dict[str, Any]:
        """The arguments of `function`."""
        takes_one = self.function is not None and "rng" in signature(self.function).parameters
        return self.arguments() | ({"rng": generator} if takes_one else {})

    def check(self, size: int, result: Any) -> float:
        """Raises ValueError unless the first result could be right, and gives it."""
        if size != self.size:
            raise ValueError(f"the result is known for {self.size} {self.unit}, not {size}")
        if isinstance(result, dict):
            result = tuple(result.values())
        first = float(np.asarray(result[0] if isinstance(result, tuple) else result))
        if not abs(first - self.mean) <= 6 * self.deviation:
            raise ValueError(f"result {first}, not {self.mean}")
        return first


# The means of american, strikes, burn_in, tail and local_vol are exact or published. The other
# means, and all the deviations, are those of 32 calls of the NumPy or Numba version.
EXAMPLES = {
    "basket_5": Workload("basket of 5", "basket", 5_000, "paths", 8.817, 0.17, {"L": factor(5)}),
    "basket_50": Workload("basket of 50", "basket", 2_000, "paths", 5.652, 0.13, {"L": factor(50)}),
    "worst_of": Workload("worst of 3", "worst_of", 10_000, "paths", 7.376, 0.11, {"L": factor(3)}),
    "american": Workload("American put", "american", 100_000, "paths", 4.478, 0.0085),
    "strikes": Workload("strikes in a loop", "strikes", 100_000, "paths", 10.4506, 0.052),
    "exposure": Workload("exposure", "exposure", 50_000, "paths", 16.48, 0.11),
    "credit": Workload("credit", "credit", 20_000, "paths", 176.7, 6.7, {"loadings": LOADINGS}),
    "value_at_risk": Workload(
        "value at risk", "value_at_risk", 2_000_000, "paths", 0.11906, 0.00011, {"L": factor(5)}
    ),
    "hmc": Workload("HMC", "hmc", 64, "paths", 1.1838, 0.0016, {"X": FEATURES, "y": OUTCOMES}),
    "burn_in": Workload("burn-in", "burn_in", 1000, "paths", 1, 0.0026),
    "single_spin": Workload("single spin", "single_spin", 100_000, "flips", 0.9287, 0.0045),
    "permutation_test": Workload(
        "permutation test", "permutation_test", 5_000, "paths", 0.0109, 0.0015, {"data": GROUPS}
    ),
    "bootstrap_median": Workload(
        "bootstrap median", "bootstrap_median", 5_000, "paths", 0.03609, 0.00042, {"data": GROUPS}
    ),
    "tail": Workload("tail quantiles", "tail", 10_000_000, "paths", 10.2405, 0.012),
    "entropy": Workload("entropy", "entropy", 64, "paths", 7.7942, 0.0032),
    "local_vol": Workload("local volatility", "local_vol", 50_000, "paths", 7.9689, 0.053),
}
SCIENCES = {
    "lorenz": Workload("Lorenz ensemble", "lorenz", 5_000, "paths", 25.254, 0.094),
    "lennard_jones": Workload("Lennard-Jones", "lennard_jones", 200, "steps", -4.569, 0.048),
    "forest_fire": Workload("forest fire", "forest_fire", 300, "steps", 0.3863, 0.0014),
    "particle_filter": Workload(
        "particle filter",
        "particle_filter",
        10_000,
        "particles",
        -258.19,
        0.18,
        {"y": observations()},
    ),
    "gillespie": Workload("Gillespie", "gillespie", 2_000, "cells", 41.73, 0.33),
    "call_centre": Workload("call centre", "call_centre", 2_000, "days", 0.1786, 0.0024),
    "gibbs_mixture": Workload(
        "Gibbs mixture", "gibbs_mixture", 200, "sweeps", 4.0057, 0.0042, {"data": mixture()}
    ),
    "spearman": Workload("Spearman", "spearman", 20_000, "trials", 0.2820, 0.0012),
    "wright_fisher": Workload("Wright-Fisher", "wright_fisher", 5_000, "loci", 0.2558, 0.0027),
    "photons": Workload("photon transport", "photons", 50_000, "photons", 0.4080, 0.0016),
}


def _epidemic(r0: float, paths: int, mean: float, deviation: float) -> Workload:
    title, numbers = f"epidemic, R0 {r0}", {"r0": r0}
    return Workload(title, "epidemic", paths, "paths", mean, deviation, {}, numbers, "epidemic.ctn")


# These means and deviations are exact.
PATHS = {
    "slab": Workload(
        "photons in a slab", "slab", 200_000, "paths", 0.75235, 0.00097, example="photons.ctn"
    ),
    "epidemic_0.9": _epidemic(0.9, 200_000, 7.4936, 0.045),
    "epidemic_1.5": _epidemic(1.5, 20_000, 191.12, 1.93),
    "passage": Workload(
        "first passage", "passage", 20_000, "paths", 400, 2.3, example="passage.ctn"
    ),
}


def _script(function: Any, arguments: dict[str, Any], exact: float, tolerance: float) -> Workload:
    """The tolerance is about five deviations. The first argument is the size."""
    name, (unit, size), *rest = function.__name__, *arguments.items()
    seeds = "default_rng(0)" in getsource(function)
    return Workload(
        f"`{name}`", name, size, unit, exact, tolerance / 5, {}, dict(rest), None, function, seeds
    )


_CASES = runpy.run_path(str(EXAMPLE_FOLDER / "numpy_programs.py"))["CASES"]
_SCRIPTS = {f"script_{case[0].__name__}": _script(*case) for case in _CASES}
LOOP_SCRIPTS = {name: _SCRIPTS.pop(name) for name in ("script_queue", "script_throws_to_six")}
ARRAY_SCRIPTS = _SCRIPTS
GROUPS_OF_WORKLOADS = {
    "Finance and statistics": EXAMPLES,
    "The sciences": SCIENCES,
    "Paths that end at different times": PATHS,
    "NumPy functions on arrays": ARRAY_SCRIPTS,
    "NumPy functions with Python loops": LOOP_SCRIPTS,
}
WORKLOADS = {name: each for group in GROUPS_OF_WORKLOADS.values() for name, each in group.items()}

# A peer has a method for each, which gives the price and its gradient, or the price alone. The
# first mean is that of 2e6 paths in NumPy, and the second is Black and Scholes's.
GRADIENTS = {
    name + ending: workload
    for name, workload in {
        "buckets": Workload("96 vegas", "bucketed_vega", 100_000, "paths", 19.65, 0.082),
        "grid": Workload("21 by 51 grid", "local_vol_grid", 100_000, "paths", 10.4505836, 0.047),
    }.items()
    for ending in ("", "_price")
}
ALL_JOBS: dict[str, Job | JaxJob | Workload] = {
    **JOBS,
    **WORKLOADS,
    **JAX_JOBS,
    **TORCH_JOBS,
    **GRADIENTS,
}
