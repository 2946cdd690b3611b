"""The losses of torch.nn.functional.

`reduction` is "mean", "sum" or "none". The target and the weights broadcast to the
shape of the input.
"""

from collections.abc import Callable
from typing import Any

from . import _native
from ._native import Expr, LossReduction
from ._program import builder
from ._traced import Traced


def _loss(build: Callable[..., Expr], name: str) -> Callable[..., Any]:
    """A function of the input, the target, the weights, `reduction` and `out`."""

    def trace(spec: Any, input: Traced, target: Traced, *given: Traced) -> Expr:
        reduction, present = spec
        if reduction not in LossReduction.__members__:
            raise ValueError(
                f"{name}: reduction is {reduction!r}, but must be mean, sum or none"
            )
        values = iter(given)
        weights = [next(values) if there else None for there in present]
        return build(input, target, *weights, LossReduction[reduction])

    call = builder(name, trace).call

    def run(input: Any, target: Any, weights: Any, reduction: str, out: Any) -> Any:
        spec = reduction, [weight is not None for weight in weights]
        given = (weight for weight in weights if weight is not None)
        return call(spec, (input, target, *given), out)

    return run


_MSE = _loss(_native.mse_loss, "mse_loss")
_BCE = _loss(_native.binary_cross_entropy, "binary_cross_entropy")
_BCE_WITH_LOGITS = _loss(
    _native.binary_cross_entropy_with_logits, "binary_cross_entropy_with_logits"
)


def mse_loss(
    input: Any, target: Any, *, reduction: str = "mean", out: Any = None
) -> Any:
    """The squared differences."""
    return _MSE(input, target, (), reduction, out)


def binary_cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    reduction: str = "mean",
    out: Any = None,
) -> Any:
    """The cross entropy of probabilities, whose logarithms count as at least -100."""
    return _BCE(input, target, (weight,), reduction, out)


def binary_cross_entropy_with_logits(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    reduction: str = "mean",
    pos_weight: Any = None,
    out: Any = None,
) -> Any:
    """The cross entropy of `sigmoid(input)`, without overflow."""
    return _BCE_WITH_LOGITS(input, target, (weight, pos_weight), reduction, out)
