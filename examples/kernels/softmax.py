"""The softmax of each row of a matrix: a program holds a whole row."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def softmax_kernel(
    x: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    start = tl.program_id(0) * width
    column = tl.arange(0, BLOCK)
    inside = column < width
    row = tl.load(x + start + column, mask=inside, other=-float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + start + column, weights / tl.sum(weights, axis=0), mask=inside)


def softmax(x: Any, out: Any, **options: Any) -> None:
    height, width = x.shape
    block = tensorc.next_power_of_2(width)
    softmax_kernel[(height,)](x, out, width, BLOCK=block, **options)


if __name__ == "__main__":
    x, out = np.random.default_rng(0).standard_normal((2, 5, 300), np.float32)
    softmax(x, out)
    np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1)[:, None], rtol=1e-5)
    print("the softmax agrees with NumPy")
