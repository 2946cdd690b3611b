import subprocess
import sys

import numpy as np
import pytest
import tensorc

jax = pytest.importorskip("jax", reason="JAX is not installed")
jnp = jax.numpy
needs_gpu = pytest.mark.skipif(jax.default_backend() != "gpu", reason="there is no GPU")
A = np.arange(9, dtype="f4").reshape(3, 3) % 4


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=needs_gpu)])
def a(request):
    return jax.device_put(A, jax.devices(request.param)[0])


@pytest.mark.parametrize("dtype", [jnp.float32, jnp.bfloat16, jnp.complex64, jnp.int8])
def test_types(a, dtype):
    result = tensorc.einsum("ij,jk", a.astype(dtype), a, dtype=dtype)
    assert isinstance(result, jax.Array)
    assert result.devices() == a.devices()
    np.testing.assert_array_equal(result, (A @ A).astype(dtype), strict=True)


def test_results_follow_the_64_bit_mode(a):
    assert tensorc.einsum(",ij", 0.5, a).dtype == np.float32
    with jax.enable_x64(True):
        result = tensorc.einsum(",ij", 0.5, a)
    np.testing.assert_array_equal(result, A.astype("f8") / 2, strict=True)


def test_results_do_not_share_memory(a):
    sums = [tensorc.einsum("ij->", a * factor) for factor in (1, 2, 3)]
    assert sums == [A.sum() * factor for factor in (1, 2, 3)]


def test_empty_arrays(a):
    np.testing.assert_array_equal(tensorc.tensordot(a[:, :0], a[:0], 1), 0 * A)
    assert tensorc.transpose(a[:0]).shape == (3, 0)


def test_out_and_tracers_are_refused(a):
    with pytest.raises(TypeError, match="immutable"):
        tensorc.einsum("ij", a, out=a)
    with pytest.raises(TypeError, match="traced"):
        jax.jit(tensorc.transpose)(a)


def test_operands_and_results_can_be_donated(a):
    increment = jax.jit(lambda x: x + 1, donate_argnums=0)
    for _ in range(3):
        operand = a + 0
        result = tensorc.einsum("ij,jk", operand, operand)
        operand, result = increment(operand), increment(result)
        np.testing.assert_array_equal(operand, A + 1)
        np.testing.assert_array_equal(result, A @ A + 1)


@needs_gpu
def test_mixed_devices():
    on_host = jax.device_put(A, jax.devices("cpu")[0])
    with pytest.raises(ValueError, match="different devices"):
        tensorc.einsum("ij,jk", jnp.asarray(A), on_host)


@needs_gpu
def test_the_handshake_and_lifetimes():
    """JAX makes the operands, reuses their memory and reads the result at once."""
    extent = 4096
    ones = jnp.ones((extent, extent))
    slowly = jax.jit(lambda x, value: (x @ x) * (value / extent))
    checks = []
    for value in (1.0, 2.0, 4.0, 8.0):
        x = slowly(ones, value)
        result = tensorc.einsum("ij,jk,kl", x, x, x)
        del x
        clutter = [ones * jnp.nan for _ in range(4)]
        checks.append((result == extent**2 * value**3).all())
        del result, clutter
    assert all(checks)
    result = tensorc.einsum("ij,jk,kl", ones, ones, ones)
    assert (np.asarray(result) == extent**2).all()


@needs_gpu
def test_exit_with_work_pending():
    script = """
import jax, tensorc
x = jax.numpy.ones((4096, 4096))
for _ in range(8):
    y = tensorc.einsum("ij,jk", x, x)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@needs_gpu
def test_running_out_of_memory():
    ones = jnp.ones(1 << 18)
    with pytest.raises(MemoryError):
        tensorc.einsum("i,j", ones, ones)
    assert tensorc.einsum("i,i", ones, ones) == 1 << 18


def test_a_fused_program(a):
    scaled, where = tensorc.jit(lambda x, s: (x.T * s, x.argmax(1)))(a, 0.5)
    assert scaled.devices() == where.devices() == a.devices()
    np.testing.assert_array_equal(scaled, A.T / 2, strict=True)
    np.testing.assert_array_equal(where, A.argmax(1).astype("i4"), strict=True)


@pytest.mark.parametrize("dtype", [jnp.float8_e4m3fn, jnp.float8_e5m2])
def test_eight_bit_floats(dtype):
    a = tensorc.cast(jnp.arange(6.0).reshape(2, 3), dtype)
    assert a.dtype == dtype
    np.testing.assert_array_equal(tensorc.einsum("ik,jk", a, a), [[5, 14], [14, 50]])
