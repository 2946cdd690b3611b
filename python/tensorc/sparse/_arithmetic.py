"""Products, sums, solves and the incomplete factorisation."""

import functools
from typing import Any, TypeAlias

from .._native import SparsePrepared
from ._families import CSR, name_of
from ._matrix import (
    Matrix,
    apply,
    checked,
    forget,
    kind_of,
    modifiable,
    promote,
    unpack,
)

# False or "N" for the matrix, True or "T" for its transpose, "H" for its adjoint.
Op: TypeAlias = bool | str


def _parse_op(op: Op, name: str) -> tuple[bool, bool]:
    """Whether to transpose, and whether to conjugate."""
    if op not in (False, True, "N", "T", "H"):
        raise ValueError(f"{name} must be a bool, 'N', 'T' or 'H', not {op!r}")
    return op not in (False, "N"), op == "H"


def _check_axes(x: Any, name: str, allowed: tuple[int, ...]) -> None:
    if x.ndim not in allowed:
        axes = " or ".join(map(str, allowed))
        raise ValueError(f"{name} must have {axes} axes, but has {x.ndim}")


def _product(
    a: Any, x: Any, y: Any, factors: tuple[Any, Any], ops: tuple[Op, Op], axes: int
) -> Any:
    (matrix,) = checked(a)
    alpha, beta = map(complex, factors)
    transpose, conjugate = _parse_op(ops[0], "transa")
    transpose_x, conjugate_x = _parse_op(ops[1], "transb")
    x = matrix._dense(x, "the dense operand")
    _check_axes(x, "the dense operand", (1, 2) if axes == 1 else (2,))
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
    _check_axes(b, "the dense operand", (2,))
    dtype = promote(a._dtype, name_of(b.dtype), kind_of(complex(alpha)))
    shape = a.shape[_parse_op(transa, "transa")[0]], b.shape[0]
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


def sddmm(
    x: Any,
    y: Any,
    c: Any,
    alpha: complex = 1,
    beta: complex = 0,
    transa: Op = False,
    transb: Op = False,
) -> Any:
    """`alpha * op(x) @ op(y) + beta * c`, only where the sparse `c` has entries."""
    (matrix,) = checked(c)
    alpha, beta = complex(alpha), complex(beta)
    x, y = matrix._dense(x, "x"), matrix._dense(y, "y")
    _check_axes(x, "x", (2,))
    _check_axes(y, "y", (2,))
    transpose_x, conjugate_x = _parse_op(transa, "transa")
    transpose_y, conjugate_y = _parse_op(transb, "transb")
    dtype = promote(
        matrix._dtype, name_of(x.dtype), name_of(y.dtype), kind_of(alpha, beta)
    )
    x = matrix._family.cast(x.T if transpose_x else x, dtype)
    y = matrix._family.cast(y.T if transpose_y else y, dtype)
    conjugate = conjugate_x, conjugate_y
    return matrix._join(matrix._as(dtype).sample(alpha, x, y, beta, conjugate))


def spgeam(a: Any, b: Any, alpha: complex = 1, beta: complex = 1) -> Any:
    """`alpha * a + beta * b`, as CSR."""
    left, right = checked(a, b)
    alpha, beta = complex(alpha), complex(beta)
    dtype = promote(left._dtype, right._dtype, kind_of(alpha, beta))
    return left._join(left._as(dtype).add(alpha, right._as(dtype), beta))


def csrgemm2(
    a: Any, b: Any, d: Any = None, alpha: complex = 1, beta: complex = 1
) -> Any:
    """`alpha * a @ b + beta * d`, as CSR."""
    matrices = checked(a, b) if d is None else checked(a, b, d)
    alpha, beta = complex(alpha), complex(0 if d is None else beta)
    dtype = promote(*(matrix._dtype for matrix in matrices), kind_of(alpha, beta))
    left, right, *addend = (matrix._as(dtype) for matrix in matrices)
    product = left.multiply(alpha, right, beta, addend[0] if addend else None)
    return matrices[0]._join(product)


def spgemm(a: Any, b: Any, alpha: complex = 1) -> Any:
    """`alpha * a @ b`, as CSR."""
    return csrgemm2(a, b, None, alpha)


def csrgemm(a: Any, b: Any, transa: bool = False, transb: bool = False) -> Any:
    """`op(a) @ op(b)`, as CSR."""
    left, right = checked(a, b)
    if transa not in (False, True) or transb not in (False, True):
        raise ValueError(f"transa and transb are bools, not {transa!r} and {transb!r}")
    dtype = promote(left._dtype, right._dtype)
    product = left._as(dtype, transa).multiply(1, right._as(dtype, transb), 0, None)
    return left._join(product)


