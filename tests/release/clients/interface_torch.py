"""A user's program, written against release 0.1.0. It uses all of catenc.torch."""

# mypy: ignore-errors
import torch

import catenc.torch


def fills(generator, x):
    return [
        generator.rand_(x).clone(),
        generator.uniform_(x).clone(),
        generator.uniform_(x, 2, hi=3).clone(),
        generator.uniform_(x, lo=-1).clone(),
        generator.normal_(x, mean=1, std=2).clone(),
        generator.random_(x, lo=-2, hi=9).clone(),
        generator.random_(x=x, lo=5).clone(),
        generator.bernoulli_(x, p=0.7).clone(),
    ]


for run in fills, torch.compile(fills, fullgraph=True, backend="aot_eager"):
    inside = catenc.torch.Generator(seed=2**64 - 3, cipher="philox", counter=5)
    for each in run(inside, torch.empty(3)):
        print(each.tolist())
    print(inside.state.dtype, inside.state.tolist(), inside.snapshot().bits(2).tolist())

# Exported graphs name the operation, and hold its arguments.
x = torch.empty(3)
torch.ops.catenc.fill_(catenc.torch.Generator(7).state, x, "normal_", [1, 0.5], "std")
print(x.tolist(), catenc.torch.Generator().snapshot().cipher)

gen = catenc.Generator(7)
print(gen.normal_(torch.empty(2, 2, dtype=torch.float16).T).tolist())
print(torch.from_dlpack(gen.rand(3, dtype=torch.bfloat16)).tolist())
with torch.no_grad():
    print(gen.rand_(torch.ones(2, requires_grad=True)).tolist())
