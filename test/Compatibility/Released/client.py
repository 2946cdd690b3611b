# Never edit this file: every later release must take it as it is.
"""A client of the Python package of release 0.1."""

import numpy as np
import scipy.sparse
import tensorc
from numpy.testing import assert_allclose
from tensorc import sparse

a = np.arange(1.0, 7.0).reshape(2, 3)

out = np.empty((2, 2), np.float32)
tensorc.einsum(
    "ij,kj->ik",
    a,
    a,
    out=out,
    dtype="f64",
    optimize="greedy",
    memory_limit=2**20,
    target="sim",
    precision="ieee",
    tune=False,
)
assert_allclose(out, a @ a.T)
assert_allclose(tensorc.einsum(a, ["row", 0], [0]), a.sum(0))
assert_allclose(tensorc.tensordot(tensorc.transpose(a), a, axes=1), a.T @ a)

path, info = tensorc.einsum_path("ij,jk,kl", (8, 64), (64, 64), (64, 2), shapes=True)
assert path == [(1, 2), (0, 1)]
assert (info.multiply_adds, info.largest_intermediate) == (9216, 128)

assert_allclose(tensorc.add(a, a, alpha=2), 3 * a)
assert_allclose(tensorc.var(a, axis=1, keepdims=True, correction=0), [[2 / 3]] * 2)
assert tensorc.argmax(tensorc.cast(a, "f16")) == 5


@tensorc.jit
def weights(x, scale, *, axis=-1):
    return (x @ x.mT * scale).softmax(axis), x[:, ::-1].cumsum(1)


shares, sums = weights(a, 0.0, axis=0)
assert_allclose(shares, 0.5)
assert_allclose(sums, a[:, ::-1].cumsum(1))
assert weights.explain(a, 0.0, axis=0).launches >= 1


@tensorc.pointwise(promotion=[(0, 1, "INT_TO_FLOAT"), "ALWAYS_BOOL"])
def ratio(x, y):
    return x / y, x > y


quotient, greater = ratio(np.arange(4), 2)
assert quotient.dtype == np.float32
assert greater.tolist() == [False, False, False, True]

assert_allclose(tensorc.grad(lambda x: (x * x).sum())(a), 2 * a)
assert_allclose(tensorc.vjp(tensorc.exp, a)[1](a)[0], a * np.exp(a))
assert_allclose(tensorc.jvp(tensorc.square, (a,), (a,))[1], 2 * a * a)

s = scipy.sparse.csr_array([[2.0, 0.0], [1.0, 4.0]])
assert_allclose(sparse.spmv(s, np.ones(2), alpha=2), [4, 10])
assert_allclose(sparse.spsm(s, sparse.spmm(s, a), lower=True), a)
assert_allclose(sparse.spgemm(s, s).toarray(), (s @ s).toarray())
assert_allclose(tensorc.einsum("ji,jk->ik", s, a), s.T @ a)

try:
    tensorc.einsum("ij->z", a)
except ValueError:
    pass
else:
    raise AssertionError("an output label that no operand has was accepted")
