"""Counts small integers: each program counts its share, and adds that to the total."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def histogram_kernel(
    x: tl.tensor,
    out: tl.tensor,
    size: tl.tensor,
    BINS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    counts = tl.zeros((BINS,), tl.int32)
    for start in range(tl.program_id(0) * BLOCK, size, tl.num_programs(0) * BLOCK):
        at = start + tl.arange(0, BLOCK)
        inside = at < size
        counts += tl.histogram(tl.load(x + at, mask=inside), BINS, mask=inside)
    tl.atomic_add(out + tl.arange(0, BINS), counts, sem="relaxed")


def histogram(x: Any, out: Any, block: int = 1024, **options: Any) -> None:
    """Adds to `out`, whose length is a power of two."""
    grid = (min(tensorc.cdiv(len(x), block), 2048),)
    histogram_kernel[grid](x, out, len(x), BINS=len(out), BLOCK=block, **options)


if __name__ == "__main__":
    x = np.random.default_rng(0).integers(0, 64, 3000, np.int32)
    out = np.zeros(64, np.int32)
    histogram(x, out)
    np.testing.assert_array_equal(out, np.bincount(x, minlength=64))
    print("the counts agree with NumPy")
