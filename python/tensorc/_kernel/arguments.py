"""What a launch's arguments become inside the kernel.

The extension splits them into constants, numbers and arrays, with the help of
`classify`. `declare` takes the same way through them to make the parameters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import language as tl
from .._libraries import Library, owner_of
from .._native import Launcher, tile
from ..language._tensor import build, builder, is_number, to_python
from ..language._types import NUMBERS
from .regions import rebuild

_CONSTANTS = str, tl.dtype, Launcher


@dataclass
class TensorDescriptor:
    """An argument that arrives as the result of `tl.make_tensor_descriptor`."""

    base: Any
    shape: Sequence[int]
    strides: Sequence[int]
    block_shape: Sequence[int]

    @classmethod
    def from_tensor(cls, tensor: Any, block_shape: Sequence[int]) -> "TensorDescriptor":
        if hasattr(tensor, "stride"):
            strides = tensor.stride()
        else:
            strides = [stride // tensor.itemsize for stride in tensor.strides]
        return cls(tensor, tensor.shape, strides, block_shape)

    def _parts(self) -> tuple[Any, ...]:
        return self.base, tuple(self.shape), tuple(self.strides)


class Leaf(NamedTuple):
    """What the kernel may assume of a number or an array."""

    dtype: str
    is_pointer: bool
    multiple_of: int
    is_one: bool


def classify(name: str, value: Any) -> Library | tuple[object, tuple[Any, ...]]:
    """An array's library; or else what is compiled in, and the run-time parts."""
    if isinstance(value, TensorDescriptor):
        return value.block_shape, value._parts()
    if isinstance(value, tuple):
        return type(value), value
    if isinstance(value, _CONSTANTS):
        return value, ()
    if is_number(value):
        return None, (to_python(value),)
    if library := owner_of(value):
        return library
    raise TypeError(
        f"'{name}' must be an array, a real number, a tuple or None, "
        f"not {type(value).__name__}, unless it is annotated with tl.constexpr"
    )


def as_constant(value: Any) -> Any:
    return to_python(value) if isinstance(value, np.number | np.bool_) else value


def declare(name: str, value: Any, leaves: Iterator[Leaf], is_const: bool) -> Any:
    if value is None or isinstance(value, _CONSTANTS):
        return value
    if isinstance(value, tuple):
        items = enumerate(value)
        parts = [declare(f"{name}.{i}", it, leaves, is_const) for i, it in items]
        return rebuild(value, parts)
    if isinstance(value, TensorDescriptor):
        base, shape, strides = declare(name, value._parts(), leaves, is_const)
        return tl.make_tensor_descriptor(base, shape, strides, value.block_shape)
    leaf = next(leaves)
    if leaf.is_one:
        return tl.full((), 1, NUMBERS[leaf.dtype])
    type = tile.Type(leaf.dtype, leaf.is_pointer, leaf.is_pointer and is_const)
    return build(builder().parameter, name, type, leaf.multiple_of)
