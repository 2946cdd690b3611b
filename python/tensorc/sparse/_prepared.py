"""A product or a solve to repeat."""

from typing import Any

from .._native import SparsePrepared
from ._families import name_of
from ._matrix import Matrix, apply, promote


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
