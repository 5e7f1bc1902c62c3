"""The package's surface: its names, its stubs and its symbols."""

import ast
import inspect
import runpy

import pytest
from support import SOURCE, output_of

import catenc as ct
from catenc import _core, _program, _table

PACKAGE = SOURCE / "python" / "catenc"


def declared(stub: str) -> set[str]:
    names = set()
    for node in ast.parse((PACKAGE / stub).read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.AnnAssign):
            names.add(ast.unparse(node.target))
    return {name for name in names if not name.startswith("_")}


def public(module: object) -> set[str]:
    return {name for name in vars(module) if not name.startswith("_")}


def test_the_stubs_are_those_of_the_table() -> None:
    script = runpy.run_path(str(SOURCE / "scripts" / "generate" / "write_stubs.py"))
    for name, text in script["stubs"]().items():
        assert (PACKAGE / name).read_text() == text, script["__doc__"]


def test_every_public_name_is_declared() -> None:
    assert public(ct) - {"torch"} == declared("_builtins.pyi") | set(ct.__all__)
    assert public(ct.jax) - {"jit"} == declared("_jax_builtins.pyi")
    assert public(_core) == declared("_core.pyi")


def members(thing: object) -> set[str]:
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_names_that_no_table_gives_are_those_of_the_manual() -> None:
    """A name that is added here has to be kept in every later release."""
    classes = "DType Error Estimate Generator GpuArray Program Shard Shards Tensor"
    functions = "branch check compile compile_file default_generator jit loop script seed vmap"
    assert set(ct.__all__) == {*classes.split(), *functions.split(), "while_loop", "jax"}
    options = "backend const_seed cpu float float_shifts fold grad progress sobol threads"
    assert sorted(_program.Options.__annotations__) == options.split()

    def total(n: int) -> object:
        return ct.sum(ct.rand(n))

    for program in (ct.jit(total), ct.script(total), ct.compile("sum(rand(n))")):
        assert members(program) == {"estimate", "parameters", "shards"}
    shards = ct.jit(total).shards(2, 100)
    assert members(shards) == {"combine", "count", "index"}
    assert members(shards[0]) == set()
    assert members(ct.Estimate) - members(tuple) == {"calls", "error", "mean"}
    assert members(ct.Tensor) <= set(_table.namespace(""))
    draws = {*_table.SAMPLERS, *_table.FILLS, *_table.NUMPY_FORMS}
    state = {"cipher", "counter", "load", "save", "seed", "split"}
    assert members(ct.Generator(0)) - draws == state


def test_the_names_for_jax_are_those_of_the_manual() -> None:
    pytest.importorskip("jax")
    assert members(ct.jax.jit(abs)) == {"clear_cache", "eval_shape", "lower", "trace"}


def test_the_names_for_pytorch_are_those_of_the_manual() -> None:
    pytest.importorskip("torch")
    from catenc import torch

    released_imports = {"Any", "Callable", "SupportsIndex", "TYPE_CHECKING", "annotations", "torch"}
    assert public(torch) - released_imports == {"Generator"}
    assert members(torch.Generator(0)) == {*_table.FILLS, "snapshot", "state"}


def test_a_built_in_has_its_signature_and_its_help() -> None:
    assert str(inspect.signature(ct.rand)) == "(*size, dtype=None)"
    assert str(inspect.signature(ct.Generator(0).random_)) == "(x, lo, hi=None)"
    assert str(ct.Generator.gumbel.__doc__).startswith("Standard Gumbel.")


def test_the_extension_exports_only_its_entry_point() -> None:
    listing = output_of("nm", "--dynamic", "--defined-only", "--extern-only", "-j", _core.__file__)
    assert listing.split() == ["PyInit__core"]
