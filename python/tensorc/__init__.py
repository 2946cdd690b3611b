"""A JIT tensor compiler for NumPy, PyTorch, CuPy and JAX arrays."""

from typing import TYPE_CHECKING

# In a conda environment, NumPy loads a libstdc++ that is newer than the system's.
# Were the extension to load the system's first, PyTorch could not be imported.
import numpy as _numpy  # noqa: F401

from . import _functions, _losses, _ops, _traced, sparse
from ._einsum import einsum, tensordot, transpose
from ._functions import (
    all,
    any,
    argmax,
    argmin,
    cast,
    cumsum,
    glu,
    layer_norm,
    logsumexp,
    max,
    mean,
    min,
    prod,
    rms_norm,
    softmax,
    sum,
    var,
)
from ._gradients import grad, jvp, vjp
from ._jit import Explanation, jit
from ._losses import binary_cross_entropy, binary_cross_entropy_with_logits, mse_loss
from ._native import __version__
from ._ops import clamp
from ._path import PathInfo, Step, einsum_path
from ._pointwise import pointwise
from ._traced import Traced

__all__ = [
    "Explanation",
    "PathInfo",
    "Step",
    "Traced",
    "__version__",
    "all",
    "any",
    "argmax",
    "argmin",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cast",
    "clamp",
    "cumsum",
    "einsum",
    "einsum_path",
    "glu",
    "grad",
    "jit",
    "jvp",
    "layer_norm",
    "logsumexp",
    "max",
    "mean",
    "min",
    "mse_loss",
    "pointwise",
    "prod",
    "rms_norm",
    "softmax",
    "sparse",
    "sum",
    "tensordot",
    "transpose",
    "var",
    "vjp",
]

# The named ops, such as add, exp and where.
globals().update(_ops.NAMED_OPS, clamp=clamp)
__all__ += [name for name in _ops.NAMED_OPS if name != "clamp"]

_traced.FUNCTIONS.update(_ops.NAMED_OPS, clamp=clamp)
_traced.FUNCTIONS.update(
    (name, function)
    for name, function in (vars(_functions) | vars(_losses)).items()
    if name in __all__ and name.islower()
)

if TYPE_CHECKING:

    def __getattr__(name: str) -> _ops.NamedOp: ...
