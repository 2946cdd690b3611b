"""JAX arrays.

JAX lends none of its streams, so on a GPU the kernels run on one of tensorc's.
Exporting an array makes that stream wait for JAX's work, and importing the result
makes JAX wait for that stream. JAX reuses memory as soon as it is released, so a
thread holds a run's capsules until its kernels have finished.
"""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np

from .. import _cuda
from .._dtypes import numpy_dtype, short_name
from .._native import TensorType
from .base import Allocate, Export, Finish, Library

_DLPACK_CUDA = 2
_RELEASER = ThreadPoolExecutor(1, "tensorc-jax")
_STREAMS: dict[int, int] = {}


@functools.cache
def _device(gpu: int | None) -> Any:
    if gpu is None:
        return jax.local_devices(backend="cpu")[0]
    devices = jax.local_devices(backend="cuda")
    return next(device for device in devices if device.local_hardware_id == gpu)


@functools.lru_cache(maxsize=1024)
def _allocator(dtype: str, shape: tuple[int, ...], gpu: int | None) -> Allocate:
    # Each run of a compiled function gets a new buffer, on its argument's device.
    element = numpy_dtype(dtype)
    zeros = jax.jit(lambda _: jax.numpy.zeros(shape, element), keep_unused=True)
    anchor = jax.device_put(False, _device(gpu))

    def allocate() -> Any:
        try:
            return zeros(anchor)
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            if "RESOURCE_EXHAUSTED" in str(error):
                raise MemoryError(str(error)) from None
            raise

    return allocate


class _Pending:
    """The DLPack producer of a result that is ready when `event` is."""

    def __init__(self, library: "Jax", array: Any, event: _cuda.Event) -> None:
        self._library, self._array, self._event = library, array, event

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, **options: object) -> Any:
        self._event.precede(stream or 0)
        return self._library.export(self._array)


def _release(event: _cuda.Event, capsules: list[object]) -> None:
    event.finish()
    capsules.clear()


class Jax(Library):
    name = "JAX"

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

    def adopt(self, array: Any, gpu: int | None) -> Any:
        if isinstance(array, np.ndarray):
            return jax.device_put(array, _device(gpu))
        return jax.dlpack.from_dlpack(array)

    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        return _allocator(type.dtype, tuple(type.shape), gpu)

    def finisher(self, type: TensorType, gpu: int | None) -> Finish | None:
        return None if gpu is None else functools.partial(self._hand_over, gpu)

    def _hand_over(self, gpu: int, result: Any, capsules: list[object]) -> Any:
        event = _cuda.Event(gpu, self.stream(gpu))
        try:
            return jax.dlpack.from_dlpack(_Pending(self, result, event))
        finally:
            _RELEASER.submit(_release, event, capsules)

    def writable(self, out: Any) -> Any:
        raise TypeError("out cannot be a JAX array, since those are immutable")

    def stream(self, gpu: int) -> int:
        return _STREAMS.get(gpu) or _STREAMS.setdefault(gpu, _cuda.create_stream(gpu))


_MODES = Jax(x64=False), Jax(x64=True)


def current() -> Jax:
    """The library in JAX's present mode, which decides the types of results."""
    return _MODES[jax.dtypes.canonicalize_dtype(np.float64) == np.float64]
