"""The special functions against mpmath, on every target."""

import functools
import math

import mpmath as mp
import numpy as np
import pytest
import tensorc
from numpy.testing import assert_array_equal

INF, NAN = math.inf, math.nan
# On both sides of every place where a formula changes.
ENDS = np.array([0.5, 1, 1.375, 1.5, 3.375, 4, 8])
POSITIVE = np.concatenate(
    [
        ENDS,
        ENDS - 1e-4,
        np.arange(0.07, 10, 0.41),
        [1e-30, 1e-4, 13.7, 25.1, 60, 88.9, 700.3],
    ]
)
BOTH = np.concatenate([POSITIVE, -POSITIVE])


def grid(first, second):
    return [axis.ravel() for axis in np.meshgrid(first, second)]


def near_their_mean(shapes):
    a, deviations = grid(shapes, [-7, -1.5, 0, 0.3, 2, 9])
    return a, np.abs(a + deviations * np.sqrt(a))


def upper_gamma(a, x):
    return mp.gammainc(a, x, regularized=True)


def lower_gamma(a, x):
    with mp.workdps(60):
        return 1 - upper_gamma(a, x) if a > 1000 else mp.gammainc(a, 0, x, True)


def chebyshev(kind, x, n):
    if kind == "t":
        return mp.chebyt(n, x)
    before = mp.chebyu(n - 1, x) if n else 0
    return mp.chebyu(n, x) + {"u": 0, "v": -before, "w": before}[kind]


def wave(x):
    """The amplitude of Bessel's functions, against which errors near zeros count."""
    return min(abs(x), abs(x) ** -0.5)


# Each has a definition, operands, and the size against which its error is measured
# where that is more than the value. The tolerance is 32 epsilons of that size.
CASES = {
    "erfcx": (lambda x: mp.exp(x * x) * mp.erfc(x), [BOTH]),
    "digamma": (mp.digamma, [np.append(POSITIVE, 0.013 - POSITIVE)], lambda x, y: 1),
    "polygamma": (
        lambda n, x: mp.psi(int(n), x),
        grid([0, 1, 2, 5, 30], [1e-3, 0.3, 1, 4.5, 30, 1e4, -0.3, -7.6]),
        lambda n, x, y: 4 * abs(y) + (n == 0),
    ),
    "airy_ai": (
        mp.airyai,
        [BOTH],
        # Rounding the phase or the exponent, |x|^1.5, is what costs.
        lambda x, y: (1 + abs(x) ** 1.5 / 8) * (abs(y) if x > 0 else 0.5),
    ),
    "spherical_bessel_j0": (mp.sinc, [BOTH]),
}
GAMMA_OPERANDS = np.concatenate(
    [
        grid([1e-9, 0.2, 0.6, 3, 8.9, 40], [1e-6, 0.7, 1.4, 1.6, 5, 60]),
        near_their_mean([10, 700, 99000, 101000]),
    ],
    axis=1,
)
for name, definition in {"igamma": lower_gamma, "igammac": upper_gamma}.items():
    CASES[name] = definition, GAMMA_OPERANDS, lambda a, x, y: y * (1 - mp.log(y))
for n in (0, 1):
    J, Y, I, K = (  # noqa: E741
        functools.partial(function, n)
        for function in (mp.besselj, mp.bessely, mp.besseli, mp.besselk)
    )
    CASES |= {
        f"bessel_j{n}": (J, [BOTH], lambda x, y: wave(x)),
        f"bessel_y{n}": (Y, [POSITIVE], lambda x, y: wave(x)),
        f"i{n}": (I, [BOTH]),
        f"i{n}e": (lambda x, f=I: f(x) * mp.exp(-abs(x)), [BOTH]),
        f"modified_bessel_i{n}": (I, [ENDS]),
        f"modified_bessel_k{n}": (K, [POSITIVE]),
        f"scaled_modified_bessel_k{n}": (lambda x, f=K: f(x) * mp.exp(x), [ENDS]),
    }
