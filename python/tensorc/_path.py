"""The order of an einsum, and its cost, without running it."""

import operator
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arguments import Optimize, as_int64, check_limit, parse_optimize, split_arguments


class Step(NamedTuple):
    """An einsum of one or two operands."""

    expression: str
    multiply_adds: int
    result_elements: int


class PathInfo(NamedTuple):
    """What an order costs. Printing it gives a table."""

    shape: tuple[int, ...]
    steps: tuple[Step, ...]

    @property
    def multiply_adds(self) -> int:
        return sum(step.multiply_adds for step in self.steps)

    @property
    def largest_intermediate(self) -> int:
        """In elements; the result does not count."""
        return max((step.result_elements for step in self.steps[:-1]), default=0)

    def __str__(self) -> str:
        rows = [
            ("step", "multiply-adds", "elements"),
            *self.steps,
            ("total", self.multiply_adds, ""),
        ]
        width = max(len(row[0]) for row in rows)
        return "\n".join(f"{a:{width}} {b:>16} {c:>12}".rstrip() for a, b, c in rows)


def describe(summary: _native.EinsumSummary) -> PathInfo:
    steps = (Step(text, int(work), int(size)) for text, work, size in summary.steps)
    return PathInfo(tuple(summary.result.shape), tuple(steps))


def _check_range(number: int, name: str, valid: range) -> int:
    if (value := operator.index(number)) not in valid:
        raise ValueError(f"{name} is {value}, but it must be {valid[0]} to {valid[-1]}")
    return value


def einsum_path(
    subscripts: Any,
    *operands: Any,
    shapes: bool = False,
    optimize: Optimize = "auto",
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[list[tuple[int, ...]], PathInfo]:
    """The order that `einsum` would take, as opt_einsum writes it, and its cost.

    With `shapes=True`, each operand is given as its shape. The last three arguments
    are for `optimize="search"`.

    Args:
        time_limit: The seconds to search for. Without one, the work follows from
            the einsum's cost, and the order depends on the seed alone.
        seed: For the search's random choices.
        threads: The most threads to use; by default, one for each core.
    """
    expression, operands = split_arguments(subscripts, operands)
    order = parse_optimize(optimize)
    if order.how != "search" and (time_limit, seed, threads) != (None, 0, None):
        raise ValueError(
            f"optimize={optimize!r} takes no time_limit, seed or threads; 'search' does"
        )
    search = (
        None if time_limit is None else float(check_limit(time_limit, "time_limit")),
        _check_range(seed, "seed", range(2**64)),
        0 if threads is None else _check_range(threads, "threads", range(1, 2**32)),
    )
    types = [
        _native.TensorType("f32", [as_int64(extent) for extent in shape])
        for shape in (operands if shapes else map(np.shape, operands))
    ]
    summary = _native.summarize_einsum(expression, types, None, order.how, *search)
    info = describe(summary)
    order.check(info.largest_intermediate)
    return [tuple(step) for step in summary.path], info
