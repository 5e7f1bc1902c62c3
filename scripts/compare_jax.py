#!/usr/bin/env python3
"""Compares catenc with live JAX on the CPU. Needs build/catenc and `pip install jax`.

read    runs what JAX lowers, in each of its three spellings, against XLA's results
export  runs what `catenc emit stablehlo` prints on XLA, against catenc's results
speed   times JAX's modules in both, on one core
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np
from internal import jax_programs
from internal.jax_programs import Array, Program

ROOT = Path(__file__).resolve().parent.parent
KEY = np.array([7, 42], np.uint32)
SEED, COUNTER = 2**40 + 5, 2**32 - 3

# Floats must be within these of XLA's, relative to 1 + |value|. Other types must be equal.
TOLERANCE = 1e-5
HALF_TOLERANCE = 2**-7  # a last bit in f32 can tip the rounding to 16 bits

EXACT_EXPORTS = ["bits(1001)", "bits(9, dtype=u64)", "rand(33, 31)", "randint(-5, 1000, 1001)"]
CLOSE_EXPORTS = [
    "randn(10001)",
    "randn(10001, dtype=f64)",
    "gamma(0.5, 1, 500), poisson(30, 500), binomial(40, 0.3, 500), permutation(50)",
    "x = randn(7, 5000, dtype=f64); var(x, axis=1), argmax(x, axis=0), cumsum(x, axis=1), x @ x.T",
    "x = 10 * randn(999, dtype=f64); exp(x), log(abs(x)), sin(x), erf(x), x % 3, abs(x) ** 1.5",
]

# Sizes at which the examples that have such a parameter fit in XLA's memory.
SMALL = {"paths": 2000, "points": 2000, "years": 2000, "resamples": 200, "sweeps": 10}


def catenc(*arguments: str) -> str:
    done = subprocess.run([ROOT / "build/catenc", *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def run(folder: Path, arguments: Sequence[str], models: Sequence[Array]) -> list[Array]:
    """Runs catenc, which must give as many results as there are models, and of their types."""
    paths = [folder / f"{k}.npy" for k in range(len(models))]
    catenc(*arguments, *(word for path in paths for word in ("-o", str(path))))
    arrays = [np.load(path) for path in paths]
    # NumPy knows bf16 only as two bytes.
    return [
        array.view(model.dtype) if array.dtype.kind == "V" else array
        for array, model in zip(arrays, models, strict=True)
    ]


def distance(got: Array, wanted: Array) -> float:
    """The largest |got - wanted| / (1 + |wanted|); infinite if anything but floats differs."""
    if got.shape != wanted.shape or got.dtype != wanted.dtype:
        return math.inf
    if got.dtype.kind in "biu":
        return 0 if np.array_equal(got, wanted) else math.inf
    a, b = got.astype(np.float64), wanted.astype(np.float64)
    differs = (a != b) & ~(np.isnan(a) & np.isnan(b))
    with np.errstate(invalid="ignore"):
        errors = np.abs(a[differs] - b[differs]) / (1 + np.abs(b[differs]))
    return float(np.nan_to_num(errors, nan=np.inf, posinf=np.inf).max(initial=0))


def report(name: str, got: Sequence[Array], wanted: Sequence[Array], tolerance: float) -> bool:
    distances = [distance(a, b) for a, b in zip(got, wanted, strict=True)]
    allowed = [HALF_TOLERANCE if tolerance and a.itemsize == 2 else tolerance for a in wanted]
    wrong = [k for k, d in enumerate(distances) if d > allowed[k]]
    print(
        f"{max(distances):8.1e}  {name}{f'  WRONG: results {wrong}' if wrong else ''}", flush=True
    )
    return not wrong


def lower(program: Program) -> Any:
    return jax.jit(lambda data: program(jax.random.wrap_key_data(data))).lower(KEY)


def compare_read(folder: Path) -> Iterator[bool]:
    module = folder / "module.mlir"
    for program in jax_programs.JOBS + jax_programs.OPERATIONS:
        lowered = lower(program)
        wanted = [np.asarray(leaf) for leaf in jax.tree.leaves(lowered.compile()(KEY))]
        generic = lowered.compiler_ir().operation.get_asm(print_generic_op_form=True)
        for spelling, text, backend in (
            ("pretty", lowered.as_text(), "llvm"),
            ("with locations", lowered.as_text(debug_info=True), "interp"),
            ("generic", generic, "interp"),
        ):
            module.write_text(text)
            got = run(folder, [str(module), f"arg0={KEY.tolist()}", "--backend", backend], wanted)
            yield report(f"{program.__name__}, {spelling}, {backend}", got, wanted, TOLERANCE)


def run_on_xla(module: str, argument: Array) -> list[Array]:
    backend = jax.extend.backend.get_backend("cpu")
    executable = backend.compile_and_load(module, backend.devices()[:1])
    return [np.asarray(result) for result in executable.execute([jax.device_put(argument)])]


def compare_export(folder: Path) -> Iterator[bool]:
    jax.config.update("jax_enable_x64", True)
    cases = [(["-e", text], 0.0) for text in EXACT_EXPORTS]
    cases += [(["-e", text], TOLERANCE) for text in CLOSE_EXPORTS]
    for path in sorted(ROOT.glob("examples/*.ctn")):
        signature = path.read_text().partition("def main(")[2].partition(":\n")[0]
        names = {parameter.partition("=")[0].strip() for parameter in signature.split(",")}
        sizes = [f"{name}={size}" for name, size in SMALL.items() if name in names]
        cases.append(([str(path), *sizes], TOLERANCE))
    for program, tolerance in cases:
        state = np.array([SEED, COUNTER], np.uint64)
        *got, next_state = run_on_xla(catenc("emit", "stablehlo", *program), state)
        call = [*program, "--seed", str(SEED), "--counter", str(COUNTER)]
        state[1] = json.loads(catenc(*call, "--json"))["counter"]
        name = " ".join(program).removeprefix(f"{ROOT}/")
        yield report(name, [*got, next_state], [*run(folder, call, got), state], tolerance)


def best_seconds(compiled: Any) -> float:
    """Processor time, so that other work on the machine does not count against XLA."""
    key = jax.device_put(KEY)
    seconds = []
    for _ in range(40):
        start = time.process_time()
        jax.block_until_ready(compiled(key))
        seconds.append(time.process_time() - start)
    return min(seconds)


def compare_speed(folder: Path) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    module = folder / "module.mlir"
    for program in jax_programs.TIMED:
        lowered = lower(program)
        module.write_text(lowered.as_text())
        compiled = lowered.compile()
        theirs = best_seconds(compiled)
        timing = catenc("bench", str(module), f"arg0={KEY.tolist()}", "--repeat", "40", "--json")
        ours = json.loads(timing)["best_seconds"]
        temporaries = compiled.memory_analysis().temp_size_in_bytes
        print(
            f"{program.__name__:16} XLA {theirs * 1e3:6.2f} ms ({temporaries / 1e6:.0f} MB of "
            f"temporaries)  catenc {ours * 1e3:6.2f} ms  {theirs / ours:.1f} times as fast"
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["read", "export", "speed"])
    what = parser.parse_args().what
    jax.config.update("jax_platforms", "cpu")
    with tempfile.TemporaryDirectory() as name:
        if what == "speed":
            compare_speed(Path(name))
            return 0
        passed = list((compare_read if what == "read" else compare_export)(Path(name)))
    print(f"{sum(passed)} of {len(passed)} agree")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
