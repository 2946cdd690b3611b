"""The forms of a call, and the kinds of NumPy array."""

import math

import ml_dtypes
import numpy as np
import opt_einsum
import pytest
import tensorc
from numpy.testing import assert_array_equal

A = np.arange(6.0).reshape(2, 3)
B = np.arange(12.0).reshape(3, 4)
C = np.arange(4.0).reshape(4, 1)
CHAIN = "ij,jk,kl->il"


def assert_same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    ("i", "j", "k"),
    [("row", 7, ("a", 1)), (-1, -2, 2**70), np.arange(3), (1000, 0, 52)],
)
def test_any_hashable_is_a_label(i, j, k):
    assert_same(tensorc.einsum(A, [i, j], B, (j, k), [k, i]), (A @ B).T)


def test_an_implicit_output_is_sorted():
    assert_same(tensorc.einsum(A, ["z", "y"]), A.T)
    assert_same(tensorc.einsum(A, [-1, -2]), A.T)
    assert_same(tensorc.einsum(A, np.array([1, 0])), A.T)


def test_forms_beyond_numpy():
    assert_same(tensorc.einsum("αβ,(βγ,γδ)->αδ", A, B, C), A @ B @ C)
    assert_same(tensorc.einsum(b"i->ii", A[1]), np.diag(A[1]))


def test_a_chain_of_100_operands():
    shear = np.array([[1, 1], [0, 1]])
    arguments = [x for i in range(100) for x in (shear, [i, i + 1])]
    assert_same(tensorc.einsum(*arguments), np.array([[1, 100], [0, 1]]))


@pytest.mark.parametrize("scalar", [2, 2.5, 1j, True, np.float32(3)])
def test_scalars_and_lists(scalar):
    arguments = ",i,i->i", scalar, [1, 2], np.ones(2, "f4")
    assert_same(tensorc.einsum(*arguments), np.einsum(*arguments))


@pytest.mark.parametrize(
    "dtype", ["f32", "float32", "f4", np.float32, np.dtype("f4"), np.dtype(">f4")]
)
def test_dtype_spellings(dtype):
    assert_same(tensorc.einsum("ij->j", A, dtype=dtype), A.sum(0).astype("f4"))


def test_bfloat16():
    a, b = A.astype(ml_dtypes.bfloat16), B.astype(ml_dtypes.bfloat16)
    assert_same(tensorc.einsum("ij,jk", a, b), (A @ B).astype(a.dtype))
    assert_same(tensorc.einsum("ij,jk", a, B.astype("f2")), (A @ B).astype("f4"))
    assert tensorc.einsum("ij", A, dtype=ml_dtypes.bfloat16).dtype == a.dtype


def at_offset(array, offset):
    memory = np.zeros(array.nbytes + offset, "u1")
    moved = memory[offset:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def in_records(array):
    records = np.zeros(array.shape, [("x", array.dtype), ("pad", "u1")])
    records["x"] = array
    return records["x"]


ODD_LAYOUTS = {
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "misaligned": lambda a: at_offset(a, 1),
    "half-aligned complex": lambda a: at_offset(a.astype("c8"), 4),
    "record field": in_records,
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "subclass": lambda a: a.copy().view(np.recarray),
}


@pytest.mark.parametrize("layout", ODD_LAYOUTS)
def test_odd_layouts(layout):
    a, out = ODD_LAYOUTS[layout](A), ODD_LAYOUTS[layout](np.zeros((2, 4)))
    assert_array_equal(tensorc.einsum("ij,jk", a, B), A @ B)
    assert tensorc.einsum("ij,jk", A, B, out=out) is out
    assert_array_equal(out, A @ B)


def test_a_read_only_broadcast():
    rows = np.broadcast_to(A[1], (2, 3))
    assert_same(tensorc.einsum("ij,jk", rows, B), rows @ B)


def test_any_dlpack_producer():
    class Producer:
        __dlpack__, __dlpack_device__ = A.__dlpack__, A.__dlpack_device__

    assert_same(tensorc.einsum("ij,jk", Producer(), B), A @ B)


def test_out_may_overlap_an_operand():
    a = np.array([[1, 2], [3, 4]])
    tensorc.einsum("ij,jk->ik", a, a, out=a)
    assert a.tolist() == [[7, 10], [15, 22]]


def test_out_may_have_gaps_and_another_type():
    cells = np.full(8, -1.0)
    x, y = np.array([1, 2], "f4"), np.array([3, 4], "f4")
    tensorc.einsum("i,j->ij", x, y, out=cells[::2].reshape(2, 2))
    assert cells.tolist() == [3, -1, 4, -1, 6, -1, 8, -1]


def test_out_may_have_no_axes():
    out = np.zeros(())
    assert tensorc.einsum("k,k->", [2, 3], [5, 7], out=out) is out
    assert out == 31


def test_calls_that_differ_only_in_alignment():
    x = np.arange(9, dtype="f4")
    assert tensorc.einsum("k,k->", x[:8], x[:8], target="sim") == 140
    assert tensorc.einsum("k,k->", x[1:], x[1:], target="sim") == 204


@pytest.mark.parametrize(
    "optimize",
    [
        ("greedy", 100),
        ("optimal", 1e9),
        [(1, 2), (0, 1)],
        ((0, 2), (0, 1)),
        [(0, 1, 2)],
        [[np.int64(0), 1], [0, 1]],
        np.einsum_path(CHAIN, A, B, C)[0],
    ],
)
def test_optimize(optimize):
    assert_same(tensorc.einsum(CHAIN, A, B, C, optimize=optimize), A @ B @ C)


def test_a_path_that_changes_is_read_again():
    path = [[0, 1], [0, 1]]
    tensorc.einsum(CHAIN, A, B, C, optimize=path)
    path[0][1] = 9
    with pytest.raises(ValueError, match="9"):
        tensorc.einsum(CHAIN, A, B, C, optimize=path)


def test_einsum_path():
    path, info = tensorc.einsum_path(CHAIN, A, B, C)
    assert path == [(1, 2), (0, 1)]
    assert (info.shape, info.multiply_adds) == ((2, 1), 3 * 4 + 2 * 3)
    assert info.largest_intermediate == 3
    assert str(info).splitlines()[-1].split() == ["total", "18"]
    shapes = A.shape, B.shape, C.shape
    assert tensorc.einsum_path(CHAIN, *shapes, shapes=True) == (path, info)
    assert tensorc.einsum_path(A, "ij", B, "jk", C, "kl")[0] == path
    assert tensorc.einsum_path(CHAIN, A, B, C, optimize=False)[0][0] == (0, 1)


def test_tensordot_forms():
    assert_same(tensorc.tensordot(A, B, 1), A @ B)
    assert_same(tensorc.tensordot(A, B, (1, 0)), A @ B)
    assert tensorc.tensordot(A, A) == (A * A).sum()


@pytest.mark.parametrize(
    "expression", ["ab,bc,cd->da", "abc,bcd,de,ea->", "ab,ab,bc->cab", "aab,bc->c"]
)
def test_as_a_backend_of_opt_einsum(expression):
    terms = expression.split("->")[0].split(",")
    shapes = [[2 + "abcde".index(label) for label in term] for term in terms]
    operands = [np.arange(math.prod(shape)).reshape(shape) for shape in shapes]
    actual = opt_einsum.contract(expression, *operands, backend="tensorc")
    assert_same(actual, np.einsum(expression, *operands))
