"""What release 0.1 wrote and took, in Released/, still gives the right results.

The C and C++ clients there are built against the installed package, by
test/Install/check-install.
"""

import platform
import runpy
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import scipy.io
import scipy.sparse

RELEASED = Path(__file__).parent / "Released"


def whole(dtype, *shape):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-2, 3, shape).astype(dtype)


# Each of these gives the operands of the program of its name, and its results.


def maps():
    a, b = whole("f2", 136, 72), whole("f2", 72, 88)
    return [a, b], [a @ b]


def fp8():
    a, b = whole("f4", 6, 16), whole("f4", 5, 16)
    a8, b8 = a.astype(ml_dtypes.float8_e4m3fn), b.astype(ml_dtypes.float8_e5m2)
    return [a8, b8], [a @ b.T, a8.T]


def dynamic():
    a, b, v = whole("f4", 37, 5), whole("f4", 5, 19), whole("f4", 19)
    return [a, b, v], [a @ b @ v]


def slices():
    a, b, c = whole("i4", 23, 9), whole("i4", 9, 37), whole("i4", 37, 5)
    return [a, b, c], [a @ b @ c]


def sparse():
    a, x = whole("f8", 4, 4), whole("f8", 4, 3)
    results = [-a.T @ x, a @ a, a * (x @ x.T), a.T.astype("f4"), x]
    return [scipy.sparse.coo_array(a), x], results


def call():
    x, ids = np.arange(5, 10, dtype="f4"), whole("i4", 8) + 2
    return [x, ids], [x[ids]]


def ops():
    x = whole("f4", 4, 6)
    y = 3 * x + np.arange(6, dtype="f4")
    views = [x[1:3, 5::-2].T, np.array(x.size)]
    return [x, 3], [y, x.cumsum(1).max(1), *views, x * y, y.cumsum(1)]


def spell(operand, stem):
    if isinstance(operand, int):
        return str(operand)
    if scipy.sparse.issparse(operand):
        scipy.io.mmwrite(f"{stem}.mtx", operand)
        return f"{stem}.mtx"
    np.save(f"{stem}.npy", operand)
    return f"{stem}.npy"


def check(case, suffix, target, folder):
    operands, results = case()
    outputs = [folder / f"result{n}.npy" for n in range(len(results))]
    command = ["tensorc", "run", RELEASED / f"{case.__name__}{suffix}"]
    command += [spell(operand, folder / str(n)) for n, operand in enumerate(operands)]
    command += [word for output in outputs for word in ("-o", output)]
    done = subprocess.run(
        [*command, "--target", target], capture_output=True, text=True
    )
    if target == "cuda" and "no GPU" in done.stderr:
        pytest.skip("there is no GPU")
    assert done.returncode == 0, done.stderr
    for output, expected in zip(outputs, results, strict=True):
        actual = np.load(output)
        if actual.dtype.kind == "V":
            actual = actual.view(expected.dtype)
        np.testing.assert_array_equal(actual, expected, strict=True)


MODULES = [maps, fp8, dynamic, slices, sparse, call]


@pytest.mark.parametrize("target", ["cpu", "cuda"])
@pytest.mark.parametrize("case", MODULES)
def test_module(case, target, tmp_path):
    if target == "cpu" and platform.machine() != "x86_64":
        pytest.skip("the module's host code is for x86-64")
    check(case, ".tcm", target, tmp_path)


@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize("case", [*MODULES, ops])
def test_program(case, target, tmp_path):
    check(case, ".mlir", target, tmp_path)


def test_python_client():
    runpy.run_path(RELEASED / "client.py")
