"""Random numbers from Philox 4x32, as a function of a seed and a counter."""

from math import tau
from typing import Any

from ._arithmetic import cast, maximum, where
from ._shapes import zeros_like
from ._tensor import tensor, to_tensor
from ._types import int32, uint32, uint64
from .math import cos, log, sin, sqrt, umulhi

_Four = tuple[tensor, tensor, tensor, tensor]
_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
# The greatest float32 whose product with 2^31 - 1 is less than one.
_TO_UNIT = 4.6566127342e-10


def philox(seed: Any, c0: Any, c1: Any, c2: Any, c3: Any, n_rounds: int = 10) -> _Four:
    seed = cast(seed, uint64)
    k0, k1 = cast(seed, uint32), cast(seed >> 32, uint32)
    c0, c1, c2, c3 = (cast(c, uint32, bitcast=True) for c in (c0, c1, c2, c3))
    for _ in range(n_rounds):
        c0, c1, c2, c3 = (
            umulhi(_MULTIPLIERS[1], c2) ^ c1 ^ k0,
            _MULTIPLIERS[1] * c2,
            umulhi(_MULTIPLIERS[0], c0) ^ c3 ^ k1,
            _MULTIPLIERS[0] * c0,
        )
        k0, k1 = k0 + _KEY_STEPS[0], k1 + _KEY_STEPS[1]
    return c0, c1, c2, c3


def randint4x(seed: Any, offset: Any, n_rounds: int = 10) -> _Four:
    offset = to_tensor(offset)
    low = cast(offset, uint32)
    zero = zeros_like(low)
    high = cast(offset >> 32, uint32) if offset.dtype.itemsize > 4 else zero
    return philox(seed, low, high, zero, zero, n_rounds)


def randint(seed: Any, offset: Any, n_rounds: int = 10) -> tensor:
    return randint4x(seed, offset, n_rounds)[0]


def _uniform(bits: tensor) -> tensor:
    signed = cast(bits, int32, bitcast=True)
    return where(signed < 0, ~signed, signed) * _TO_UNIT


def rand4x(seed: Any, offsets: Any, n_rounds: int = 10) -> tuple[tensor, ...]:
    return tuple(map(_uniform, randint4x(seed, offsets, n_rounds)))


def rand(seed: Any, offset: Any, n_rounds: int = 10) -> tensor:
    """Uniform in [0, 1)."""
    return _uniform(randint(seed, offset, n_rounds))


def _box_muller(first: tensor, second: tensor) -> tuple[tensor, tensor]:
    radius, angle = sqrt(-2.0 * log(maximum(first, 1e-7))), tau * second
    return radius * cos(angle), radius * sin(angle)


def randn4x(seed: Any, offset: Any, n_rounds: int = 10) -> _Four:
    a, b, c, d = rand4x(seed, offset, n_rounds)
    return *_box_muller(a, b), *_box_muller(c, d)


def randn(seed: Any, offset: Any, n_rounds: int = 10) -> tensor:
    """Standard normal."""
    return randn4x(seed, offset, n_rounds)[0]
