"""@tensorc.jit and @tensorc.pointwise."""

from collections import namedtuple

import numpy as np
import pytest
import tensorc
from numpy.testing import assert_allclose

A = np.arange(12, dtype="f4").reshape(3, 4) - 5
B = np.arange(24, dtype="f4").reshape(2, 4, 3) % 7 + 1


def assert_same(actual, expected):
    if isinstance(expected, tuple):
        assert isinstance(actual, tuple)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    else:
        assert_allclose(actual, expected, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: (2 - a) * -a / 4 + abs(a) ** 2 - a // 2 % 3,
        lambda a, b: ((a > 0) & ~(a == 3)).astype("i4") << 2,
        lambda a, b: (a @ b, b @ a[:, 0], a[0] @ b, a[0] @ a[1]),
        lambda a, b: b.T.reshape(4, -1) + a.T[:, :1],
        lambda a, b: (b[-1, ::-2, None], b[..., 1:], b[None, :, 2, 5:], b.mT),
        lambda a, b: (a - a.mean(1, keepdims=True), b.sum((0, 2)), a.argmin()),
        lambda a, b: (a * np.float32(0.5),),
        lambda a, b: sum(row for row in a),
    ],
)
def test_a_function_means_what_it_does_in_numpy(function):
    assert_same(tensorc.jit(function)(A, B), function(A, B))


def test_contractions_and_nested_functions():
    @tensorc.jit
    def activate(x, slope):
        return tensorc.where(x > 0, x, x * slope)

    @tensorc.jit
    def layer(a, b):
        product = tensorc.einsum("ij,bjk->bik", a, b)
        return activate(product, 0.5), tensorc.tensordot(a, tensorc.transpose(a), 1)

    assert_same(layer(A, B), (np.maximum(A @ B, A @ B / 2), A @ A.T))


def test_only_static_arguments_and_types_trace_again():
    traces = []

    @tensorc.jit
    def scale(factor, x, how="sum", *, axis=0, offset=0):
        traces.append(how)
        return getattr(x * factor, how)(axis) + offset

    for factor in (2.0, 3.5, -1.0):
        assert_same(scale(factor, A), (A * factor).sum(0))
    assert len(traces) == 1
    for offset in A[:, 0].copy(), A[:, 1].copy():
        assert_same(scale(2.0, A, "max", axis=1, offset=offset), 2 * A.max(1) + offset)
    assert traces == ["sum", "max"]


def test_a_method():
    class Model:
        gain = 3

        @tensorc.jit
        def forward(self, x):
            return x * self.gain

    assert_same(Model().forward(A), A * 3)


def test_a_chain_is_one_kernel():
    explanation = tensorc.jit(lambda x, s: (x * s).exp().softmax(1)).explain(A, 0.5)
    assert (explanation.launches, explanation.workspace_bytes) == (1, 0)
    assert "3x4xf32" in str(explanation)


@pytest.mark.parametrize("target", ["cpu", "sim"])
def test_the_sign_of_a_bfloat16_that_is_also_computed_with(target, monkeypatch):
    monkeypatch.setenv("TENSORC_TARGET", target)
    x = A.astype(pytest.importorskip("ml_dtypes").bfloat16)
    run = tensorc.jit(lambda x: (x.signbit(), (x + 2).signbit(), x * x))
    assert_same(run(x)[:2], (A < 0, A < -2))
    assert_same(run(x[0, 0])[:2], (np.True_, np.True_))


def test_results_are_never_views():
    same, dense = tensorc.jit(lambda x: (x, x.contiguous()))(A.T)
    assert_same((same, dense), (A.T, A.T))
    assert same.flags.f_contiguous and not np.shares_memory(same, A)
    assert dense.flags.c_contiguous


def test_outputs_may_swap_with_inputs():
    x, y = A.copy(), -A
    tensorc.jit(lambda x, y: (y, x + 1))(x, y, out=(x, y))
    assert_same((x, y), (-A, A + 1))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x if x.sum() > 0 else -x, TypeError, "tensorc.where"),
        (lambda x: x + A, TypeError, "not one of its arguments"),
        (lambda x: A * x, TypeError, "not one of its arguments"),
        (lambda x: tensorc.exp(x, out=x), TypeError, "out cannot be given"),
        (lambda x: None, TypeError, "must return"),
        (lambda x: x[3], IndexError, "index 3 is outside axis 0"),
        (lambda x: x[x > 0], TypeError, "static integers"),
        (lambda x: x @ x, ValueError, r"\(3, 4\) and \(3, 4\)"),
    ],
)
def test_mistakes(function, error, message):
    with pytest.raises(error, match=message):
        tensorc.jit(function)(A)


