"""What a function of NumPy's, or of another library that catenc knows, is called there."""

import sys

# By their paths in front/builtins/libraries.cpp.
_NUMERICAL = "numpy numpy.linalg numpy.random scipy.special scipy.linalg scipy.stats numba"
_OTHERS = "math random statistics copy itertools catenc catenc.jax"
_MODULES = {"builtins": "python"} | {name: name for name in f"{_NUMERICAL} {_OTHERS}".split()}


def library_path(value: object) -> str | None:
    """Such as "numpy.exp", under whatever name it was imported."""
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    if isinstance(name, str):
        for module, path in _MODULES.items():
            if module in sys.modules and vars(sys.modules[module]).get(name) is value:
                return f"{path}.{name}"
    return None
