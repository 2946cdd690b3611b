"""A matrix product of any size, with float32 sums."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def place_in_bands(
    index: tl.tensor, height: tl.tensor, width: tl.tensor, BAND: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Walks down the columns of one band of rows after another.

    Programs that run together then share their factors in the L2 cache.
    """
    top = index // (BAND * width) * BAND
    within = index % (BAND * width)
    rows = tl.minimum(height - top, BAND)
    return top + within % rows, within // rows


@tensorc.kernel
def matmul_kernel(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    a_stride_m: tl.tensor,
    a_stride_k: tl.tensor,
    b_stride_k: tl.tensor,
    b_stride_n: tl.tensor,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
    BAND: tl.constexpr = 8,
) -> None:
    down, across = place_in_bands(
        tl.program_id(0), tl.cdiv(M, BLOCK_M), tl.cdiv(N, BLOCK_N), BAND
    )
    m = down * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    n = across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    k = tl.arange(0, BLOCK_K)
    a_tile = a + m * a_stride_m + k[None, :] * a_stride_k
    b_tile = b + k[:, None] * b_stride_k + n * b_stride_n

    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for done in range(0, K, BLOCK_K):
        left = tl.load(a_tile, mask=(m < M) & (k[None, :] < K - done), other=0.0)
        right = tl.load(b_tile, mask=(k[:, None] < K - done) & (n < N), other=0.0)
        total = tl.dot(left, right, total)
        a_tile += BLOCK_K * a_stride_k
        b_tile += BLOCK_K * b_stride_k

    tl.store(out + m * N + n, total.to(out.dtype.element_ty), mask=(m < M) & (n < N))


def strides(x: Any) -> list[int]:
    """In elements, as PyTorch counts them; NumPy and CuPy count bytes."""
    if hasattr(x, "stride"):
        return list(x.stride())
    return [stride // x.itemsize for stride in x.strides]


def matmul(
    a: Any, b: Any, out: Any, block: tuple[int, ...] = (64, 64, 32), **options: Any
) -> None:
    """`out` is row-major."""
    (m, k), n = a.shape, b.shape[1]
    grid = (tensorc.cdiv(m, block[0]) * tensorc.cdiv(n, block[1]),)
    matmul_kernel[grid](a, b, out, m, n, k, *strides(a), *strides(b), *block, **options)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    a = random.standard_normal((100, 72)).astype(np.float16)
    b = random.standard_normal((72, 80)).astype(np.float16)
    out = np.empty((100, 80), np.float32)
    matmul(a, b, out)
    np.testing.assert_allclose(out, a.astype(float) @ b.astype(float), atol=1e-3)
    print("the product agrees with NumPy")
