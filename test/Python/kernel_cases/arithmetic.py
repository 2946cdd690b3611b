"""Promotion, operators, casts and functions of floats."""

import numpy as np
import scipy.special
import tensorc
import tensorc.language as tl
from kernel_support import Cases, integers
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2
from tensorc.language.extra import libdevice
from tensorc.language.extra.cuda.libdevice import tanh

case = Cases()
N = tl.constexpr(16)
WEAK_SCALARS = "since Triton 3.2, a Python number takes the type of the other operand"
NAN, INF = np.nan, np.inf


@tensorc.kernel
def read(x):
    return tl.load(x + tl.arange(0, N))


@tensorc.kernel
def write(out, rows):
    for i in tl.static_range(len(rows)):
        tl.store(out + i * N + tl.arange(0, N), rows[i])


@tensorc.kernel
def promotion(out, x, y, RESULT: tl.constexpr):
    a, b = read(x), read(y)
    tl.static_assert((a + b).dtype == RESULT)
    write(out, (a + b, a - b, a * b, a < b, a == b, tl.where(a > 4, a, b)))


for first, second, common, result in (
    ("i1", "u1", "u1", tl.uint8),
    ("i1", "i2", "i2", tl.int16),
    ("u2", "i4", "i4", tl.int32),
    ("i4", "u4", "u4", tl.uint32),
    ("i8", "u8", "u8", tl.uint64),
    ("?", "i1", "i1", tl.int8),
    ("f2", bfloat16, "f2", tl.float16),
    (bfloat16, bfloat16, bfloat16, tl.bfloat16),
    (bfloat16, "i4", "f4", tl.float32),
    ("i4", "f2", "f2", tl.float16),
    ("i8", "f4", "f4", tl.float32),
    ("f4", "f8", "f8", tl.float64),
):
    x, y = integers(-9, 9, 16, dtype=first), integers(0, 12, 16, dtype=second)
    a, b = x.astype(common), y.astype(common)
    rows = a + b, a - b, a * b, a < b, a == b, np.where(x > 4, a, b)
    expected = [row.astype("f8") for row in rows]
    case(expected, x, y, result, id=f"{x.dtype} {y.dtype}")(promotion)

X, Y = integers(-50, 50, 16), integers(1, 9, 16)
QUOTIENT = np.trunc(X / Y)
HIGH = (X.astype("u4").astype("u8") * 4000000000) >> 32


