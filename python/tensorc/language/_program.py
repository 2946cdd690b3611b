"""Constants, the grid, loops and debugging."""

import builtins
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .._native import tile
from ._tensor import build, call, maybe_int, tensor, to_int, to_tensor, to_tensors


class _Constant(type):
    def __call__(cls, value: Any) -> Any:
        return tuple(map(cls, value)) if isinstance(value, list) else value

    def __instancecheck__(cls, value: object) -> bool:
        return not isinstance(value, tensor)


if TYPE_CHECKING:
    constexpr: Any
else:

    class constexpr(metaclass=_Constant):
        """Annotates what is known at compile time. `constexpr(x)` is just `x`."""


def program_id(axis: int) -> tensor:
    return build(tile.program_id, to_int(axis))


def num_programs(axis: int) -> tensor:
    return build(tile.num_programs, to_int(axis))


class range:
    """The bounds of a run-time loop. The hints after `num_stages` have no effect."""

    def __init__(
        self,
        arg1: Any,
        arg2: Any = None,
        step: Any = None,
        num_stages: int | None = None,
        loop_unroll_factor: int | None = None,
        disallow_acc_multi_buffer: bool = False,
        flatten: bool = False,
        warp_specialize: bool = False,
        disable_licm: bool = False,
    ) -> None:
        self.start: Any = 0 if arg2 is None else arg1
        self.end = arg1 if arg2 is None else arg2
        self.step = 1 if step is None else step
        self.num_stages = maybe_int(num_stages)

    def __iter__(self) -> Iterator[Any]:
        return iter(static_range(self.start, self.end, self.step))


def static_range(arg1: Any, arg2: Any = None, step: Any = None) -> builtins.range:
    """The bounds of a loop that is unrolled, and whose index is a constant."""
    bounds = range(arg1, arg2, step)
    return builtins.range(*map(to_int, (bounds.start, bounds.end, bounds.step)))


def static_assert(cond: Any, msg: str = "") -> None:
    if not cond:
        raise AssertionError(f"static assertion failed{': ' * bool(msg)}{msg}")


def static_print(*values: Any, **options: Any) -> None:
    print(*values, **options)


def device_print(prefix: str, *args: Any, hex: bool = False) -> None:
    if not isinstance(prefix, str):
        raise TypeError(f"the first argument must be a string, not {prefix!r}")
    call(tile.device_print, prefix, to_tensors(args), bool(hex))


def device_assert(cond: Any, msg: str = "", mask: Any = None) -> None:
    if mask is not None:
        cond = build(tile.where, *to_tensors((mask, cond, True)))
    call(tile.device_assert, to_tensor(cond), str(msg))


def debug_barrier() -> None:
    call(tile.debug_barrier)


def assume(cond: Any) -> None:
    """Has no effect."""
