"""Kernels that go wrong if a program's threads disagree, or assume too much."""

import numpy as np
import pytest
import tensorc
import tensorc.language as tl
from kernel_support import TARGETS, Cases, integers

case = Cases()


@case(np.fmod(np.arange(512) - 16, 16) + 16, np.arange(32), -16)
@tensorc.kernel
def negative_dividends(out, x, shift):
    at = tl.arange(0, 512)
    tl.store(out + at, tl.load(x + 16 + (at + shift) % 16))


@case([1], np.zeros(64, "f4"))
@tensorc.kernel
def one_of_equals(out, x):
    at = tl.arange(0, 64)
    found = tl.argmax(tl.load(x + at), 0, tie_break_left=False)
    tl.store(out, tl.sum((at == found).to(tl.int32)))


@case([3], np.zeros(3, "i4"))
@tensorc.kernel
def one_winner_for_each_address(out, owners):
    at = tl.arange(0, 512)
    place = owners + at % 3
    tl.store(place, at)
    tl.store(out, tl.sum((tl.load(place) == at).to(tl.int32)))


@case([5 * 128], np.zeros(1, "i4"))
@tensorc.kernel
def volatile_condition(out, count):
    total = tl.zeros([128], tl.int32)
    while tl.load(count, volatile=True) < 5:
        tl.atomic_add(count, 1)
        total += 1
    tl.store(out, tl.sum(total))


x = integers(-3, 3, 32, 32, dtype="f2")


@case((x @ x).astype("f4"), x, 2**31 - 128, 2**31 - 64)
@tensorc.kernel
def last_counters(out, x, first, end):
    at = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)
    total = tl.zeros((32, 32), tl.float32)
    for k in range(first, end, 64):
        factor = x + (k - first) * 16 + at
        total = tl.dot(tl.load(factor), tl.load(factor), total)
    tl.store(out + at, total)


@tensorc.kernel
def nest(total, at, count, DEPTH: tl.constexpr):
    for _ in range(count):
        if DEPTH == 0:
            total += tl.load(at)
            tl.store(at + 128, total)
        else:
            total = nest(total, at, count, DEPTH - 1)
    return total


@case(np.arange(128), np.arange(256), np.ones(1, "i4"))
@tensorc.kernel
def deep_loops(out, x, count):
    at = tl.arange(0, 128)
    tl.store(out + at, nest(tl.zeros([128], tl.int64), x + at, tl.load(count), 30))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", case)
def test_case(name, target):
    it = case[name]
    it.check(it.run(target, target=target), it.expected)
