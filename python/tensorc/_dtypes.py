"""Element types, which inside this package go by tensorc's names, such as "f32"."""

from typing import Any

import numpy as np

# NumPy has these from the package ml_dtypes.
BORROWED = {"f8e4m3": "float8_e4m3fn", "f8e5m2": "float8_e5m2", "bf16": "bfloat16"}
# NumPy, PyTorch, CuPy and JAX agree on these.
LONG_NAMES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **BORROWED,
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"c{bits}": f"complex{bits}" for bits in (64, 128)},
}
_SHORT_NAMES = {long: short for short, long in LONG_NAMES.items()}
# NumPy counts bytes in its codes and tensorc counts bits, so these mean two things.
_AMBIGUOUS = {"i8": "'int8' or 'int64'", "u8": "'uint8' or 'uint64'"}


def parse_dtype(dtype: Any) -> str:
    """tensorc's name for a type in any library's spelling."""
    if isinstance(dtype, str) and dtype in _AMBIGUOUS:
        raise TypeError(f"dtype {dtype!r} is ambiguous; write {_AMBIGUOUS[dtype]}")
    if isinstance(dtype, str) and (dtype in LONG_NAMES or dtype in _SHORT_NAMES):
        return _SHORT_NAMES.get(dtype, dtype)
    if type(dtype).__module__ == "torch":
        return short_name(str(dtype).removeprefix("torch."))
    return short_name(np.dtype(dtype).name)


def short_name(name: str) -> str:
    if name not in _SHORT_NAMES:
        raise TypeError(
            f"the element type {name} is not one of {', '.join(_SHORT_NAMES)}"
        )
    return _SHORT_NAMES[name]


def width(name: str) -> int:
    """The bytes of an element."""
    return 1 if name == "bool" or "f8" in name else int(name.lstrip("bcfiu")) // 8


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name not in BORROWED:
        return np.dtype(LONG_NAMES[name])
    try:
        import ml_dtypes
    except ImportError:
        message = f"a {BORROWED[name]} result needs the package ml_dtypes"
        raise TypeError(message) from None
    element: type[np.generic] = getattr(ml_dtypes, BORROWED[name])
    return np.dtype(element)
