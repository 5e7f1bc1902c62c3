"""Opens PyTorch's files in the current folder, and prints what their generators go on to draw."""

from pathlib import Path

import torch

from catenc.torch import Generator


def resume(path: Path, generator: Generator) -> None:
    drawn = generator.rand_(torch.empty(3)).tolist()
    plain = generator.snapshot()
    print(path, drawn, plain.cipher, plain.seed, plain.counter)


for path in sorted(Path().glob("*_state.pt")):
    assigned, copied = Generator(0), Generator(0)
    assigned.state = torch.load(path)
    copied.state.copy_(torch.load(path))
    resume(path, assigned)
    resume(path, copied)

for path in sorted(Path().glob("*_generator.pt")):
    resume(path, torch.load(path, weights_only=False))
