"""Sparse operations on SciPy, CuPy and PyTorch matrices, by cupyx.cusparse's names.

Work is done where the operands are, and results are of the operands' library.
"""

from .._native import cusparse_version as _cusparse_version
from ._arithmetic import csrgemm, csrgemm2, csrilu02, sddmm, spgeam, spgemm
from ._matrix import Matrix
from ._prepared import Prepared
from ._products import csrmm, csrmvEx, csrmvExIsAligned, prepare_product, spmm, spmv
from ._solves import csrsm2, prepare_solve, spsm
from ._structure import (
    coo2csc,
    coo2csr,
    coosort,
    csc2coo,
    cscsort,
    csr2coo,
    csr2csr_compress,
    csrsort,
    dense2csc,
    dense2csr,
    denseToSparse,
    sparseToDense,
    sum_duplicates,
)

# CuPy's names for the same work on other formats, or by routines that are gone.
csrmv = spmv
csrmm2 = spmm
csrgeam = csrgeam2 = spgeam
csr2dense = csc2dense = sparseToDense
csr2csc = csr2cscEx2 = coo2csc
csc2csr = csc2csrEx2 = coo2csr


def getVersion() -> int:
    """cuSPARSE's version: 12603 for 12.6.3. RuntimeError if it is missing."""
    return _cusparse_version()


def check_availability(name: str) -> bool:
    """True for every function here, and every routine that CuPy asks about."""
    if name not in __all__ and name not in ("gthr", "spgemm_int64"):
        raise ValueError(f"there is no sparse function named {name!r}")
    return True


__all__ = [
    "Matrix",
    "Prepared",
    "check_availability",
    "coo2csc",
    "coo2csr",
    "coosort",
    "csc2coo",
    "csc2csr",
    "csc2csrEx2",
    "csc2dense",
    "cscsort",
    "csr2coo",
    "csr2csc",
    "csr2cscEx2",
    "csr2csr_compress",
    "csr2dense",
    "csrgeam",
    "csrgeam2",
    "csrgemm",
    "csrgemm2",
    "csrilu02",
    "csrmm",
    "csrmm2",
    "csrmv",
    "csrmvEx",
    "csrmvExIsAligned",
    "csrsm2",
    "csrsort",
    "dense2csc",
    "dense2csr",
    "denseToSparse",
    "getVersion",
    "prepare_product",
    "prepare_solve",
    "sddmm",
    "sparseToDense",
    "spgeam",
    "spgemm",
    "spmm",
    "spmv",
    "spsm",
    "sum_duplicates",
]
