"""Bad input to tensorc.sparse, and what cuSPARSE or its wrappers get wrong."""

import os
import runpy
import subprocess
import sys
import weakref
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from sparse_libraries import (
    FORMATS,
    assert_close,
    every_library,
    numbers,
    stored,
    thinned,
)
from tensorc import sparse

only_cupy = pytest.mark.parametrize("lib", ["cupy"], indirect=True)
X = thinned((6, 6)) + 4 * np.eye(6)


@every_library
def test_an_output_of_another_type_or_layout_is_updated(lib):
    a, v, old = lib.sparse(stored(X)), numbers(12), numbers(12, "f4")
    y = lib.dense(old)
    sparse.spmv(a, lib.dense(v)[::2], y[::2], beta=1)
    old[::2] += X @ v[::2]
    assert_close(lib.numpy(y), old)
    with pytest.raises(TypeError, match="c128, which cannot be stored as f32"):
        sparse.spmv(a, lib.dense(v[:6] * 1j), y[:6])
    with pytest.raises(TypeError, match="f64, which cannot be stored as i64"):
        sparse.spmv(a, lib.dense(v[:6]), lib.dense(np.arange(6)))
    assert_close(lib.numpy(y), old)


@every_library
def test_promotion(lib):
    x, v = X.astype("f4"), numbers(6, "f4")
    a = lib.sparse(stored(x))
    assert_close(lib.numpy(sparse.spmv(a, lib.dense(v * 1j))), x @ (v * 1j))
    assert_close(lib.numpy(sparse.spmv(a, lib.dense(v), alpha=1j)), x @ (v * 1j))
    assert_close(lib.numpy(sparse.spmv(a, [1] * 6)), x @ np.ones(6))
    with pytest.raises(TypeError, match="f64, but the matrix is only f32"):
        sparse.prepare_product(a)(lib.dense(numbers(6)))


@every_library
def test_an_output_may_be_an_input(lib):
    a, v = lib.sparse(stored(X)), numbers(7)
    y = lib.dense(v)
    sparse.spmv(a, y[:6], y[1:], beta=2)
    assert_close(lib.numpy(y)[1:], X @ v[:6] + 2 * v[1:])


@every_library
def test_results_share_nothing(lib):
    a = lib.sparse(stored(X))
    sparse.csrilu02(sparse.sum_duplicates(a))
    assert_close(lib.scipy(a).toarray(), X)


@every_library
@pytest.mark.parametrize("order", "CF")
def test_over_a_million_dense_columns(lib, order):
    x, b = np.float32([[1, 0], [2, 3]]), numbers((2, 1_048_563), "f4")
    result = sparse.spmm(lib.sparse(stored(x)), lib.dense(np.array(b, order=order)))
    assert_close(lib.numpy(result), x @ b)


@every_library
@pytest.mark.parametrize("format", FORMATS)
def test_repeatable_products(lib, format):
    x = thinned((20, 3000), "f4")
    multiply = sparse.prepare_product(lib.sparse(stored(x, format)), repeatable=True)
    for b in map(lib.dense, (numbers(3000, "f4"), numbers((3000, 5), "f4"))):
        assert len({lib.numpy(multiply(b)).tobytes() for _ in range(20)}) == 1


@every_library
@pytest.mark.parametrize("index", ["i4", "i8"])
def test_a_zero_pivot_names_its_row(lib, index):
    singular = np.array([[1.0, 0, 0], [0, 1, 2], [0, 2, 4]])
    a = lib.sparse(stored(singular, index=index))
    with pytest.raises(ValueError, match="pivot in row 2 is zero$"):
        sparse.csrilu02(a)
    assert_close(lib.scipy(a).toarray(), singular)

    a = lib.sparse(stored(np.array([[1.0, 0], [1, 0]]), index=index))
    with pytest.raises(ValueError, match="row 1 is zero: the matrix has no entry"):
        sparse.csrilu02(a)
    with pytest.raises(ValueError, match="pivot in row 1 is zero"):
        sparse.spsm(a, lib.dense(np.ones(2)))


