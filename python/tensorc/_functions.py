"""The reductions, what is composed of them, and the cast.

`axis` is an integer, a tuple of them, or None for all axes. PyTorch's names `dim` and
`keepdim` stand for `axis` and `keepdims`. With `dtype`, the operand is converted to
that type first, and `sum`, `prod` and `cumsum` give it even if it is a narrow integer.
"""

import functools
from collections.abc import Callable
from typing import Any, Protocol

from . import _native
from ._native import Expr
from ._program import builder
from ._traced import Traced, integers


def _axes(axis: Any, dim: Any) -> tuple[int, ...] | None:
    if axis is not None and dim is not None:
        raise TypeError("give axis or dim, not both")
    chosen = axis if dim is None else dim
    return None if chosen is None else integers(chosen)


def _typed(name: str, build: Callable[..., Expr]) -> _native.Operation:
    """Computes `build(x, *rest)` for the spec `(dtype, *rest)`."""

    def convert_and_build(spec: Any, x: Traced) -> Expr:
        dtype, *rest = spec
        if dtype is None:
            return build(x, *rest)
        result = Traced(build(x.astype(dtype), *rest))
        return result.astype(dtype) if name in ("sum", "prod", "cumsum") else result

    return builder(name, convert_and_build)


class Reduction(Protocol):
    def __call__(
        self,
        x: Any,
        axis: Any = None,
        keepdims: bool = False,
        *,
        dim: Any = None,
        keepdim: bool = False,
        dtype: Any = None,
        out: Any = None,
    ) -> Any: ...


def _reduction(name: str, summary: str) -> Reduction:
    call = _typed(name, functools.partial(_native.reduce, name)).call

    def reduce(
        x: Any,
        axis: Any = None,
        keepdims: bool = False,
        *,
        dim: Any = None,
        keepdim: bool = False,
        dtype: Any = None,
        out: Any = None,
    ) -> Any:
        return call((dtype, _axes(axis, dim), bool(keepdims or keepdim)), (x,), out)

    reduce.__name__ = reduce.__qualname__ = name
    reduce.__doc__ = f"{summary} along `axis`, or by default over all axes."
    return reduce


sum = _reduction("sum", "The sum")
prod = _reduction("prod", "The product")
min = _reduction("min", "The least element")
max = _reduction("max", "The greatest element")
argmin = _reduction("argmin", "The position of the first NaN or least element")
argmax = _reduction("argmax", "The position of the first NaN or greatest element")
any = _reduction("any", "Whether some element is not zero")
all = _reduction("all", "Whether no element is zero")
mean = _reduction("mean", "The mean")
logsumexp = _reduction("logsumexp", "log(sum(exp(x))), without overflow,")


def var(
    x: Any,
    axis: Any = None,
    keepdims: bool = False,
    *,
    correction: float = 1,
    dim: Any = None,
    keepdim: bool = False,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    """The variance, whose divisor is the number of elements less `correction`."""
    spec = dtype, _axes(axis, dim), bool(keepdims or keepdim), float(correction)
    return _VAR.call(spec, (x,), out)


def cumsum(
    x: Any,
    axis: int | None = None,
    *,
    dim: int | None = None,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    """The running sums along one axis, or by default through all in row-major order."""
    return _CUMSUM.call((dtype, _axes(axis, dim)), (x,), out)


def softmax(
    x: Any, axis: Any = None, *, dim: Any = None, dtype: Any = None, out: Any = None
) -> Any:
    """exp(x) / sum(exp(x)) along `axis`, or by default the last, without overflow."""
    axes = _axes(axis, dim)
    return _SOFTMAX.call((dtype, (-1,) if axes is None else axes), (x,), out)


def layer_norm(
    x: Any,
    normalized_shape: Any,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-5,
    *,
    out: Any = None,
) -> Any:
    """Gives the last axes, of `normalized_shape`, mean 0 and variance 1."""
    return _normalize(_LAYER_NORM, x, normalized_shape, (weight, bias, eps), out)


def rms_norm(
    x: Any,
    normalized_shape: Any,
    weight: Any = None,
    eps: float | None = None,
    *,
    out: Any = None,
) -> Any:
    """Divides the last axes, of `normalized_shape`, by their root mean square."""
    return _normalize(_RMS_NORM, x, normalized_shape, (weight, eps), out)


def glu(
    x: Any, axis: int | None = None, *, dim: int | None = None, out: Any = None
) -> Any:
    """One half of `x` times the sigmoid of the other; `axis` is by default the last."""
    axes = _axes(axis, dim) or (-1,)
    if len(axes) != 1:
        raise ValueError(f"glu takes one axis, not {axes}")
    return _GLU.call(axes[0], (x,), out)


def cast(x: Any, dtype: Any, *, out: Any = None) -> Any:
    """A copy of `x` with another element type."""
    return _CAST.call(dtype, (x,), out)


def _cumsum(x: Traced, axes: tuple[int, ...] | None) -> Expr:
    if axes is None:
        return _native.cumsum(x.reshape(x.size), 0)
    if len(axes) != 1:
        raise ValueError(f"cumsum takes one axis, not {axes}")
    return _native.cumsum(x, axes[0])


def _normalize(
    norm: _native.Operation, x: Any, shape: Any, optional: tuple[Any, ...], out: Any
) -> Any:
    present = [value is not None for value in optional]
    operands = x, *(value for value in optional if value is not None)
    return norm.call((integers(shape), present), operands, out)


def _norm(name: str) -> _native.Operation:
    def build(spec: Any, x: Traced, *given: Traced) -> Any:
        shape, present = spec
        if not shape or x.shape[-len(shape) :] != shape:
            raise ValueError(
                f"{name}: normalized_shape is {shape}, "
                f"but it must be the last extents of {x.shape}"
            )
        values = iter(given)
        optional = [next(values) if there else None for there in present]
        return getattr(_native, name)(x, list(range(-len(shape), 0)), *optional)

    return builder(name, build)


_VAR = _typed("var", _native.var)
_CUMSUM = _typed("cumsum", _cumsum)
_SOFTMAX = _typed("softmax", _native.softmax)
_GLU = builder("glu", lambda axis, x: _native.glu(x, axis))
_LAYER_NORM = _norm("layer_norm")
_RMS_NORM = _norm("rms_norm")
_CAST = builder("cast", lambda dtype, x: x.astype(dtype))
