import numpy as np
import pytest
import tensorc

cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
pytestmark = pytest.mark.skipif(not cupy.is_available(), reason="there is no GPU")
CHAIN = "ij,jk,kl->il"
A = np.arange(9).reshape(3, 3) % 4


def assert_same(actual, expected):
    assert isinstance(actual, cupy.ndarray)
    np.testing.assert_array_equal(actual.get(), expected, strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f2", "c16", "i1", "?"])
def test_types_and_negative_strides(dtype):
    a = A.astype(dtype)
    x = cupy.asarray(a)
    assert_same(tensorc.einsum("ij,jk", x[::-1], x.T), a[::-1] @ a.T)


def test_bfloat16():
    a = A.astype(pytest.importorskip("ml_dtypes").bfloat16)
    assert_same(tensorc.transpose(cupy.asarray(a)), a.T)


def test_scalars_empty_arrays_and_out():
    x = cupy.asarray(A)
    assert_same(tensorc.einsum(",ij,j->", 2, x, [1, 1, 1]), 2 * A.sum())
    assert_same(tensorc.tensordot(x[:, :0], x[:0], 1), 0 * A)
    assert tensorc.einsum("ij,jk", x, x, out=x) is x
    assert_same(x, A @ A)


def test_mixed_devices_and_libraries():
    x = cupy.asarray(A)
    with pytest.raises(ValueError, match="different devices"):
        tensorc.einsum("ij,jk", x, A)
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    with pytest.raises(TypeError, match="CuPy and PyTorch"):
        tensorc.einsum("ij,jk", x, torch.from_dlpack(x))


def test_running_out_of_memory():
    ones = cupy.broadcast_to(cupy.ones(1, "f4"), (1 << 20,))
    with pytest.raises(MemoryError):
        tensorc.einsum("i,j", ones, ones)
    assert tensorc.einsum("i,i", ones, ones) == 1 << 20


def test_the_current_stream():
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() {'
        "  for (long long start = clock64(); clock64() - start < 200000000;); }",
        "spin",
    )
    a, ones = cupy.zeros((64, 64), "f4"), cupy.ones((64, 64), "f4")
    tensorc.einsum(CHAIN, a, a, a)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        spin((1,), (1,), ())
        cupy.copyto(a, ones)
        assert (tensorc.einsum(CHAIN, a, a, a).get() == 4096).all()


def test_graph_capture():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        a = cupy.zeros((64, 64), "f4")
        tensorc.einsum(CHAIN, a, a, a)
        stream.begin_capture()
        result = tensorc.einsum(CHAIN, a, a, a)
        graph = stream.end_capture()
        for value in (1, 2):
            a.fill(value)
            graph.launch(stream)
            assert (result.get() == 4096 * value**3).all()


def test_memory_is_cupys():
    a, pool = cupy.ones((256, 256), "f4"), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        result = tensorc.einsum(CHAIN, a, a, a)
    assert pool.used_bytes() == result.nbytes
    assert pool.total_bytes() >= 2 * result.nbytes


def test_a_fused_program_follows_the_layout():
    x = cupy.asarray(A).T
    scaled, sums = tensorc.jit(lambda x, s: (x * s, x.sum(1)))(x, 2)
    assert scaled.strides == x.strides
    assert_same(scaled, A.T * 2)
    assert_same(sums, A.T.sum(1))
