"""Loads, stores, block pointers, descriptors and atomics."""

from typing import NamedTuple

import numpy as np
import tensorc
import tensorc.language as tl
from kernel_support import Cases, integers
from tensorc import TensorDescriptor

case = Cases()
X = integers(-50, 50, 32)
MATRIX = integers(1, 99, 12, 20, dtype="f4")


@case(np.r_[X[:20], [-1] * 8, [0] * 4], X, 20, 28)
@tensorc.kernel
def masks(out, x, readable, writable):
    at = tl.arange(0, 32)
    tl.store(out + at, tl.load(x + at, at < readable, other=-1.0), mask=at < writable)


@case(2 * X[::-1], X)
@tensorc.kernel
def cache_hints(out, x):
    at = tl.arange(0, 32)
    first = tl.load(31 + x - at, cache_modifier=".cg")
    again = tl.load(x + (31 - at), eviction_policy="evict_last")
    tl.store(out + at, first, cache_modifier=".wt")
    tl.debug_barrier()
    total = tl.load(out + at, volatile=True) + again
    tl.store(out + at, total, eviction_policy="evict_first")


@case(X > 0, X <= 0)
@tensorc.kernel
def bools_in_memory(out, x):
    at = tl.arange(0, 32)
    tl.store(out + at, tl.load(x + at) == 0)


@case(np.where(X > 0, X, 9), X, np.full(32, 9, "i4"))
@tensorc.kernel
def chosen_pointers(out, x, y):
    at = tl.arange(0, 32)
    tl.store(out + at, tl.load(tl.where(tl.load(x + at) > 0, x + at, y + at)))


@case(X[2:].view("i2")[:16], X)
@tensorc.kernel
def pointer_casts(out, x):
    halves = (x.to(tl.int64) + 8).to(tl.pointer_type(tl.int16))
    tl.store(out + tl.arange(0, 16), tl.load(halves + tl.arange(0, 16)))


@case(X[16:], X, 16)
@tensorc.kernel(do_not_specialize=["start"])
def hints(out, x, start):
    tl.assume(start > 0)
    tl.multiple_of(start, 16)
    at = tl.max_contiguous(tl.multiple_of(start + tl.arange(0, 16), 16), 16)
    tl.store(out + at - start, tl.load(x + tl.max_constancy(at, 1)))


@tensorc.kernel
def block_pointers(out, x, PADDING: tl.constexpr):
    source = tl.make_block_ptr(x, (12, 20), (20, 1), (8, 0), (8, 8), order=(1, 0))
    goal = tl.make_block_ptr(out, (6, 24), (1, 6), (0, 0), (8, 8), order=(0, 1))
    for _ in range(3):
        block = tl.load(source, boundary_check=(0, 1), padding_option=PADDING)
        tl.store(goal, block.to(goal.type.element_ty), boundary_check=(0,))
        source, goal = tl.advance(source, (0, 8)), goal.advance((0, 8))


for padding, fill in ("zero", 0), ("nan", np.nan):
    expected = np.pad(MATRIX[8:], ((0, 2), (0, 4)), constant_values=fill).T
    case(expected, MATRIX, padding, id=padding)(block_pointers)


@case(np.pad(MATRIX[4:, 8:], ((0, 2), (0, 4))), MATRIX, 12, 20, grid=(2, 2))
@tensorc.kernel
def descriptors(out, x, height, width):
    source = tl.make_tensor_descriptor(x, [height, width], [width, 1], [8, 8])
    goal = tl.make_tensor_descriptor(out, [10, 16], [16, 1], block_shape=[8, 8])
    row, column = tl.program_id(0) * 8, tl.program_id(1) * 8
    goal.store([row, column], source.load([row + 4, column + 8]).to(goal.dtype))


class Described(NamedTuple):
    array: np.ndarray

    def placed(self, array):
        return TensorDescriptor.from_tensor(array, [4, 8])


@case(np.pad(MATRIX[10:, 16:], ((0, 2), (0, 4))), Described(MATRIX))
@tensorc.kernel
def host_descriptor(out, source):
    at = tl.arange(0, source.block_shape[0])[:, None] * 8 + tl.arange(0, 8)[None, :]
    tl.store(out + at, source.load([10, 16]))


@tensorc.kernel
def atomics(out, x, IS_INTEGER: tl.constexpr):
    at = tl.arange(0, 8)
    values = tl.load(x + tl.program_id(0) * 8 + at)
    tl.atomic_add(out + at, values, mask=at != 2, sem="relaxed")
    if values.dtype != tl.float16:
        tl.atomic_min(out + 8 + at, values, sem="acquire", scope="sys")
        tl.atomic_max(out + 16 + at, values, sem="release")
    if IS_INTEGER:
        tl.atomic_or(out + 24 + at, values)
        tl.atomic_xor(out + 32 + at, values)


for dtype in "i4", "u4", "i8", "f2", "f4", "f8":
    x, is_integer = X.astype(dtype).reshape(4, 8), dtype[0] != "f"
    rows = [x.sum(0, dtype=dtype) * (np.arange(8) != 2)]
    if dtype != "f2":
        rows += x.min(0, initial=0), x.max(0, initial=0)
    if is_integer:
        rows += np.bitwise_or.reduce(x), np.bitwise_xor.reduce(x)
    case(rows, x, is_integer, id=dtype, grid=(4,))(atomics)


@case(np.int32([9, 0, 14, 6, 6]))
@tensorc.kernel
def old_values(out):
    tl.store(out + 1, tl.atomic_xchg(out, 14, scope="cta"))
    tl.store(out + 2, tl.atomic_and(out, 7))
    tl.store(out + 3, tl.atomic_cas(out, 5, 8))
    tl.store(out + 4, tl.atomic_cas(out, 6, 9))


@case(np.int32([0, 21]), grid=(7,))
@tensorc.kernel
def lock(out):
    while tl.atomic_cas(out, 0, 1) == 1:
        pass
    tl.store(out + 1, tl.load(out + 1, volatile=True) + tl.program_id(0))
    tl.debug_barrier()
    tl.atomic_xchg(out, 0)
