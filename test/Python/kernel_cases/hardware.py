"""Sizes at which a GPU takes tensor cores, prefetching, TMA and vector atomics."""

import numpy as np
import tensorc
import tensorc.language as tl
from kernel_support import Cases, integers
from ml_dtypes import bfloat16, float8_e4m3fn

case = Cases()


def factors(dtype, m, n, k):
    """Small integers, whose products every unit sums exactly."""
    a, b = integers(-2, 3, m, k), integers(-3, 3, k, n)
    return a.astype(dtype), b.astype(dtype), a @ b


@tensorc.kernel
def by_pointers(out, a, b, k, b_row, b_column, M: tl.constexpr, N: tl.constexpr):
    m, n, step = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :], tl.arange(0, 32)
    a += m * k + step[None, :]
    b += step[:, None] * b_row + n * b_column
    total = tl.zeros((M, N), out.dtype.element_ty)
    for done in range(0, k, 32):
        left = tl.load(a, mask=step[None, :] < k - done, other=0.0)
        right = tl.load(b, mask=step[:, None] < k - done, other=0.0)
        total = tl.dot(left, right, total, out_dtype=total.dtype)
        a += 32
        b += 32 * b_row
    tl.store(out + m * N + n, total)


for dtype, m, n, warps, stages in (
    ("f2", 128, 32, 8, 3),
    ("f2", 64, 128, 8, 2),
    (bfloat16, 128, 16, 4, 4),
    ("f2", 32, 32, 2, 3),
    ("f4", 64, 32, 4, 3),
    ("f8", 32, 16, 2, 2),
    ("i1", 64, 32, 4, 3),
    ("i1", 32, 32, 2, 3),
    (float8_e4m3fn, 64, 16, 4, 2),
):
    a, b, product = factors(dtype, m, n, 80)
    result = product.astype({"i1": "i4", "f8": "f8"}.get(dtype, "f4"))
    options = {"M": m, "N": n, "num_warps": warps, "num_stages": stages}
    for order, rest in ("nn", (b, 80, n, 1)), ("nt", (b.T.copy(), 80, 1, 80)):
        name = f"{a.dtype} {m}x{n} {order}"
        case(result, a, *rest, id=name, **options)(by_pointers)


@tensorc.kernel
def by_descriptors(out, a, b, m, n, k, TRANSPOSED: tl.constexpr):
    """One program takes all tiles, so that its ring is opened again and again."""
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [64, 32])
    if TRANSPOSED:
        right = tl.make_tensor_descriptor(b, [n, k], [k, 1], [128, 32])
    else:
        right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [32, 128])
    result = tl.make_tensor_descriptor(out, [m, n], [n, 1], [64, 128])
    for row in range(0, m, 64):
        total = tl.zeros((64, 128), tl.float32)
        for done in range(0, k, 32):
            block = right.load([0, done]).T if TRANSPOSED else right.load([done, 0])
            total += tl.dot(left.load([row, done]), block)
        result.store([row, 0], total)


for dtype, warps in ("f2", 4), ("f2", 2), ("f4", 4):
    a, b, product = factors(dtype, 70, 112, 144)
    for transposed in False, True:
        case(
            product.astype("f4"),
            *(a, b.T.copy() if transposed else b, 70, 112, 144),
            id=f"{dtype} {warps} {transposed}",
            TRANSPOSED=transposed,
            num_warps=warps,
        )(by_descriptors)


@tensorc.kernel
def chained(out, q, k, v, length, M: tl.constexpr):
    """The first product stays in registers for the second."""
    m, depth = tl.arange(0, M)[:, None], tl.arange(0, 32)[None, :]
    queries = tl.load(q + m * 32 + depth)
    total = tl.zeros((M, 32), tl.float32)
    for start in range(0, length, 32):
        tile = (start + tl.arange(0, 32)[:, None]) * 32 + depth
        scores = tl.dot(queries, tl.load(k + tile).T)
        scores -= tl.max(scores, axis=1)[:, None]
        total += tl.dot(scores.to(tl.float16), tl.load(v + tile))
    tl.store(out + m * 32 + depth, total)


for m, warps in (128, 4), (128, 8), (32, 2), (32, 4):
    q, k, scores = factors("f2", m, 96, 32)
    v, blocks = integers(-2, 2, 96, 32), scores.reshape(m, 3, 32)
    result = (blocks - blocks.max(2, keepdims=True)).reshape(m, 96) @ v
    operands = q, k.T.copy(), v.astype("f2"), 96
    case(result.astype("f4"), *operands, id=f"{m} {warps}", M=m, num_warps=warps)(
        chained
    )


@tensorc.kernel
def vector_atomics(out, x):
    at = tl.arange(0, 1024)
    values = tl.load(x + tl.program_id(0) * 1024 + at)
    tl.atomic_add(out + at, values, mask=at < 1008, sem="relaxed")
    tl.atomic_add(out + 1024 + at, values)


for dtype in "f2", "f4":
    x = integers(-9, 9, 3, 1024, dtype=dtype)
    sums = np.stack([x.sum(0) * (np.arange(1024) < 1008), x.sum(0)])
    case(sums, x, id=dtype, grid=(3,))(vector_atomics)
