"""Small kernels with known results, and how to run them on each target.

The files of kernel_cases/ are valid under Triton too, once they are ported.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "benchmarks"))
from triton_port import load, load_under_triton  # noqa: E402, F401

CASE_FILES = sorted(Path(__file__).with_name("kernel_cases").glob("*.py"))
TARGETS = ["cpu", "sim", "cuda"]


class Case(NamedTuple):
    kernel: Any
    expected: np.ndarray
    # Those after the first, which is the result and starts as zeros.
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    grid: tuple[int, ...]
    tolerance: float
    # Why a recent Triton gives something else, if it does.
    difference: str | None

    def run(self, target: str, /, **options: Any) -> np.ndarray:
        out = place(np.zeros(self.expected.shape, self.expected.dtype), target)
        arguments = (place(it, target) for it in self.arguments)
        self.kernel[self.grid](out, *arguments, **self.keywords, **options)
        return fetch(out)

    def check(self, actual: np.ndarray, expected: np.ndarray) -> None:
        if self.tolerance:
            bounds = {"rtol": self.tolerance, "atol": self.tolerance}
            np.testing.assert_allclose(actual, expected, **bounds)
        else:
            np.testing.assert_array_equal(actual, expected)


class Cases(dict[str, Case]):
    def __call__(
        self,
        expected,
        *arguments,
        id="",
        grid=(1,),
        tolerance=0,
        difference=None,
        **rest,
    ):
        """A decorator that adds a launch of a kernel."""

        def add(kernel):
            name, result = f"{kernel.__name__} {id}".strip(), np.asarray(expected)
            assert name not in self
            self[name] = Case(
                kernel, result, arguments, rest, grid, tolerance, difference
            )
            return kernel

        return add


def integers(low, high, *shape, dtype="i4"):
    random = np.random.default_rng([low + 2**31, high, *shape])
    return random.integers(low, high, shape).astype(dtype)


def gpu_torch():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch


def place(value, target):
    """A copy of an array where the target reads it. Anything else stays as it is."""
    if callable(getattr(value, "placed", None)):
        return value.placed(place(value.array, target))
    if not isinstance(value, np.ndarray):
        return value
    if target != "cuda":
        return value.copy()
    torch = gpu_torch()
    bits = torch.from_numpy(value.copy().view("u1")).cuda()
    return bits.view(getattr(torch, value.dtype.name))


def fetch(array):
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()
