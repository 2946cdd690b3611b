"""Every named op and reduction against PyTorch, many to a program.

The expected values come from PyTorch's CPU kernels on either device, since it
compiles many of its CUDA kernels on their first use.
"""

import inspect
import math
import re

import pytest
import tensorc
from tensorc._ops import NAMED_OPS

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
F = torch.nn.functional
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=needs_gpu)]
)

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")

HALVES = torch.float16, torch.bfloat16
INEXACT = *HALVES, torch.float32, torch.float64, torch.complex64, torch.complex128
DTYPES = torch.bool, torch.uint8, torch.int8, torch.int32, torch.int64, *INEXACT
# Relative and absolute, by the bits of a real number.
TOLERANCES = {16: (8e-3, 1e-5), 32: (2e-5, 1e-6), 64: (1e-12, 1e-14)}
DIVISIONS = "floor_divide", "trunc_divide", "remainder", "fmod"
# The ops whose results have the sign of PyTorch's even when they are zero.
KEEP_ZEROS = "add", "sub", "mul", "div", "neg", "abs", "ceil", "round", "copysign"
# PyTorch has only some of the digits of these, and not their limits at infinity.
ROUGH = [
    name
    for name in NAMED_OPS
    if re.search("airy|bessel|igamma|polynomial|^i[01]", name)
]


def gelu(x):
    """PyTorch's own cancels in the negative tail."""
    wide = x.real.double()
    return (wide * torch.erfc(-wide / math.sqrt(2)) / 2).to(F.gelu(x).dtype)


REFERENCES = {
    "gelu": gelu,
    "trunc_divide": lambda x, y: torch.div(x, y, rounding_mode="trunc"),
    "frexp_mantissa": lambda x: torch.frexp(x).mantissa,
    "frexp_exponent": lambda x: torch.frexp(x).exponent,
    "xlog1py": torch.special.xlog1py,
    "log_sigmoid": F.logsigmoid,
    "prelu": lambda x, weight: F.prelu(x[None], weight)[0],
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "gelu_and_mul": lambda x, y: gelu(x) * y,
    "silu_and_mul": lambda x, y: F.silu(x) * y,
}
PARAMETERS = {
    "add": {"alpha": 2},
    "rsub": {"alpha": 3},
    "addcmul": {"value": 2},
    "isclose": {"atol": 0.5, "equal_nan": True},
    "masked_fill": {"value": 1},
    "nan_to_num": {"neginf": -5.0},
    "leaky_relu": {"negative_slope": 0.25},
    "elu": {"alpha": 0.5},
    "celu": {"alpha": 2.0},
    "softplus": {"beta": 2.0},
    "threshold": {"threshold": 1, "value": 5},
}


def special_values(dtype):
    if dtype == torch.bool:
        return torch.tensor([False, True])
    if dtype.is_complex:
        # Which part of a result is infinite or NaN differs among PyTorch's kernels.
        parts = torch.tensor([-2.5, -0.75, 0, 0.5, 3], dtype=dtype.to_real())
        numbers = torch.complex(*torch.cartesian_prod(parts, parts).T)
        return numbers[numbers != 0]
    if not dtype.is_floating_point:
        info = torch.iinfo(dtype)
        return torch.tensor([0, 1, 2, 3, 7, 40, -1, -2, -7, info.min, info.max]).to(
            dtype
        )
    positive = [0, 2**-12, 0.3, 0.5, 1, 1.5, 2.5, 3, 7.25, 30, 1000, math.inf]
    values = torch.tensor(positive, dtype=dtype)
    return torch.cat([values, -values, torch.tensor([math.nan], dtype=dtype)])


def operands_for(name, x, y, z, divisor, mask):
    """Works on tensors and on traced values."""
    if name in DIVISIONS:
        return x, divisor
    chosen = {"where": (mask, x, y), "masked_fill": (x, mask)}.get(name)
    parameters = inspect.signature(NAMED_OPS[name]).parameters.values()
    return chosen or (x, y, z)[: sum(p.kind == p.POSITIONAL_ONLY for p in parameters)]


def make_inputs(dtype):
    values = special_values(dtype)
    x, y = values.repeat_interleave(len(values)), values.repeat(len(values))
    divisor = y
    if dtype not in INEXACT:
        # These divisions make PyTorch raise an error or trap.
        divisor = torch.where((y == 0) | (y == -1), torch.ones_like(y), y)
    return x, y, (x.roll(7)), divisor, torch.arange(len(x)) % 3 == 0


