"""Programs that keep arriving with new sizes."""

import numpy as np
import pytest
import tensorc
from tensorc._native import compile_count


@tensorc.pointwise
def blend(x, y):
    return x * 0.25 + y


@tensorc.jit
def normalize(x, y):
    return tensorc.softmax(x + y, -1)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def test_a_thousand_sizes_compile_at_most_four_times():
    before = compile_count()
    for n in range(1, 1001):
        x = np.arange(n, dtype=np.int16)
        np.testing.assert_array_equal(tensorc.bitwise_xor(x, 5), x ^ 5)
    assert compile_count() - before <= 4


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (blend, lambda x, y: x * 0.25 + y),
        (normalize, lambda x, y: softmax(x + y)),
        (lambda x, y: tensorc.einsum("ik,jk->ij", x, y), lambda x, y: x @ y.T),
        (lambda x, _: tensorc.var(x, 0), lambda x, _: x.var(0, ddof=1)),
    ],
)
def test_every_entry_shares_a_version(function, reference, order):
    rng = np.random.default_rng(0)
    before = compile_count()
    for n in range(11, 400, 17):
        x, y = (np.asarray(rng.random((n, n + 2)), order=order) for _ in range(2))
        np.testing.assert_allclose(function(x, y), reference(x, y))
    assert compile_count() - before <= 3


def test_a_size_that_recurs_gets_static_code():
    double = tensorc.jit(lambda x: x + x + 17)
    for n in range(2, 6):
        double(np.ones(n))
    assert "?" in str(double.explain(np.ones(5)))
    for _ in range(16):
        double(np.ones(5))
    assert "?" not in str(double.explain(np.ones(5)))


def test_misaligned_outputs_must_not_overlap():
    both = tensorc.jit(lambda x: (x + 1, x + 2))
    memory = np.zeros(64, np.uint8)[1:41].view(np.float32)
    with pytest.raises(ValueError, match="output 0 overlaps output 1"):
        both(np.ones(5, np.float32), out=(memory[:5], memory[4:9]))
    assert not memory.any()
    both(np.ones(5, np.float32), out=(memory[::2], memory[1::2]))
    np.testing.assert_array_equal(memory, [2, 3] * 5)
