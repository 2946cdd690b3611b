"""SciPy's, CuPy's and PyTorch's sparse matrices, each with its dense arrays."""

import functools
import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._dtypes import LONG_NAMES, parse_dtype
from .._libraries import Library, unify

# The numbers of tensorc::sparse::Format and Order.
FORMATS = ("csr", "csc", "coo")
CSR, CSC, COO = range(3)
ANY_ORDER, BY_ROWS, BY_COLUMNS = range(3)

_ALIGNMENT = 256
_INDEX_NAMES = {
    "csr": ("indptr", "indices"),
    "csc": ("indices", "indptr"),
    "coo": ("row", "col"),
}

# The address and the length of each of two vectors, and the current stream.
Vectors: TypeAlias = tuple[int, int, int, int, int]

name_of = functools.cache(parse_dtype)


class Parts(NamedTuple):
    format: int
    shape: tuple[int, ...]
    # CSR has offsets for the rows, and CSC for the columns.
    rows: Any
    columns: Any
    values: Any


def natural_order(format: int) -> int:
    return BY_COLUMNS if format == CSC else BY_ROWS


class Family(ABC):
    """`gpu` is an ordinal, or None for the host. A dtype goes by tensorc's name."""

    # For the extension, in place of DLPack: the address of a GPU's contiguous array,
    # its dtype, its shape, whether it is row-major, and the GPU.
    describe: Callable[[Any], tuple[int, str, tuple[int, ...], bool, int]] | None = None

    def __init__(self, array_type: Any, example: Any) -> None:
        self.array_type = array_type
        self.library: Library = unify((example,), ())[0]

    @abstractmethod
    def split(self, a: Any) -> Parts: ...

    @abstractmethod
    def join(self, parts: Parts, order: int, like: type) -> Any: ...

    @abstractmethod
    def overwrite(self, a: Any, parts: Parts, order: int) -> None: ...

    @abstractmethod
    def stamp(self, a: Any) -> object:
        """What changes when the library changes the indices of a GPU's matrix.

        It is unique only while the matrix's parts are alive.
        """

    @abstractmethod
    def dtype(self, name: str) -> Any: ...

    @abstractmethod
    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any: ...

    @abstractmethod
    def positions(self, count: int, gpu: int | None) -> Any:
        """0, 1, 2 and so on, as f64."""

    @abstractmethod
    def expand(self, offsets: Any, entries: int) -> Any:
        """For each entry, the row or the column that the offsets put it in."""

    @abstractmethod
    def is_row_major(self, array: Any) -> bool: ...

    @abstractmethod
    def address(self, array: Any) -> int: ...

    @abstractmethod
    def _copy(self, array: Any, dtype: Any) -> Any: ...

    def is_contiguous(self, array: Any) -> bool:
        return self.is_row_major(array) or (
            array.ndim == 2 and self.is_row_major(array.T)
        )

    def locate(self, x: Any, y: Any, dtype: Any, gpu: int | None) -> Vectors | None:
        """A short cut for contiguous vectors of the library's `dtype` on `gpu`."""
        return None

    def cast(self, array: Any, dtype: str) -> Any:
        """A contiguous array; `array` itself if it will do."""
        wanted = self.dtype(dtype)
        if array.dtype == wanted and self.is_contiguous(array):
            return array
        return self._copy(array, wanted)

    def allocate(self, size: int, gpu: int | None) -> tuple[Any, int]:
        """For the extension: an aligned array of bytes, and its address."""
        if gpu is not None:
            array = self.empty((size,), "u8", gpu)
            return array, self.address(array)
        array = self.empty((size + _ALIGNMENT,), "u8", gpu)
        skipped = -self.address(array) % _ALIGNMENT
        return array[skipped : skipped + size], self.address(array) + skipped


