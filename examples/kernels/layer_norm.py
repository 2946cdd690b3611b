"""Layer normalisation of each row of a matrix, computed in float32."""

from typing import Any

import numpy as np
import tensorc
import tensorc.language as tl


@tensorc.kernel
def layer_norm_kernel(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    width: tl.tensor,
    eps: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    start = tl.program_id(0) * width
    column = tl.arange(0, BLOCK)
    inside = column < width
    row = tl.load(x + start + column, mask=inside, other=0.0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row, axis=0) / width, 0.0)
    variance = tl.sum(centred * centred, axis=0) / width
    result = centred * tl.rsqrt(variance + eps)
    result *= tl.load(weight + column, mask=inside)
    if bias is not None:
        result += tl.load(bias + column, mask=inside)
    tl.store(out + start + column, result, mask=inside)


def layer_norm(
    x: Any, weight: Any, bias: Any, out: Any, eps: float = 1e-5, **options: Any
) -> None:
    """`bias` may be None."""
    height, width = x.shape
    block = tensorc.next_power_of_2(width)
    layer_norm_kernel[(height,)](
        x, weight, bias, out, width, eps, BLOCK=block, **options
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, out = random.standard_normal((2, 5, 300), np.float32)
    weight, bias = random.standard_normal((2, 300), np.float32)
    layer_norm(x, weight, bias, out)
    standard = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5)
    np.testing.assert_allclose(out, standard * weight + bias, atol=1e-5)
    print("the layer norm agrees with NumPy")