POLYNOMIALS = {
    "hermite_polynomial_h": lambda x, n: mp.hermite(n, x),
    "hermite_polynomial_he": lambda x, n: (
        mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n
    ),
    "laguerre_polynomial_l": lambda x, n: mp.laguerre(n, 0, x),
    "legendre_polynomial_p": lambda x, n: mp.legendre(n, x),
}
for kind in "tuvw":
    plain = functools.partial(chebyshev, kind)
    POLYNOMIALS[f"chebyshev_polynomial_{kind}"] = plain
    POLYNOMIALS[f"shifted_chebyshev_polynomial_{kind}"] = lambda x, n, f=plain: f(
        2 * x - 1, n
    )
for name, definition in POLYNOMIALS.items():
    operands = grid([-3.1, -0.9, 0.3, 0.77, 2.2], [0, 1, 2, 3, 8, 21])
    CASES[name] = definition, operands, lambda x, n, y: 1 + abs(y) * n / 4

# Operands and then results, where a limit or a convention decides them.
EDGES = {
    "erfcx": [[INF, -INF, 0, NAN], [0, INF, 1, NAN]],
    "digamma": [[0.0, -0.0, -3, INF, -INF], [-INF, INF, NAN, INF, NAN]],
    "polygamma": [[1, 2, 2, 1, -1], [0, 0, -4, INF, 1], [INF, -INF, -INF, 0, NAN]],
    "igamma": [
        [0, 0, 2, INF, 2, INF, -1, 1e30, 1e30],
        [0, 2, 0, 2, INF, INF, 1, 1e30, 2e30],
        [NAN, 1, 0, 0, 1, NAN, NAN, 0.5, 1],
    ],
    "airy_ai": [[INF, -INF, NAN], [0, 0, NAN]],
    "bessel_j0": [[0, INF, NAN], [1, 0, NAN]],
    "bessel_y1": [[0, -1, INF], [-INF, NAN, 0]],
    "i1": [[0, INF, -INF, NAN], [0, INF, -INF, NAN]],
    "modified_bessel_k0": [[0, -1, INF], [INF, NAN, 0]],
    "modified_bessel_k1": [[0, -1, INF], [INF, NAN, 0]],
    "legendre_polynomial_p": [
        [1, 3, 3, 3, 1],
        [2**20, -1, 2.9, NAN, INF],
        [1, 0, 13, NAN, NAN],
    ],
}


@pytest.fixture(autouse=True, params=["cpu", "sim", "cuda"])
def target(request, monkeypatch):
    monkeypatch.setenv("TENSORC_TARGET", request.param)
    try:
        tensorc.neg(np.ones(1))
    except RuntimeError as error:
        if request.param != "cuda":
            raise
        pytest.skip(f"there is no GPU: {error}")


@functools.cache
def reference(name):
    """Operands that f32 holds, the values there, and the sizes of errors."""
    definition, operands, *size = CASES[name]
    operands = np.array(operands, "f4")
    values, sizes = [], []
    with mp.workdps(30):
        for point in operands.T.tolist():
            value = mp.re(definition(*map(mp.mpf, point)))
            values.append(float(value))
            sizes.append(float(max(abs(value), size[0](*point, value) if size else 0)))
    return operands, np.array(values), np.array(sizes)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", CASES)
def test_values(name, dtype):
    operands, values, sizes = reference(name)
    actual = getattr(tensorc, name)(*operands.astype(dtype))
    assert actual.dtype == dtype
    limits = np.finfo(dtype)
    with np.errstate(all="ignore"):
        errors = abs(actual - values) / (sizes * limits.eps + limits.tiny)
        errors[actual == values.astype(dtype)] = 0
    worst = errors.argmax()
    assert errors[worst] <= 32, f"{operands[:, worst]} gives {actual[worst]}"


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    *operands, expected = np.array(EDGES[name], "f4")
    assert_array_equal(getattr(tensorc, name)(*operands), expected)


def test_integers_and_halves():
    assert tensorc.polygamma(1, np.array([1], "f2")).dtype == np.float16
    values = tensorc.hermite_polynomial_h(np.arange(3), 2)
    assert_array_equal(values, np.array([-2, 2, 14], "f4"), strict=True)
