"""Products of a sparse matrix and a dense operand."""

import functools
from typing import Any

from ._families import name_of
from ._matrix import (
    Matrix,
    apply,
    checked,
    kind_of,
    promote,
)
from ._operands import Op, check_axes, parse_op
from ._prepared import Prepared


def _product(
    a: Any, x: Any, y: Any, factors: tuple[Any, Any], ops: tuple[Op, Op], axes: int
) -> Any:
    (matrix,) = checked(a)
    alpha, beta = map(complex, factors)
    transpose, conjugate = parse_op(ops[0], "transa")
    transpose_x, conjugate_x = parse_op(ops[1], "transb")
    x = matrix._dense(x, "the dense operand")
    check_axes(x, "the dense operand", (1, 2) if axes == 1 else (2,))
    dtype = promote(matrix._dtype, name_of(x.dtype), kind_of(alpha, beta))
    if y is not None:
        dtype = promote(dtype, name_of(matrix._output(y).dtype))
    how = conjugate, conjugate_x, False
    run = functools.partial(matrix._as(dtype, transpose).multiply_dense, how)
    rows = matrix.shape[transpose]
    return apply(matrix, rows, dtype, run, x.T if transpose_x else x, y, alpha, beta)


def spmv(
    a: Any,
    x: Any,
    y: Any = None,
    alpha: complex = 1,
    beta: complex = 0,
    transa: Op = False,
) -> Any:
    """`alpha * op(a) @ x + beta * y` for a vector `x`, in `y` if that is given."""
    return _product(a, x, y, (alpha, beta), (transa, False), axes=1)


def spmm(
    a: Any,
    b: Any,
    c: Any = None,
    alpha: complex = 1,
    beta: complex = 0,
    transa: Op = False,
    transb: Op = False,
) -> Any:
    """`alpha * op(a) @ op(b) + beta * c` for a dense `b`, in `c` if that is given.

    A new result is row-major if `b` is, and otherwise column-major.
    """
    if c is None and transb not in (False, "N"):
        (a,) = checked(a)
        c = _output_like(a, a._dense(b, "the dense operand"), alpha, transa)
        beta = 0
    return _product(a, b, c, (alpha, beta), (transa, transb), axes=2)


def _output_like(a: Matrix, b: Any, alpha: complex, transa: Op) -> Any:
    """Room for `op(a) @ b.T`, in `b`'s order."""
    check_axes(b, "the dense operand", (2,))
    dtype = promote(a._dtype, name_of(b.dtype), kind_of(complex(alpha)))
    shape = a.shape[parse_op(transa, "transa")[0]], b.shape[0]
    if a._family.is_row_major(b):
        return a._family.empty(shape, dtype, a._gpu)
    return a._family.empty(shape[::-1], dtype, a._gpu).T


def csrmm(
    a: Any,
    b: Any,
    c: Any = None,
    alpha: complex = 1,
    beta: complex = 0,
    transa: Op = False,
) -> Any:
    """`spmm`, with `b` as it is."""
    return spmm(a, b, c, alpha, beta, transa)


def csrmvEx(
    a: Any, x: Any, y: Any = None, alpha: complex = 1, beta: complex = 0
) -> Any:
    """`spmv`, with `a` as it is."""
    return spmv(a, x, y, alpha, beta)


def csrmvExIsAligned(a: Any, x: Any, y: Any = None) -> bool:
    """Whether all arrays start at multiples of 128 bytes. No function needs that."""
    (matrix,) = checked(a)
    dense = (matrix._dense(v, "a vector") for v in (x, y) if v is not None)
    arrays = (*matrix._parts[2:], *dense)
    return all(matrix._family.address(array) % 128 == 0 for array in arrays)


def prepare_product(a: Any, transa: Op = False, repeatable: bool = False) -> Prepared:
    """`spmv` or `spmm`, to repeat. `repeatable` gives the same bits on every run."""
    (matrix,) = checked(a)
    transpose, conjugate = parse_op(transa, "transa")
    how = conjugate, False, bool(repeatable)
    native = matrix._as(transpose=transpose).prepare(False, how)
    return Prepared(matrix, matrix.shape[transpose], matrix._dtype, native)
