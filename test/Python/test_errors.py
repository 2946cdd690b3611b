"""Bad input names its cause, touches no output, and leaves the package working."""

import numpy as np
import pytest
import tensorc
from numpy.lib.stride_tricks import as_strided

A = np.ones((2, 2))
CHAIN = "ij,jk,kl->il", A, A, A
ENDLESS: list = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (("ij->iz", A), {}, ValueError, "'z' is in no operand"),
        (("ij,jk", A), {}, ValueError, "operand"),
        (("ij",), {}, ValueError, "operand"),
        ((A,), {}, ValueError, "expected subscripts and operands"),
        (("ij,jk", A, np.ones((3, 2))), {}, ValueError, "'j'"),
        (("ij->i", A), {}, ValueError, "output"),
        (("ij", A.astype(object)), {}, TypeError, "object"),
        (("ij", A.astype(np.longdouble)), {}, TypeError, "element type"),
        (("ij", [["a"]]), {}, TypeError, "str"),
        (("ij", None), {}, TypeError, "object"),
        (("ij", A * 1j), {}, TypeError, "c128"),
        ((A, 5), {}, TypeError, "list of labels"),
        ((A, [0, "a"]), {}, TypeError, "sorted"),
        ((A, [0, []]), {}, TypeError, "unhashable"),
        (("ij", A), {"dtype": "nonsense"}, TypeError, "nonsense"),
        (("ij", A), {"dtype": "i8"}, TypeError, "'int8' or 'int64'"),
        (("ij", A), {"target": "tpu"}, ValueError, "auto, cuda, cpu or sim"),
        (("ij", A), {"order": "C"}, TypeError, "order"),
        (CHAIN, {"optimize": "random"}, ValueError, "'auto', 'greedy', 'optimal'"),
        (CHAIN, {"optimize": 3}, TypeError, "optimize must be"),
        (CHAIN, {"optimize": [0, 1]}, TypeError, "tuples of positions"),
        (CHAIN, {"optimize": [(0, 1)]}, ValueError, "path"),
        (CHAIN, {"optimize": [(0, 2**70)]}, ValueError, "64 bits"),
        (CHAIN, {"optimize": ENDLESS}, ValueError, "nested"),
        (CHAIN, {"optimize": ("greedy", 0)}, MemoryError, "limit of 0 bytes"),
        (CHAIN, {"memory_limit": 7}, MemoryError, "limit of 7 bytes.* 8 bytes"),
        (CHAIN, {"memory_limit": -1}, ValueError, "zero or more"),
        (CHAIN, {"memory_limit": "1MiB"}, TypeError, "must be a number"),
        (CHAIN, {"precision": "high"}, ValueError, "'ieee', 'tf32', 'tf32x3'"),
        (CHAIN, {"tune": "yes"}, TypeError, "True or False"),
    ],
)
def test_einsum(arguments, options, error, message):
    out = np.full((2, 2), 7.0)
    with pytest.raises(error, match=message):
        tensorc.einsum(*arguments, out=out, **options)
    assert (out == 7).all()
    assert (tensorc.einsum(*CHAIN, out=out, memory_limit=1 << 20) == 4).all()


def test_a_client_that_is_none_of_dasks():
    pytest.importorskip("distributed", reason="Dask is not installed")
    with pytest.raises(TypeError, match=r"distributed\.Client"):
        tensorc.einsum(*CHAIN, client="local")


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        ([[0, 0], [0, 0]], TypeError, "out must be an array"),
        (np.broadcast_to(np.zeros((2, 2)), (2, 2)), ValueError, "read-only"),
        (as_strided(np.zeros(3), (2, 2), (8, 8)), ValueError, "overlap"),
    ],
)
def test_out(out, error, message):
    with pytest.raises(error, match=message):
        tensorc.einsum("ij", A, out=out)
    assert not np.any(out)


def test_a_result_too_large_for_memory():
    ones = np.broadcast_to(np.float32(1), 1 << 25)
    with pytest.raises(MemoryError):
        tensorc.einsum("i,j", ones, ones)


def test_the_target_variable_is_read_on_every_call(monkeypatch):
    tensorc.einsum("ij", A)
    monkeypatch.setenv("TENSORC_TARGET", "tpu")
    with pytest.raises(ValueError, match="tpu"):
        tensorc.einsum("ij", A)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tensorc.tensordot(A, np.ones((1, 2)), 1), r"\[2\] in a but \[1\]"),
        (lambda: tensorc.tensordot(A, A, 3), "out of bounds"),
        (lambda: tensorc.tensordot(A, A, -1), "zero or more"),
        (lambda: tensorc.tensordot(A, A, [[0]]), "a count or a pair"),
        (lambda: tensorc.transpose(A, [0, 0]), "repeated"),
        (lambda: tensorc.transpose(A, [0]), "the array has 2"),
        (lambda: tensorc.einsum_path("i", [-1], shapes=True), "-1"),
        (lambda: tensorc.einsum_path(*CHAIN, time_limit=1), "time_limit"),
    ],
)
def test_other_functions(call, message):
    with pytest.raises(ValueError, match=message):
        call()
