"""The many spellings of an einsum's subscripts and order, each reduced to one."""

import math
import numbers
import operator
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

Labels: TypeAlias = Sequence[int]
# Text, or the labels of the inputs and, unless it is implicit, of the output.
Expression: TypeAlias = str | tuple[Sequence[Labels], Labels | None]
Path: TypeAlias = Sequence[Sequence[int]]
Optimize: TypeAlias = bool | str | tuple[str, float] | Sequence[str | Sequence[int]]

_ELLIPSIS = -1
_STRATEGIES = ("auto", "greedy", "optimal", "search")


def split_arguments(first: Any, rest: tuple[Any, ...]) -> tuple[Expression, Any]:
    """The expression and the operands among an einsum's positional arguments."""
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode(), rest
    if not rest:
        raise ValueError("expected subscripts and operands, or operands and labels")
    arguments = (first, *rest)
    explicit = len(arguments) % 2 == 1
    operands = arguments[:-1:2]
    terms = [_as_term(term) for term in arguments[1::2]]
    if explicit:
        terms.append(_as_term(arguments[-1]))
    number = _number_labels(terms, ordered=not explicit)
    lists = [[number[label] for label in term] for term in terms]
    return (lists[: len(operands)], lists[-1] if explicit else None), operands


def _as_term(labels: Any) -> list[Hashable]:
    try:
        return list(labels.tolist() if hasattr(labels, "tolist") else labels)
    except TypeError:
        raise TypeError(
            f"expected a list of labels after each operand, but found {labels!r}"
        ) from None


def _number_labels(terms: list[list[Hashable]], ordered: bool) -> dict[Hashable, int]:
    """Labels that can be their own numbers are, so that messages name them."""
    labels: list[Any] = list({x: 0 for term in terms for x in term if x is not ...})
    if all(isinstance(x, numbers.Integral) and 0 <= int(x) < 2**63 for x in labels):
        return {...: _ELLIPSIS} | {label: int(label) for label in labels}
    if ordered:
        try:
            labels.sort()
        except TypeError as error:
            raise TypeError(
                f"an implicit output needs labels that can be sorted: {error}"
            ) from None
    return {...: _ELLIPSIS} | {label: index for index, label in enumerate(labels)}


class Order(NamedTuple):
    # A strategy's name, or a path.
    how: str | Path
    # The most elements that an intermediate may have.
    limit: float = math.inf

    def check(self, largest: int) -> None:
        if largest > self.limit:
            raise MemoryError(
                f"the order needs an intermediate of {largest} elements, "
                f"but the limit is {self.limit}"
            )


def parse_optimize(optimize: Any) -> Order:
    match optimize:
        case False:
            return Order("left-to-right")
        case True:
            return Order("auto")
        case str():
            return Order(_check_strategy(optimize))
        case ["einsum_path", *steps]:
            return Order(_parse_path(steps))
        case [str(name), numbers.Real() as limit]:
            return Order(_check_strategy(name), check_limit(limit, "optimize's limit"))
        case [*steps]:
            return Order(_parse_path(steps))
    raise TypeError(
        f"optimize must be a bool, a name, (name, limit) or a path, not {optimize!r}"
    )


def _check_strategy(name: str) -> str:
    if name not in _STRATEGIES:
        names = ", ".join(map(repr, _STRATEGIES))
        raise ValueError(f"optimize is {name!r}, but the valid names are {names}")
    return name


def _parse_path(steps: list[Any]) -> Path:
    try:
        return [[as_int64(position) for position in step] for step in steps]
    except TypeError:
        raise TypeError(f"a path must hold tuples of positions, not {steps}") from None


def as_int64(number: Any) -> int:
    if not -(2**63) <= (value := operator.index(number)) < 2**63:
        raise ValueError(f"{value} does not fit in 64 bits")
    return value


def check_limit(limit: Any, name: str) -> Any:
    if not isinstance(limit, numbers.Real):
        raise TypeError(f"{name} must be a number, not {limit!r}")
    if not float(limit) >= 0:
        raise ValueError(f"{name} is {limit}, but it must be zero or more")
    return limit
