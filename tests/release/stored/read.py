"""Opens the state files and pickles of the current folder, and prints what they go on to give."""

import pickle
import subprocess
from pathlib import Path

import numpy as np

import catenc as ct


def resume(value: object) -> object:
    if isinstance(value, ct.Generator):
        return value.cipher, value.seed, value.counter, value.bits(3).tolist()
    if isinstance(value, ct.Program):
        result = value(np.array([0.5, 2, -3], np.float32), generator=ct.Generator(42))
        arrays = result if isinstance(result, dict) else {"": result}
        return value.parameters, {name: each.tolist() for name, each in arrays.items()}
    assert isinstance(value, list)
    return [each.name for each in value if each is getattr(ct, each.name)]


for path in sorted(Path().glob("*.pickle")):
    print(path, resume(pickle.loads(path.read_bytes())))

for path in sorted(Path().glob("*.state")):
    print(path, resume(ct.Generator.load(path)))
    command = ["catenc", "-e", "bits(3)", "--state", str(path), "--json"]
    for _ in range(2):
        print(subprocess.check_output(command, text=True), end="")
