"""Stores, in the current folder, each kind of file that users keep. Only a release runs this."""

import operator
import pickle
from pathlib import Path

import catenc as ct

SHIFT = "def main(x): return i32(x) + u32(f32(bits(3)) * 2**-3)"  # float_shifts changes its result
MODULE = """func.func @main(%arg0: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.multiply %arg0, %arg0 : tensor<3xf32>
  return %0 : tensor<3xf32>
}"""
KERNEL = "{ for (int i=0;(i<3);i+=1) { o[i] = (a[i]*2.0); } }"


def store(name: str, value: object, protocol: int = 4) -> None:
    Path(f"{name}.pickle").write_bytes(pickle.dumps(value, protocol))


for generator in ct.Generator(42), ct.Generator(2**64 - 3, "philox", 2**32 - 1):
    generator.rand(9)
    generator.save(f"{generator.cipher}.state")
    store(f"{generator.cipher}_protocol_2", generator, 2)
    store(f"{generator.cipher}_split", generator.split(3), 5)

store("language", ct.compile(SHIFT))
store("stablehlo", ct.compile(MODULE, syntax="stablehlo", name="module"))
store("caten", ct.compile(KERNEL.encode(), syntax="caten"))
store("llvm", ct.compile(SHIFT, backend="llvm", threads=2, cpu="", fold=False, const_seed=True))
store("c", ct.compile(SHIFT, backend="c", float_shifts="exact"))
store("interp", ct.compile(SHIFT, backend="interp", float_shifts="intent"))
store("cuda", ct.compile(SHIFT, backend="cuda", float_shifts=None))
store("jitted", ct.jit(operator.neg, static=(), threads=1))
store("types", list(ct.DType))

# A pickle holds the text, so it outlives the file.
file = Path("gone.mlir")
file.write_text(MODULE)
store("file", ct.compile_file(file, threads=1))
file.unlink()
