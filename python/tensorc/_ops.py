"""The named pointwise ops, made from the library's list."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._program import TRACING, builder
from ._traced import NUMBERS

# The types in which ops on scalars alone compute.
_WIDEST = {"f32": "f64", "c64": "c128"}


class NamedOp:
    """A broadcasting op on arrays, numbers and traced values, as in PyTorch.

    `out` is an array to write the result to; an operand there is updated in place.
    """

    def __init__(
        self, op: int, name: str, arity: int, parameters: list[tuple[str, float | None]]
    ) -> None:
        self.__name__ = name
        self.__module__ = "tensorc"
        self._op = op
        self._arity = arity
        self._parameters = parameters
        self._call = builder(name, lambda _, *xs: _native.apply(op, xs)).call

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        make = inspect.Parameter
        return inspect.Signature(
            [make(name, make.POSITIONAL_ONLY) for name in "xyz"[: self._arity]]
            + [
                make(name, make.POSITIONAL_OR_KEYWORD, default=_default(fallback))
                for name, fallback in self._parameters
            ]
            + [make("out", make.KEYWORD_ONLY, default=None)]
        )

    def __repr__(self) -> str:
        return f"tensorc.{self.__name__}{self.__signature__}"

    def __call__(self, *operands: Any, out: Any = None, **parameters: Any) -> Any:
        if parameters or len(operands) != self._arity:
            operands = self._bind(operands, parameters)
        if TRACING.get() and out is None and all(type(x) in NUMBERS for x in operands):
            # An array would fix the precision, where a number takes its user's.
            return self._on_numbers(None, operands, None).item()
        return self._call(None, operands, out)

    def __reduce__(self) -> str:
        return self.__name__

    @functools.cached_property
    def _on_numbers(self) -> Callable[..., Any]:
        def build(_: None, *numbers: _native.Expr) -> _native.Expr:
            value = _native.apply(self._op, numbers)
            return _native.cast(value, _WIDEST.get(value._dtype, value._dtype))

        return builder(self.__name__, build).call

    def _bind(self, operands: tuple[Any, ...], named: dict[str, Any]) -> Any:
        try:
            bound = self.__signature__.bind(*operands, **named)
        except TypeError as error:
            raise TypeError(f"{self!r}: {error}") from None
        # As in PyTorch, None stands for a parameter's default.
        for name, fallback in self._parameters:
            if fallback is not None and bound.arguments.get(name) is None:
                bound.arguments[name] = _default(fallback)
        return bound.args


def _default(fallback: float | None) -> object:
    """A whole number is an int, which suits operands of any dtype."""
    if fallback is None:
        return inspect.Parameter.empty
    return (
        int(fallback) if fallback.is_integer() and abs(fallback) < 2**53 else fallback
    )


NAMED_OPS = {op[0]: NamedOp(i, *op) for i, op in enumerate(_native.named_ops())}
_clamp = NAMED_OPS["clamp"]


def clamp(x: Any, min: Any = None, max: Any = None, *, out: Any = None) -> Any:
    """Limits `x` to a range, of which one end may be left open."""
    if min is None and max is None:
        raise TypeError("clamp needs min or max")
    if max is None:
        return NAMED_OPS["clamp_min"](x, min, out=out)
    if min is None:
        return NAMED_OPS["clamp_max"](x, max, out=out)
    return _clamp(x, min, max, out=out)
