"""Arithmetic that gives a sparse matrix."""

from typing import Any

from ._families import CSR, name_of
from ._matrix import checked, forget, kind_of, modifiable, promote, unpack
from ._operands import Op, check_axes, parse_op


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
    check_axes(x, "x", (2,))
    check_axes(y, "y", (2,))
    transpose_x, conjugate_x = parse_op(transa, "transa")
    transpose_y, conjugate_y = parse_op(transb, "transb")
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
