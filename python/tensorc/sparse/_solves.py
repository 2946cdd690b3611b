"""Triangular solves."""

from typing import Any

from ._families import name_of
from ._matrix import Matrix, checked, kind_of, promote
from ._operands import Op, parse_op
from ._prepared import Prepared


def _prepare_solve(
    a: Matrix, dtype: str, lower: bool, unit_diag: bool, transa: Op
) -> Prepared:
    if lower not in (False, True) or unit_diag not in (False, True):
        raise ValueError(
            f"lower and unit_diag are bools, not {lower!r} and {unit_diag!r}"
        )
    transpose, conjugate = parse_op(transa, "transa")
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
