"""The named ops and the reductions, called one at a time."""

import inspect
import pickle

import numpy as np
import pytest
import tensorc
from numpy.testing import assert_allclose, assert_array_equal

A = np.arange(12, dtype="f4").reshape(3, 4) - 5
ROW = np.array([2, -3, 4, 5], "f4")


def assert_same(actual, expected):
    assert_allclose(actual, expected, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("sub", np.subtract), ("floor_divide", np.floor_divide), ("lt", np.less)],
)
def test_operands_broadcast(name, reference):
    assert_array_equal(getattr(tensorc, name)(A, ROW), reference(A, ROW), strict=True)


def test_numbers_promote_weakly():
    small = A.astype("i1")
    assert_same(tensorc.remainder(small, 3), small % 3)
    assert_same(tensorc.sub(0.5, small), 0.5 - A)
    assert_same(tensorc.mul(A, 2j), A * 2j)
    assert_same(tensorc.add(1, 2), np.int64(3))
    assert_same(tensorc.sqrt(np.float64(2)), np.sqrt(2.0))
    assert_same(tensorc.where([True, False], 1.5, 2), np.array([1.5, 2], "f4"))


def test_parameters():
    assert_same(tensorc.add(A, ROW, alpha=2), A + 2 * ROW)
    assert_same(tensorc.leaky_relu(A, 0.5), np.where(A > 0, A, A / 2))
    assert_same(tensorc.nan_to_num(A * np.nan, nan=2, posinf=None), 0 * A + 2)
    assert_same(tensorc.nan_to_num(A * np.nan, 2, None, None), 0 * A + 2)
    assert_same(tensorc.clamp(A, max=1), A.clip(max=1))
    assert str(inspect.signature(tensorc.add)) == "(x, y, /, alpha=1, *, out=None)"
    with pytest.raises(TypeError, match=r"tensorc\.add.*missing.*'y'"):
        tensorc.add(A)
    with pytest.raises(TypeError, match="unexpected keyword argument 'beta'"):
        tensorc.add(A, A, beta=None)


def test_axes_may_be_arrays():
    assert_same(tensorc.sum(A, np.array([0, 1])), A.sum())
    assert_same(tensorc.tensordot(A, A.T, np.array(1)), A @ A.T)


def test_results_follow_the_layout():
    columns = np.asfortranarray(A)
    result = tensorc.mul(ROW, columns)
    assert result.flags.f_contiguous and result.flags.owndata
    assert_same(result, A * ROW)


def test_out_and_in_place():
    wide = np.full((3, 8), -1.0)
    tensorc.mul(A, ROW, out=wide[:, ::2])
    assert_array_equal(wide[:, ::2], A * ROW)
    assert_array_equal(wide[:, 1::2], -1)
    z = A * (1 + 2j)
    expected = z * z[::-1]
    assert tensorc.mul(z, z[::-1], out=z) is z
    assert_same(z, expected)


@pytest.mark.parametrize(
    ("operands", "error", "message"),
    [
        ((A, A.T), ValueError, "mul.*broadcast"),
        ((ROW, ROW), ValueError, "shape"),
        ((A, 1j), TypeError, "c64"),
        ((A, 2**64), ValueError, "does not fit"),
        ((A, "text"), TypeError, "element type"),
    ],
)
def test_a_refused_call_writes_nothing(operands, error, message):
    out = A.copy()
    with pytest.raises(error, match=message):
        tensorc.mul(*operands, out=out)
    assert_array_equal(out, A)


def test_an_undefined_op_is_named():
    with pytest.raises(TypeError, match="bitwise_and.*f32"):
        tensorc.bitwise_and(A, A)


def test_reductions():
    assert_same(tensorc.sum(A), A.sum())
    assert_same(tensorc.max(A, 1, keepdims=True), A.max(1, keepdims=True))
    assert_same(tensorc.mean(A, dim=(0,), keepdim=True), A.mean(0, keepdims=True))
    assert_same(tensorc.var(A, -1, correction=0), A.var(-1))
    assert_same(tensorc.argmax([2, np.nan, 9]), np.int64(1))
    assert_same(tensorc.cumsum(A, 0), A.cumsum(0))
    assert_same(tensorc.cumsum(A), A.cumsum())
    assert_same(tensorc.cast(A / 2, "int16"), (A / 2).astype("i2"))
    with pytest.raises(ValueError, match="axis"):
        tensorc.sum(A, 2)


def test_softmax_and_norms():
    assert_same(tensorc.softmax(A + 1000), np.exp(A) / np.exp(A).sum(1, keepdims=True))
    centred = A - A.mean(1, keepdims=True)
    expected = centred / np.sqrt(A.var(1, keepdims=True) + 1e-5) + ROW
    assert_same(tensorc.layer_norm(A, 4, bias=ROW), expected)
    expected = A / np.sqrt((A * A).mean(1, keepdims=True) + 0.5) * ROW
    assert_same(tensorc.rms_norm(A, [4], ROW, eps=0.5), expected)
    with pytest.raises(ValueError, match=r"normalized_shape is \(3,\)"):
        tensorc.layer_norm(A, 3)


def test_reductions_take_a_dtype():
    halves = np.full(100, 1000, "f2")
    assert_same(tensorc.sum(halves, dtype="f32"), np.float32(1e5))
    assert_same(tensorc.cumsum(halves, dtype=np.float64), halves.cumsum(dtype="f8"))
    assert_same(tensorc.prod(A[2].astype("i1"), dtype="int16"), np.int16(360))
    assert_same(tensorc.mean(A.astype("i4"), 0, dtype="f64"), A.mean(0, "f8"))
    assert_same(tensorc.var(A.astype("i4"), dtype="f32"), A.var(ddof=1))
    assert_same(tensorc.softmax(halves, dtype="f32"), np.full(100, 0.01, "f4"))


