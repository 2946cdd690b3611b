"""Conjugate gradients with an ILU(0) preconditioner, on SciPy or CuPy matrices.

The product and the two triangular solves are analysed once. The vector updates are
fused kernels, and their coefficients stay on the device.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse
import tensorc
from tensorc import sparse


@tensorc.jit
def advance(x: Any, r: Any, p: Any, ap: Any, rz: Any) -> tuple[Any, Any, Any]:
    step = rz / tensorc.sum(p * ap)
    r = r - step * ap
    return x + step * p, r, tensorc.sum(r * r)


@tensorc.jit
def turn(r: Any, z: Any, p: Any, old_rz: Any) -> tuple[Any, Any]:
    rz = tensorc.sum(r * z)
    return z + rz / old_rz * p, rz


def iterate(a: Any, b: Any) -> Iterator[tuple[Any, float]]:
    """Ever better solutions of `a @ x = b`, each with the norm of its residual."""
    factors = a.copy()
    sparse.csrilu02(factors)
    multiply = sparse.prepare_product(a)
    forward = sparse.prepare_solve(factors, lower=True, unit_diag=True)
    backward = sparse.prepare_solve(factors, lower=False)

    x, r = 0 * b, b
    p = backward(forward(r))
    rz = tensorc.einsum("i,i->", r, p)
    while True:
        x, r, squares = advance(x, r, p, multiply(p), rz)
        yield x, float(squares) ** 0.5
        p, rz = turn(r, backward(forward(r)), p, rz)


def laplacian(side: int) -> Any:
    """The seven-point stencil on a cube."""
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, "csr")


if __name__ == "__main__":
    a = laplacian(20)
    b = np.ones(a.shape[0])
    for count, (x, residual) in enumerate(iterate(a, b), start=1):
        if residual < 1e-8:
            error = np.linalg.norm(a @ x - b)
            print(f"after {count} iterations, |a @ x - b| = {error:.1e}")
            break
