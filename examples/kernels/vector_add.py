"""The sum of two vectors: each program adds one block of them."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def vector_add_kernel(
    x: tl.tensor, y: tl.tensor, out: tl.tensor, size: tl.tensor, BLOCK: tl.constexpr
) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < size
    total = tl.load(x + at, mask=inside) + tl.load(y + at, mask=inside)
    tl.store(out + at, total, mask=inside)


def vector_add(x: Any, y: Any, out: Any, block: int = 1024, **options: Any) -> None:
    size = len(x)
    grid = (tensorc.cdiv(size, block),)
    vector_add_kernel[grid](x, y, out, size, BLOCK=block, **options)


if __name__ == "__main__":
    x, y, out = np.random.default_rng(0).standard_normal((3, 2500), np.float32)
    vector_add(x, y, out)
    np.testing.assert_array_equal(out, x + y)
    print("the sum agrees with NumPy")
