"""The named ops and the reductions, called one at a time."""

import inspect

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
