"""A user's program, written against release 0.1.0.

It uses all of that release's Python interface but catenc.torch, and prints what it gets. If it
stops working, mend the package and not this file.
"""

# mypy: ignore-errors
import copy
import ctypes
import enum
import hashlib
import operator
import pickle
import platform
import subprocess
import sys
import warnings
from collections import namedtuple
from pathlib import Path

import numpy as np

import catenc as ct

X = np.float32([[0.5, 0.25, 0.9, 0.1], [0.7, 0.3, 0.35, 0.8], [0.15, 0.6, 0.45, 0.05]])
INDICES = np.int32([[2, 0, 1, 3], [3, 3, 0, 1], [1, 2, 0, 2]])


def brief(value):
    if isinstance(value, dict):
        return {name: brief(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(brief, value))
    if not isinstance(value, np.ndarray):
        return value
    dtype = "bfloat16" if value.dtype.kind == "V" else value.dtype.name
    return f"{dtype}{list(value.shape)} {hashlib.sha256(value.tobytes()).hexdigest()[:8]}"


def show(label, *values):
    print(f"{label}:", *map(brief, values))


def spellings(function, required, optional, named):
    """Calls it with its defaults, with all that it takes by position, and with all by keyword."""
    return [
        function(*required.values()),
        function(*required.values(), *optional.values(), **named),
        function(**required, **optional, **named),
    ]


class Trace:
    """Collects the tensors of a traced function, under the names that they are shown by."""

    def __init__(self):
        self.results = {}

    def add(self, label, *values):
        for value in values:
            for each in value if isinstance(value, tuple) else [value]:
                self.results[f"{label} #{len(self.results)}"] = each

    def use(self, name, required, optional=None, **named):
        """`optional` may be given by position; `named` only by keyword."""
        function = operator.attrgetter(name)(ct)
        self.add(name, *spellings(function, required, optional or {}, named))
        first, *others = required.values() or [None]
        if isinstance(first, ct.Tensor) and "." not in name:
            self.add(name, getattr(first, name)(*others))


def trace(body):
    """The interpreter gives the same bits as the JIT, and starts sooner."""

    @ct.jit(backend="interp")
    def traced(x, i):
        collected = Trace()
        body(collected, x, i)
        return collected.results

    generator = ct.Generator(42)
    lines = {}
    for label, value in traced(X, INDICES, generator=generator).items():
        lines.setdefault(label.partition(" #")[0], []).append(brief(value))
    for label, values in lines.items():
        show(label, ", ".join(values))
    show("counter", generator.counter)


def making(t, x, i):
    wide = dict(dtype=ct.f64)
    t.use("array", dict(x=[[1, 2], [3, 4]]), wide)
    t.add("array", ct.array([0.5, 2]), x.array(), ct.array(3))
    t.use("copy", dict(x=x))
    for name in "zeros", "ones", "empty":
        t.use(name, dict(shape=(2, 3)), wide)
        t.use(f"{name}_like", dict(x=i), wide)
    t.use("full", dict(shape=3, value=1.5), wide)
    t.use("full_like", dict(x=i, value=7), wide)
    t.use("arange", dict(start=3), dict(stop=12, step=2, dtype=ct.u8))
    t.use("linspace", dict(start=0, stop=1), dict(num=7, endpoint=False, dtype=ct.f64))
    t.use("astype", dict(x=x, dtype=ct.f16))
    t.use("bitcast", dict(x=x, dtype=ct.u32))
    t.add("constants", ct.pi * x, ct.minimum(x, ct.inf), ct.isnan(x + ct.nan))
    types = ct.bool, ct.u8, ct.u16, ct.u32, ct.u64, ct.i8, ct.i16, ct.i32, ct.i64
    t.add("casts", *[each(i) for each in (*types, ct.f16, ct.bf16, ct.f32, ct.f64)])
    t.add("types", *[ct.ones(1, each) for each in ("f16", "uint8", np.int16, X.dtype, float, int)])
    t.add("captured", x + X, X * x, x * np.float32(3))


def elementwise(t, x, i):
    for name in "sqrt rsqrt exp expm1 log log1p sin cos tanh erf erfinv".split():  # noqa: SIM905
        t.use(name, dict(x=x))
    for name in "abs", "sign", "floor", "ceil", "round":
        t.use(name, dict(x=5 * x - 2))
    for name in "isnan", "isfinite":
        t.use(name, dict(x=ct.log(x - 0.4) / i))
    for name in "minimum", "maximum":
        t.use(name, dict(a=x, b=0.4))
    t.use("where", dict(condition=i > 1, a=x, b=0))
    t.use("clip", dict(x=x, lo=0.2), dict(hi=0.6))
    t.add("clip", x.clip(hi=0.6))
    t.use("fma", dict(a=x, b=x, c=0.1))
    t.use("rotl", dict(x=i, count=31))
    t.add("unary", +x, -x, ~i, abs(-x), round(5 * x), copy.copy(x))
    t.add("comparisons", i < 2, i <= 2, i > 2, i >= 2, i == 2, i != 2)
    for name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():  # noqa: SIM905
        a = i + 1 if name in ("and", "or", "xor", "lshift", "rshift") else x
        plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
        t.add(name, plain(a, 3), plain(3, a), in_place(a.copy(), 2))
    t.add("@", x @ x.T, X @ x.T, operator.imatmul(x.copy(), x.T @ x))


def shapes(t, x, i):
    t.add("shape", x.shape, ct.shape(x=x), x.size, ct.size(x=x), x.len(), ct.len(x=x))
    show("known", x.ndim, ct.ndim(x=x), x.dtype, ct.dtype(x=i), isinstance(x, ct.Tensor))
    fixed = ct.zeros((2, 3))
    rows, columns = fixed.shape
    show("constants", len(fixed), int(rows), float(columns), bool(rows), [*range(columns)])
    t.add("iteration", *ct.arange(2))
    t.add("subscripts", x[1, -1], x[1:, ::-2], x[None, ..., i[0]], x[[0, 2]])
    y = x.copy()
    y[1, 1:-1] = 9
    y.T[0] += 1
    y.reshape(-1)[2] = 4
    t.add("writes", y)
    t.add("reshape", ct.reshape(x, 2, -1), x.reshape((6, 2)), ct.reshape(x=x[0, 0]))
    t.add("transpose", ct.transpose(x=x), x.transpose(1, 0), x.T, ct.T(x=x))
    t.add("permute", ct.permute(x, 1, 0), x.permute((1, 0)), ct.permute(x=x[0, 0]))
    t.use("broadcast_to", dict(x=x, shape=(2, 3, 4)))
    t.use("flip", dict(x=x), dict(axis=1))
    t.use("roll", dict(x=x, shift=1), dict(axis=1))
    t.use("concatenate", dict(tensors=[x, y]), dict(axis=1))
    t.use("stack", dict(tensors=(x, y)), dict(axis=1))
    t.use("take", dict(x=x, indices=i), dict(axis=1))
    t.use("take_along_axis", dict(x=x, indices=i % 3), dict(axis=0))


def reductions(t, x, i):
    for name in "sum", "mean", "prod", "argmin", "argmax":
        t.use(name, dict(x=x), dict(axis=1), keepdims=True)
    for name in "var", "std":
        t.use(name, dict(x=x), dict(axis=(0, -1)), ddof=1, keepdims=True)
    for name in "min", "max":
        t.use(name, dict(x=x), axis=1, keepdims=True)
    for name in "any", "all":
        t.use(name, dict(x=i > 0), dict(axis=0), keepdims=True)
    for name in "cumsum", "cumprod", "cummin", "cummax", "softmax", "sort", "argsort":
        t.use(name, dict(x=x), dict(axis=0))
    t.use("diff", dict(x=x), axis=0)
    t.use("matmul", dict(a=x, b=x.T))
    t.use("quantile", dict(x=x, q=[0.25, 0.5]), dict(axis=1), keepdims=True)
    t.use("searchsorted", dict(a=ct.arange(4), v=i), right=True)
    t.add("bincount", ct.bincount(i[1], x[1], 5), i[1].bincount(minlength=5))
    t.add("bincount", ct.bincount(x=i[1], weights=x[1], minlength=5))
    t.use("histogram", dict(x=x), dict(bins=4, range=(0, 2)))
    t.use("threefry2x32", dict(k0=ct.u32(i), k1=1, c0=2, c1=3))
    t.use("philox4x32", dict(k0=ct.u32(i), k1=1, c0=2, c1=3, c2=4, c3=5))


def control(t, x, i):
    ct.check(x > 0, "x must be positive")
    ct.check(condition=i >= 0, message="i cannot be negative")
    t.add("loop", ct.loop(3, lambda step, y: y + step * ct.rand(4), x))
    t.add("loop", ct.loop(5, lambda step, a, b: (b, a + b), 0, 1))
    t.add("while_loop", ct.while_loop(lambda y: y.sum() < 50, lambda y: y * 1.5, x))
    t.add("branch", ct.branch(i[0, 3] > 2, lambda: ct.randn(2), lambda: ct.zeros(2)))
    y = x.copy()

    def fill(step=0):
        y[step].rand_()

    ct.loop(count=2, body=fill)
    ct.while_loop(condition=lambda: y[0, 0] < 0.9, body=fill)
    ct.branch(condition=i[0, 3] > 2, if_true=fill, if_false=lambda: None)
    t.add("writes in bodies", y)
    t.add("inlined", ct.jit(lambda z: z + ct.rand())(x))


def sampler_arguments(x):
    """For each sampler: what it requires, what else it takes, and what it takes only by keyword."""
    sized, wide = dict(size=(3, 4)), dict(size=(3, 4), dtype=ct.f64)
    return {
        "bits": ({}, dict(size=3, dtype=ct.u64), {}),
        "uniform": ({}, dict(lo=x, hi=2) | wide, {}),
        "normal": ({}, dict(mean=x, std=2) | wide, {}),
        "truncated_normal": (dict(lo=-1, hi=x), sized, dict(mean=1, std=2, dtype=ct.f64)),
        "exponential": ({}, dict(scale=x) | wide, {}),
        "gumbel": ({}, wide, {}),
        "gamma": (dict(shape=x), dict(scale=2) | wide, {}),
        "beta": (dict(a=x, b=2), wide, {}),
        "randint": (dict(lo=5), dict(hi=99, size=3, dtype=ct.i64), {}),
        "bernoulli": ({}, dict(p=x) | sized, {}),
        "poisson": ({}, dict(rate=100) | sized, {}),
        "binomial": (dict(n=1000, p=x), sized, {}),
        "categorical": (dict(logits=x), dict(size=(5, 3)), {}),
        "permutation": (dict(n=6), dict(size=2), {}),
        "dropout": (dict(x=x), dict(p=0.1), {}),
        "stochastic_round": (dict(x=x, dtype=ct.bf16), {}, {}),
    }


FILLS = {
    "rand_": ({}, {}),
    "uniform_": ({}, dict(lo=2, hi=3)),
    "normal_": ({}, dict(mean=2, std=3)),
    "random_": (dict(lo=5), dict(hi=99)),
    "bernoulli_": ({}, dict(p=0.9)),
}


def samplers(t, x, i):
    t.add("rand", ct.rand(), ct.rand(2, 3), ct.rand((2, 3), dtype=ct.f64))
    t.add("randn", ct.randn(), ct.randn(2, 3), ct.randn((2, 3), dtype=ct.f16))
    for name, (required, optional, named) in sampler_arguments(x).items():
        t.use(name, required, optional, **named)
    for name, (required, optional) in FILLS.items():
        t.use(name, dict(x=x.copy()) | required, optional)


def jax_samplers(t, x, i):
    t.use("jax.key", dict(seed=7), dict(x64=True))
    key, narrow = dict(key=ct.jax.key(7, x64=True)), dict(shape=(3,), dtype=ct.f32)
    t.use("jax.key_data", key)
    t.use("jax.split", key, dict(num=3))
    t.use("jax.fold_in", key | dict(data=5))
    t.use("jax.bits", key, dict(shape=(3,), dtype=ct.u16))
    t.use("jax.uniform", key, narrow | dict(minval=-1, maxval=2))
    for name in "jax.normal", "jax.exponential", "jax.gumbel":
        t.use(name, key, narrow)
    t.use("jax.truncated_normal", key | dict(lower=-1, upper=2), narrow)
    t.use("jax.randint", key | dict(shape=(3,), minval=0, maxval=99), dict(dtype=ct.i32))
    t.use("jax.bernoulli", key, dict(p=0.3, shape=(9,)))
    t.use("jax.categorical", key | dict(logits=x), dict(axis=0, shape=(2, 4)))
    t.use("jax.permutation", key | dict(x=x), dict(axis=1))


def generators():
    gen = ct.Generator(seed=np.uint64(7), cipher="philox", counter=2**40)
    show("rand", gen.rand(2, 3), gen.randn(3, dtype=ct.f64), gen.normal([0.5, 2], 1, [3, 2]))
    for name, (required, optional, named) in sampler_arguments(X).items():
        method = getattr(gen, name)
        by_position = method(*required.values(), *optional.values(), **named)
        show(f"Generator.{name}", by_position, method(**required, **optional, **named))
    for name, (required, optional) in FILLS.items():
        target, method = X.copy().T, getattr(gen, name)
        show(f"Generator.{name}", method(target, *required.values(), *optional.values()) is target)
        show(f"Generator.{name}", target.copy(), method(x=target, **required, **optional))
    show("state", gen.seed, gen.cipher, gen.counter)
    gen.counter = 5
    gen.save(path=Path("generator.state"))
    for twin in copy.copy(gen), copy.deepcopy(gen), ct.Generator.load(path="generator.state"):
        show("twin", twin.bits(3))
    show("split", gen.split(3).bits(3), gen.split(index=4).seed)
    show("by position", ct.Generator(2**64 - 1, "threefry", 9).bits(3))
    show("unseeded", ct.Generator().cipher, ct.Generator(None).counter)
    ct.seed(value=5)
    show("default", ct.compile("bits(3)")(), ct.default_generator().counter)


class Side(enum.Enum):
    UP = 1


def calls():
    gen = ct.Generator(42)

    @ct.jit
    def price(paths, sigma=0.2, *rest, named=1, **more):
        return ct.mean(ct.exp(sigma * ct.randn(paths))) + sum(rest) + named + sum(more.values())

    show("jit", isinstance(price, ct.Program), price.parameters, price.__name__)
    show("jit", price(10_000, generator=gen), price(9, 0.3, 1, 2, named=3, k=4, generator=gen))

    @ct.jit(static=("steps",), threads=1)
    def unrolled(x, steps):
        return [x + k for k in range(steps)]

    show("static", unrolled(X, 2), ct.jit(lambda n: ct.ones(int(n)), static="n")(2))

    @ct.jit
    def kinds(pair, table, flag, nothing, word, side, dtype):
        assert (flag, nothing, word, side) == (True, None, "a", Side.UP)
        return {"sum": dtype(pair.a + pair.b), "rows": table["rows"][0] * table["rows"][1]}

    pair = namedtuple("Pair", "a b")(np.float64(1.5), [1, 2])
    show("kinds", kinds(pair, {"rows": [X, memoryview(X)]}, True, None, "a", Side.UP, ct.f64))

    class Model:
        @ct.jit(static="self")
        def fill(self, x):
            x.normal_()

    written = X.copy()
    show("method", Model().fill(written[::2], generator=gen), written)

    noise = ct.compile("def main(n, scale=1.0, on=True): return scale * randn(n) * on, n + 1")
    show("text", noise.parameters, noise(3, scale=0.1, on=True, generator=gen))
    outs = np.empty(3, np.float32), np.empty((), np.int64)
    show("out", noise(3, generator=gen, out=outs) is outs, outs)
    twice = ct.compile(text=b"2 * x", syntax="language", name="twice")
    show("out", twice(X, out=written) is written, written, twice([0.5, 2]), twice(x=[[1], [2]]))
    show("own names", ct.compile("generator + out")(generator=1, out=2))
    half = gen.rand(3, dtype=ct.bf16)
    show("bf16", twice(half), type(half.__dlpack__()).__name__)

    module = """func.func @main(%arg0: tensor<3x4xf32>) -> tensor<3x4xf32> {
      %0 = stablehlo.multiply %arg0, %arg0 : tensor<3x4xf32>
      return %0 : tensor<3x4xf32>
    }"""
    kernel = "{ for (int i=0;(i<3);i+=1) { o[i] = (a[i]*2.0); } }"
    for syntax, text, file in ("stablehlo", module, "m.mlir"), ("caten", kernel, "k.blueprint"):
        Path(file).write_text(text)
        from_file = ct.compile_file(path=Path(file), threads=1)
        show(syntax, ct.compile(text, syntax=syntax)(X), from_file(X))

    try:
        ct.compile("x = 1\ny = nothing(x)")()
    except ct.Error as error:
        show("error", error.line, error.column, isinstance(error, RuntimeError))
    try:
        twice(1, 2)
    except TypeError:
        show("a call of the wrong form", "TypeError")
    show("counter", gen.counter)


def options():
    baseline = "x86-64" if platform.machine() == "x86_64" else "generic"
    for way in (
        dict(backend="llvm", threads=2, cpu=baseline, fold=False, float_shifts="exact"),
        dict(backend="c", const_seed=True, float_shifts=None),
        dict(backend="cuda"),
        dict(backend="interp", float_shifts="intent"),
    ):
        with warnings.catch_warnings(record=True, action="always") as remarks:
            program = ct.compile("u32(f32(bits(5)) * 2**-3)", **way)
            show("options", program(generator=ct.Generator(42)))
    show("remark", issubclass(remarks[0].category, RuntimeWarning))


def shards():
    gen = ct.Generator(42)
    parts = ct.compile("mean(s * rand(n))").shards(3, 2.0, n=10_000, generator=gen)
    show("shards", isinstance(parts, ct.Shards), isinstance(parts[0], ct.Shard), len(parts))
    partials = [parts[-1](), *(pickle.loads(pickle.dumps(each))() for each in parts[:2])]
    show("combined", parts.combine(partials=partials), gen.counter)


class OnGpu:
    """What another library would export: one f32 in the memory of GPU 0."""

    def __init__(self, number):
        self.host, self.address = np.float32([number]), ctypes.c_uint64()
        driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        four = ctypes.c_size_t(4)
        assert not driver.cuInit(0)
        assert not driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        assert not driver.cuCtxPushCurrent_v2(context)
        assert not driver.cuMemAlloc_v2(ctypes.byref(self.address), four)
        assert not driver.cuMemcpyHtoD_v2(self.address, self.host.tobytes(), four)

    def __dlpack__(self, **request):
        capsule = self.host.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        (ctypes.c_uint64 * 2).from_address(tensor)[:] = self.address.value, 2  # data, kDLCUDA
        return capsule


def gpu_arrays():
    twice = ct.compile("2 * x")
    y = twice(OnGpu(1.25))
    show("GpuArray", isinstance(y, ct.GpuArray), y.shape, y.dtype, y.__dlpack_device__())
    show("fetched", np.asarray(y), np.from_dlpack(y, device="cpu"), y.item())
    show("converted", float(twice(y)), int(y), bool(y))


def package():
    show("types", ct.DType.f32 is ct.f32, ct.f32 == np.float32, ct.u8.name, ct.u8.value, ct.bf16)
    show("version", isinstance(ct.__version__, str))
    command = [sys.executable, "-m", "catenc", "-e", "bits(2)"]
    show("command", subprocess.check_output(command, text=True).strip())


for body in making, elementwise, shapes, reductions, control, samplers, jax_samplers:
    trace(body)
for part in generators, calls, options, shards, gpu_arrays, package:
    part()
