"""precision, tune and memory_limit."""

import numpy as np
import pytest
import tensorc

A = np.arange(64, dtype=np.float32).reshape(8, 8)


@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize("precision", ["ieee", "tf32", "tf32x3"])
def test_einsum(target, precision):
    product = tensorc.einsum(
        "ij,jk", A, A, target=target, precision=precision, tune=True, memory_limit=1e9
    )
    np.testing.assert_array_equal(product, A @ A)


def test_jit_takes_them():
    @tensorc.jit(precision="tf32", tune=True, memory_limit=float("inf"))
    def square(x):
        return x @ x

    np.testing.assert_array_equal(square(A), A @ A)
    assert square.__name__ == "square"
    with pytest.raises(ValueError, match="valid names"):
        tensorc.jit(precision="fast")


def test_a_limit_is_part_of_a_program():
    def fourth(x):
        square = x @ x
        return square @ square

    x = np.eye(600)
    needed = tensorc.jit(fourth).explain(x).workspace_bytes
    assert tensorc.jit(fourth, memory_limit=needed).explain(x).launches > 0
    with pytest.raises(MemoryError, match=r"needs \d+ bytes.*limit is 100"):
        tensorc.jit(fourth, memory_limit=100)(x)


def test_a_traced_einsum_leaves_them_to_jit():
    square = tensorc.jit(lambda x: tensorc.einsum("ij,jk", x, x, precision="tf32"))
    with pytest.raises(ValueError, match=r"to tensorc\.jit"):
        square(A)
