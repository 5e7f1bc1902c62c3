"""The package's surface: its names, its stubs and its symbols."""

import ast
import inspect
import runpy

from support import SOURCE, output_of

import catenc as ct
from catenc import _core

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


def test_a_built_in_has_its_signature_and_its_help() -> None:
    assert str(inspect.signature(ct.rand)) == "(*size, dtype=None)"
    assert str(inspect.signature(ct.Generator(0).random_)) == "(x, lo, hi=None)"
    assert str(ct.Generator.gumbel.__doc__).startswith("Standard Gumbel.")


def test_the_extension_exports_only_its_entry_point() -> None:
    listing = output_of("nm", "--dynamic", "--defined-only", "--extern-only", "-j", _core.__file__)
    assert listing.split() == ["PyInit__core"]
