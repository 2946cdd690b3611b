"""Triton's functions of floats. Any other name is looked up in `libdevice`."""

from collections.abc import Callable
from typing import Any

from .._native import tile
from ._tensor import build, method, tensor, to_tensor, to_tensors
from .extra import libdevice


def _unary(name: str) -> Callable[[Any], tensor]:
    def apply(x: Any) -> tensor:
        return build(tile.math, name, [to_tensor(x)], False)

    apply.__name__ = apply.__qualname__ = name
    return method(apply)


exp, exp2, log, log2 = map(_unary, ("exp", "exp2", "log", "log2"))
sqrt, sqrt_rn, rsqrt = map(_unary, ("sqrt", "sqrt_rn", "rsqrt"))
sin, cos, erf, floor, ceil = map(_unary, ("sin", "cos", "erf", "floor", "ceil"))


@method
def abs(x: Any) -> tensor:
    return build(tile.abs, to_tensor(x))


def fma(x: Any, y: Any, z: Any) -> tensor:
    return build(tile.math, "fma", to_tensors((x, y, z)), False)


def fdiv(x: Any, y: Any, ieee_rounding: bool = False) -> tensor:
    return build(tile.fdiv, *to_tensors((x, y)), bool(ieee_rounding))


def div_rn(x: Any, y: Any) -> tensor:
    return fdiv(x, y, ieee_rounding=True)


def umulhi(x: Any, y: Any) -> tensor:
    return build(tile.umulhi, *to_tensors((x, y)))


def __getattr__(name: str) -> Callable[..., tensor]:
    return libdevice.__getattr__(name)
