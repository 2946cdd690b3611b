"""tensorc's functions in PyTorch's autograd, against PyTorch's own."""

import pytest
import tensorc as tc

torch = pytest.importorskip("torch")
F = torch.nn.functional
assert_close = torch.testing.assert_close


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    torch.manual_seed(0)
    return request.param


def gradients(function, xs):
    xs = [x.detach().requires_grad_() for x in xs]
    y = function(*xs)
    torch.manual_seed(1)
    cotangent = torch.randn(y.shape, dtype=y.dtype, device=y.device)
    return y, *torch.autograd.grad(y, xs, cotangent)


def compare(ours, theirs, *xs, **tolerances):
    assert_close(gradients(ours, xs), gradients(theirs, xs), **tolerances)


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("bik,bkj->bij", [(2, 70, 33), (1, 33, 65)]),
        ("iij,ik->k", [(3, 3, 2), (3, 4)]),
        ("ab,bc,cd,da->", [(2, 3), (3, 4), (4, 5), (5, 2)]),
    ],
)
def test_einsum(device, dtype, subscripts, shapes):
    compare(
        lambda *xs: tc.einsum(subscripts, *xs),
        lambda *xs: torch.einsum(subscripts, *xs),
        *(torch.randn(shape, dtype=dtype, device=device) for shape in shapes),
    )


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 5e-2)]
)
def test_a_jitted_attention(device, dtype, tolerance):
    def attention(q, k, v):
        return (q @ k.mT / 8).softmax(-1) @ v

    xs = torch.randn(3, 2, 96, 64, dtype=dtype, device=device)
    compare(tc.jit(attention), attention, *xs, rtol=tolerance, atol=tolerance)


def test_a_jitted_complex_function(device):
    def function(z, x):
        return (z * x).exp().conj() / z[:1] + z.abs().cumsum(0) + z.prod(0).sqrt()

    z = torch.randn(3, 4, dtype=torch.complex128, device=device)
    # Some formulas treat the real axis apart.
    z[1].imag = 0
    compare(tc.jit(function), function, z, z[0].real)


UNARY = """relu abs sign sqrt leaky_relu elu celu gelu gelu_tanh silu mish sigmoid
    log_sigmoid softplus tanh sinc asin i1e nan_to_num"""
BINARY = """maximum minimum fmax fmin clamp_min clamp_max pow copysign logaddexp atan2
    xlogy"""
POINTS = [-100.0, -2, -1, -0.5, 0, 0.5, 1, 2, 100]
THEIRS = {
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "log_sigmoid": F.logsigmoid,
}


def find(name):
    modules = F, torch, torch.special
    return THEIRS.get(name) or next(
        getattr(m, name) for m in modules if hasattr(m, name)
    )


@pytest.mark.parametrize("name", UNARY.split())
def test_special_points_of_one_operand(device, name):
    x = torch.tensor(POINTS, device=device)
    compare(getattr(tc, name), find(name), x, equal_nan=True)


@pytest.mark.parametrize("name", BINARY.split())
def test_special_points_of_two_operands(device, name):
    points = torch.tensor(POINTS[1:-1], dtype=torch.float64, device=device)
    xs = torch.cartesian_prod(points, points).T
    compare(getattr(tc, name), find(name), *xs, equal_nan=True)


def test_clamp_and_where(device):
    points = torch.tensor([0.0, 1, 2], device=device)
    compare(tc.clamp, torch.clamp, *torch.cartesian_prod(points, points, points).T)
    compare(
        lambda x: tc.where(x > 1, x, 0).sqrt(),
        lambda x: torch.where(x > 1, x, 0).sqrt(),
        points,
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda x: tc.max(x, 1), lambda x: x.amax(1)),
        (lambda x: tc.prod(x, 1), lambda x: x.prod(1)),
        (lambda x: tc.var(x, 0), lambda x: x.var(0)),
        (lambda x: tc.layer_norm(x, 3, x[0]), lambda x: F.layer_norm(x, [3], x[0])),
        (lambda x: tc.pow(x, 3), lambda x: x**3),
        (tc.transpose, torch.t),
    ],
)
def test_rows_with_ties_and_zeros(device, ours, theirs):
    rows = [[2.0, 1, 2], [0, 3, 4], [0, 0, -1]]
    compare(ours, theirs, torch.tensor(rows, dtype=torch.float64, device=device))


def test_second_derivatives(device):
    @tc.jit
    def function(x, w):
        return tc.einsum("ij,jk", x, w).sin(), x.prod(1), x.abs().argmax()

    x, w = torch.randn(2, 2, 2, dtype=torch.complex128, device=device)
    inputs = x.clone().requires_grad_(), w.clone().requires_grad_()
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


def test_only_what_requires_grad_gets_one(device):
    weight = torch.nn.Parameter(torch.ones(2, 3, device=device))
    x = torch.ones(3, device=device)
    options = {"optimize": ("greedy", 100), "precision": "tf32"}
    tc.einsum("ij,j,", weight, x, 2, **options).sum().backward()
    assert_close(weight.grad, torch.full_like(weight, 2))
    assert x.grad is None
    assert not tc.gt(weight, 0).requires_grad
    with torch.no_grad():
        assert not tc.exp(weight).requires_grad


def test_a_changed_operand_is_noticed(device):
    x = torch.ones(3, device=device)
    y = tc.mul(x.clone().requires_grad_(), x)
    x += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_grad_takes_tensors(device):
    x = torch.randn(5, device=device, requires_grad=True)
    slope = tc.grad(lambda x: x.sin().sum())(x)
    assert_close(slope, x.cos())
    assert_close(torch.autograd.grad(slope.sum(), x)[0], -x.sin())
