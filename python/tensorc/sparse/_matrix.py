"""Checked matrices, and the dense operands and results that go with them."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._dtypes import LONG_NAMES, parse_dtype
from .._native import SparseMatrix
from ._families import (
    ANY_ORDER,
    FORMATS,
    Family,
    Parts,
    family_of_matrix,
    name_of,
    natural_order,
)

Run: TypeAlias = Callable[[complex, Any, complex, Any], None]

# Checking a GPU's matrix waits for the GPU, so it is done once. By the identity of
# each such matrix that is alive and sorted: its stamp, itself checked, and a watcher.
_checked: dict[int, tuple[object, "Matrix", object]] = {}


@functools.cache
def promote(*dtypes: str) -> str:
    """NumPy's promotion, to f32 at least."""
    names = (LONG_NAMES["f16" if dtype == "bf16" else dtype] for dtype in dtypes)
    return parse_dtype(np.result_type(np.float32, *names))


def kind_of(*numbers: complex) -> str:
    """The narrowest dtype that the numbers ask for."""
    return "c64" if any(number.imag for number in numbers) else "f32"


def forget(a: object) -> None:
    _checked.pop(id(a), None)


class Matrix:
    """A SciPy, CuPy or PyTorch sparse matrix whose indices are known to be sound.

    Every function takes one in place of the matrix, and checks nothing again. It
    shares the matrix's arrays, whose indices must not change.

    Args:
        a: The matrix.
        check: False vouches that the indices are in range, sorted (for COO, by rows)
            and free of duplicates. If they are not, anything may happen.
    """

    def __init__(self, a: Any, check: bool = True) -> None:
        family = family_of_matrix(a)
        if family is None:
            raise TypeError(
                "expected a sparse matrix of SciPy, CuPy or PyTorch, "
                f"not {type(a).__name__}"
            )
        if a.ndim != 2:
            raise ValueError(f"a sparse matrix must have 2 axes, but has {a.ndim}")
        self._class, self._family = type(a), family
        self._parts = parts = family.split(a)
        self._gpu = family.library.gpu_of(parts.values)
        self._dtype = promote(name_of(parts.values.dtype))
        self._order = None if check else natural_order(parts.format)
        values = family.cast(parts.values, self._dtype)
        native = self._bind(values, self._dtype)
        # A copy of the values would miss later changes to them.
        self._native = native if values is parts.values else None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._parts.shape

    def _bind(self, values: Any, dtype: str) -> SparseMatrix:
        """The matrix's indices with these values."""
        family, (format, shape, rows, columns, _) = self._family, self._parts
        is_narrow = rows.dtype == columns.dtype == family.dtype("i32")
        index_type = "i32" if is_narrow else "i64"
        if not rows.ndim == columns.ndim == values.ndim == 1:
            raise ValueError("the arrays of a sparse matrix must have 1 axis each")
        native = SparseMatrix.make(
            family,
            format,
            shape,
            family.cast(rows, index_type),
            family.cast(columns, index_type),
            family.cast(values, dtype),
            self._order,
        )
        self._order = native.order
        return native

    def _as(self, dtype: str | None = None, transpose: bool = False) -> SparseMatrix:
        native, dtype = self._native, dtype or self._dtype
        if native is None or dtype != self._dtype:
            native = self._bind(self._parts.values, dtype)
        return native.transposed() if transpose else native

    def _output(self, x: Any, name: str = "the output") -> Any:
        """`x`, which must be an array of the matrix's library."""
        if isinstance(x, self._family.array_type):
            return x
        raise TypeError(
            f"{name} must be a dense array of {self._family.library.name}, "
            f"not {type(x).__module__}.{type(x).__name__}"
        )

    def _dense(self, x: Any, name: str) -> Any:
        """Likewise, but a list is converted."""
        if isinstance(x, (list, tuple)):
            return self._family.library.adopt(np.array(x), self._gpu)
        return self._output(x, name)

    def _join(self, result: tuple[Any, ...]) -> Any:
        parts, order = unpack(self._family, self._gpu, result)
        return self._family.join(parts, order, self._class)


def _check_once(a: Any) -> Matrix:
    key = id(a)
    if known := _checked.get(key):
        stamp, matrix, _ = known
        if stamp == matrix._family.stamp(a):
            return matrix
        forget(a)
    matrix = Matrix(a)
    if matrix._gpu is not None and matrix._order != ANY_ORDER:
        watcher = weakref.ref(a, lambda _: _checked.pop(key, None))
        _checked[key] = matrix._family.stamp(a), matrix, watcher
    return matrix


def checked(*matrices: Any) -> list[Matrix]:
    found = [a if isinstance(a, Matrix) else _check_once(a) for a in matrices]
    for other in found[1:]:
        if other._family is not found[0]._family:
            names = (a._family.library.name for a in (found[0], other))
            raise TypeError("the matrices go with {} and with {}".format(*names))
    return found


def unpack(
    family: Family, gpu: int | None, result: tuple[Any, ...]
) -> tuple[Parts, int]:
    """The parts and the order of a matrix that the extension has made."""
    format, shape, order, index_type, dtype, *arrays = result
    rows, columns, values = (
        family.empty((0,), name, gpu) if raw is None else raw.view(family.dtype(name))
        for raw, name in zip(arrays, (index_type, index_type, dtype), strict=True)
    )
    return Parts(format, tuple(shape), rows, columns, values), order


def write(family: Family, out: Any, dtype: str, fill: Callable[[Any], None]) -> Any:
    """Has `fill` update `out`, by way of a copy if its type or layout will not do."""
    library, given = family.library, name_of(out.dtype)
    stand_in = library.writable(out)
    if stand_in is not out or given != dtype or not family.is_contiguous(out):
        if given[0] not in ("c" if dtype[0] == "c" else "fc") and given != "bf16":
            raise TypeError(f"the result is {dtype}, which cannot be stored as {given}")
        stand_in = family.empty(out.shape, dtype, library.gpu_of(out))
        stand_in[...] = out
    fill(stand_in)
    library.written(out, stand_in)
    return out


def apply(
    a: Matrix, rows: int, dtype: str, run: Run, x: Any, y: Any, *factors: complex
) -> Any:
    """Calls `run(alpha, x, beta, y)` on arrays of `dtype`. A `y` of None is zeros."""
    family, (alpha, beta) = a._family, factors
    x = family.cast(x, dtype)
    if y is not None:
        return write(family, y, dtype, lambda output: run(alpha, x, beta, output))
    shape = (rows, *x.shape[1:])
    if x.ndim == 2 and not family.is_row_major(x):
        y = family.empty(shape[::-1], dtype, a._gpu).T
    else:
        y = family.empty(shape, dtype, a._gpu)
    run(alpha, x, 0, y)
    return y


def modifiable(a: Any, format: int) -> Matrix:
    """For a function that changes `a` in place."""
    if isinstance(a, Matrix):
        raise TypeError("a Matrix must not change; pass the matrix that it wraps")
    matrix = _check_once(a)
    # Other formats of SciPy's are read by way of a copy.
    found = getattr(a, "format", FORMATS[matrix._parts.format])
    if found != FORMATS[format]:
        raise TypeError(f"the matrix must be {FORMATS[format]}, not {found}")
    return matrix
