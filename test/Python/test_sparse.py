"""Each function of tensorc.sparse, against dense arithmetic."""

import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from sparse_libraries import (
    DTYPES,
    FORMATS,
    assert_close,
    every_library,
    numbers,
    stored,
    thinned,
)
from tensorc import sparse

pytestmark = every_library
every_dtype = pytest.mark.parametrize("dtype", DTYPES)
OPS = {False: lambda x: x, True: lambda x: x.T, "H": lambda x: x.conj().T}
INDICES = [("i4", False), ("i8", False), ("i4", True), ("i8", True)]
COLLECTION = Path(
    os.environ.get("TENSORC_MATRICES", Path(__file__).parents[3] / "shared/matrices")
)


def samples(dtype):
    """Ordinary matrices, and those with no entries, no rows or no columns."""
    yield thinned((7, 5), dtype)
    yield numbers((1, 1), dtype)
    yield from (np.zeros(shape, dtype) for shape in [(3, 4), (0, 3), (3, 0)])


def forms(lib, x, formats=FORMATS):
    for format, (index, messy) in product(formats, INDICES):
        yield lib.sparse(stored(x, format, index, messy))


def factors(dtype):
    return (2 - 1j, 0.5j) if np.dtype(dtype).kind == "c" else (2, 0.5)


def assert_sparse(lib, actual, expected, format="csr"):
    """Also that it is sorted and has no duplicates."""
    actual = lib.scipy(actual)
    assert actual.format == format
    assert_close(actual.toarray(), expected)
    coo = actual.tocoo()
    major, minor = (coo.col, coo.row) if format == "csc" else (coo.row, coo.col)
    assert np.all(np.diff(major.astype("i8") * max(actual.shape) + minor) > 0)


@every_dtype
def test_matrix_times_vector(lib, dtype):
    alpha, beta = factors(dtype)
    for x, (transa, op) in product(samples(dtype), OPS.items()):
        rows, columns = op(x).shape
        v, old = numbers(columns, dtype), numbers(rows, dtype, seed=1)
        for a in forms(lib, x):
            y = lib.dense(old)
            assert sparse.spmv(a, lib.dense(v), y, alpha, beta, transa) is y
            assert_close(lib.numpy(y), alpha * op(x) @ v + beta * old)
            y = lib.dense(old * np.nan)
            sparse.csrmv(a, lib.dense(v), y, transa=transa)
            assert_close(lib.numpy(y), op(x) @ v)
            if not transa:
                assert_close(lib.numpy(sparse.csrmvEx(a, lib.dense(v))), x @ v)


@every_dtype
@pytest.mark.parametrize("transa", OPS)
def test_matrix_times_dense(lib, dtype, transa):
    alpha, beta = factors(dtype)
    for x, format, transb, b_order, c_order in product(
        samples(dtype), FORMATS, OPS, "CF", "CF"
    ):
        left = OPS[transa](x)
        right = numbers((left.shape[1], 3), dtype)
        old = numbers((left.shape[0], 3), dtype, seed=1)
        a = lib.sparse(stored(x, format))
        b = lib.dense(np.array(OPS[transb](right), order=b_order))
        c = lib.dense(np.array(old, order=c_order))
        assert sparse.spmm(a, b, c, alpha, beta, transa, transb) is c
        assert_close(lib.numpy(c), alpha * left @ right + beta * old)
        result = sparse.csrmm2(a, b, None, 1, 5, transa, transb)
        assert_close(lib.numpy(result), left @ right)
        if not transb:
            c = lib.dense(np.array(old * np.nan, order=c_order))
            sparse.csrmm(a, b, c, transa=transa)
            assert_close(lib.numpy(c), left @ right)


@every_dtype
def test_sampled_product(lib, dtype):
    alpha, beta = factors(dtype)
    for x, inner, (transa, transb) in product(
        samples(dtype), [0, 1, 4], [(False, False), (True, "H"), ("H", True)]
    ):
        left = numbers((x.shape[0], inner), dtype, seed=1)
        right = numbers((inner, x.shape[1]), dtype, seed=2)
        expected = alpha * left @ right * (x != 0) + beta * x
        u, v = (
            lib.dense(np.array(OPS[op](factor), order="C"))
            for factor, op in ((left, transa), (right, transb))
        )
        for c in forms(lib, x):
            result = sparse.sddmm(u, v, c, alpha, beta, transa, transb)
            assert_close(lib.scipy(result).toarray(), expected)


@every_dtype
def test_sums(lib, dtype):
    alpha, beta = factors(dtype)
    for x, add in product(
        samples(dtype), {sparse.csrgeam, sparse.csrgeam2, sparse.spgeam}
    ):
        y = thinned(x.shape, dtype, seed=1)
        for a in forms(lib, x):
            result = add(a, lib.sparse(stored(y)), alpha, beta)
            assert_sparse(lib, result, alpha * x + beta * y)


