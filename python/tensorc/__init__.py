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
    "CompilationError",
    "Config",
    "Explanation",
    "Kernel",
    "PathInfo",
    "Step",
    "TensorDescriptor",
    "Traced",
    "__version__",
    "all",
    "any",
    "argmax",
    "argmin",
    "autotune",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cast",
    "cdiv",
    "clamp",
    "cumsum",
    "einsum",
    "einsum_path",
    "glu",
    "grad",
    "heuristics",
    "jit",
    "jvp",
    "kernel",
    "language",
    "layer_norm",
    "logsumexp",
    "max",
    "mean",
    "min",
    "mse_loss",
    "next_power_of_2",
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
    from . import language
    from ._kernel import (
        CompilationError,
        Config,
        Kernel,
        TensorDescriptor,
        autotune,
        cdiv,
        heuristics,
        kernel,
        next_power_of_2,
    )

    def __getattr__(name: str) -> _ops.NamedOp: ...

else:

    def __getattr__(name):
        """The block language is imported when it is first used."""
        if name not in __all__:
            raise AttributeError(f"module 'tensorc' has no attribute '{name}'")
        from . import _kernel

        globals().update((name, getattr(_kernel, name)) for name in _kernel.__all__)
        return globals()[name]