@case([QUOTIENT, X - QUOTIENT * Y, X & Y, X | Y, X ^ Y, ~X, X << Y, X >> Y], X, Y)
@tensorc.kernel
def integer_operators(out, x, y):
    a, b = read(x), read(y)
    write(out, (a // b, a % b, a & b, a | b, a ^ b, ~a, a << b, a >> b))


@case([X.astype("u4") >> 3, X.astype("u4") // 7, HIGH], X.astype("u4"))
@tensorc.kernel
def unsigned_operators(out, x):
    a, seven = read(x), tl.full((), 7, tl.uint32)
    write(out, (a >> 3, a // seven, tl.umulhi(a, tl.full((N,), 4000000000, tl.uint32))))


@case([abs(X), -X, np.minimum(X, Y), np.maximum(X, 3), -(-abs(X) // Y)], X, Y)
@tensorc.kernel
def integer_functions(out, x, y):
    a, b = read(x), read(y)
    write(out, (tl.abs(a), -a, min(a, b), max(a, 3), tl.cdiv(a.abs(), b)))


@case([X / Y, X / Y, X / Y, X / Y], X, Y, tolerance=1e-6)
@tensorc.kernel
def division(out, x, y):
    a, b = read(x), read(y)
    halves = a.to(tl.float16) / b.to(tl.float16)
    u, v = a.to(tl.float32), b.to(tl.float32)
    write(out, (a / b, halves, tl.fdiv(u, v), tl.div_rn(u, v)))


@case([(X > 0) ^ (Y > 3), (X > 0) & (Y > 3), (X > 0) | (Y > 3), X <= 0], X, Y)
@tensorc.kernel
def booleans(out, x, y):
    a, b = read(x) > 0, read(y) > 3
    write(out, (a + b, a and b, a or b, not a))


@case([X + 200], X.astype("i1") + 50, difference=WEAK_SCALARS)
@tensorc.kernel
def integer_literal(out, x):
    write(out, (read(x) + 100 + 50,))


@case([np.full(16, 12e4)], np.full(16, 6e4, "f2"), difference=WEAK_SCALARS)
@tensorc.kernel
def float_literal(out, x):
    write(out, (read(x) * 2.0,))


@case([X % 8.0], X.astype("f4"), difference="Triton's float % has become C's fmod")
@tensorc.kernel
def float_remainder(out, x):
    write(out, (read(x) % 8.0,))


@case([np.full(16, -(2**31))], np.zeros(16, "f4"), difference="here -0.0 is negative")
@tensorc.kernel
def negative_zero(out, x):
    write(out, ((-read(x)).to(tl.int32, bitcast=True),))


U = np.float32([NAN, 1, NAN, -INF, 5, -3, 0.5, INF] * 2)
V = np.float32([2, NAN, NAN, 1, 5, 4, -1, INF] * 2)


@case([np.fmin(U, V), np.fmax(U, V), np.minimum(U, V), np.maximum(U, V)], U, V)
@tensorc.kernel
def extremes_with_nan(out, x, y):
    a, b = read(x), read(y)
    least = tl.minimum(a, b, propagate_nan=tl.PropagateNan.ALL)
    greatest = tl.maximum(a, b, propagate_nan=tl.PropagateNan.ALL)
    write(out, (tl.minimum(a, b), tl.maximum(a, b), least, greatest))


@case([np.fmin(np.fmax(U, -1), 2), np.clip(U, -1, 2)], U)
@tensorc.kernel
def clamp(out, x):
    a = read(x)
    write(out, (tl.clamp(a, -1.0, 2.0), tl.clamp(a, -1.0, 2.0, tl.PropagateNan.ALL)))


@case([U < V, U <= V, U > V, U >= V, U == V, U != V], U, V)
@tensorc.kernel
def comparisons_with_nan(out, x, y):
    a, b = read(x), read(y)
    write(out, (a < b, a <= b, a > b, a >= b, a == b, a != b))


F = (X / 7).astype("f4")
NARROW = np.float16, bfloat16, float8_e4m3fn, float8_e5m2
TOWARD_ZERO = (F.view("u4") & 0xFFFF0000).view("f4")


@case([*(F.astype(it).astype("f4") for it in NARROW), TOWARD_ZERO], F)
@tensorc.kernel
def narrowing(out, x):
    a = read(x)
    e4, e5 = a.to(tl.float8e4nv).to(tl.float32), a.to(tl.float8e5).to(tl.float32)
    chopped = a.to(tl.bfloat16, fp_downcast_rounding="rtz")
    write(out, (a.to(tl.float16), tl.cast(a, tl.bfloat16), e4, e5, chopped))


@case([np.trunc(F), F != 0, X.astype("u1"), X, F.view("i4")], F, X)
@tensorc.kernel
def integer_casts(out, x, y):
    a, b = read(x), read(y)
    bits = a.to(tl.int32, bitcast=True)
    write(out, (a.to(tl.int32), a.to(tl.int1), b.to(tl.uint8), b.to(tl.int8), bits))


@tensorc.kernel
def functions(out, x):
    a = read(x)
    write(out, (tl.exp(a), tl.exp2(a), tl.log(a), a.log2(), tl.sin(a), tl.math.cos(a)))
    write(out + 6 * N, (tl.sqrt(a), tl.rsqrt(a), tl.erf(a), tl.floor(a), tl.ceil(a)))
    write(out + 11 * N, (tl.sigmoid(a), tl.fma(a, a, a)))


@tensorc.kernel
def library(out, x):
    a = read(x)
    write(out, (tanh(a), libdevice.pow(a, a), libdevice.log1p(a)))
    write(
        out + 3 * N,
        (
            libdevice.atan2(a, a + a),
            libdevice.llrint(a) + libdevice.rint(a),
            libdevice.isnan(a),
        ),
    )


for dtype, tolerance in ("f4", 1e-5), ("f8", 1e-13):
    p = np.linspace(0.1, 3, 16, dtype=dtype)
    ufuncs = np.exp, np.exp2, np.log, np.log2, np.sin, np.cos, np.sqrt
    rows = [ufunc(p) for ufunc in ufuncs] + [p**-0.5, scipy.special.erf(p)]
    rows += np.floor(p), np.ceil(p), scipy.special.expit(p), p * p + p
    # Triton's rsqrt is approximate in float64 too.
    case(rows, p, id=dtype, tolerance=max(tolerance, 1e-6))(functions)
    rows = np.tanh(p), p**p, np.log1p(p), np.arctan2(p, 2 * p), 2 * np.rint(p), 0 * p
    case(rows, p, id=dtype, tolerance=tolerance)(library)


# The first of the test vectors that Philox's authors publish.
@case(np.uint32([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]), 0)
@tensorc.kernel
def philox(out, seed):
    words = tl.randint4x(seed, tl.program_id(0))
    for i in tl.static_range(4):
        tl.store(out + i, words[i])


@case([0.5, 1 / 3, 0, 1], 2**40 + 5, tolerance=0.06)
@tensorc.kernel
def random_moments(out, seed):
    counter = tl.arange(0, 2048)
    uniform, normal = tl.rand(seed, counter), tl.randn(seed, counter)
    values = uniform, uniform * uniform, normal, normal * normal
    for i in tl.static_range(4):
        tl.store(out + i, tl.sum(values[i]) / 2048)
