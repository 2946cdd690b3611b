"""Products, reductions and scans."""

from collections.abc import Callable
from typing import Any

from .._native import tile
from ._arithmetic import cast
from ._shapes import ravel, reshape
from ._tensor import (
    build,
    builder,
    call,
    choose,
    maybe_int,
    maybe_tensor,
    method,
    tensor,
    to_int,
    to_tensor,
    to_tensors,
)
from ._types import float32, number_type


def dot(
    input: Any,
    other: Any,
    acc: Any = None,
    input_precision: str | None = None,
    allow_tf32: bool | None = None,
    max_num_imprecise_acc: int | None = None,
    out_dtype: Any = float32,
) -> tensor:
    if allow_tf32 is not None:
        if input_precision is not None:
            raise TypeError("give input_precision or allow_tf32, but not both")
        input_precision = "tf32" if allow_tf32 else "ieee"
    return build(
        tile.dot,
        *to_tensors((input, other)),
        maybe_tensor(acc),
        choose("input_precision", input_precision, "tf32", "tf32x3", "ieee"),
        number_type(out_dtype)._native,
        maybe_int(max_num_imprecise_acc),
    )


def _combine(
    input: Any, combine_fn: Callable[..., Any], begin: Any, *options: object
) -> Any:
    elements = call(begin, to_tensors(input), *options)
    results = call(builder().end, to_tensors(combine_fn(*elements)), [])
    return results if isinstance(input, tuple | list) else results[0]


@method
def reduce(
    input: Any, axis: int | None, combine_fn: Any, keep_dims: bool = False
) -> Any:
    begin = builder().begin_reduce
    return _combine(input, combine_fn, begin, maybe_int(axis), bool(keep_dims))


@method
def associative_scan(
    input: Any, axis: int, combine_fn: Any, reverse: bool = False
) -> Any:
    begin = builder().begin_scan
    return _combine(input, combine_fn, begin, to_int(axis), bool(reverse))


@method
def sum(
    input: Any, axis: int | None = None, keep_dims: bool = False, dtype: Any = None
) -> tensor:
    type = None if dtype is None else number_type(dtype)._native
    return build(tile.sum, to_tensor(input), maybe_int(axis), bool(keep_dims), type)


@method
def xor_sum(input: Any, axis: int | None = None, keep_dims: bool = False) -> tensor:
    return build(tile.xor_sum, to_tensor(input), maybe_int(axis), bool(keep_dims))


def _with_index(function: Any, input: Any, axis: int | None, keep_dims: bool) -> Any:
    """The first of equals always wins. With no axis, the index is row-major."""
    x = to_tensor(input)
    if axis is not None:
        return call(function, x, to_int(axis), bool(keep_dims))
    pair = call(function, ravel(x), 0, bool(keep_dims))
    return tuple(reshape(it, [1] * len(x.shape)) for it in pair) if keep_dims else pair


def _extreme(name: str) -> tuple[Callable[..., Any], Callable[..., tensor]]:
    plain, indexed = getattr(tile, name), getattr(tile, f"{name}_with_index")

    def value(
        input: Any,
        axis: int | None = None,
        return_indices: bool = False,
        return_indices_tie_break_left: bool = True,
        keep_dims: bool = False,
    ) -> Any:
        if return_indices:
            return _with_index(indexed, input, axis, keep_dims)
        return call(plain, to_tensor(input), maybe_int(axis), bool(keep_dims))

    def index(
        input: Any,
        axis: int | None,
        tie_break_left: bool = True,
        keep_dims: bool = False,
    ) -> Any:
        return _with_index(indexed, input, axis, keep_dims)[1]

    value.__name__ = value.__qualname__ = name
    index.__name__ = index.__qualname__ = f"arg{name}"
    return method(value), method(index)


max, argmax = _extreme("max")
min, argmin = _extreme("min")


@method
def cumsum(
    input: Any, axis: int = 0, reverse: bool = False, dtype: Any = None
) -> tensor:
    x = to_tensor(input) if dtype is None else cast(input, dtype)
    return build(tile.cumsum, x, to_int(axis), bool(reverse))


@method
def cumprod(input: Any, axis: int = 0, reverse: bool = False) -> tensor:
    return build(tile.cumprod, to_tensor(input), to_int(axis), bool(reverse))


@method
def softmax(
    x: Any, dim: int | None = None, keep_dims: bool = False, ieee_rounding: bool = False
) -> tensor:
    return build(tile.softmax, to_tensor(x), maybe_int(dim) or 0, bool(ieee_rounding))


@method
def histogram(input: Any, num_bins: int, mask: Any = None) -> tensor:
    return build(tile.histogram, to_tensor(input), to_int(num_bins), maybe_tensor(mask))