@every_library
@pytest.mark.parametrize(
    ("array", "contents", "message"),
    [
        ("indices", [0, 3, 2], r"entry 1 is at row 1 and column 3, outside"),
        ("indices", [0, -1, 2], r"entry 1 is at row 1 and column -1, outside"),
        ("indptr", [1, 1, 2, 3], "first row offset must be 0, but is 1"),
        ("indptr", [0, 2, 1, 3], "row 1 runs from 2 to 1"),
        ("indptr", [0, 1, 2, 9], "count of entries, 3, but is 9"),
        ("indptr", [0, 1, 3], "must have 4 row offsets, but has 3"),
    ],
)
def test_wrong_indices_are_refused(lib, array, contents, message):
    a = stored(np.eye(3))
    setattr(a, array, np.array(contents, "i4"))
    with pytest.raises(ValueError, match=message):
        sparse.spmv(a if type(lib).__name__ == "SciPy" else lib.sparse(a), [1, 2, 3])


@every_library
def test_wrong_operands_are_refused(lib):
    a, wide = lib.sparse(stored(X)), lib.sparse(stored(X[:2]))
    v = lib.dense(numbers(6))
    for error, message, call in [
        (ValueError, "must have 6 rows, but has 5", lambda: sparse.spmv(a, v[:5])),
        (ValueError, "output must have 2 rows", lambda: sparse.spmv(wide, v, v)),
        (ValueError, "must have 6 rows, but has 2", lambda: sparse.spgemm(a, wide)),
        (ValueError, "must have 6 rows, but has 2", lambda: sparse.spgeam(a, wide)),
        (ValueError, r"square, but .* \[2, 6\]", lambda: sparse.csrilu02(wide)),
        (ValueError, "must have 2 axes", lambda: sparse.spmm(a, v)),
        (ValueError, "transa must be", lambda: sparse.spmv(a, v, transa="C")),
        (ValueError, "tolerance", lambda: sparse.csr2csr_compress(a, -1)),
        (ValueError, "beta of 0", lambda: sparse.prepare_solve(a)(v, v, beta=1)),
        (TypeError, "expected a sparse matrix", lambda: sparse.spmv(v, v)),
        (TypeError, "must be csc, not csr", lambda: sparse.cscsort(a)),
        (TypeError, "must not change", lambda: sparse.csrsort(sparse.Matrix(a))),
    ]:
        with pytest.raises(error, match=message):
            call()


@every_library
def test_a_matrix_may_be_vouched_for(lib):
    a = sparse.Matrix(lib.sparse(stored(X)), check=False)
    assert_close(lib.numpy(sparse.spmv(a, lib.dense(X[0]))), X @ X[0])


@every_library
def test_a_matrix_is_checked_again_once_it_has_changed(lib):
    a, v = lib.sparse(stored(X, "coo")), lib.dense(X[0])
    sparse.spmv(a, v)
    sparse.coosort(a, "c")
    assert_close(lib.numpy(sparse.spmv(a, v)), X @ X[0])


def test_scipy_formats_and_classes():
    for make in (scipy.sparse.dia_matrix, scipy.sparse.lil_array):
        result = sparse.spgemm(make(X), make(X))
        assert type(result).__name__.split("_")[1] == make.__name__.split("_")[1]
        assert_close(result.toarray(), X @ X)
    with pytest.raises(TypeError, match="factors are f64, but the matrix is i64"):
        sparse.csrilu02(scipy.sparse.eye_array(2, dtype=int, format="csr"))


def test_a_vast_matrix_takes_little_memory_or_says_so():
    a = scipy.sparse.coo_array(([1.0, 2.0], ([2**50, 3], [0, 1])), (2**51, 2))
    assert sparse.sum_duplicates(a).data.tolist() == [2, 1]
    with pytest.raises(MemoryError, match="allocating"):
        sparse.coo2csr(a)


def test_alignment_and_availability():
    a = stored(X)
    assert not sparse.csrmvExIsAligned(a, np.ones(7)[1:])
    assert all(map(sparse.check_availability, ["csrmv", "csrgemm2", "gthr"]))
    with pytest.raises(ValueError, match="no sparse function named 'csrfoo'"):
        sparse.check_availability("csrfoo")


def test_a_missing_cusparse_affects_only_the_gpu(tmp_path):
    (tmp_path / "libcusparse.so.12").write_text("not a library")
    script = """if True:
        import numpy, pytest, tensorc
        with pytest.raises(RuntimeError, match="needs cuSPARSE, which could not be"):
            tensorc.sparse.getVersion()
        assert tensorc.einsum("ii", numpy.eye(2)) == 2
        assert tensorc.sparse.dense2csr(numpy.eye(2)).nnz == 2
    """
    folders = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    environment = {**os.environ, "LD_LIBRARY_PATH": folders}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize("lib", ["scipy", "cupy"], indirect=True)