@every_dtype
def test_sparse_products(lib, dtype):
    alpha, beta = factors(dtype)
    for x in samples(dtype):
        y, z = thinned((x.shape[1], 6), dtype, 1), thinned((x.shape[0], 6), dtype, 2)
        b, d = lib.sparse(stored(y)), lib.sparse(stored(z))
        for a in forms(lib, x):
            assert_sparse(lib, sparse.spgemm(a, b, alpha), alpha * x @ y)
            result = sparse.csrgemm2(a, b, d, alpha, beta)
            assert_sparse(lib, result, alpha * x @ y + beta * z)
            assert_sparse(lib, sparse.csrgemm(a, a, transa=True), x.T @ x)
            assert_sparse(lib, sparse.csrgemm(a, a, transb=True), x @ x.T)


def test_product_of_matrices_that_never_meet(lib):
    a = lib.sparse(stored(np.eye(2, k=1)))
    assert_sparse(lib, sparse.spgemm(a, a), np.zeros((2, 2)))


def dominant(size, dtype):
    return thinned((size, size), dtype) + 4 * np.eye(size, dtype=dtype)


@every_dtype
@pytest.mark.parametrize("transa", OPS)
def test_triangular_solves(lib, dtype, transa):
    alpha, x = factors(dtype)[0], dominant(6, dtype)
    sides = [numbers(6, dtype), numbers((6, 3), dtype), numbers((3, 6), dtype).T]
    for lower, unit, b, (format, index, messy) in product(
        [True, False],
        [True, False],
        sides,
        [("csr", "i4", False), ("csc", "i8", False), ("coo", "i4", True)],
    ):
        triangle = np.tril(x) if lower else np.triu(x)
        if unit:
            np.fill_diagonal(triangle, 1)
        expected = np.linalg.solve(OPS[transa](triangle), alpha * b)
        a, given = lib.sparse(stored(x, format, index, messy)), lib.dense(b)
        result = sparse.spsm(a, given, alpha, lower, unit, transa)
        assert_close(lib.numpy(result), expected)
        sparse.csrsm2(a, given, alpha, lower, unit, transa)
        assert_close(lib.numpy(given), expected)


def test_solves_with_no_entries(lib):
    for size in (0, 3):
        a, b = lib.sparse(stored(np.zeros((size, size)))), numbers(size)
        result = sparse.spsm(a, lib.dense(b), 2, unit_diag=True)
        assert_close(lib.numpy(result), 2 * b)


def assert_factors(lib, a, x):
    lu = lib.scipy(a).toarray()
    left = np.tril(lu, -1) + np.eye(len(x), dtype=x.dtype)
    assert not lu[x == 0].any()
    assert_close(left @ np.triu(lu) * (x != 0), x)


@every_dtype
def test_incomplete_lu(lib, dtype):
    for x in (dominant(9, dtype), np.zeros((0, 0), dtype)):
        for a in forms(lib, x, ["csr"]):
            sparse.csrilu02(a)
            assert_factors(lib, a, x)


CONVERSIONS = {
    "coo2csr": "csr",
    "csc2csr": "csr",
    "csc2csrEx2": "csr",
    "coo2csc": "csc",
    "csr2csc": "csc",
    "csr2cscEx2": "csc",
}


@every_dtype
def test_conversions(lib, dtype):
    for x in samples(dtype):
        for name, format in CONVERSIONS.items():
            for a in forms(lib, x, [name[:3]]):
                assert_sparse(lib, getattr(sparse, name)(a), x, format)
        for format in FORMATS:
            for a in forms(lib, x, [format]):
                assert_sparse(lib, sparse.sum_duplicates(a), x, format)


@every_dtype
def test_expanding_offsets(lib, dtype):
    for x, format, messy in product(samples(dtype), ["csr", "csc"], [False, True]):
        a = stored(x, format, messy=messy)
        expand = getattr(sparse, f"{format}2coo")
        result = expand(lib.sparse(a), lib.dense(2 * a.data), lib.dense(a.indices))
        assert lib.scipy(result).format == "coo"
        assert_close(lib.scipy(result).toarray(), 2 * x)


@every_dtype
def test_to_and_from_dense(lib, dtype):
    for x, order in product(samples(dtype), "CF"):
        dense = lib.dense(np.array(x, order=order))
        assert_sparse(lib, sparse.dense2csr(dense), x, "csr")
        assert_sparse(lib, sparse.dense2csc(dense), x, "csc")
        assert_sparse(lib, sparse.denseToSparse(dense, "coo"), x, "coo")
        assert lib.scipy(sparse.denseToSparse(dense)).nnz == np.count_nonzero(x)
        for a in forms(lib, x):
            result = lib.numpy(sparse.sparseToDense(a))
            assert_close(result, x)
            assert result.flags.f_contiguous
            for fill in {sparse.csr2dense, sparse.csc2dense}:
                out = lib.dense(np.full(x.shape, np.nan, dtype, order))
                assert fill(a, out) is out
                assert_close(lib.numpy(out), x)


