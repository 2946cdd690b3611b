"""A JIT tensor compiler for NumPy, PyTorch, CuPy and JAX arrays."""

from ._einsum import einsum, tensordot, transpose
from ._native import __version__
from ._path import PathInfo, Step, einsum_path

__all__ = [
    "PathInfo",
    "Step",
    "__version__",
    "einsum",
    "einsum_path",
    "tensordot",
    "transpose",
]
