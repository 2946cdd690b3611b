"""@pointwise: a function of scalars as a broadcasting op."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from . import _native
from ._jit import Explanation, Jitted
from ._native import Expr
from ._program import as_results
from ._traced import Traced, integers, lift

_KINDS = (
    "DEFAULT",
    "NO_OPMATH",
    "INT_TO_FLOAT",
    "ALWAYS_BOOL",
    "COMPLEX_TO_FLOAT",
    "BOOL_TO_LONG",
)
_MAX_OUTPUTS = 1024

# A kind, and the positions of the operands that it promotes; none means all.
Rule: TypeAlias = tuple[str, Sequence[int]]
Promotion: TypeAlias = str | Sequence[int | str | Sequence[Any]]
Body: TypeAlias = Callable[..., Any]


def _parse_rule(rule: Any) -> Rule:
    *places, kind = rule if isinstance(rule, tuple | list) and rule else [rule]
    if kind not in _KINDS:
        raise ValueError(
            f"promotion is {kind!r}, but the kinds are {', '.join(_KINDS)}"
        )
    positions = [position for place in places for position in integers(place)]
    if any(position < 0 for position in positions):
        raise ValueError(f"promotion names the operands {positions}, counted from 0")
    return kind, positions


def _broadcasting(function: Body, rules: list[Rule]) -> Body:
    """`function` as one of whole tensors."""

    @functools.wraps(function)
    def trace(*args: Any, **statics: Any) -> Any:
        if named := [name for name, x in statics.items() if isinstance(x, Traced)]:
            raise TypeError(f"pass the array {named[0]} by position")
        if others := [x for x in args if not isinstance(x, Traced)]:
            raise TypeError(
                "a pointwise function takes only arrays and numbers by position; "
                f"pass {others[0]!r} by keyword"
            )
        operands = list(args)
        returned: Any = None

        def body(promoted: list[Expr]) -> list[Expr]:
            nonlocal returned
            returned = function(*map(Traced, promoted), **statics)
            values = as_results(returned, "a pointwise function")
            return values[:1] if len(rules) == 1 else values

        results = _native.pointwise(operands, rules, body)
        if not isinstance(returned, tuple | list):
            return Traced(results[0])
        if len(results) < len(returned):
            # One rule serves all results, whose number is only known now.
            values = [lift(value) for value in returned]
            results = _native.pointwise(operands, rules * len(values), lambda _: values)
        return tuple(map(Traced, results))

    return trace


def _take_outs(out: Any, kwargs: dict[str, Any]) -> Any:
    """`out`, or else the items `out0`, `out1`, ..., which leave `kwargs`."""
    names = [name for name in kwargs if re.fullmatch(r"out\d+", name)]
    if not names:
        return out
    if out is not None:
        raise TypeError(f"give out or {names[0]}, not both")
    given = {int(name[3:]): kwargs.pop(name) for name in names}
    if max(given) >= _MAX_OUTPUTS:
        raise ValueError(f"out{max(given)} is past the last possible output")
    return tuple(map(given.get, range(max(given) + 1)))


class Pointwise(Jitted):
    """A broadcasting op, whose outputs may also be given as `out0`, `out1`, ..."""

    def __call__(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        out = _take_outs(out, kwargs)
        return super().__call__(*args, out=out, **kwargs)

    def explain(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Explanation:
        out = _take_outs(out, kwargs)
        return super().explain(*args, out=out, **kwargs)


@overload
def pointwise(function: Body, /, *, promotion: Promotion = "DEFAULT") -> Pointwise: ...
@overload
def pointwise(*, promotion: Promotion = "DEFAULT") -> Callable[[Body], Pointwise]: ...
def pointwise(
    function: Body | None = None, /, *, promotion: Promotion = "DEFAULT"
) -> Any:
    """Makes a broadcasting op of a function of scalars.

    Args:
        promotion: How the operands' dtypes give those of the computation and of the
            results: "DEFAULT", "NO_OPMATH", "INT_TO_FLOAT", "ALWAYS_BOOL",
            "COMPLEX_TO_FLOAT" or "BOOL_TO_LONG". A list has a rule for each result:
            a kind, or `(0, 1, kind)` with the positions of the operands that count.
    """
    if not promotion:
        raise ValueError("promotion must have a rule for each result")
    listed: Sequence[Any] = [promotion] if isinstance(promotion, str) else promotion
    if isinstance(listed[0], int):
        listed = [listed]
    rules = [_parse_rule(rule) for rule in listed]

    def decorate(function: Body) -> Pointwise:
        return Pointwise(_broadcasting(function, rules))

    return decorate if function is None else decorate(function)
