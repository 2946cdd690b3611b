"""The block language against NumPy, on every target."""

import runpy

import numpy as np
import pytest
import scipy.special
from kernel_support import CASE_FILES, ROOT, TARGETS, fetch, integers, load, place
from ml_dtypes import bfloat16

CASES = {name: it for path in CASE_FILES for name, it in load(path).case.items()}
EXAMPLES = ROOT / "examples/kernels"
every_target = pytest.mark.parametrize("target", TARGETS)


@every_target
@pytest.mark.parametrize("name", CASES)
def test_case(name, target):
    case = CASES[name]
    case.check(case.run(target, target=target), case.expected)


def normal(dtype, *shapes):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(dtype) for shape in shapes]


def check_example(name, target, operands, expected, tolerance, **options):
    out = place(np.zeros(expected.shape, expected.dtype), target)
    function = getattr(load(EXAMPLES / f"{name}.py"), name)
    function(*(place(it, target) for it in operands), out, target=target, **options)
    np.testing.assert_allclose(fetch(out), expected, rtol=tolerance, atol=tolerance)


@every_target
@pytest.mark.parametrize("size", [1, 1000, 2048])
def test_vector_add(target, size):
    x, y = normal("f4", size, size)
    check_example("vector_add", target, (x, y), x + y, 0)


@every_target
@pytest.mark.parametrize("dtype, width", [("f4", 77), ("f2", 256)])
def test_softmax(target, dtype, width):
    (x,) = normal(dtype, (3, width))
    expected = scipy.special.softmax(x.astype("f4"), 1)
    check_example("softmax", target, (x,), expected, 1e-6)


@every_target
@pytest.mark.parametrize("has_bias", [False, True])
def test_layer_norm(target, has_bias):
    x, weight, bias = normal("f4", (3, 200), 200, 200)
    standard = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5)
    operands = x, weight, bias if has_bias else None
    expected = standard * weight + bias * has_bias
    check_example("layer_norm", target, operands, expected, 1e-5)


@every_target
@pytest.mark.parametrize(
    "dtype, m, n, k", [("f2", 300, 45, 70), (bfloat16, 48, 64, 160)]
)
@pytest.mark.parametrize("name", ["matmul", "matmul_descriptors"])
def test_matmul(name, target, dtype, m, n, k):
    a, b = normal(dtype, (m, k), (k, n))
    expected = a.astype("f4") @ b.astype("f4")
    check_example(name, target, (a, b), expected, 1e-4, block=(32, 32, 32))


@every_target
@pytest.mark.parametrize("length", [70, 192])
def test_flash_attention(target, length):
    q, k, v = normal("f2", *[(2, length, 16)] * 3)
    weights = np.tril(np.exp(q.astype("f4") @ k.mT / 4))
    expected = weights @ v / weights.sum(2)[..., None]
    check_example("flash_attention", target, (q, k, v), expected, 2e-3)


@every_target
def test_scatter_add(target):
    x, index = integers(-9, 9, 21, 130, dtype="f4"), integers(0, 5, 21)
    expected = np.eye(5, dtype="f4")[index].T @ x
    check_example("scatter_add", target, (x, index), expected, 0)


@every_target
def test_histogram(target):
    x = integers(0, 32, 2500)
    check_example("histogram", target, (x,), np.bincount(x).astype("i4"), 0)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda it: it.stem)
def test_an_example_runs_as_a_script(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert "with NumPy" in capsys.readouterr().out
