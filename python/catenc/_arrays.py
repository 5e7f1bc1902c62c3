"""Other libraries' numbers and arrays, as the arguments of a call.

NumPy is imported only once it is needed, so that the command starts without it and its threads.
"""

import sys
from typing import Any

from catenc import _core, _pytorch, _streams

_NUMBERS = frozenset((bool, int, float))
_NUMBER_OF_KIND: dict[str, type[int | float]] = {"b": bool, "i": int, "u": int, "f": float}


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance, for a library that need not be installed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def number(value: Any) -> bool | int | float | None:
    """The Python number that a scalar of Python's or NumPy's stands for."""
    if type(value) in _NUMBERS:
        return value  # type: ignore[no-any-return]
    if is_instance(value, "numpy", "generic"):
        convert = _NUMBER_OF_KIND.get(value.dtype.kind)
        if convert is None and value.dtype.name == "bfloat16":  # NumPy is slow to make a name
            convert = float
        return convert(value) if convert else None
    if isinstance(value, float):
        return float(value)
    return int(value) if isinstance(value, int) else None


def is_array(value: object) -> bool:
    kind = type(value)
    return hasattr(kind, "__dlpack__") or hasattr(kind, "__array__") or kind is memoryview


def view(value: Any) -> _core.Array:
    """The array's own memory, or a read-only copy where kernels cannot address that."""
    import numpy as np

    if isinstance(value, np.ndarray):
        viewed = _view_numpy(value, value.flags.writeable)
    elif is_instance(value, "torch", "Tensor"):
        viewed = _pytorch.view(value)
    elif is_instance(value, "catenc._gpu", "GpuArray"):
        viewed = value._view()
    elif hasattr(value, "__dlpack__"):
        # JAX's arrays are immutable, but its export does not say so.
        writable = not is_instance(value, "jax", "Array")
        if (viewed := _streams.view_exported(value, writable)) is None:
            value.__dlpack__()  # raises the exporter's own reason, if it has one
    elif is_array(value):
        viewed = _view_numpy(np.asarray(value), isinstance(value, memoryview))
    else:
        raise TypeError(f"expected an array, but got {type(value).__name__}")
    if viewed is None:
        raise TypeError(
            f"cannot use this {type(value).__name__} of {getattr(value, 'dtype', 'elements')}: "
            "catenc takes dense arrays of bool, integers, f16, bf16, f32 or f64"
        )
    return viewed


def captured(value: Any) -> _core.Array:
    """An array that a traced function uses but was not given. Only its values matter."""
    import numpy as np

    if is_instance(value, "torch", "Tensor"):
        _pytorch.require_memory(value)
        return view(value.detach().cpu())
    if is_instance(value, "numpy.ma", "MaskedArray") and not np.ma.is_masked(value):
        return view(value.data)
    # One of JAX's may be spread over several devices, which DLPack cannot express.
    return view(np.asarray(value) if is_instance(value, "jax", "Array") else value)


def from_list(items: list[Any], keeps_digits: bool = True) -> _core.Array:
    """A nested list of numbers, with the type that the command gives one.

    Floats are f32, but the language and jitted functions can also use their digits.
    """
    import numpy as np

    try:
        array = np.array(items)
    except ValueError:
        raise _core.Error("the rows of a nested list must have one length") from None
    if array.dtype.kind == "f":
        flat = np.array(items, object).ravel()
        if flat.size == 0 or not all(isinstance(item, int | np.integer) for item in flat):
            with np.errstate(over="ignore"):
                array = array.astype(np.float64 if keeps_digits else np.float32)
        elif min(flat) >= 0:  # NumPy makes floats of integers above i64's range
            array = np.array(items, np.uint64)
        else:
            raise _core.Error("no integer type holds every number of this list")
    array.flags.writeable = False  # a write would be lost
    return _core.FloatList(view(array)) if array.dtype == np.float64 else view(array)


def _view_numpy(array: Any, writable: bool) -> _core.Array | None:
    if is_instance(array, "numpy.ma", "MaskedArray"):
        raise TypeError("catenc would ignore this array's mask; pass x.filled(...) or x.data")
    if not (array.flags.aligned and array.dtype.isnative):
        array, writable = array.astype(array.dtype.newbyteorder("="), order="C"), False
    if array.dtype.kind == "V":
        from catenc import _bfloat16

        if not _bfloat16.holds_bf16(array):
            return None
        return _core.view(_bfloat16.to_bits(array), writable, True)
    return _core.view(array, writable, False)
