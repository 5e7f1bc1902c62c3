"""A call's arguments are understood alike, whatever calls came before it."""

import gc
import inspect
import pickle
import weakref
from collections import namedtuple
from typing import Any

import numpy as np
import pytest
from support import assert_same, language, python

import catenc as ct

Pair = namedtuple("Pair", "a b")


def outline(value: Any) -> Any:
    """The value with each number or tensor left out."""
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value), [outline(item) for item in value]
    return "value" if isinstance(value, ct.Tensor) or type(value) is int else repr(value)


def test_each_structure_is_traced_once_whichever_comes_before_it() -> None:
    arguments: list[Any] = [1, None, True, False, "a", ct.f32, np.float32, np.dtype("f2")]
    arguments += [(), (1,), (1, 2), ((1,), 2), ((1, 2),), (1, (2,)), ((), ()), (None, 1), (1, None)]
    arguments += [[], [None, 1], Pair(1, 2), {"a": 1}, {"b": 1}, {"a": (1, {"b": None}), "c": 2}]
    traced: list[Any] = []

    @ct.jit(backend="interp")
    def number(x: Any, last: Any) -> Any:
        traced.append(outline(x))
        return last + len(traced) - 1

    for place, argument in enumerate(arguments):
        assert number(argument, 100) == 100 + place
    for before in arguments:
        for place, argument in enumerate(arguments):
            number(before, 0)
            assert number(argument, 100) == 100 + place
    assert traced == [outline(each) for each in arguments]


def test_every_way_of_writing_a_call_binds_as_python_does() -> None:
    def digits(a: Any, b: Any = 2, *, c: Any = 3) -> Any:
        return 100 * a + 10 * b + c

    text = ct.compile("def main(a, b=2, c=3): return 100 * a + 10 * b + c")
    calls: list[tuple[tuple[int, ...], dict[str, int]]] = [
        ((1,), {}),
        ((1, 5), {}),
        ((1,), {"b": 5}),
        ((1,), {"c": 5}),
        ((1,), {"b": 5, "c": 6}),
        ((1,), {"c": 5, "b": 6}),
        ((), {"c": 5, "a": 6}),
    ]
    for program in ct.jit(digits), text:
        for args, kwargs in calls * 2:
            assert program(*args, **kwargs) == digits(*args, **kwargs)


def test_a_keyword_that_is_made_at_run_time_is_found() -> None:
    for program in ct.jit(lambda size: ct.bits(size)), ct.compile("bits(size)"):
        for _ in range(2):
            kwargs = pickle.loads(pickle.dumps([("size", 3), ("generator", ct.Generator(7))]))
            assert_same(program(**dict(kwargs)), language("bits(3)"))


def test_a_function_without_parameters_is_traced() -> None:
    program = ct.jit(lambda: ct.arange(3))
    assert program().tolist() == program().tolist() == [0, 1, 2]


def test_of_several_wrong_keywords_a_text_names_the_first_in_the_alphabet() -> None:
    with pytest.raises(TypeError, match=r"^program\(a, n\) has no parameter 'b'$"):
        ct.compile("def main(a, n): return a + n")(1, z=2, b=3, n=4)


def test_a_container_that_holds_itself_is_refused_even_on_a_small_stack() -> None:
    script = """
        import threading
        def work():
            endless = [None]
            endless.append(endless)
            try:
                ct.jit(lambda x: 0)(endless)
            except RecursionError:
                print("refused")
        threading.stack_size(128 << 10)
        threading.Thread(target=work).start()
    """
    assert python(script) == "refused"


def test_a_call_keeps_an_array_that_is_taken_out_of_its_list_meanwhile() -> None:
    arrays = [np.ones(3)]
    reference = weakref.ref(arrays[0])

    def total(given: Any) -> Any:
        arrays.clear()
        assert reference() is not None
        return given[0].sum()

    assert ct.jit(total)(arrays) == 3
    assert reference() is None


def test_a_function_that_refers_to_its_own_program_is_collected() -> None:
    def make() -> Any:
        program: Any = ct.jit(lambda x: x + len(program.parameters))
        program(1)
        return weakref.ref(program)

    reference = make()
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("code", "?bBhHiIlLqQefd")
def test_a_result_has_numpys_own_type_and_layout(code: str) -> None:
    x = np.arange(6).reshape(2, 3).astype(code)
    out = np.empty((3, 2), code).T
    same = ct.compile("x", backend="interp")
    result = same(x)
    assert_same(result, x)
    assert_same(same(x, out=out), x)
    assert type(result) is np.ndarray
    assert result.dtype.type is np.dtype(x.dtype.name).type
    assert result.flags.carray
    assert result.ctypes.data % 64 == 0


def test_an_array_that_has_no_buffer_format_gets_the_usual_refusal() -> None:
    with pytest.raises(TypeError, match="datetime64"):
        ct.compile("x")(np.zeros(2, "M8[s]"))


def test_a_subclass_of_generator_draws_and_can_wrap_a_sampler() -> None:
    class Doubling(ct.Generator):
        def rand(self, *size: Any, **named: Any) -> Any:
            return 2 * super().rand(*size, **named)

    assert_same(Doubling(7).rand(3), language("2 * rand(3)"))
    assert_same(ct.compile("rand(3)")(generator=Doubling(7)), language("rand(3)"))
    assert inspect.isfunction(ct.Generator.rand)


def test_a_numpy_of_another_binary_interface_is_refused() -> None:
    script = """
        import ctypes
        from numpy._core import _multiarray_umath
        version = ctypes.CFUNCTYPE(ctypes.c_uint)(lambda: 0x03000000)
        table = (ctypes.c_void_p * 1)(ctypes.cast(version, ctypes.c_void_p))
        prototype = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
        capsule = prototype(("PyCapsule_New", ctypes.pythonapi))(table, None, None)
        _multiarray_umath._ARRAY_API = capsule
        try:
            ct.Generator(0).rand(3)
        except ImportError as error:
            print(error)
    """
    assert "binary interface of NumPy 2" in python(script)


def test_a_result_that_was_made_read_only_can_be_made_writable_again() -> None:
    result = ct.Generator(1).rand(3)
    result.flags.writeable = False
    result.flags.writeable = True
    result[:] = 2
    assert result.tolist() == [2, 2, 2]
