"""Elementwise functions other than those of `math`."""

import enum
import operator
from typing import Any

from .._native import tile
from ._tensor import build, build_pair, choose, method, tensor, to_tensor, to_tensors
from ._types import scalar_type


class PropagateNan(enum.Enum):
    NONE = 0
    ALL = 1


def _propagates(choice: PropagateNan) -> bool:
    return PropagateNan(choice) is PropagateNan.ALL


def add(x: Any, y: Any, sanitize_overflow: bool = True) -> Any:
    return operator.add(x, y)


def sub(x: Any, y: Any, sanitize_overflow: bool = True) -> Any:
    return operator.sub(x, y)


def mul(x: Any, y: Any, sanitize_overflow: bool = True) -> Any:
    return operator.mul(x, y)


def minimum(x: Any, y: Any, propagate_nan: PropagateNan = PropagateNan.NONE) -> tensor:
    return build(tile.minimum, *to_tensors((x, y)), _propagates(propagate_nan))


def maximum(x: Any, y: Any, propagate_nan: PropagateNan = PropagateNan.NONE) -> tensor:
    return build(tile.maximum, *to_tensors((x, y)), _propagates(propagate_nan))


def clamp(
    x: Any, min: Any, max: Any, propagate_nan: PropagateNan = PropagateNan.NONE
) -> tensor:
    return build(tile.clamp, *to_tensors((x, min, max)), _propagates(propagate_nan))


def where(condition: Any, x: Any, y: Any) -> tensor:
    return build(tile.where, *to_tensors((condition, x, y)))


@method
def cdiv(x: Any, div: Any) -> Any:
    """Of two constants, a constant."""
    if isinstance(x, int) and isinstance(div, int):
        return (x + div - 1) // div
    return build(tile.cdiv, *to_tensors((x, div)))


@method
def sigmoid(x: Any) -> tensor:
    return build(tile.sigmoid, to_tensor(x))


def swizzle2d(
    i: Any, j: Any, size_i: Any, size_j: Any, size_g: Any
) -> tuple[tensor, tensor]:
    return build_pair(tile.swizzle2d, *to_tensors((i, j, size_i, size_j, size_g)))


@method
def cast(
    input: Any,
    dtype: Any,
    fp_downcast_rounding: str | None = None,
    bitcast: bool = False,
) -> tensor:
    type, rounding = scalar_type(dtype)._native, None
    if bitcast:
        return build(tile.bitcast, to_tensor(input), type)
    if fp_downcast_rounding is not None:
        rounding = choose("fp_downcast_rounding", fp_downcast_rounding, "rtne", "rtz")
    return build(tile.cast, to_tensor(input), type, rounding)


tensor.to = cast  # type: ignore[attr-defined]
