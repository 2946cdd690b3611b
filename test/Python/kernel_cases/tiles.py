"""Shapes, reductions, scans and products."""

import numpy as np
import scipy.special
import tensorc
import tensorc.language as tl
from kernel_support import Cases, integers
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2

case = Cases()
X, Y = integers(-9, 9, 8, 16), integers(1, 30, 8, 16)


@tensorc.kernel
def read(x, ROWS: tl.constexpr = 8, COLUMNS: tl.constexpr = 16):
    row, column = tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    return tl.load(x + row[:, None] * COLUMNS + column[None, :])


@tensorc.kernel
def write(out, tiles):
    """One after another, each in row-major order."""
    for i in tl.static_range(len(tiles)):
        tl.store(
            out + tl.arange(0, tiles[i].numel), tl.reshape(tiles[i], tiles[i].numel)
        )
        out += tiles[i].numel


def flat(*arrays):
    return np.concatenate([np.ravel(it) for it in arrays])


@case(flat(X.T, X.T, X.reshape(2, 4, 16).transpose(2, 0, 1), X[:, ::-1]), X)
@tensorc.kernel
def permutations(out, x):
    a = read(x)
    write(out, (a.T, tl.trans(a), a.reshape(2, 4, 16).permute(2, 0, 1), tl.flip(a, 1)))


@case(flat(np.stack([X, Y], -1), X[:, ::2], X[:, 1::2], np.stack([Y, X], -1)), X, Y)
@tensorc.kernel
def pairs(out, x, y):
    a, b = read(x), read(y)
    even, odd = tl.split(tl.reshape(a, (8, 8, 2)))
    write(out, (tl.join(a, b), even, odd, tl.interleave(b, a)))


@case(flat(np.tile(np.r_[4:8], 2), np.repeat([0, 1], 4), [7] * 4, [0] * 4))
@tensorc.kernel
def broadcasts(out):
    row = tl.expand_dims(tl.arange(4, 8), 0)
    column, _ = tl.broadcast(tl.arange(0, 2)[:, None], row)
    sevens = tl.full([2, 2], 7, tl.int16)
    write(out, (tl.broadcast_to(row, 2, 4), column, sevens, tl.zeros_like(row)))


@case([np.r_[0:128, 200:328].sum()])
@tensorc.kernel
def concatenation(out):
    both = tl.cat(tl.arange(0, 128), tl.arange(200, 328), can_reorder=True)
    tl.store(out, tl.sum(both))


@tensorc.kernel
def reductions(out, x, AXIS: tl.constexpr):
    a = read(x)
    least, where = tl.min(a, AXIS, return_indices=True)
    write(out, (a.sum(AXIS), tl.max(a, axis=AXIS), least, where, tl.argmax(a, AXIS)))


for dtype, axis in ("i4", 0), ("i1", 1), ("f4", 1), ("f2", 0):
    rows = X.sum(axis), X.max(axis), X.min(axis), X.argmin(axis), X.argmax(axis)
    case(flat(*rows), X.astype(dtype), axis, id=f"{dtype} {axis}")(reductions)


@case(flat(X - X.max(), X - X.sum(1)[:, None], np.bitwise_xor.reduce(X, 0)), X)
@tensorc.kernel
def whole_and_kept_axes(out, x):
    a = read(x)
    write(out, (a - tl.max(a), a - tl.sum(a, -1, keep_dims=True), tl.xor_sum(a, 0)))


@tensorc.kernel
def sum_and_least(total, least, more, other):
    if other < least:
        least = other
    return total + more, least


@case(flat(X.sum(1), Y.min(1)), X, Y)
@tensorc.kernel
def reduction_of_two(out, x, y):
    write(out, tl.reduce((read(x), read(y)), 1, sum_and_least))


@case(flat(X.cumsum(1), X[::-1].cumsum(0)[::-1], (Y % 3 + 1).cumprod(0)), X, Y)
@tensorc.kernel
def scans(out, x, y):
    a = read(x)
    write(out, (a.cumsum(1), tl.cumsum(a, reverse=True), tl.cumprod(read(y) % 3 + 1)))


@tensorc.kernel
def compose(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@case(np.frompyfunc(lambda h, x: 2 * h + x, 2, 1).accumulate(X, 1).astype("i4"), X)
@tensorc.kernel
def recurrence(out, x):
    twos = tl.full((8, 16), 2, tl.int32)
    _, states = tl.associative_scan((twos, read(x)), 1, compose)
    write(out, (states,))


@case(scipy.special.softmax(X, 0), X.astype("f4"), tolerance=1e-5)
@tensorc.kernel
def softmax(out, x):
    write(out, (tl.softmax(read(x)),))


@case(flat(np.bincount(Y.flat, minlength=32), np.bincount(Y[Y < 9], minlength=32)), Y)
@tensorc.kernel
def histogram(out, y):
    a = tl.load(y + tl.arange(0, 128))
    write(out, (tl.histogram(a, 32), tl.histogram(a, 32, mask=a < 9)))


@tensorc.kernel
def dot(out, x, y, PRECISION: tl.constexpr = None):
    a, b = read(x, 16, 32), read(y, 32, 16)
    write(out, (tl.dot(a, b, input_precision=PRECISION),))


A, B = integers(-4, 5, 16, 32), integers(-3, 4, 32, 16)
for left, right in (
    *((it, it) for it in ("i1", "f2", bfloat16, "f4", float8_e4m3fn)),
    (float8_e4m3fn, float8_e5m2),
):
    a, b = A.astype(left), B.astype(right)
    case(A @ B, a, b, id=f"{a.dtype} {b.dtype}")(dot)
for precision in "ieee", "tf32x3":
    a, b = (A / 7).astype("f4"), B.astype("f4")
    case(A / 7 @ B, a, b, precision, id=precision, tolerance=1e-5)(dot)

BATCHES = A.reshape(2, 16, 16) @ B.reshape(2, 16, 16)


@case(flat(BATCHES + 1, BATCHES), A.astype("f2"), B.astype("f2"))
@tensorc.kernel
def batched_dot(out, x, y):
    a, b = read(x, 32).reshape(2, 16, 16), read(y, 32).reshape(2, 16, 16)
    ones = tl.full((2, 16, 16), 1, tl.float32)
    write(out, (tl.dot(a, b, ones), tl.dot(a, b, out_dtype=tl.float16)))


@tensorc.kernel
def extreme_in_every_place(out, x, N: tl.constexpr):
    row = tl.load(x + tl.program_id(0) * N + tl.arange(0, N))
    tl.store(out + tl.program_id(0), tl.max(row, 0) - tl.min(-row, 0))


for dtype in "f4", "f8":
    for n in 8, 16, 64:
        x = np.eye(n, dtype=dtype)
        case(2 * x.max(1), x, id=f"{dtype} {n}", grid=(n,), N=n)(extreme_in_every_place)
