"""grad, vjp and jvp, against finite differences."""

import numpy as np
import pytest
import tensorc as tc
from numpy.testing import assert_allclose, assert_array_equal

REAL, COMPLEX = np.float64, np.complex128
STEP = 1e-6


def random(rng, shape, dtype):
    """Parts between 0.2 and 0.8, which lie in the domain of nearly every op."""
    parts = rng.uniform(0.2, 0.8, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if dtype == COMPLEX else parts[0], dtype)


def inner(xs, ys):
    return sum(np.vdot(x, y).real for x, y in zip(xs, ys, strict=True))


def check(function, shapes, dtypes, names=None):
    """`function` returns a list. Each output is checked in both directions."""
    rng = np.random.default_rng(0)
    dtypes = dtypes if isinstance(dtypes, list) else [dtypes] * len(shapes)
    xs, ts = (
        [random(rng, *kind) for kind in zip(shapes, dtypes, strict=True)]
        for _ in range(2)
    )
    forward = tc.jit(function)
    above, below = (
        forward(*(np.asarray(x + step * t) for x, t in zip(xs, ts, strict=True)))
        for step in (STEP, -STEP)
    )
    slopes = [(a - b) / (2 * STEP) for a, b in zip(above, below, strict=True)]
    gs = [random(rng, slope.shape, slope.dtype) for slope in slopes]
    count = len(xs)

    @tc.jit
    def derivatives(*values):
        xs, ts, gs = values[:count], values[count : 2 * count], values[2 * count :]
        results = tc.jvp(function, xs, ts)[1]
        for index, g in enumerate(gs):
            results += tc.vjp(lambda *xs, i=index: function(*xs)[i], *xs)[1](g)
        return results

    results = derivatives(*xs, *ts, *gs)
    for index, (slope, g) in enumerate(zip(slopes, gs, strict=True)):
        options = {"rtol": 1e-6, "atol": 1e-7, "err_msg": names[index] if names else ""}
        pulled = results[len(gs) + index * count :][:count]
        assert [(p.shape, p.dtype) for p in pulled] == [(x.shape, x.dtype) for x in xs]
        assert_allclose(results[index], slope, **options)
        assert_allclose(inner(pulled, ts), inner([g], [slope]), **options)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ik,kj->ij", [(3, 4), (4, 2)]),
        ("iij,ik->k", [(3, 3, 2), (3, 4)]),
        ("ii->", [(3, 3)]),
        ("i->ii", [(3,)]),
        ("...ij,...jk->...ik", [(2, 1, 3, 1), (3, 4, 2)]),
        ("ab,bc,cd,da,->", [(2, 3), (3, 4), (4, 5), (5, 2), ()]),
        ("ij,jk->ik", [(2, 0), (0, 3)]),
    ],
)
def test_einsum(subscripts, shapes):
    check(lambda *xs: [tc.einsum(subscripts, *xs)], shapes, COMPLEX)


def test_einsum_of_real_and_complex_operands_with_a_path():
    def function(a, b):
        return [tc.einsum("ij,jk,lk->il", a, b, a, optimize=[(1, 2), (0, 1)])]

    check(function, [(2, 3), (3, 3)], [REAL, COMPLEX])


def test_the_forward_intermediates_are_reused():
    def chain(*xs):
        return tc.einsum("ab,bc,cd,de->ae", *xs, optimize=False)

    def both(g, *xs):
        y, pull_back = tc.vjp(chain, *xs)
        return y, *pull_back(g)

    # Three products forwards, and two backwards for each.
    assert tc.jit(both).explain(*np.ones((5, 8, 8))).launches == 9


def test_what_a_gradient_does_not_need_is_not_computed():
    def by_weights(x, w, bias, g):
        return tc.vjp(lambda w: x @ w + bias, w)[1](g)

    assert tc.jit(by_weights).explain(*np.ones((4, 8, 8))).launches == 1


