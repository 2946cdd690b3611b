"""A matrix product whose operands are descriptors, which need no masks.

From Hopper on, the GPU's copy engine (TMA) fetches the factors.
"""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl
from tensorc import TensorDescriptor


@tensorc.kernel
def matmul_descriptors_kernel(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, K: tl.tensor, BAND: tl.constexpr = 8
) -> None:
    ROWS: tl.constexpr = out.block_shape[0]
    COLUMNS: tl.constexpr = out.block_shape[1]
    DEPTH: tl.constexpr = a.block_shape[1]
    height, width = tl.num_programs(1), tl.num_programs(0)
    down, across = tl.swizzle2d(tl.program_id(1), tl.program_id(0), height, width, BAND)
    m, n = down * ROWS, across * COLUMNS
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for k in range(0, K, DEPTH):
        total = tl.dot(a.load([m, k]), b.load([k, n]), total)
    out.store([m, n], total.to(out.dtype))


def matmul_descriptors(
    a: Any, b: Any, out: Any, block: tuple[int, ...] = (64, 64, 32), **options: Any
) -> None:
    m, n, k = block
    grid = (tensorc.cdiv(out.shape[1], n), tensorc.cdiv(out.shape[0], m))
    matmul_descriptors_kernel[grid](
        TensorDescriptor.from_tensor(a, [m, k]),
        TensorDescriptor.from_tensor(b, [k, n]),
        TensorDescriptor.from_tensor(out, [m, n]),
        a.shape[1],
        **options,
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    a = random.standard_normal((100, 72)).astype(np.float16)
    b = random.standard_normal((72, 80)).astype(np.float16)
    out = np.empty((100, 80), np.float32)
    matmul_descriptors(a, b, out)
    np.testing.assert_allclose(out, a.astype(float) @ b.astype(float), atol=1e-3)
    print("the product agrees with NumPy")