@every_dtype
def test_sorting_keeps_duplicates(lib, dtype):
    for x, index, (format, sort, by_rows) in product(
        samples(dtype),
        ["i4", "i8"],
        [
            ("csr", sparse.csrsort, True),
            ("csc", sparse.cscsort, False),
            ("coo", sparse.coosort, True),
            ("coo", lambda a: sparse.coosort(a, "c"), False),
        ],
    ):
        a = lib.sparse(stored(x, format, index, messy=True))
        sort(a)
        coo = lib.scipy(a).tocoo()
        assert coo.nnz == 2 * np.count_nonzero(x)
        assert_close(coo.toarray(), x)
        major, minor = (coo.row, coo.col) if by_rows else (coo.col, coo.row)
        assert np.all(np.diff(10 * major + minor) >= 0)


def test_sorting_moves_bools(lib):
    a = scipy.sparse.coo_array(([True, False], ([1, 0], [0, 1])), (2, 2))
    given = lib.sparse(a)
    sparse.coosort(given)
    assert lib.scipy(given).data.tolist() == [False, True]


@every_dtype
def test_dropping_small_entries(lib, dtype):
    for x in samples(dtype):
        for a in forms(lib, x, ["csr"]):
            result = sparse.csr2csr_compress(a, 0.5)
            assert_sparse(lib, result, x * (abs(x) > 0.5))
            assert lib.scipy(result).nnz == np.count_nonzero(abs(x) > 0.5)


def test_nan_is_neither_zero_nor_small(lib):
    x = np.array([[np.nan, 0, 0.5, np.inf]])
    a = sparse.csr2csr_compress(sparse.dense2csr(lib.dense(x)), 0.5)
    np.testing.assert_array_equal(lib.scipy(a).data, [np.nan, np.inf])


@every_dtype
def test_prepared_operations_take_new_operands(lib, dtype):
    x = dominant(40, dtype)
    for format, (transa, op) in product(FORMATS, OPS.items()):
        a = sparse.Matrix(lib.sparse(stored(x, format)))
        multiply = sparse.prepare_product(a, transa)
        repeat = sparse.prepare_product(a, transa, repeatable=True)
        solve = sparse.prepare_solve(a, lower=False, transa=transa)
        given = [numbers(s, dtype, i) for i, s in enumerate([40, (40, 3)] * 3)]
        for b, dense in [(b, lib.dense(b)) for b in given]:
            assert_close(lib.numpy(multiply(dense, alpha=2)), 2 * op(x) @ b)
            y = repeat(dense)
            assert multiply(dense, y, 1, 2) is y
            assert_close(lib.numpy(y), 3 * op(x) @ b)
            expected = np.linalg.solve(op(np.triu(x)), 3 * b)
            assert_close(lib.numpy(solve(dense, alpha=3)), expected)


@pytest.mark.skipif(not COLLECTION.is_dir(), reason="TENSORC_MATRICES names no folder")
def test_a_collection_of_matrices(lib):
    for path in sorted(COLLECTION.glob("*.mtx")):
        # Dense arithmetic would spread a NaN to where sparse has no entry.
        x = scipy.sparse.coo_array(scipy.io.mmread(path, spmatrix=False)).toarray()
        x = np.nan_to_num(x * 1.0, posinf=9, neginf=-9)
        b = numbers((x.shape[1], 2), x.dtype)
        for format in FORMATS:
            a = lib.sparse(stored(x, format))
            assert_close(lib.numpy(sparse.spmv(a, lib.dense(b[:, 0]))), x @ b[:, 0])
            assert_close(lib.numpy(sparse.spmm(a, lib.dense(b))), x @ b)
            assert_close(lib.numpy(sparse.sparseToDense(a)), x)
            assert_sparse(lib, sparse.csr2csc(a), x, "csc")
            assert_sparse(lib, sparse.spgeam(a, a, 1, 2), 3 * x)
            assert_sparse(lib, sparse.csrgemm(a, a, transb=True), x @ x.T)
            assert_sparse(lib, sparse.csr2csr_compress(a, 0), x, format)
        if x.shape[0] == x.shape[1]:
            x += np.diag(1 + 2 * abs(x).sum(1))
            a = lib.sparse(stored(x))
            result = sparse.spsm(a, lib.dense(b))
            assert_close(lib.numpy(result), np.linalg.solve(np.tril(x), b))
            sparse.csrilu02(a)
            assert_factors(lib, a, x)
