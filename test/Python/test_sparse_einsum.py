"""einsum with sparse operands, against NumPy's with dense ones."""

import numpy as np
import pytest
import tensorc
from sparse_libraries import (
    FORMATS,
    assert_close,
    every_library,
    numbers,
    stored,
    thinned,
)

EXTENTS = dict(i=7, j=5, k=4, l=6, b=2, z=0)


def operands(lib, subscripts, kinds, dtype="f8", format="csr"):
    """NumPy's arrays, and the library's; in `kinds`, s is sparse."""
    plain, given = [], []
    terms = subscripts.split("->")[0].split(",")
    for seed, (term, kind) in enumerate(zip(terms, kinds, strict=True)):
        shape = tuple(EXTENTS[label] for label in term)
        x = thinned(shape, dtype, seed) if shape else np.array(1.5, dtype)
        plain.append(x)
        given.append(lib.sparse(stored(x, format)) if kind == "s" else lib.dense(x))
    return plain, given


@every_library
@pytest.mark.parametrize(
    ("subscripts", "kinds"),
    [
        ("ij,j->i", "sd"),
        ("ij,jk->ik", "sd"),
        ("ki,ij->kj", "ds"),
        ("ji,jbk->bik", "sd"),
        ("ij,bkj->bki", "sd"),
        ("ij,bjk->ik", "sd"),
        ("ij->j", "s"),
        ("i,ij,j->i", "dsd"),
        ("ij,jk,kl,l->i", "sdsd"),
        ("ij,ik,jk,jbl->bil", "sddd"),
        ("ij,jz->iz", "sd"),
        ("iz,zk->ik", "sd"),
    ],
)
def test_dense_results(lib, subscripts, kinds):
    for format in FORMATS:
        plain, given = operands(lib, subscripts, kinds, format=format)
        result = lib.numpy(tensorc.einsum(subscripts, *given))
        assert_close(result, np.einsum(subscripts, *plain))


@every_library
@pytest.mark.parametrize(
    ("subscripts", "kinds"),
    [
        ("ij,jk->ik", "ss"),
        ("ji,kj->ki", "ss"),
        ("ij,ik,jk->ij", "sdd"),
        ("ij,kbi,jbk->ji", "sdd"),
        ("ij->ji", "s"),
        (",ij,j->ij", "dsd"),
        ("ij,j,jk,kl->il", "sdss"),
    ],
)
def test_sparse_results(lib, subscripts, kinds):
    for format in FORMATS:
        plain, given = operands(lib, subscripts, kinds, "c16", format)
        expected = np.einsum(subscripts, *plain)
        result = lib.scipy(tensorc.einsum(subscripts, *given))
        assert result.format == "csr"
        assert_close(result.toarray(), expected)
    out = lib.dense(expected * np.nan)
    assert tensorc.einsum(subscripts, *given, out=out) is out
    assert_close(lib.numpy(out), expected)


@every_library
def test_types_layouts_and_overlap(lib):
    x, v = thinned((5, 5), "f4"), numbers(10)
    a, y = lib.sparse(stored(x, messy=True)), lib.dense(v)
    assert_close(lib.numpy(tensorc.einsum("ij,j", a, y[::2])), x @ v[::2])
    result = tensorc.einsum("ij,j", a, y[:5], dtype="f4")
    assert_close(lib.numpy(result), x @ v[:5].astype("f4"))
    assert float(tensorc.einsum("i,ij,j", y[:5], a, y[:5])) == pytest.approx(
        v[:5] @ x @ v[:5]
    )
    tensorc.einsum("i,ij,j->i", y[:5], a, y[:5], out=y[:5])
    assert_close(lib.numpy(y)[:5], v[:5] * (x @ v[:5]))


@pytest.mark.parametrize("target", ["sim", "cuda"])
def test_host_operands_on_other_targets(target):
    x, b = thinned((5, 5)), numbers((5, 2, 3))
    out = np.zeros((2, 5, 6))
    try:
        tensorc.einsum(
            "ji,jbk->bik", stored(x), b[::-1], out=out[..., ::2], target=target
        )
    except RuntimeError as error:
        if "no GPU" not in str(error):
            raise
        pytest.skip("there is no GPU")
    assert_close(out[..., ::2], np.einsum("ji,jbk->bik", x, b[::-1]))
    assert not out[..., 1::2].any()
    square = tensorc.einsum("ij,jk", stored(x), stored(x), target=target)
    assert_close(square.toarray(), x @ x)


def test_nothing_is_made_dense_unasked():
    a, x = stored(np.eye(3)), np.eye(3)
    with pytest.raises(ValueError, match="'ij,jk->ijk' is no product .* dense first"):
        tensorc.einsum("ij,jk->ijk", a, x)
    with pytest.raises(ValueError, match="operand 0 is sparse, so its diagonal"):
        tensorc.einsum("ii->i", a)
    with pytest.raises(ValueError, match="memory limit"):
        tensorc.einsum("ij,jk", a, x, memory_limit=1000)
    with pytest.raises(TypeError, match="not i32"):
        tensorc.einsum("ij,jk", a, x, dtype="i32")
