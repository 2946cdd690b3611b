"""Eight-bit floats, in NumPy arrays of ml_dtypes' types."""

import ml_dtypes
import numpy as np
import pytest
import tensorc
from numpy.testing import assert_array_equal

E4M3, E5M2 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
A = np.arange(-6, 6, dtype="f4").reshape(3, 4)


@pytest.fixture(autouse=True, params=["cpu", "sim"])
def target(request, monkeypatch):
    monkeypatch.setenv("TENSORC_TARGET", request.param)


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    assert_array_equal(actual.astype("f8"), expected.astype("f8"))


def test_casts_of_every_half():
    x = np.arange(2**16, dtype="u2").view("f2")
    with np.errstate(all="ignore"):
        assert_same(tensorc.cast(x, "f8e5m2"), x.astype(E5M2))
        # Where PyTorch saturates, ml_dtypes gives NaN.
        assert_same(tensorc.cast(x, E4M3), x.clip(-448, 448).astype(E4M3))


def test_contractions_give_f32():
    a, b = A.astype(E4M3), A.astype(E5M2)
    assert_same(tensorc.einsum("ik,jk", a, b), A @ A.T)
    assert_same(tensorc.einsum("ik,jk", a, A.astype("i1")), A @ A.T)
    assert_same(tensorc.einsum("ij->i", a), A.sum(1))
    assert_same(tensorc.einsum("ik,jk", a, A.astype("f2")), (A @ A.T).astype("f2"))
    assert_same(tensorc.einsum("ik,jk", a, b, dtype="f16"), (A @ A.T).astype("f2"))


def test_intermediates_are_not_rounded_to_eight_bits():
    a = np.full((2, 2), 64, E4M3)
    result = tensorc.einsum("ij,jk,k", a, a, np.full(2, 2**-9, E4M3), dtype=E4M3)
    assert_same(result, np.full(2, 32, E4M3))


def test_bytes_sum_exactly():
    a = np.full((9, 300), -128, "i1")
    assert_same(
        tensorc.einsum("ik,jk", a, a, dtype="i32"), np.full((9, 9), 4915200, "i4")
    )


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_moves_keep_every_bit(dtype):
    bits = np.arange(256, dtype="u1").reshape(16, 16)
    x = bits.view(dtype)
    assert_array_equal(tensorc.einsum("ij->ji", x).view("u1"), bits.T)
    chosen = tensorc.jit(lambda x, c: tensorc.where(c, x.T, x[::-1]))(x, bits > 99)
    assert_array_equal(chosen.view("u1"), np.where(bits > 99, bits.T, bits[::-1]))


def test_arithmetic_is_in_f32():
    a, b = A.astype(E4M3), A.astype(E5M2)
    assert_same(tensorc.mul(a, 100), (A * 100).clip(-448, 448).astype(E4M3))
    assert_same(tensorc.add(a, b), (2 * A).astype("f2"))
    assert_same(tensorc.max(b, 1), A.max(1).astype(E5M2))
    filled = tensorc.jit(lambda x: tensorc.where(x < 0, -np.inf, x))(a)
    assert_same(filled, np.where(A < 0, -448, A).astype(E4M3))
    special = np.array([np.nan, np.inf, 1], E5M2)
    assert_same(tensorc.nan_to_num(special), np.array([0, 57344, 1], E5M2))
    assert_same(tensorc.nextafter(a[2], a[0]), np.nextafter(a[2], a[0]))
