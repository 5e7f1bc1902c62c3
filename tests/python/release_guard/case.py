"""One call of one program, which two builds should answer alike."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

Cipher = Literal["threefry", "philox"]
CIPHERS: tuple[Cipher, ...] = ("threefry", "philox")


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    arguments: dict[str, Any] = field(default_factory=dict)  # numbers and NumPy arrays
    cipher: Cipher = "threefry"
    seed: int = 42
    counter: int = 0
    threads: int = 2

    def save(self, folder: Path) -> list[str]:
        """Writes the files of this call, and gives the words that make `catenc` run it."""
        folder.mkdir(parents=True, exist_ok=True)
        program = folder / f"{self.name}.ctn"
        program.write_text(self.text)
        words = [str(program)]
        for name, value in self.arguments.items():
            if isinstance(value, np.ndarray):
                file = folder / f"{self.name}.{name}.npy"
                np.save(file, value)
                value = file
            words.append(f"{name}={value}")
        flags = f"--generator {self.cipher} --seed {self.seed} --counter {self.counter}"
        return [*words, *flags.split(), "--threads", str(self.threads), "--json"]


def arrays_in_comments(text: str, order: Literal["C", "F"] = "C") -> dict[str, Any]:
    """The arguments that a random program brings along, in lines such as `# w=[[1, 2]]`."""
    found = re.findall(r"^# (\w+)=(\[.*\])$", text, re.MULTILINE)
    names = {"__builtins__": {}, "inf": np.inf, "nan": np.nan}
    return {name: np.array(eval(literal, names), order=order) for name, literal in found}
