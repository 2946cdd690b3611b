"""Moves SciPy's matrices and NumPy's arrays into each library, and back."""

import warnings

import numpy as np
import pytest
import scipy.sparse

DTYPES = ["f4", "f8", "c8", "c16"]
FORMATS = ["csr", "csc", "coo"]


class SciPy:
    on_gpu = False

    def dense(self, x):
        return np.array(x, order="K")

    def sparse(self, a):
        return a.copy()

    def numpy(self, x):
        assert isinstance(x, np.ndarray)
        return x

    def scipy(self, a):
        assert scipy.sparse.issparse(a)
        return a


class CuPy:
    on_gpu = True

    def __init__(self):
        self.cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
        if not self.cupy.is_available():
            pytest.skip("there is no GPU")
        self.matrices = pytest.importorskip("cupyx.scipy.sparse")

    def dense(self, x):
        return self.cupy.array(x, order="F" if np.isfortran(x) else "C")

    def sparse(self, a):
        # The constructors would sort, narrow or refuse what the tests mean to pass.
        made = getattr(self.matrices, f"{a.format}_matrix")(a.shape, dtype=a.dtype)
        names = ("row", "col") if a.format == "coo" else ("indptr", "indices")
        for name in ("data", *names):
            setattr(made, name, self.dense(getattr(a, name)))
        made.has_canonical_format = False
        return made

    def numpy(self, x):
        return x.get(order="A")

    def scipy(self, a):
        return a.get()


class PyTorch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch", reason="PyTorch is not installed")
        self.device, self.on_gpu = device, device == "cuda"
        if self.on_gpu and not self.torch.cuda.is_available():
            pytest.skip("there is no GPU")
        warnings.filterwarnings("ignore", "Sparse")

    def dense(self, x):
        return self.torch.from_numpy(np.array(x, order="K")).to(self.device)

    def sparse(self, a):
        indices = [np.stack(a.coords)] if a.format == "coo" else [a.indptr, a.indices]
        make = getattr(self.torch, f"sparse_{a.format}_tensor")
        arrays = map(self.dense, (*indices, a.data))
        return make(*arrays, a.shape, check_invariants=False)

    def numpy(self, x):
        assert x.device.type == self.device
        return x.cpu().numpy()

    def scipy(self, a):
        if a.layout == self.torch.sparse_coo:
            parts = self.numpy(a._values()), tuple(self.numpy(a._indices()))
            return scipy.sparse.coo_array(parts, a.shape)
        if a.layout == self.torch.sparse_csr:
            parts = a.values(), a.col_indices(), a.crow_indices()
            return scipy.sparse.csr_array(tuple(map(self.numpy, parts)), a.shape)
        parts = a.values(), a.row_indices(), a.ccol_indices()
        return scipy.sparse.csc_array(tuple(map(self.numpy, parts)), a.shape)


LIBRARIES = {
    "scipy": SciPy,
    "cupy": CuPy,
    "torch_cpu": lambda: PyTorch("cpu"),
    "torch_cuda": lambda: PyTorch("cuda"),
}
every_library = pytest.mark.parametrize("lib", LIBRARIES, indirect=True)


def numbers(shape, dtype="f8", seed=0):
    random = np.random.default_rng([seed, *np.atleast_1d(shape)])
    x = random.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * random.uniform(-1, 1, shape)
    return x.astype(dtype)


def thinned(shape, dtype="f8", seed=0):
    return numbers(shape, dtype, seed) * (numbers(shape, seed=seed + 100) > 0.3)


def stored(x, format="csr", index="i4", messy=False):
    """`x` as a SciPy matrix; if messy, backwards and with each entry in two halves."""
    a = scipy.sparse.coo_array(x).asformat(format)
    if format == "coo":
        arrays = [a.data, a.row, a.col]
        if messy:
            arrays = [np.tile(v[::-1], 2) for v in (a.data / 2, a.row, a.col)]
        a.data, a.coords = arrays[0], tuple(v.astype(index) for v in arrays[1:])
    else:
        if messy:
            lines = np.repeat(np.arange(len(a.indptr) - 1), np.diff(a.indptr))
            order = np.lexsort((-a.indices, lines)).repeat(2)
            a.data, a.indices = a.data[order] / 2, a.indices[order]
            a.indptr = 2 * a.indptr
        a.indptr, a.indices = a.indptr.astype(index), a.indices.astype(index)
    a.has_canonical_format = False
    return a


def assert_close(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    tolerance = 200 * np.finfo(expected.dtype).eps
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)
