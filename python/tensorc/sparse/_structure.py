"""Conversions, sorting, and dropping entries."""

from typing import Any

import numpy as np

from .._native import SparseMatrix
from ._families import (
    BY_COLUMNS,
    BY_ROWS,
    COO,
    CSC,
    CSR,
    FORMATS,
    family_of_array,
    name_of,
)
from ._matrix import checked, forget, modifiable, promote, unpack, write


def _convert(x: Any, format: int) -> Any:
    (matrix,) = checked(x)
    return matrix._join(matrix._as().convert(format))


def coo2csr(x: Any) -> Any:
    """A matrix of any format as CSR, sorted and with duplicates summed."""
    return _convert(x, CSR)


def coo2csc(x: Any) -> Any:
    """A matrix of any format as CSC, sorted and with duplicates summed."""
    return _convert(x, CSC)


def sum_duplicates(x: Any) -> Any:
    """A new matrix of the same format, sorted and with duplicates summed."""
    (matrix,) = checked(x)
    return _convert(matrix, matrix._parts.format)


def _expand(x: Any, data: Any, indices: Any, format: int) -> Any:
    (matrix,) = checked(x)
    family, parts = matrix._family, matrix._parts
    if parts.format != format:
        raise TypeError(
            f"the matrix must be {FORMATS[format]}, not {FORMATS[parts.format]}"
        )
    data, indices = matrix._dense(data, "data"), matrix._dense(indices, "indices")
    if not data.shape == indices.shape == parts.values.shape:
        raise ValueError(
            f"the matrix has {len(parts.values)} entries, but data and indices have "
            f"the shapes {tuple(data.shape)} and {tuple(indices.shape)}"
        )
    lines = family.expand(parts[2 + format], len(data))
    rows, columns = (lines, indices) if format == CSR else (indices, lines)
    coo = parts._replace(format=COO, rows=rows, columns=columns, values=data)
    is_known = indices is parts[3 - format]
    return family.join(coo, matrix._as().order * is_known, matrix._class)


def csr2coo(x: Any, data: Any, indices: Any) -> Any:
    """COO with the rows of `x`'s entries, and these values and columns."""
    return _expand(x, data, indices, CSR)


def csc2coo(x: Any, data: Any, indices: Any) -> Any:
    """COO with the columns of `x`'s entries, and these values and rows."""
    return _expand(x, data, indices, CSC)


def csr2csr_compress(x: Any, tol: float) -> Any:
    """The matrix without its entries of magnitude `tol` or less."""
    (matrix,) = checked(x)
    return matrix._join(matrix._as().drop_small(complex(tol).real))


def denseToSparse(x: Any, format: str = "csr") -> Any:
    """The elements that are not zero, as "csr", "csc" or "coo"."""
    if format not in FORMATS:
        raise ValueError(f"format must be 'csr', 'csc' or 'coo', not {format!r}")
    family = family_of_array(x)
    if not isinstance(x, family.array_type):
        x = np.asarray(x)
    if x.ndim != 2:
        raise ValueError(f"the dense matrix must have 2 axes, but has {x.ndim}")
    x = family.cast(x, promote(name_of(x.dtype)))
    result = SparseMatrix.from_dense(family, x, FORMATS.index(format))
    return family.join(*unpack(family, family.library.gpu_of(x), result), object)


def dense2csr(x: Any) -> Any:
    """`denseToSparse(x, "csr")`."""
    return denseToSparse(x, "csr")


def dense2csc(x: Any) -> Any:
    """`denseToSparse(x, "csc")`."""
    return denseToSparse(x, "csc")


def sparseToDense(x: Any, out: Any = None) -> Any:
    """The matrix with its zeros, in `out` or else in a column-major array."""
    (matrix,) = checked(x)
    family = matrix._family
    if out is None:
        out = family.empty(matrix.shape[::-1], matrix._dtype, matrix._gpu).T
    dtype = promote(matrix._dtype, name_of(matrix._output(out).dtype))
    return write(family, out, dtype, matrix._as(dtype).to_dense)


def _sort(x: Any, format: int, order: int) -> None:
    matrix = modifiable(x, format)
    family, values = matrix._family, matrix._parts.values
    # Sorting the entries' positions serves values of any type.
    positions = matrix._bind(family.positions(len(values), matrix._gpu), "f64")
    parts, found = unpack(family, matrix._gpu, positions.sort(order))
    moved = values[family.cast(parts.values, "i64")]
    family.overwrite(x, parts._replace(values=moved), found)
    forget(x)


def csrsort(x: Any) -> None:
    """Sorts each row in place, and keeps duplicates."""
    _sort(x, CSR, BY_ROWS)


def cscsort(x: Any) -> None:
    """Sorts each column in place, and keeps duplicates."""
    _sort(x, CSC, BY_COLUMNS)


def coosort(x: Any, sort_by: str = "r") -> None:
    """Sorts in place by rows ("r") or by columns ("c"), and keeps duplicates."""
    if sort_by not in ("r", "c"):
        raise ValueError(f"sort_by must be 'r' or 'c', not {sort_by!r}")
    _sort(x, COO, BY_ROWS if sort_by == "r" else BY_COLUMNS)
