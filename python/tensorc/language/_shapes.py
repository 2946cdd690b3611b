"""Making tiles, changing their shapes, and promises about their values."""

from typing import Any

from .._native import tile
from ._tensor import (
    build,
    build_pair,
    method,
    tensor,
    to_int,
    to_ints,
    to_tensor,
    to_tensors,
)
from ._types import number_type


def arange(start: int, end: int) -> tensor:
    return build(tile.arange, to_int(start), to_int(end))


def full(shape: Any, value: Any, dtype: Any) -> tensor:
    type = number_type(dtype)._native
    return build(tile.full, to_ints(shape), to_tensor(value), type)


def zeros(shape: Any, dtype: Any) -> tensor:
    return full(shape, 0, dtype)


def zeros_like(input: Any) -> tensor:
    return build(tile.zeros_like, to_tensor(input))


@method
def reshape(input: Any, *shape: Any, can_reorder: bool = False) -> tensor:
    return build(tile.reshape, to_tensor(input), to_ints(*shape), bool(can_reorder))


@method
def view(input: Any, *shape: Any) -> tensor:
    return reshape(input, *shape, can_reorder=True)


@method
def ravel(x: Any, can_reorder: bool = False) -> tensor:
    return build(tile.ravel, to_tensor(x), bool(can_reorder))


@method
def expand_dims(input: Any, axis: Any) -> tensor:
    """Several axes count in the result's shape."""
    result, given = to_tensor(input), to_ints(axis)
    rank = len(result.shape) + len(given)
    axes = {axis % rank for axis in given if -rank <= axis < rank}
    if len(axes) < len(given):
        raise ValueError(
            f"expand_dims cannot give {result} the axes {given}: "
            f"it takes distinct ones from {-rank} to {rank - 1}"
        )
    for new in sorted(axes):
        result = build(tile.expand_dims, result, new)
    return result


@method
def broadcast_to(input: Any, *shape: Any) -> tensor:
    return build(tile.broadcast_to, to_tensor(input), to_ints(*shape))


def broadcast(input: Any, other: Any) -> tuple[tensor, tensor]:
    return build_pair(tile.broadcast, *to_tensors((input, other)))


@method
def permute(input: Any, *dims: Any) -> tensor:
    return build(tile.permute, to_tensor(input), to_ints(*dims))


@method
def trans(input: Any, *dims: Any) -> tensor:
    return permute(input, *dims) if dims else build(tile.trans, to_tensor(input))


@method
def flip(x: Any, dim: int | None = None) -> tensor:
    return build(tile.flip, to_tensor(x), -1 if dim is None else to_int(dim))


def cat(input: Any, other: Any, can_reorder: bool = False) -> tensor:
    return build(tile.cat, *to_tensors((input, other)), bool(can_reorder))


def join(a: Any, b: Any) -> tensor:
    return build(tile.join, *to_tensors((a, b)))


@method
def split(a: Any) -> tuple[tensor, tensor]:
    return build_pair(tile.split, to_tensor(a))


def interleave(a: Any, b: Any) -> tensor:
    return build(tile.interleave, *to_tensors((a, b)))


def multiple_of(input: Any, values: Any) -> tensor:
    return _promise(tile.multiple_of, input, values)


def max_contiguous(input: Any, values: Any) -> tensor:
    return _promise(tile.max_contiguous, input, values)


def max_constancy(input: Any, values: Any) -> tensor:
    return _promise(tile.max_constancy, input, values)


def _promise(function: Any, input: Any, values: Any) -> tensor:
    return build(function, to_tensor(input), to_ints(values))
