"""Functions of floats by libdevice's names: `tanh`, `pow`, `isnan`, `fast_expf`."""

import functools
from collections.abc import Callable
from typing import Any

from ..._native import tile
from .._tensor import build, tensor, to_tensor, to_tensors
from .._types import int64


def abs(x: Any) -> tensor:
    return build(tile.abs, to_tensor(x))


def div_rn(x: Any, y: Any) -> tensor:
    return build(tile.fdiv, *to_tensors((x, y)), True)


def fast_dividef(x: Any, y: Any) -> tensor:
    return build(tile.fdiv, *to_tensors((x, y)), False)


def llrint(x: Any) -> tensor:
    rounded: tensor = __getattr__("rint")(x).to(int64)
    return rounded


@functools.cache
def __getattr__(name: str) -> Callable[..., tensor]:
    is_fast = name.startswith("fast_") and name.endswith("f")
    function = name.removeprefix("fast_").removesuffix("f") if is_fast else name
    if function not in tile.list_math_functions():
        raise AttributeError(f"there is no math function '{name}'")
    return lambda *operands: build(
        tile.math, function, to_tensors(operands), not is_fast
    )
