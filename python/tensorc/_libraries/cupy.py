"""CuPy arrays."""

from typing import Any

import cupy
import numpy as np

from .._dtypes import BORROWED, numpy_dtype, short_name
from .._native import TensorType
from .base import Allocate, Export, Library, byte_strides

# Tells __dlpack__ that the consumer works on the producer's own stream.
_NO_HANDSHAKE = -1


def _is_addressable(array: Any) -> bool:
    width = array.itemsize
    return not any(offset % width for offset in (array.data.ptr, *array.strides))


class CuPy(Library):
    name = "CuPy"

    def gpu_of(self, array: Any) -> int:
        return int(array.device.id)

    def export(self, array: Any) -> Export:
        if not _is_addressable(array):
            raise ValueError(
                f"a CuPy array's elements must be aligned to {array.itemsize} bytes"
            )
        name = short_name(array.dtype.name)
        if name not in BORROWED:
            return array.__dlpack__(stream=_NO_HANDSHAKE)
        return self.export(array.view(f"u{array.itemsize}")), name

    def adopt(self, array: Any, gpu: int | None) -> Any:
        with cupy.cuda.Device(gpu):
            if not isinstance(array, np.ndarray):
                return cupy.from_dlpack(array)
            if array.ndim == 0:
                # Unlike a copy from the host, this can be captured in a graph.
                return cupy.full((), array[()], array.dtype)
            return cupy.asarray(array)

    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        shape, dtype = tuple(type.shape), numpy_dtype(type.dtype)
        strides = byte_strides(type, dtype.itemsize)

        def allocate() -> Any:
            with cupy.cuda.Device(gpu):
                array = cupy.ndarray(shape, dtype)
            return cupy.ndarray(shape, dtype, array.data, strides) if strides else array

        return allocate

    def stream(self, gpu: int) -> int:
        return int(cupy.cuda.get_current_stream(gpu).ptr)