def test_reductions_round_only_to_their_output():
    x = np.tile(np.array([1000, 0], "f2"), (1, 100))
    for name, keepdims in [("sum", False), ("sum", True), ("var", True)]:
        expected = getattr(tensorc, name)(x.astype("f4"), 1, keepdims)
        out = np.empty_like(expected)
        assert_same(getattr(tensorc, name)(x, 1, keepdims, out=out), expected)
    assert_same(tensorc.cumsum(x, 1, out=np.empty(x.shape)), x.cumsum(1, "f8"))
    assert_same(tensorc.softmax(x, out=np.empty(x.shape)), x.astype("f8") / 1e5)
    # A cast that is asked for still rounds.
    total = tensorc.jit(lambda x: x.astype("f32").sum().astype("f16"))
    assert total(x, out=np.empty(())) == np.inf


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", "u8"])
def test_bounds_beyond_an_integer_type_do_not_wrap(dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, 0, 100, limits.max], dtype)
    assert_array_equal(tensorc.clamp(x, -(2**63), 2**64 - 1), x, strict=True)
    assert_array_equal(tensorc.maximum(-1000, x), [max(v, -1000) for v in x.tolist()])
    least = [min(v, 300) for v in x.tolist()]
    assert_array_equal(tensorc.minimum(x, np.array(300, "i4")), least)
    assert_array_equal(tensorc.jit(lambda x: x.clamp(max=300))(x), least)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", "u8"])
def test_comparisons_beyond_an_integer_type_are_exact(dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, 44, limits.max], dtype)
    for number in [-1, 44, 300, -(2**63), 2**64 - 1]:
        assert_array_equal(tensorc.lt(x, number), x < number, strict=True)
        assert_array_equal(tensorc.eq(number, x), x == number, strict=True)


def test_a_traced_einsum_rounds_only_to_its_output():
    x = np.full((2, 2), 300, "f2")
    product = tensorc.jit(lambda x: x @ x)(x, out=np.empty((2, 2), "f4"))
    assert_array_equal(product, 180000)


@pytest.mark.parametrize("number", [1e39, 1e39j, 10**20])
def test_a_scalar_out_of_range_names_the_op(number):
    with pytest.raises(ValueError, match="^mul: .*(cannot hold|does not fit)"):
        tensorc.mul(A, number)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_scalar_exponent_is_as_good_as_a_literal(dtype):
    x = np.array([-np.inf, -0.0, 0.3, 1.7, 11], dtype)
    literal = tensorc.jit(lambda x, *, y: x**y)
    for y in (1, 2, 3, 0.5, -0.5, -1, -2):
        assert_array_equal(tensorc.pow(x, y), literal(x, y=y))
    assert_same(tensorc.pow(x[2:], 2.5), x[2:] ** 2.5)


def test_ops_on_numbers_alone_keep_their_precision_when_traced():
    scaled = tensorc.jit(lambda x: x * float(tensorc.sqrt(2)) * tensorc.exp(1))
    assert_allclose(scaled(np.ones(1)), np.sqrt(2) * np.e, rtol=1e-15)
    assert scaled(A).dtype == A.dtype
    assert tensorc.sqrt(2).dtype == np.float32


@tensorc.jit
def doubled(x):
    return 2 * x


@tensorc.pointwise
def halved(x):
    return x / 2


def test_functions_can_be_pickled():
    functions = [getattr(tensorc, name) for name in tensorc.__all__]
    for function in [*filter(callable, functions), doubled, halved]:
        assert pickle.loads(pickle.dumps(function)) is function


def test_explain_takes_out():
    x = A.copy()
    assert doubled.explain(x, out=x).launches == 1
    assert "f64" in str(halved.explain(x, out0=np.empty(x.shape)))
    assert_array_equal(x, A)
    with pytest.raises(ValueError, match="shape"):
        doubled.explain(x, out=ROW.copy())


def test_glu():
    assert_same(tensorc.glu(A), A[:, :2] / (1 + np.exp(-A[:, 2:])))
    assert_same(tensorc.glu(A[:2], dim=0), A[:1] / (1 + np.exp(-A[1:2])))
    with pytest.raises(ValueError, match="glu: axis 0 of 3x4xf32 must have an even"):
        tensorc.glu(A, 0)


def test_losses():
    p, target = 1 / (1 + np.exp(-A)), (A % 3) / 2
    assert_same(tensorc.mse_loss(A, ROW), np.square(A - ROW).mean())
    assert_same(tensorc.mse_loss(A, ROW, reduction="none"), np.square(A - ROW))
    yes, no = target * np.logaddexp(0, -A), (1 - target) * np.logaddexp(0, A)
    loss = tensorc.binary_cross_entropy(p, target, ROW**2, reduction="sum")
    assert_same(loss, ((yes + no) * ROW**2).sum())
    loss = tensorc.binary_cross_entropy_with_logits(A, target, pos_weight=3)
    assert_same(loss, (3 * yes + no).mean())
    assert tensorc.binary_cross_entropy([0.0, 1.0], [1.0, 0.0]) == 100
    with pytest.raises(ValueError, match="mse_loss: reduction is 'max'"):
        tensorc.mse_loss(A, A, reduction="max")
    with pytest.raises(ValueError, match="mse_loss: 3x4xf32 does not broadcast"):
        tensorc.mse_loss(ROW, A)
    with pytest.raises(TypeError, match="mse_loss: not defined for c64"):
        tensorc.mse_loss(A, 1j)