class _SciPy(Family):
    def __init__(self, arrays: Any = np, matrices: str = "scipy.sparse") -> None:
        super().__init__(arrays.ndarray, arrays.empty(0))
        self.arrays = arrays
        self.matrices = importlib.import_module(matrices)

    def split(self, a: Any) -> Parts:
        if a.format == "coo":
            return Parts(COO, a.shape, a.row, a.col, a.data)
        if a.format == "csc":
            return Parts(CSC, a.shape, a.indices, a.indptr, a.data)
        a = a.tocsr()
        return Parts(CSR, a.shape, a.indptr, a.indices, a.data)

    def join(self, parts: Parts, order: int, like: type) -> Any:
        suffix = "array" if like.__name__.endswith("_array") else "matrix"
        make = getattr(self.matrices, f"{FORMATS[parts.format]}_{suffix}")
        a = self._construct(make, parts)
        if order == natural_order(parts.format):
            a.has_canonical_format = True
        return a

    def _construct(self, make: Any, parts: Parts) -> Any:
        format, shape, rows, columns, values = parts
        indices = [(columns, rows), (rows, columns), [(rows, columns)]][format]
        return make((values, *indices), shape=shape)

    def overwrite(self, a: Any, parts: Parts, order: int) -> None:
        names = *_INDEX_NAMES[a.format], "data"
        for name, new in zip(names, parts[2:], strict=True):
            old = getattr(a, name)
            if old.shape == new.shape:
                old[...] = new
            else:
                setattr(a, name, new)
        a.has_canonical_format = order == natural_order(parts.format)
        if parts.format != COO:
            a.has_sorted_indices = True

    def stamp(self, a: Any) -> object:
        if a.format == "coo":
            return id(a.row), id(a.col), id(a.data), a.shape, a.has_canonical_format
        if a.format in _INDEX_NAMES:
            return id(a.indptr), id(a.indices), id(a.data), a.shape
        return object()

    def dtype(self, name: str) -> Any:
        return _numpy_dtype(name)

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return np.empty(shape, self.dtype(dtype))

    def positions(self, count: int, gpu: int | None) -> Any:
        return np.arange(count, dtype=float)

    def expand(self, offsets: Any, entries: int) -> Any:
        positions = self.positions(entries, self.library.gpu_of(offsets))
        return offsets[1:].searchsorted(positions, "right").astype(offsets.dtype)

    def is_row_major(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def _copy(self, array: Any, dtype: Any) -> Any:
        return array.astype(dtype, order="F" if array.flags.f_contiguous else "C")


class _CuPy(_SciPy):
    def __init__(self) -> None:
        # This loads the cuSPARSE that CuPy came with, for tensorc to find.
        importlib.import_module("cupyx.cusparse")
        super().__init__(sys.modules["cupy"], "cupyx.scipy.sparse")
        self._stream = self.arrays.cuda.get_current_stream

    def describe(self, array: Any) -> tuple[int, str, tuple[int, ...], bool, int]:
        data, is_row_major = array.data, array.flags.c_contiguous
        return data.ptr, name_of(array.dtype), array.shape, is_row_major, data.device_id

    def locate(self, x: Any, y: Any, dtype: Any, gpu: int | None) -> Vectors | None:
        if not (
            type(x) is type(y) is self.array_type
            and x.dtype is y.dtype is dtype
            and x.strides == y.strides == (dtype.itemsize,)
        ):
            return None
        first, second = x.data, y.data
        if not first.device_id == second.device_id == gpu:
            return None
        return first.ptr, x.size, second.ptr, y.size, self._stream(gpu).ptr

    def _construct(self, make: Any, parts: Parts) -> Any:
        # Given the arrays, the constructor would wait for the GPU to check them.
        with parts.values.device:
            a = make(parts.shape, dtype=parts.values.dtype)
        for name, array in zip(
            (*_INDEX_NAMES[a.format], "data"), parts[2:], strict=True
        ):
            setattr(a, name, array)
        a.has_canonical_format = False
        return a

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        if gpu == self.arrays.cuda.runtime.getDevice():
            return self.arrays.ndarray(shape, _numpy_dtype(dtype))
        with self.arrays.cuda.Device(gpu):
            return self.empty(shape, dtype, gpu)

    def positions(self, count: int, gpu: int | None) -> Any:
        with self.arrays.cuda.Device(gpu):
            return self.arrays.arange(count, dtype=float)

    def address(self, array: Any) -> int:
        return int(array.data.ptr)


class _PyTorch(Family):
    def __init__(self) -> None:
        self.torch = torch = sys.modules["torch"]
        super().__init__(torch.Tensor, torch.empty(0))

    def split(self, a: Any) -> Parts:
        shape = tuple(a.shape)
        if a.sparse_dim() != 2:
            raise ValueError(f"a matrix has 2 sparse axes, not {a.sparse_dim()}")
        if a.layout == self.torch.sparse_csr:
            format, arrays = CSR, (a.crow_indices(), a.col_indices(), a.values())
        elif a.layout == self.torch.sparse_csc:
            format, arrays = CSC, (a.row_indices(), a.ccol_indices(), a.values())
        elif a.layout == self.torch.sparse_coo:
            # The public accessors refuse a tensor that is not coalesced.
            format, arrays = COO, (*a._indices(), a._values())
        else:
            raise TypeError(f"a sparse tensor must be CSR, CSC or COO, not {a.layout}")
        # Unlike views, these do not keep the matrix alive.
        rows, columns, values = (array.data for array in arrays)
        return Parts(
            format, shape, rows, columns, values.requires_grad_(a.requires_grad)
        )

    def join(self, parts: Parts, order: int, like: type) -> Any:
        format, shape, rows, columns, values = parts
        if format == COO:
            return self.torch.sparse_coo_tensor(
                self.torch.stack((rows, columns)),
                values,
                shape,
                check_invariants=False,
                is_coalesced=order == BY_ROWS,
            )
        make = getattr(self.torch, f"sparse_{FORMATS[format]}_tensor")
        indices = (rows, columns) if format == CSR else (columns, rows)
        return make(*indices, values, shape, check_invariants=False)

    def overwrite(self, a: Any, parts: Parts, order: int) -> None:
        new = self.join(parts, order, type(a))
        if new._nnz() != a._nnz():
            a.resize_as_sparse_(new)
        a.copy_(new)

    def stamp(self, a: Any) -> object:
        addresses = [array.data_ptr() for array in self.split(a)[2:]]
        records = a.requires_grad and self.torch.is_grad_enabled()
        return addresses, a.shape, records, None if a.is_inference() else a._version

    def dtype(self, name: str) -> Any:
        return getattr(self.torch, LONG_NAMES[name])

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        device = "cpu" if gpu is None else gpu
        return self.torch.empty(shape, dtype=self.dtype(dtype), device=device)

    def positions(self, count: int, gpu: int | None) -> Any:
        return self.torch.arange(count, out=self.empty((count,), "f64", gpu))

    def expand(self, offsets: Any, entries: int) -> Any:
        return self.torch.repeat_interleave(offsets.diff(), output_size=entries)

    def is_row_major(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def _copy(self, array: Any, dtype: Any) -> Any:
        return array.to(dtype, copy=True, memory_format=self.torch.contiguous_format)


@functools.cache
def _numpy_dtype(name: str) -> Any:
    return np.dtype(LONG_NAMES[name])


@functools.cache
def _instance(family: Any) -> Any:
    return family()


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def family_of_matrix(a: Any) -> Family | None:
    """None for anything but a sparse matrix."""
    family: Family | None = None
    if _is_instance(a, "torch", "Tensor"):
        if a.layout != sys.modules["torch"].strided:
            family = _instance(_PyTorch)
        return family
    for name, kind in (("cupyx.scipy.sparse", _CuPy), ("scipy.sparse", _SciPy)):
        if name in sys.modules and sys.modules[name].issparse(a):
            family = _instance(kind)
            break
    return family


def family_of_array(x: object) -> Family:
    family: Family = _instance(
        _PyTorch
        if _is_instance(x, "torch", "Tensor")
        else _CuPy
        if _is_instance(x, "cupy", "ndarray")
        else _SciPy
    )
    return family