def test_the_example_solver_converges(lib):
    path = Path(__file__).parents[2] / "examples/python/ilu_solver.py"
    example = runpy.run_path(str(path))
    a, b = example["laplacian"](6), numbers(216)
    *_, (x, _) = islice(example["iterate"](lib.sparse(a), lib.dense(b)), 14)
    np.testing.assert_allclose(a @ lib.numpy(x), b, atol=1e-8)


@only_cupy
def test_version_and_alignment_on_a_gpu(lib):
    a = lib.sparse(stored(X))
    assert sparse.csrmvExIsAligned(a, lib.dense(X[0]))
    assert sparse.getVersion() == sys.modules["cupyx.cusparse"].getVersion()


@only_cupy
def test_graph_capture(lib):
    a, x, y = lib.sparse(stored(X)), lib.dense(X[0]), lib.dense(np.zeros(6))
    lib.cupy.cuda.Device().synchronize()
    with lib.cupy.cuda.Stream(non_blocking=True) as stream:
        multiply, solve = sparse.prepare_product(a), sparse.prepare_solve(a)
        solve(multiply(x), y)
        between = lib.cupy.empty_like(x)
        stream.begin_capture()
        solve(multiply(x, between), y)
        for refused in (lambda: sparse.spgemm(a, a), lambda: sparse.csrilu02(a)):
            with pytest.raises(ValueError, match="cannot be captured"):
                refused()
        graph = stream.end_capture()
        x *= 2
        graph.launch(stream)
        assert_close(lib.numpy(y), np.linalg.solve(np.tril(X), 2 * X @ X[0]))


@only_cupy
def test_device_memory_is_flat(lib):
    a, v, b = lib.sparse(stored(X)), lib.dense(X[0]), lib.dense(X)
    pool, solve = lib.cupy.get_default_memory_pool(), sparse.prepare_solve(a)

    def used_after(rounds):
        for round in range(rounds):
            sparse.spmv(a, v), sparse.spmm(a, b), solve(v)
            if round % 20 == 0:
                sparse.spgemm(a, a), sparse.spgeam(a, a), sparse.spsm(a, b)
                sparse.csrilu02(sparse.sum_duplicates(a))
        lib.cupy.cuda.Device().synchronize()
        return pool.used_bytes(), pool.total_bytes()

    assert used_after(100) == used_after(10_000)


def need_memory(lib, gibibytes):
    lib.cupy.get_default_memory_pool().free_all_blocks()
    if lib.cupy.cuda.Device().mem_info[0] < gibibytes << 30:
        pytest.skip(f"the GPU has less than {gibibytes} GiB free")


@only_cupy
def test_large_product_that_the_default_algorithm_refuses(lib):
    need_memory(lib, 30)
    random = lib.cupy.random.default_rng(0)
    x = (random.random((50_000, 5_000), "f4") < 0.05).astype("f4")
    a = sparse.dense2csr(x)
    result = sparse.sparseToDense(sparse.csrgemm(a, a, transa=True))
    assert lib.cupy.array_equal(result, x.T @ x)


@only_cupy
def test_large_matrix_of_over_two_billion_entries(lib):
    need_memory(lib, 45)
    cupy, rows, width = lib.cupy, 2**21 + 1, 1024
    a = lib.matrices.csr_matrix((rows, width), dtype="f4")
    a.indptr = width * cupy.arange(rows + 1)
    a.indices = cupy.broadcast_to(cupy.arange(width), (rows, width)).ravel()
    a.data = cupy.ones(rows * width, "f4")
    a = sparse.Matrix(a, check=False)
    assert (sparse.spmv(a, cupy.ones(width, "f4")) == width).all()
    assert (sparse.spmv(a, cupy.ones(rows, "f4"), transa=True) == rows).all()


@every_library
def test_a_matrix_is_not_kept_alive_and_its_values_may_change(lib):
    a, v = lib.sparse(stored(X)), lib.dense(X[0])
    sparse.spmv(a, v)
    a *= 2
    assert_close(lib.numpy(sparse.spmv(a, v)), 2 * X @ X[0])
    handle, watcher = sparse.Matrix(a), weakref.ref(a)
    del a
    assert watcher() is None
    assert_close(lib.numpy(sparse.spmv(handle, v)), 2 * X @ X[0])


@every_library
def test_conjugating_one_column(lib):
    b = numbers((1, 6), "c16")
    result = sparse.spmm(lib.sparse(stored(X)), lib.dense(b), transb="H")
    assert_close(lib.numpy(result), X @ b.conj().T)