def test_arrays_cannot_be_static():
    with pytest.raises(TypeError, match="each array as an argument"):
        tensorc.jit(lambda pair: pair[0])((A, A))
    with pytest.raises(TypeError, match="each array as an argument"):
        tensorc.jit(lambda x, pairs: x)(A, [(A, A)])
    with pytest.raises(TypeError, match="static.*hashable.*dict"):
        tensorc.jit(lambda x, options: x)(A, {})


def test_static_arguments_differ_by_type():
    Scale, Shift = namedtuple("Scale", "by"), namedtuple("Shift", "by")

    @tensorc.jit
    def apply(x, steps):
        (step,) = steps
        return x * step.by if isinstance(step, Scale) else x + step.by

    assert_same((apply(A, [Scale(2)]), apply(A, [Shift(2)])), (A * 2, A + 2))


def test_dtype_equals_every_spelling():
    @tensorc.jit
    def check(x):
        for same in ("float32", "f32", np.float32, np.dtype("f4")):
            assert (x.dtype == same, x.dtype != same) == (True, False)
        for other in ("float64", np.float64, None, "no type"):
            assert (x.dtype == other, x.dtype != other) == (False, True)
        return x.astype(x.dtype)

    assert_same(check(A), A)


def test_a_value_cannot_leave_its_trace():
    kept = []
    tensorc.jit(lambda x: kept.append(x) or x)(A)
    with pytest.raises(ValueError, match="input"):
        tensorc.jit(lambda x: x + kept[0])(A)


def test_pointwise_computes_in_the_promoted_type():
    @tensorc.pointwise
    def mean(x, y, weight):
        return (x * 1000 + y * 1000) / weight

    halves = np.full(3, 100, "f2")
    assert_same(mean(halves, halves[:1], 2000), halves)
    assert_same(tensorc.jit(lambda x: mean(x, x, 2000) + 1)(halves), halves + 1)


def test_pointwise_has_a_rule_for_each_result():
    @tensorc.pointwise(promotion=[(0, 1, "INT_TO_FLOAT"), "ALWAYS_BOOL"])
    def ratio(x, y):
        return x / y, x > y

    x, y = A.astype("i4"), np.array([1, 2, 4, 8], "i1")
    assert_same(ratio(x, y), (A / y, x > y))
    flags = np.zeros((3, 4), "i8")
    first, second = ratio(x, y, out1=flags)
    assert second is flags
    assert_same((first, flags), (A / y, (x > y).astype("i8")))


def test_one_rule_serves_all_results():
    both = tensorc.pointwise(promotion="BOOL_TO_LONG")(lambda x: (x + x, 7))
    assert_same(both(A > 0), (2 * (A > 0), np.full((3, 4), 7)))
    as_first = tensorc.pointwise(promotion=(0, "DEFAULT"))(lambda x, y: (x + y, y))
    assert_same(as_first(A, A.astype("f8")), (2 * A, A))


def test_pointwise_mistakes():
    with pytest.raises(ValueError, match="'default'.*DEFAULT"):
        tensorc.pointwise(promotion="default")
    with pytest.raises(TypeError, match="pass 'fast' by keyword"):
        tensorc.pointwise(lambda x, mode: x)(A, "fast")
    with pytest.raises(ZeroDivisionError):
        tensorc.pointwise(lambda x: 1 / 0)(A)
    with pytest.raises(ValueError, match="a function of scalars"):
        tensorc.pointwise(lambda x: x - x.sum())(A)
    with pytest.raises(ValueError, match="out99999999999"):
        tensorc.pointwise(lambda x: x)(A, out99999999999=A.copy())
    with pytest.raises(ValueError, match="out has 2 items"):
        tensorc.pointwise(lambda x: x)(A, out1=A.copy())