def expect(function, *operands, rounds_once=True, **options):
    """PyTorch's result, or None if it has no such kernel."""
    try:
        result = function(*operands, **options)
    except (RuntimeError, NotImplementedError, TypeError):
        return None
    if result is None or result.dtype == torch.complex32:
        return None
    if rounds_once and any(x.dtype in HALVES for x in operands):
        wide = (x.float() if x.dtype in HALVES else x for x in operands)
        result = function(*wide, **options).to(result.dtype)
    return result


def difference(actual, expected, operands=(), signed_zeros=False):
    """A description of the first few, or None."""
    actual, expected = actual.cpu(), expected.resolve_conj()
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype} {actual.shape}, not {expected.dtype} {expected.shape}"
    same = actual == expected
    if expected.dtype in INEXACT:
        rtol, atol = TOLERANCES[torch.finfo(expected.dtype).bits]
        same = torch.isclose(actual, expected, rtol, atol, equal_nan=True)
    if signed_zeros and expected.is_floating_point():
        same &= (expected != 0) | (actual.signbit() == expected.signbit())
    wrong = (~same).flatten().nonzero().flatten()
    cases = [
        f"{[x[i].item() for x in operands] or int(i)} gives "
        f"{actual.flatten()[i].item()}, not {expected.flatten()[i].item()}"
        for i in wrong[:3]
    ]
    return f"{len(wrong)} wrong: {'; '.join(cases)}" if cases else None


def check(cases, inputs, device):
    """Each case is a function of the inputs, and the arguments of `difference`."""
    cases = {name: case for name, case in cases.items() if case[1] is not None}
    traced, faults = [], {}

    @tensorc.jit
    def program(*values):
        results = []
        for name, (function, *_) in cases.items():
            try:
                results.append(function(*values))
                traced.append(name)
            except (TypeError, ValueError) as error:
                faults[name] = error
        return [*results, values[0]]

    results = program(*(x.to(device) for x in inputs))
    for name, actual in zip(traced, results[:-1], strict=True):
        faults[name] = difference(actual, *cases[name][1:])
    report = [f"{name}: {fault}" for name, fault in faults.items() if fault]
    assert not report, "\n".join(report)


def check_beside_functional(programs, inputs, device):
    """Each program takes tensorc or torch.nn.functional, and then the inputs."""
    cases = {
        name: (
            lambda *xs, run=run: run(tensorc, *xs),
            expect(lambda *xs, run=run: run(F, *xs), *inputs),
        )
        for name, run in programs.items()
    }
    check(cases, inputs, device)


def reference_for(name):
    modules = (module for module in (torch, F, torch.special) if hasattr(module, name))
    return REFERENCES.get(name) or getattr(next(modules), name)


def op_case(name, inputs):
    options = PARAMETERS.get(name, {})
    operands = operands_for(name, *inputs)
    rounds_once = name not in ("nextafter", "nan_to_num")
    return (
        lambda *xs: getattr(tensorc, name)(*operands_for(name, *xs), **options),
        expect(reference_for(name), *operands, rounds_once=rounds_once, **options),
        operands,
        name in KEEP_ZEROS,
    )


@on_each_device
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("share", range(4))
def test_named_ops(share, dtype, device):
    inputs = make_inputs(dtype)
    names = [name for name in NAMED_OPS if name not in ROUGH][share::4]
    check({name: op_case(name, inputs) for name in names}, inputs, device)


@on_each_device
def test_special_functions_follow_the_same_conventions(device):
    values = torch.tensor([-2.5, -1, -0.5, 0, 0.3, 1, 2, 3.5, 9], dtype=torch.float64)
    x, y = torch.cartesian_prod(values, values).T
    for name in ROUGH:
        operands = operands_for(name, x, y, None, None, None)
        actual = getattr(tensorc, name)(*(each.to(device) for each in operands))
        expected = reference_for(name)(*operands)
        close = torch.isclose(actual.cpu(), expected, 1e-5, 1e-9, equal_nan=True)
        assert close.all(), f"{name} of {x[~close]} and {y[~close]}"


@on_each_device
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_promotion_and_casts(dtype, device):
    tensors = [torch.tensor([0, 1, 3, 100]).to(each) for each in (dtype, *DTYPES)]
    inputs = [*tensors, torch.tensor(2), torch.tensor(0.5, dtype=torch.float64)]
    x, cases = inputs[0], {}
    for i, y in enumerate(inputs[1:], 1):
        cases[f"times {y.ndim}-d {y.dtype}"] = lambda *xs, i=i: xs[0] * xs[i], x * y
    for n in (True, 2, 0.5, *([] if dtype in HALVES else [2j])):
        cases[f"plus {n}"] = lambda x, *_, n=n: x + n, x + n
    for to in DTYPES:
        real = x.real if dtype.is_complex else x
        cases[f"to {to}"] = lambda x, *_, to=to: x.to(to), real.to(to)
    check(cases, inputs, device)


