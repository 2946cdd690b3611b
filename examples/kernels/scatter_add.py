"""Adds each row of a matrix to the row of another that an index names."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def scatter_add_kernel(
    x: tl.tensor,
    index: tl.tensor,
    out: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    inside = (row < height) & (column < width)
    goal = tl.load(index + row, mask=row < height, other=0)
    values = tl.load(x + row * width + column, mask=inside)
    tl.atomic_add(out + goal * width + column, values, mask=inside, sem="relaxed")


def scatter_add(
    x: Any, index: Any, out: Any, block: tuple[int, ...] = (8, 128), **options: Any
) -> None:
    height, width = x.shape
    grid = (tensorc.cdiv(height, block[0]), tensorc.cdiv(width, block[1]))
    scatter_add_kernel[grid](x, index, out, height, width, *block, **options)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, index = random.standard_normal((50, 150), np.float32), random.integers(0, 7, 50)
    out, expected = np.zeros((2, 7, 150), np.float32)
    scatter_add(x, index, out)
    np.add.at(expected, index, x)
    np.testing.assert_allclose(out, expected, atol=1e-5)
    print("the sums agree with NumPy")
