"""Random graphs of ops, fused, against NumPy's op-by-op evaluation."""

import random

import numpy as np
import pytest
import tensorc


def reduce(rng, x):
    axes = tuple(axis for axis in range(x.ndim) if rng.random() < 0.5) or (x.ndim - 1,)
    name = rng.choice(["sum", "sum", "max"] if x.size else ["sum"])
    return getattr(x, name)(axis=axes, keepdims=rng.random() < 0.7)


def step(rng, library, x, y):
    """One random op. It raises ValueError if the shapes do not suit it."""
    kind = rng.choice("++++--tttrrrrTTRRSSVVCMBA" if x.ndim else "+-t")
    match kind:
        case "+":
            np.broadcast_shapes(x.shape, y.shape)
            return x + y
        case "-":
            return -x
        case "t":
            return library.tanh(x)
        case "r":
            return reduce(rng, x)
        case "T":
            return x.swapaxes(rng.randrange(x.ndim), x.ndim - 1)
        case "R":
            return x.reshape(rng.choice([x.shape[::-1], (x.size,), (*x.shape, 1)]))
        case "S":
            return x[
                ..., rng.choice([slice(None, None, -1), slice(1), slice(1, None, 2)])
            ]
        case "V" if x.shape[-1] % 2 == 0:
            pairs = (x - 1).reshape(*x.shape[:-1], x.shape[-1] // 2, 2)
            return pairs[..., 0] * library.tanh(pairs[..., 1])
        case "C":
            return x.cumsum(rng.randrange(x.ndim))
        case "B":
            return x + library.tanh(reduce(rng, x))
        case "A" if x.size:
            return x.min(axis=rng.randrange(x.ndim))
        case "M" if x.ndim == y.ndim == 2 and x.shape[1] == y.shape[0]:
            return x @ y
    raise ValueError(kind)


def graph(seed, library, *inputs):
    rng = random.Random(seed)
    values = list(inputs)
    for _ in range(rng.randrange(4, 24)):
        try:
            values.append(
                step(rng, library, rng.choice(values[-3:]), rng.choice(values))
            )
        except ValueError:
            continue
    return (values[-1], *rng.sample(values, rng.randrange(3)))


def check(seed):
    rng = np.random.default_rng(seed)
    m, n = [(5, 5), (4, 6), (3, 1), (3, 0), (4, 4)][seed % 5]
    inputs = [rng.normal(size=shape) for shape in [(n,), (n, m), (m, n), (m, n)]]
    fused = tensorc.jit(lambda *arrays: graph(seed, tensorc, *arrays))(*inputs)
    for actual, expected in zip(fused, graph(seed, np, *inputs), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9, strict=True)


@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize("seed", range(20))
def test_random_graph(seed, target, monkeypatch):
    monkeypatch.setenv("TENSORC_TARGET", target)
    check(seed)


def test_a_long_chain_is_a_few_kernels():
    @tensorc.jit
    def chain(x):
        y = x
        for _ in range(600):
            y = x - y.T
        return y

    x = np.arange(16.0).reshape(4, 4)
    assert 1 < chain.explain(x).launches < 10
    np.testing.assert_array_equal(chain(x), chain.__wrapped__(x))


def test_a_kernel_takes_a_bounded_number_of_buffers():
    total = tensorc.jit(lambda *arrays: sum(arrays[1:], arrays[0]))
    arrays = [np.full(4, float(n)) for n in range(150)]
    assert total.explain(*arrays).launches == 3
    np.testing.assert_array_equal(total(*arrays), sum(arrays))
