"""The grid, loops, branches, helpers and constants."""

import math

import numpy as np
import tensorc
import tensorc.language as tl
from kernel_support import Cases

case = Cases()
BASE = tl.constexpr(10)


@case(
    [
        [[100 * z + 10 * y + x + 234 for x in (0, 1)] for y in (0, 1, 2)]
        for z in range(4)
    ],
    grid=(2, 3, 4),
)
@tensorc.kernel
def grid(out):
    x, y, z = tl.program_id(0), tl.program_id(axis=1), tl.program_id(2)
    extents = tl.num_programs(0) * 100 + tl.num_programs(1) * BASE + tl.num_programs(2)
    tl.store(out + z * 6 + y * 2 + x, 100 * z + 10 * y + x + extents)


@case([[0, 2, 4], [1, 3, 5], [6, 7, 8]], grid=(3, 3))
@tensorc.kernel
def swizzle(out):
    i, j = tl.program_id(0), tl.program_id(1)
    row, column = tl.swizzle2d(i, j, 3, 3, 2)
    tl.store(out + row * 3 + column, i * 3 + j)


@case([3 + 5 + 7, 9 + 6 + 3, 0, 36, 6], 9)
@tensorc.kernel
def ranges(out, n):
    up, down, none, staged, unrolled = 0, 0, 0, 0, 0
    for i in range(3, n, 2):
        up += i
    for i in range(n, 0, -3):
        down += i
    for i in range(n, 4):
        none += i
    for i in tl.range(n, num_stages=2):
        staged += i
    for j in tl.static_range(1, 3):
        unrolled += tl.sum(tl.full((2 * j,), 1, tl.int32))
    results = up, down, none, staged, unrolled
    for k in tl.static_range(5):
        tl.store(out + k, results[k])


@case(
    [[1, 1, 2, 3, 5][n] + np.arange(4) * n * (n - 1) // 2 for n in range(5)], grid=(5,)
)
@tensorc.kernel
def nested_loops(out):
    n, at = tl.program_id(0), tl.arange(0, 4)
    a, b, total = 1, 1, tl.zeros((4,), tl.int32)
    for i in range(n):
        a, b = b, a + b
        for _ in range(i):
            total += at
    tl.store(out + n * 4 + at, a + total)


@case([0, 1, 7, 2, 5, 8], grid=(6,))
@tensorc.kernel
def collatz(out):
    n, steps = tl.program_id(0) + 1, 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    tl.store(out + tl.program_id(0), steps)


@case([[1, 5], [2, 5], [3, 6], [3, 5]], grid=(4,))
@tensorc.kernel
def branches(out):
    i, old = tl.program_id(0), 5
    if i == 0:
        new = 1
    elif i < 2 and not i > 7:
        new = 2
    else:
        new = 3
        if i % 2 == 0 or i > 9:
            old += 1
    tl.store(out + 2 * i, new)
    tl.store(out + 2 * i + 1, old)


@case([0, 1, 2, 0], grid=(4,))
@tensorc.kernel
def early_return(out):
    i = tl.program_id(0)
    if i == 0:
        return
    if i > 1:
        if i == 3:
            return
        tl.store(out + i, 2)
    else:
        tl.store(out + i, 1)


@tensorc.kernel
def order(a, b):
    if a < b:
        return a, b
    return b, a


@tensorc.kernel
def power(x, N: tl.constexpr = 2):
    if N == 0:
        return 1
    else:
        return x * power(x, N=N - 1)


@case([0 + 8, 1 + 8, 4 + 8, 4 + 27], 2, grid=(4,))
@tensorc.kernel
def helpers(out, n):
    least, greatest = order(tl.program_id(0), n)
    tl.store(out + tl.program_id(0), power(least) + power(greatest, 3))


@tensorc.kernel
def options(out, bias, ACTIVATION: tl.constexpr, MODE: tl.constexpr = "plain"):
    x = tl.arange(0, 4)
    if bias is not None and MODE == "biased":
        x += tl.load(bias)
    if ACTIVATION is not None:
        x = ACTIVATION(x)
    tl.store(out + tl.arange(0, 4), x)


case([0, 1, 2, 3], None, None)(options)
case([9, 16, 25, 36], np.int32([3]), power, id="all", MODE="biased")(options)


@case([-4, -3, 8, 3, 32, math.inf], 16)
@tensorc.kernel
def constants(out, N: tl.constexpr):
    HALF: tl.constexpr = N // 2
    variable = -7
    tl.store(out, -7 // 2)
    tl.store(out + 1, variable // 2)
    tl.store(out + 2, tl.arange(0, HALF).shape[0])
    tl.store(out + 3, min(N, int(3.5), len((1, 2, 3, 4))))
    tl.store(out + 4, out.dtype.element_ty.primitive_bitwidth // 2)
    tl.store(out + 5, float("inf"))


@case([1, 32, 64, 64, 32, 16, 1], True, 7, 2**31, 2**63, 0.5, 7, 1)
@tensorc.kernel
def argument_types(out, flag, small, large, huge, real, typed: tl.int16, one):
    tl.static_assert(large.dtype.is_int64() and huge.dtype.is_int_unsigned())
    values = flag, small, large, huge, real, typed
    for i in tl.static_range(6):
        tl.store(out + i, values[i].dtype.primitive_bitwidth)
    tl.store(out + 6, one)
