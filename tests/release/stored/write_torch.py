"""Stores catenc.torch.Generator in the current folder, as users do. Only a release runs this."""

import torch

from catenc.torch import Generator

for generator in Generator(42), Generator(2**64 - 3, "philox", 2**63):
    generator.rand_(torch.empty(9))
    cipher = generator.snapshot().cipher
    torch.save(generator.state, f"{cipher}_state.pt")
    torch.save(generator, f"{cipher}_generator.pt")
