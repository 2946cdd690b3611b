import subprocess
import sys

import numpy as np
import pytest
import tensorc

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
assert_close = torch.testing.assert_close
CHAIN = "ij,jk,kl->il"


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def a(request):
    return torch.arange(9.0, device=request.param).reshape(3, 3)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "complex64", "int32", "bool"])
def test_types(a, dtype):
    dtype = getattr(torch, dtype)
    x = (a % 3).to(dtype)
    expected = ((a % 3) @ (a % 3).T).to(dtype)
    assert_close(tensorc.einsum("ij,jk", x, x.T), expected)
    assert_close(tensorc.einsum("ij,kj", a % 3, a % 3, dtype=dtype), expected)


def test_views_scalars_and_empty_tensors(a):
    assert_close(tensorc.einsum("ij->", a[1:, 1:]), a[1:, 1:].sum())
    assert_close(tensorc.einsum(",ij,j", 2, a, [1, 1, 1]), 2 * a.sum(1).double())
    assert_close(tensorc.tensordot(a[:, :0], a[:0], 1), torch.zeros_like(a))
    assert_close(tensorc.transpose(a), a.T)


def test_conjugate_and_negative_bits(a):
    z = a + 1j * a.T
    assert_close(tensorc.einsum("ij,jk", z.conj(), z), z.conj() @ z)
    assert_close(tensorc.einsum("ij", z.conj().imag), -a.T)
    out = torch.zeros_like(z).conj()
    assert_close(tensorc.einsum("ij", z, out=out), z)


def test_subclasses(a):
    class Subclass(torch.Tensor):
        pass

    assert_close(tensorc.einsum("ij,jk", a.as_subclass(Subclass), a), a @ a)


def test_without_the_c_exchange_api(a):
    script = f"""if True:
        import tensorc, torch
        torch.Tensor.__dlpack_c_exchange_api__ = None
        a = torch.ones(4, 4, device="{a.device}")
        assert (tensorc.einsum("{CHAIN}", a, a, a) == 16).all()
    """
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_out_is_refused_where_gradients_are_recorded(a):
    weight = torch.nn.Parameter(a)
    with torch.no_grad():
        assert_close(tensorc.einsum("ij,jk", weight, a), a @ a)
    with pytest.raises(RuntimeError, match="requires grad"):
        tensorc.einsum("ij,jk", weight, a, out=a)
    with pytest.raises(RuntimeError, match="requires grad"):
        tensorc.einsum("ij,jk", a, a, out=weight)


def test_autograd_notices_a_write_to_out(a):
    loss = (a.clone().requires_grad_() * a).sum()
    expected = a @ a
    assert_close(tensorc.einsum("ij,jk", a, a, out=a), expected)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_mode(a):
    with torch.inference_mode():
        assert_close(tensorc.einsum("ba", a, out=torch.empty_like(a)), a.T)
        assert tensorc.einsum("ba", a).is_inference()
    assert not tensorc.einsum("ba", a).is_inference()


def test_a_result_owns_its_storage(a):
    assert tensorc.einsum("ij", a).untyped_storage().resizable()


def test_tensors_that_cannot_be_read(a):
    for tensor in (a.to("meta"), a.to(torch.float8_e5m2fnuz)):
        with pytest.raises(TypeError, match="strided|float8"):
            tensorc.einsum("ij", tensor)


def test_running_out_of_memory(a):
    ones = a.new_ones(1).expand(1 << 20 if a.is_cuda else 1 << 23)
    with pytest.raises(MemoryError):
        tensorc.einsum("i,j", ones, ones)
    assert_close(tensorc.einsum("ij,jk", a, a), a @ a)


def test_numpy_operands_join_host_tensors():
    a = torch.arange(4.0).reshape(2, 2)
    assert_close(tensorc.einsum("ij,jk", a, a.numpy()[::-1]), a @ a.flip(0))


@needs_gpu
def test_no_room_for_scratch_memory():
    tall = torch.ones(1, device="cuda").expand(1 << 19, 2)
    out = torch.full((2, 2), 7.0, device="cuda")
    with pytest.raises(MemoryError):
        path = [(0, 1), (0, 2), (0, 1)]
        # Under the default limit, the einsum would run in slices.
        options = {"optimize": path, "memory_limit": 1 << 60}
        tensorc.einsum("ia,ja,jb,ic->bc", *[tall] * 4, out=out, **options)
    assert (out == 7).all()


@needs_gpu
def test_mixed_devices():
    a = torch.ones(2, 2, device="cuda")
    for other in (a.cpu(), np.ones((2, 2))):
        with pytest.raises(ValueError, match="operand 0 on cuda:0, operand 1 on host"):
            tensorc.einsum("ij,jk", a, other)
    with pytest.raises(ValueError, match="out on host"):
        tensorc.einsum("ij", a, out=a.cpu())
    with pytest.raises(ValueError, match="cpu|host"):
        tensorc.einsum("ij", a, target="cpu")


@needs_gpu
def test_host_operands_on_the_gpu():
    a = np.ones((64, 64), "f4")
    assert (tensorc.einsum(CHAIN, a, a, a, target="cuda") == 4096).all()


@needs_gpu
def test_the_current_stream():
    a = torch.zeros(64, 64, device="cuda")
    tensorc.einsum(CHAIN, a, a, a)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        a.fill_(1)
        assert (tensorc.einsum(CHAIN, a, a, a).cpu() == 4096).all()


@needs_gpu
@pytest.mark.parametrize("warm", [True, False])
def test_graph_capture(warm):
    extent = 48 if warm else 40
    a = torch.zeros(extent, extent, device="cuda")
    if warm:
        tensorc.einsum("," + CHAIN, 2.0, a, a, a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = tensorc.einsum("," + CHAIN, 2.0, a, a, a)
    for value in (1, 2):
        a.fill_(value)
        graph.replay()
        assert (result == 2 * extent**2 * value**3).all()


@needs_gpu
def test_scratch_memory_is_pytorchs():
    a = torch.ones(256, 256, device="cuda")
    out = torch.empty_like(a)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    tensorc.einsum(CHAIN, a, a, a, out=out)
    assert torch.cuda.max_memory_allocated() >= before + a.nbytes
    assert torch.cuda.memory_allocated() == before