ANALYTIC = """neg reciprocal square sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin
    cos tan asin acos atan sinh cosh tanh asinh atanh sinc sigmoid silu abs angle real
    conj"""
UNARY = """sign floor frac frexp_mantissa nan_to_num rad2deg relu leaky_relu elu celu
    gelu gelu_tanh mish log_sigmoid softplus erf erfc erfcx erfinv lgamma digamma
    airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 i0 i0e i1 i1e modified_bessel_k0
    modified_bessel_k1 scaled_modified_bessel_k0 scaled_modified_bessel_k1
    spherical_bessel_j0"""
BINARY = "add sub rsub mul div pow logaddexp silu_and_mul"
REAL_BINARY = """remainder fmod hypot minimum maximum fmin fmax clamp_min clamp_max
    copysign logaddexp2 xlogy xlog1py atan2 gelu_and_mul polar"""


@pytest.mark.parametrize(
    ("names", "shapes", "dtypes"),
    [
        (ANALYTIC, [(5,)], REAL),
        (ANALYTIC + " imag", [(5,)], COMPLEX),
        (UNARY, [(5,)], REAL),
        (REAL_BINARY, [(5,), (5,)], REAL),
        (BINARY, [(2, 1), (3,)], [REAL, COMPLEX]),
        ("clamp lerp addcmul addcdiv", [(8,), (8,), (8,)], REAL),
    ],
    ids=["analytic", "complex", "unary", "binary", "mixed", "ternary"],
)
def test_named_ops(names, shapes, dtypes):
    names = names.split()
    check(lambda *xs: [getattr(tc, n)(*xs) for n in names], shapes, dtypes, names)


def test_formulas_with_branches_and_loops():
    def function(x):
        return [
            tc.legendre_polynomial_p(x, 5),
            tc.polygamma(2, x),
            tc.igamma(1.5, x),
            tc.acosh(x + 1),
        ]

    check(function, [(4,)], REAL)


def test_reductions():
    def function(x, w):
        return [
            *(f(x, 1) for f in (tc.sum, tc.prod, tc.max, tc.logsumexp, tc.cumsum)),
            tc.min(x),
            tc.softmax(x, 0),
            tc.layer_norm(x, 4, w, w),
            tc.binary_cross_entropy(x, w),
        ]

    check(function, [(3, 4), (4,)], REAL)
    check(lambda z: [z.prod(0), z.var(1), z.cumsum(0)], [(3, 4)], COMPLEX)


def test_rows_that_are_reduced_in_one_pass():
    check(lambda x: [x.logsumexp(1), x.softmax(1) * 100], [(2, 20000)], REAL)


def test_views():
    def function(x):
        return [
            x.permute(2, 0, 1).reshape(7, 10),
            x[:, None, :1].broadcast_to(3, 2, 4, 6, 7),
            x[1, 1::2, 5:0:-3],
            x[::-1, 2:4],
            x[:, 3:3],
        ]

    check(function, [(2, 5, 7)], REAL)


def test_derivatives_of_derivatives():
    def loss(x, w):
        return tc.tanh(x[1:] @ w).softmax(1).prod(0).sum() + (x**3).mean()

    check(lambda *xs: list(tc.grad(loss, (0, 1))(*xs)), [(3, 4), (4, 2)], REAL)
    assert tc.grad(tc.grad(tc.grad(lambda x: x**4)))(2.0) == 48


def test_an_inner_derivative_does_not_see_the_outer_variable():
    assert tc.grad(lambda x: x * tc.grad(lambda y: x * y)(x))(3.0) == 6


