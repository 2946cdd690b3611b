"""einsum, and the two functions that are special cases of it."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _native
from ._arguments import Optimize, parse_optimize, split_arguments
from ._dtypes import parse_dtype, width
from ._operation import Call, operation
from ._path import describe
from ._settings import DEFAULTS, Settings, parse_settings
from ._traced import Traced, contract
from .sparse import _einsum as _sparse

Axes: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Shape: TypeAlias = Sequence[int]


def einsum(
    subscripts: Any,
    *operands: Any,
    out: Any = None,
    dtype: Any = None,
    optimize: Optimize = "auto",
    memory_limit: int | None = None,
    target: str | None = None,
    precision: str = "ieee",
    tune: bool = False,
    client: Any = None,
) -> Any:
    """Sums products of the operands' elements, as `numpy.einsum` does.

    The result is a new array of the operands' library, on their device. With
    sparse operands it may be a sparse matrix, unless `out` is given.

    Args:
        subscripts: Text such as "ij,jk->ik". Operands may also alternate with lists
            of labels: `einsum(a, [0, 1], b, [1, 2], [0, 2])`.
        out: An array of any type to write the result to. It may overlap an operand.
        dtype: The type to compute in; by default, NumPy's promotion of the operands.
        optimize: "auto" or True, "greedy", "optimal", "search", False for left to
            right, a path, or `(name, limit)` with the most elements of an intermediate.
        memory_limit: The most bytes that intermediates may take. An einsum that needs
            more runs in slices. By default, half of the device's memory.
        target: "cuda", "cpu" or "sim"; by default, where the operands are.
        precision: How a GPU multiplies float32: "ieee", "tf32" or "tf32x3".
        tune: Whether the first call times several schedules and keeps the fastest.
        client: A `distributed.Client`, whose workers then share the slices.
    """
    if not isinstance(subscripts, str):
        subscripts, operands = split_arguments(subscripts, operands)
    spec = (subscripts, dtype, optimize, target, precision, tune, memory_limit)
    if client is not None:
        from ._cluster import contract_on

        result = contract_on(client, spec, operands)
        return result if out is None else einsum("...->...", result, out=out)
    try:
        return _EINSUM.run(spec, operands, out)
    except TypeError:
        # Looking for sparse matrices beforehand would slow every dense call.
        if not any(map(_sparse.is_sparse, operands)):
            raise
    return _sparse.einsum(spec, operands, out)


def tensordot(a: Any, b: Any, axes: SupportsIndex | Iterable[Axes] = 2) -> Any:
    """Sums products over pairs of axes, as `numpy.tensordot` does.

    `axes` is a pair, of `a`'s axes and `b`'s, or else a count of `a`'s last axes and
    `b`'s first.
    """
    return _TENSORDOT.run(_plain_axes(axes), (a, b), None)


def transpose(a: Any, axes: Axes | None = None) -> Any:
    """A row-major copy of `a` with its axes permuted, or by default reversed."""
    return _TRANSPOSE.run(None if axes is None else _plain_axes(axes), (a,), None)


def _plain_axes(axes: Any) -> Any:
    """As nested tuples of integers, which the call cache compares by value."""
    if isinstance(axes, np.ndarray):
        axes = axes.tolist()
    if hasattr(axes, "__iter__") and not isinstance(axes, str):
        return tuple(map(_plain_axes, axes))
    return operator.index(cast(SupportsIndex, axes))


def compile_einsum(spec: tuple[Any, ...], call: Call) -> _native.Plan:
    expression, dtype, optimize, target, *given = spec
    dtype = None if dtype is None else parse_dtype(dtype)
    order = parse_optimize(optimize)
    settings = parse_settings(*given)

    output = call.outs[0] if call.outs else None
    if order.limit < math.inf or call.library.narrowed:
        summary = _native.summarize_einsum(expression, call.inputs, dtype, order.how)
        if describe(summary).largest_intermediate > order.limit:
            settings = settings.within(int(order.limit) * width(summary.result.dtype))
        elif order.limit < math.inf:
            order = order._replace(how=summary.path)
        output = output or call.library.result_type(summary.result)
    return _native.prepare_einsum(
        expression, call.inputs, output, dtype, order.how, call.target(target), settings
    )


def _trace_einsum(spec: tuple[Any, ...], operands: tuple[Any, ...]) -> Traced:
    expression, dtype, optimize, target, *given = spec
    order = parse_optimize(optimize)
    settings = parse_settings(*given)
    if order.limit < math.inf or target is not None or settings != DEFAULTS:
        raise ValueError(
            "an einsum of traced operands takes no limit and no target; "
            "give precision, tune and memory_limit to tensorc.jit"
        )
    dtype = None if dtype is None else parse_dtype(dtype)
    return contract(expression, operands, dtype, order.how)


def _as_traced(spec: tuple[Any, ...]) -> tuple[Any, Settings]:
    expression, dtype, optimize, _, *given = spec
    match optimize:
        case [str(name), _] if name != "einsum_path":
            optimize = name
    plain = expression, dtype, optimize, None, "ieee", False, None
    return plain, parse_settings(*given)


def _by_labels(labels: Callable[..., tuple[list[Any], Any]]) -> _native.Operation:
    """The einsum whose labels are `labels(spec, *shapes)`."""

    def compile_call(spec: Any, call: Call) -> _native.Plan:
        expression = labels(spec, *(operand.shape for operand in call.inputs))
        defaults = None, "auto", None, "ieee", False, None
        return compile_einsum((expression, *defaults), call)

    def trace_call(spec: Any, operands: tuple[Any, ...]) -> Traced:
        return contract(labels(spec, *map(np.shape, operands)), operands)

    return operation("einsum", compile_call, trace_call)


def _tensordot_labels(axes: Any, a: Shape, b: Shape) -> tuple[list[Any], Any]:
    if isinstance(axes, int):
        if axes < 0:
            raise ValueError(f"axes is {axes}, but a count must be zero or more")
        axes = range(-axes, 0), range(axes)
    if len(axes) != 2:
        raise ValueError(f"axes must be a count or a pair, not {axes}")
    of_a = normalize_axis_tuple(axes[0], len(a), "axes[0]")
    of_b = normalize_axis_tuple(axes[1], len(b), "axes[1]")
    extents = [a[axis] for axis in of_a], [b[axis] for axis in of_b]
    if extents[0] != extents[1]:
        raise ValueError(
            f"the summed axes have the extents {extents[0]} in a but {extents[1]} in b"
        )
    partner = dict(zip(of_b, of_a, strict=True))
    left = list(range(len(a)))
    right = [partner.get(axis, len(a) + axis) for axis in range(len(b))]
    free = [label for label in left + right if label not in of_a]
    return [left, right], free


def _transpose_labels(axes: Any, shape: Shape) -> tuple[list[Any], Any]:
    rank = len(shape)
    order = range(rank)[::-1] if axes is None else axes
    order = normalize_axis_tuple(order, rank, "axes")
    if len(order) != rank:
        raise ValueError(f"axes names {len(order)} axes, but the array has {rank}")
    return [list(range(rank))], order


_EINSUM = operation("einsum", compile_einsum, _trace_einsum, _as_traced)
_TENSORDOT = _by_labels(_tensordot_labels)
_TRANSPOSE = _by_labels(_transpose_labels)