class Prepared:
    """A product or a solve that keeps its analysis, from `prepare_product` or
    `prepare_solve`. The matrix must not change, and sets the dtype."""

    def __init__(self, a: Matrix, rows: int, dtype: str, native: SparsePrepared):
        self._matrix, self._rows, self._dtype, self._native = a, rows, dtype, native
        self._their_dtype = a._family.dtype(dtype)

    def __call__(
        self, x: Any, y: Any = None, alpha: complex = 1, beta: complex = 0
    ) -> Any:
        """`alpha * op(a) @ x + beta * y`; for a solve, `alpha * inv(op(a)) @ x`."""
        matrix, dtype = self._matrix, self._dtype
        if vectors := matrix._family.locate(x, y, self._their_dtype, matrix._gpu):
            self._native.run_on_vectors(alpha, beta, vectors)
            return y
        x = matrix._dense(x, "the dense operand")
        if promote(dtype, name_of(x.dtype)) != dtype:
            raise TypeError(
                f"the operand is {name_of(x.dtype)}, but the matrix is only {dtype}"
            )
        if y is not None:
            matrix._output(y)
        return apply(matrix, self._rows, dtype, self._native.run, x, y, alpha, beta)


def prepare_product(a: Any, transa: Op = False, repeatable: bool = False) -> Prepared:
    """`spmv` or `spmm`, to repeat. `repeatable` gives the same bits on every run."""
    (matrix,) = checked(a)
    transpose, conjugate = _parse_op(transa, "transa")
    how = conjugate, False, bool(repeatable)
    native = matrix._as(transpose=transpose).prepare(False, how)
    return Prepared(matrix, matrix.shape[transpose], matrix._dtype, native)


def _prepare_solve(
    a: Matrix, dtype: str, lower: bool, unit_diag: bool, transa: Op
) -> Prepared:
    if lower not in (False, True) or unit_diag not in (False, True):
        raise ValueError(
            f"lower and unit_diag are bools, not {lower!r} and {unit_diag!r}"
        )
    transpose, conjugate = _parse_op(transa, "transa")
    how = bool(lower) != transpose, bool(unit_diag), conjugate
    return Prepared(a, a.shape[0], dtype, a._as(dtype, transpose).prepare(True, how))


def prepare_solve(
    a: Any, lower: bool = True, unit_diag: bool = False, transa: Op = False
) -> Prepared:
    """`spsm`, to repeat."""
    (matrix,) = checked(a)
    return _prepare_solve(matrix, matrix._dtype, lower, unit_diag, transa)


def _solve(a: Any, b: Any, out: Any, alpha: complex, *how: Any) -> Any:
    (matrix,) = checked(a)
    b, alpha = matrix._dense(b, "b"), complex(alpha)
    dtype = promote(matrix._dtype, name_of(b.dtype), kind_of(alpha))
    return _prepare_solve(matrix, dtype, *how)(b, out, alpha)


def spsm(
    a: Any,
    b: Any,
    alpha: complex = 1.0,
    lower: bool = True,
    unit_diag: bool = False,
    transa: Op = False,
) -> Any:
    """Solves `op(a) @ x = alpha * b` with one triangle of `a`, and returns `x`."""
    return _solve(a, b, None, alpha, lower, unit_diag, transa)


def csrsm2(
    a: Any,
    b: Any,
    alpha: complex = 1.0,
    lower: bool = True,
    unit_diag: bool = False,
    transa: Op = False,
    blocking: bool = True,
    level_info: bool = False,
) -> None:
    """`spsm`, which overwrites `b`. The last two arguments have no effect."""
    _solve(a, b, b, alpha, lower, unit_diag, transa)


def csrilu02(a: Any, level_info: bool = False) -> None:
    """Overwrites a CSR matrix with its ILU(0): U, and L without its diagonal of ones.

    `level_info` has no effect. After an error the matrix is unchanged.
    """
    matrix = modifiable(a, CSR)
    if (dtype := name_of(matrix._parts.values.dtype)) != matrix._dtype:
        raise TypeError(f"the factors are {matrix._dtype}, but the matrix is {dtype}")
    family = matrix._family
    family.overwrite(a, *unpack(family, matrix._gpu, matrix._as().incomplete_lu()))
    forget(a)