def test_a_pointwise_function_in_half_precision():
    @tc.pointwise
    def scaled(x, y):
        return tc.where(x > 0, x * y, x.detach() * x)

    x, y = np.float16([[-2, 3]] * 3000), np.float16([1, 1])
    dx, dy = tc.grad(lambda x, y: scaled(x, y).sum(), (0, 1))(x, y)
    assert_array_equal(dx, np.float16([[-2, 1]] * 3000), strict=True)
    assert_array_equal(dy, np.float16([0, 9000]), strict=True)


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (lambda x: tc.sqrt(tc.relu(x)), [-1, 0, 4], [0, 0, 0.25]),
        (tc.abs, [-1, 0, 1], [-1, 0, 1]),
        (lambda x: tc.maximum(x, 1), [0, 1, 2], [0, 0.5, 1]),
        (tc.max, [2, 1, 2], [0.5, 0, 0.5]),
        (tc.prod, [2, 0, 3], [0, 6, 0]),
        (lambda x: x**0 + 0**x, [0, 1], [0, 0]),
        (lambda x: tc.sigmoid(x) + tc.elu(x), [-200, 200], [0, 1]),
        (lambda x: tc.binary_cross_entropy(x, x.detach()), [0, 1], [0.5, -0.5]),
    ],
)
def test_special_points(function, x, expected):
    assert_array_equal(tc.grad(lambda x: function(x).sum())(np.float32(x)), expected)


def test_the_convention_for_complex_numbers():
    z = np.complex128(3 + 4j)
    assert_allclose(tc.grad(tc.abs)(z), 0.6 + 0.8j)
    assert tc.grad(lambda z: z * z, holomorphic=True)(z) == 6 - 8j


def test_nested_arguments_and_auxiliary_results():
    def loss(layer, x, *, power):
        y = x @ layer["w"] + layer["b"][0]
        return (y**power).sum(), {"y": y, "note": "text"}

    layer, x = {"w": np.eye(2), "b": [np.ones(2), np.ones(3)]}, np.float64([1, 2])
    gradient, aux = tc.grad(loss, has_aux=True)(layer, x, power=2)
    assert_array_equal(gradient["w"], [[4, 6], [8, 12]])
    assert [b.tolist() for b in gradient["b"]] == [[4, 6], [0, 0, 0]]
    assert (aux["y"].tolist(), aux["note"]) == ([2, 3], "text")

    y, pull_back, aux = tc.vjp(lambda x: (x * x, -x), x, has_aux=True)
    assert_array_equal([y, aux, *pull_back(x)], [x * x, -x, 2 * x * x])
    assert_array_equal(tc.jvp(tc.square, (x,), (x,)), [x * x, 2 * x * x])
    assert tc.grad(tc.mul, (0, 1), allow_int=True)(2.0, 3) == (3, 0)


def test_sizes_that_keep_changing():
    gradient = tc.grad(lambda x, w: (x @ w)[1:].square().mean(), (0, 1))
    for rows in range(3, 8):
        dx, dw = gradient(np.ones((rows, 2)), np.ones(2))
        assert_allclose(dx, [[0, 0]] + [[4 / (rows - 1)] * 2] * (rows - 1))
        assert_allclose(dw, [4, 4])


X = np.ones(3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tc.grad(tc.exp)(X), TypeError, "one float value with no axes"),
        (lambda: tc.grad(tc.sum)(X * 1j), TypeError, "one float value with no axes"),
        (lambda: tc.grad(tc.exp)(1), TypeError, "must be real or complex"),
        (lambda: tc.grad(tc.sum, 1)(X), TypeError, "argnums is 1"),
        (lambda: tc.grad(tc.sum, has_aux=True)(X), TypeError, "must return a pair"),
        (lambda: tc.jvp(tc.exp, X, X), TypeError, "must be tuples or lists"),
        (lambda: tc.jvp(tc.exp, (X,), (X, X)), TypeError, "must be nested as"),
        (lambda: tc.vjp(tc.exp, X)[1](X[:2]), ValueError, "cotangent 0 is 2xf64"),
        (lambda: tc.grad(tc.igamma)(1.0, 2.0), ValueError, "differentiate igamma"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()