def reduction_cases(x, axis):
    axes = tuple(range(x.ndim)) if axis is None else (axis,)
    references = {
        "sum": lambda x: x.sum(axes),
        "prod": lambda x: x.prod() if axis is None else x.prod(axis),
        "min": lambda x: x.amin(axes),
        "max": lambda x: x.amax(axes),
        "argmin": lambda x: x.argmin(axis),
        "argmax": lambda x: x.argmax(axis),
        # PyTorch gives uint8 for uint8.
        "any": lambda x: x.any(axes).bool(),
        "all": lambda x: x.all(axes).bool(),
        "mean": lambda x: x.mean(axes),
        "var": lambda x: x.var(axes),
        "logsumexp": lambda x: None if x.is_complex() else x.logsumexp(axes),
    }
    if axis is not None:
        references["cumsum"] = lambda x: x.cumsum(axis)
        references["softmax"] = lambda x: x.softmax(axis)
    return {
        name: (lambda x, name=name: getattr(x, name)(axis), expect(reference, x))
        for name, reference in references.items()
    }


@on_each_device
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("axis", [0, 1, None])
def test_reductions(axis, dtype, device):
    choices = torch.tensor([1, -1, 2, 1, 0.5, 1, -0.5], dtype=torch.float64)
    generator = torch.Generator().manual_seed(1)
    x = choices[torch.randint(len(choices), (9, 70), generator=generator)]
    if dtype.is_complex:
        x = x * 1j ** (x.flip(0) > 0).long()
    elif not dtype.is_floating_point:
        x = x.long()
    elif axis is not None:
        x[1, 5], x[1, 9], x[2, 3], x[3, 4] = math.nan, math.nan, math.inf, -math.inf
    x = x.to(dtype)
    check(reduction_cases(x, axis), [x], device)


@on_each_device
@pytest.mark.parametrize("dtype", INEXACT[:4], ids=str)
def test_norms(dtype, device):
    generator = torch.Generator().manual_seed(1)
    shapes = (5, 3, 40), (3, 40), (3, 40)
    inputs = [torch.randn(shape, generator=generator).to(dtype) for shape in shapes]
    programs = {
        "layer_norm": lambda m, x, w, b: m.layer_norm(x, (3, 40), w, b),
        "bare layer_norm": lambda m, x, w, b: m.layer_norm(x, (40,), eps=0.5),
        "rms_norm": lambda m, x, w, b: m.rms_norm(x, (3, 40), w, 0.25),
        "bare rms_norm": lambda m, x, w, b: m.rms_norm(x, (40,)),
    }
    check_beside_functional(programs, inputs, device)


@on_each_device
def test_layout_scalars_and_in_place(device):
    x = torch.arange(120.0, device=device).reshape(2, 3, 4, 5)
    x = x.contiguous(memory_format=torch.channels_last)
    result = tensorc.mul(x, 0.5)
    assert result.stride() == x.stride()
    torch.testing.assert_close(result, x * 0.5)
    expected = x + result
    assert tensorc.add(x, result, out=x) is x
    torch.testing.assert_close(x, expected)


@on_each_device
@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2"])
def test_eight_bit_floats(name, device):
    dtype = getattr(torch, name)
    # Before 2.12, PyTorch does not saturate.
    x = torch.linspace(-448, 448, 3584).reshape(56, 64)
    narrow = tensorc.cast(x.to(device), dtype)
    assert torch.equal(narrow.cpu().view(torch.uint8), x.to(dtype).view(torch.uint8))
    wide = narrow.double()
    product = tensorc.einsum("mk,nk->mn", narrow, narrow)
    torch.testing.assert_close(product, (wide @ wide.T).float(), rtol=2e-3, atol=1)


@on_each_device
@pytest.mark.parametrize("dtype", INEXACT[:4], ids=str)
@pytest.mark.parametrize("how", ["none", "mean", "sum"])
def test_losses_and_glu(how, dtype, device):
    generator = torch.Generator().manual_seed(1)
    inputs = [torch.rand(5, 40, generator=generator).to(dtype) for _ in range(3)]
    programs = {
        "glu": lambda m, x, y, w: m.glu(x),
        "mse": lambda m, x, y, w: m.mse_loss(x, y, reduction=how),
        "bce": lambda m, x, y, w: m.binary_cross_entropy(x, y, w, reduction=how),
        "logits": lambda m, x, y, w: m.binary_cross_entropy_with_logits(
            x, y, w, reduction=how, pos_weight=w[0]
        ),
    }
    check_beside_functional(programs, inputs, device)
