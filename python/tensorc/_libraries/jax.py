"""JAX arrays.

JAX lends none of its streams, so on a GPU the kernels run on one of tensorc's.
Exporting an array makes that stream wait for JAX's work. Afterwards, importing a
token makes JAX wait for that stream, and an empty computation on the token takes
over the result and reads every other array of the run. JAX thus knows when the
result is ready, and when the rest may be reused or donated.
"""

import ctypes
import functools
from typing import Any

import jax
import numpy as np

from .. import _cuda
from .._dtypes import numpy_dtype, short_name
from .._native import TensorType
from .base import Allocate, Export, Finish, Library

_DLPACK_CUDA = 2
_STREAMS: dict[int, int] = {}


@functools.cache
def _device(gpu: int | None) -> Any:
    if gpu is None:
        return jax.local_devices(backend="cpu")[0]
    devices = jax.local_devices(backend="cuda")
    return next(device for device in devices if device.local_hardware_id == gpu)


@functools.cache
def _anchor(gpu: int | None) -> Any:
    """A small array that stands for its device."""
    with jax.ensure_compile_time_eval():
        anchor = jax.device_put(np.float32(0), _device(gpu))
    # JAX 0.11 aborts at exit if it frees an array that is still lent, as to a token.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(anchor))
    return anchor


def _stream(gpu: int) -> int:
    return _STREAMS.get(gpu) or _STREAMS.setdefault(gpu, _cuda.create_stream(gpu))


@functools.lru_cache(maxsize=1024)
def _allocator(dtype: str, shape: tuple[int, ...], gpu: int | None) -> Allocate:
    # Each run of a compiled function gets a new buffer, on its argument's device.
    element = numpy_dtype(dtype)
    zeros = jax.jit(lambda _: jax.numpy.zeros(shape, element), keep_unused=True)
    return functools.partial(zeros, _anchor(gpu))


class _Token:
    """The DLPack producer of an array that is ready when tensorc's kernels are."""

    def __init__(self, gpu: int) -> None:
        self._gpu = gpu

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(self, *, stream: int | None = None, **options: object) -> Any:
        ours = _stream(self._gpu)
        _cuda.order_streams(self._gpu, ours, stream or 0)
        return _anchor(self._gpu).__dlpack__(stream=ours)


# Without the barrier, JAX would hand the argument back and run nothing.
_after = jax.jit(
    lambda result, *others: jax.lax.optimization_barrier(result),
    donate_argnums=0,
    keep_unused=True,
)


def _hand_over(gpu: int, result: Any, others: list[Any]) -> Any:
    return _after(result, jax.dlpack.from_dlpack(_Token(gpu)), *others)


class Jax(Library):
    name = "JAX"
    has_strides = False

    def __init__(self, x64: bool) -> None:
        if not x64:
            self.narrowed = {"i64": "i32", "u64": "u32", "f64": "f32", "c128": "c64"}

    def gpu_of(self, array: Any) -> int | None:
        if isinstance(array, jax.core.Tracer):
            raise TypeError("tensorc cannot be traced by jax.jit, grad or vmap")
        if (count := len(array.devices())) != 1:
            raise ValueError(f"a JAX array must be on one device, not on {count}")
        kind, ordinal = array.__dlpack_device__()
        return int(ordinal) if kind == _DLPACK_CUDA else None

    def export(self, array: Any) -> Export:
        short_name(array.dtype.name)
        gpu = self.gpu_of(array)
        return array.__dlpack__(stream=None if gpu is None else self.stream(gpu))

    def is_writable(self, array: Any) -> bool:
        return False

    def adopt(self, array: Any, gpu: int | None) -> Any:
        if isinstance(array, np.ndarray):
            return jax.device_put(array, _device(gpu))
        return jax.dlpack.from_dlpack(array)

    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        return _allocator(type.dtype, tuple(type.shape), gpu)

    def finisher(self, type: TensorType, gpu: int | None) -> Finish | None:
        return None if gpu is None else functools.partial(_hand_over, gpu)

    def is_out_of_memory(self, error: BaseException) -> bool:
        return "RESOURCE_EXHAUSTED" in str(error)

    def writable(self, out: Any) -> Any:
        raise TypeError("out cannot be a JAX array, since those are immutable")

    def stream(self, gpu: int) -> int:
        return _stream(gpu)


_MODES = Jax(x64=False), Jax(x64=True)


def current() -> Jax:
    """The library in JAX's present mode, which decides the types of results."""
    return _MODES[jax.dtypes.canonicalize_dtype(np.float64) == np.float64]
