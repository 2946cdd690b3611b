"""Causal attention that never stores its scores.

A program owns a block of queries and passes over the keys once. For each query it keeps
the greatest score so far, the sum of the weights, and the weighted sum of the values,
and it rescales both sums whenever the greatest score grows.
"""

import math
from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl

LOG2_E = tl.constexpr(math.log2(math.e))


@tensorc.kernel
def attend(
    greatest: tl.tensor,
    weight: tl.tensor,
    total: tl.tensor,
    queries: tl.tensor,
    position: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    first: tl.tensor,
    end: tl.tensor,
    scale: tl.tensor,
    KEYS: tl.constexpr,
    DIAGONAL: tl.constexpr,
) -> tuple[tl.tensor, ...]:
    """Takes in the keys from `first` to `end`. Only the diagonal needs masks."""
    DEPTH: tl.constexpr = queries.shape[1]
    key = tl.arange(0, KEYS)
    tile = key[:, None] * DEPTH + tl.arange(0, DEPTH)[None, :]
    for start in range(first, end, KEYS):
        if DIAGONAL:
            exists = key[:, None] < end - start
            keys = tl.load(k + start * DEPTH + tile, mask=exists, other=0.0)
            values = tl.load(v + start * DEPTH + tile, mask=exists, other=0.0)
        else:
            keys = tl.load(k + start * DEPTH + tile)
            values = tl.load(v + start * DEPTH + tile)
        scores = tl.dot(queries, keys.T) * scale
        if DIAGONAL:
            scores = tl.where(start + key[None, :] <= position, scores, -float("inf"))
        grown = tl.maximum(greatest, tl.max(scores, axis=1))
        weights = tl.exp2(scores - grown[:, None])
        shrink = tl.exp2(greatest - grown)
        weight = weight * shrink + tl.sum(weights, axis=1)
        total = tl.dot(weights.to(values.dtype), values, total * shrink[:, None])
        greatest = grown
    return greatest, weight, total


@tensorc.kernel
def flash_attention_kernel(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    length: tl.tensor,
    scale: tl.tensor,
    DEPTH: tl.constexpr,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    tl.static_assert(QUERIES % KEYS == 0, "the diagonal must start at a block of keys")
    head = tl.program_id(1).to(tl.int64) * length * DEPTH
    # The last queries see the most keys, so they start first.
    first = (tl.num_programs(0) - 1 - tl.program_id(0)) * QUERIES
    position = first + tl.arange(0, QUERIES)[:, None]
    tile = position * DEPTH + tl.arange(0, DEPTH)[None, :]
    queries = tl.load(q + head + tile, mask=position < length, other=0.0)

    state = (
        tl.full((QUERIES,), -float("inf"), tl.float32),
        tl.zeros((QUERIES,), tl.float32),
        tl.zeros((QUERIES, DEPTH), tl.float32),
    )
    k, v, scale = k + head, v + head, scale * LOG2_E
    end = tl.minimum(first + QUERIES, length)
    state = attend(*state, queries, position, k, v, 0, first, scale, KEYS, False)
    state = attend(*state, queries, position, k, v, first, end, scale, KEYS, True)
    _, weight, total = state
    tl.store(out + head + tile, total / weight[:, None], mask=position < length)


def flash_attention(
    q: Any, k: Any, v: Any, out: Any, block: tuple[int, ...] = (64, 32), **options: Any
) -> None:
    """Each array is row-major, with the axes head, position and depth."""
    heads, length, depth = q.shape
    grid = (tensorc.cdiv(length, block[0]), heads)
    flash_attention_kernel[grid](
        q, k, v, out, length, depth**-0.5, depth, *block, **options
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    q, k, v, out = random.standard_normal((4, 2, 100, 32)).astype(np.float16)
    flash_attention(q, k, v, out)
    weights = np.tril(np.exp(q.astype(float) @ k.mT / math.sqrt(32)))
    np.testing.assert_allclose(out, weights @ v / weights.sum(2)[..., None], atol=3e-3)
    print("the attention agrees with NumPy")
