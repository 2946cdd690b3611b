"""What tensorc needs of an array library."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, TypeAlias

from .._native import TensorType

# A DLPack capsule; or, for a type that the library cannot export, a capsule of
# integers of its width and the type's name.
Export: TypeAlias = Any
Allocate: TypeAlias = Callable[[], Any]
Finish: TypeAlias = Callable[[Any, list[Any]], Any]


def is_row_major(type: TensorType) -> bool:
    """For a dense type."""
    axes = zip(type.shape, type.strides, strict=False)
    strides = [stride for extent, stride in axes if extent != 1]
    return 0 in type.shape or strides == sorted(strides, reverse=True)


def byte_strides(type: TensorType, width: int) -> tuple[int, ...] | None:
    return None if is_row_major(type) else tuple(s * width for s in type.strides)


class Library(ABC):
    """The extension calls these methods. `gpu` is an ordinal, or None for the host."""

    name: str
    # The element types that results cannot have, and those that they get instead.
    narrowed: Mapping[str, str] = MappingProxyType({})
    # Whether arrays can be other than row-major.
    has_strides = True

    @abstractmethod
    def gpu_of(self, array: Any) -> int | None: ...

    @abstractmethod
    def export(self, array: Any) -> Export:
        """Memory that holds the array's values for work on `stream`."""

    def lend(self, array: Any) -> Export:
        """Like `export`, but never a copy."""
        return self.export(array)

    def is_writable(self, array: Any) -> bool:
        return True

    @abstractmethod
    def adopt(self, array: Any, gpu: int | None) -> Any:
        """This library's array for a NumPy array, or another that has DLPack."""

    @abstractmethod
    def allocator(self, type: TensorType, gpu: int | None) -> Allocate:
        """A function that makes arrays of a dense type; it is kept with the plan."""

    def finisher(self, type: TensorType, gpu: int | None) -> Finish | None:
        """A function that turns the written array into the user's result.

        It also gets the run's other arrays. None of them is exported any longer.
        """
        return None

    def is_out_of_memory(self, error: BaseException) -> bool:
        """Whether an error of the library's own should become a MemoryError."""
        return False

    def result_type(self, type: TensorType) -> TensorType:
        return TensorType(self.narrowed.get(type.dtype, type.dtype), type.shape)

    def writable(self, out: Any) -> Any:
        """`out`, or a stand-in if exporting `out` would copy it."""
        return out

    def overlap(self, first: Any, second: Any) -> bool:
        """Whether two arrays, of which one needs a stand-in, share memory."""
        return False

    def check_apart(self, outs: tuple[Any, ...]) -> None:
        given = [(i, out) for i, out in enumerate(outs) if out is not None]
        for (i, first), (j, second) in itertools.combinations(given, 2):
            if self.overlap(first, second):
                raise ValueError(f"output {i} overlaps output {j}")

    def written(self, out: Any, writable: Any) -> None:
        if writable is not out:
            out[...] = writable

    def stream(self, gpu: int) -> int:
        raise TypeError(f"{self.name} arrays cannot be on a GPU")

    def scratch(self, size: int, gpu: int) -> Any:
        """An array of bytes, which is dropped once the work is on `stream`."""
        return self.allocator(TensorType("u8", [size]), gpu)()
