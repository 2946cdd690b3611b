"""NumPy arrays, and whatever NumPy can make one of."""

from typing import Any

import numpy as np

from .._dtypes import numpy_dtype, short_name
from .._native import TensorType
from .base import Allocate, Export, Finish, Library, byte_strides


def _is_addressable(array: Any) -> bool:
    """Whether the elements are native, and lie at multiples of their width."""
    if not (array.flags.aligned and array.dtype.isnative):
        return False
    # NumPy aligns a complex number only as it does one of its parts.
    return array.dtype.kind != "c" or not any(
        offset % array.itemsize for offset in (array.ctypes.data, *array.strides)
    )


class NumPy(Library):
    name = "NumPy"

    def gpu_of(self, array: Any) -> None:
        return None

    def export(self, array: Any) -> Export:
        if not _is_addressable(array):
            array = array.astype(array.dtype.newbyteorder("="))
        try:
            return array.__dlpack__(max_version=(1, 0))
        except BufferError:
            name = short_name(array.dtype.name)
            return self.export(array.view(f"u{array.itemsize}")), name

    def lend(self, array: Any) -> Export:
        if not _is_addressable(array):
            raise ValueError(
                f"a kernel needs elements that are aligned to {array.itemsize} bytes "
                "and in native byte order"
            )
        return self.export(array)

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def adopt(self, array: Any, gpu: int | None) -> Any:
        return array if isinstance(array, np.ndarray) else np.from_dlpack(array)

    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        shape, dtype = tuple(type.shape), numpy_dtype(type.dtype)
        strides = byte_strides(type, dtype.itemsize)
        return lambda: np.ndarray(shape, dtype, strides=strides)

    def finisher(self, type: TensorType, gpu: int | None) -> Finish | None:
        return None if type.shape else lambda result, others: result[()]

    def overlap(self, first: Any, second: Any) -> bool:
        return bool(np.shares_memory(first, second))

    def writable(self, out: Any) -> Any:
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        if _is_addressable(out):
            return out
        return np.empty(out.shape, out.dtype.newbyteorder("="))
