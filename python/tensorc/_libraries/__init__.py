"""Which library an array belongs to. None is imported before its arrays arrive."""

import functools
import sys
from typing import Any

import numpy as np

from .._dtypes import short_name
from .base import Library
from .numpy import NumPy

__all__ = ["BY_TYPE", "Library", "is_array", "owner_of", "unify"]

_NUMPY = NumPy()
_DLPACK_GPUS = (2, 13)  # CUDA's device memory and managed memory

# A call whose arrays all have one library here need not go through `unify`.
BY_TYPE: dict[type, Library] = {np.ndarray: _NUMPY}


@functools.cache
def _torch() -> Library:
    import torch

    from .torch import PyTorch

    library = BY_TYPE.setdefault(torch.Tensor, PyTorch())
    return BY_TYPE.setdefault(torch.nn.Parameter, library)


@functools.cache
def _cupy() -> Library:
    import cupy

    from .cupy import CuPy

    return BY_TYPE.setdefault(cupy.ndarray, CuPy())


def _jax() -> Library:
    from .jax import current

    return current()


def _library_of(array: object) -> Library | None:
    """None for what any library can adopt."""
    for module, name, library in (
        ("torch", "Tensor", _torch),
        ("cupy", "ndarray", _cupy),
        ("jax", "Array", _jax),
    ):
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return library()
    return None


def owner_of(array: object) -> Library | None:
    """None unless this is an array of one of the libraries."""
    return _NUMPY if isinstance(array, np.ndarray) else _library_of(array)


def is_array(operand: object) -> bool:
    """As opposed to a number or a list, which goes wherever the arrays are."""
    return hasattr(operand, "__dlpack__") or _library_of(operand) is not None


def _gpu_of(array: Any) -> int | None:
    if library := _library_of(array):
        return library.gpu_of(array)
    kind, ordinal = array.__dlpack_device__()
    return int(ordinal) if kind in _DLPACK_GPUS else None


def _common_gpu(arrays: dict[str, Any]) -> int | None:
    places = {_gpu_of(array): name for name, array in arrays.items()}
    if len(places) > 1:
        found = ", ".join(
            f"{name} on {'host' if gpu is None else f'cuda:{gpu}'}"
            for gpu, name in places.items()
        )
        raise ValueError(f"the operands are on different devices: {found}")
    return next(iter(places), None)


def _adopt(operand: Any, library: Library, gpu: int | None) -> Any:
    if _library_of(operand):
        return operand
    if not is_array(operand):
        operand = np.array(operand)
        short_name(operand.dtype.name)
    elif isinstance(operand, np.ndarray) and library is not _NUMPY:
        operand = np.require(operand, operand.dtype.newbyteorder("="), ["C", "A", "W"])
    return library.adopt(operand, gpu)


def unify(
    operands: tuple[Any, ...], outs: tuple[Any, ...]
) -> tuple[Library, tuple[Any, ...]]:
    """The call's library, and the operands as its arrays."""
    arrays = {f"operand {i}": x for i, x in enumerate(operands) if is_array(x)}
    for index, out in enumerate(outs):
        if out is None:
            continue
        if not (isinstance(out, np.ndarray) or _library_of(out)):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        arrays["out" if len(outs) == 1 else f"out {index}"] = out
    gpu = _common_gpu(arrays)

    libraries = {library for x in arrays.values() if (library := _library_of(x))}
    if any(isinstance(out, np.ndarray) for out in outs):
        libraries.add(_NUMPY)
    if len(libraries) > 1:
        names = " and ".join(sorted(library.name for library in libraries))
        raise TypeError(f"the arrays are of {names}; convert them with from_dlpack")
    if not libraries and gpu is not None:
        raise TypeError(
            "on a GPU, one of the arrays must be PyTorch's, CuPy's or JAX's"
        )
    library = libraries.pop() if libraries else _NUMPY
    return library, tuple(_adopt(operand, library, gpu) for operand in operands)
