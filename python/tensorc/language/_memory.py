"""Loads, stores and atomics."""

from collections.abc import Callable
from typing import Any

from .._native import tile
from ._tensor import (
    build,
    call,
    choose,
    maybe_tensor,
    method,
    tensor,
    to_ints,
    to_tensor,
    to_tensors,
)


def _cache_hints(modifier: str, policy: str) -> tuple[int, int]:
    return (
        choose("cache_modifier", modifier, "", ".ca", ".cg", ".wb", ".cs", ".wt"),
        choose("eviction_policy", policy, "", "evict_first", "evict_last"),
    )


def load(
    pointer: Any,
    mask: Any = None,
    other: Any = None,
    boundary_check: Any = (),
    padding_option: str = "",
    cache_modifier: str = "",
    eviction_policy: str = "",
    volatile: bool = False,
) -> tensor:
    padding = choose("padding_option", padding_option, "zero", "nan")
    return build(
        tile.load,
        to_tensor(pointer),
        maybe_tensor(mask),
        maybe_tensor(other),
        [] if boundary_check is None else to_ints(boundary_check),
        padding if padding_option else None,
        *_cache_hints(cache_modifier, eviction_policy),
        bool(volatile),
    )


def store(
    pointer: Any,
    value: Any,
    mask: Any = None,
    boundary_check: Any = (),
    cache_modifier: str = "",
    eviction_policy: str = "",
) -> None:
    call(
        tile.store,
        *to_tensors((pointer, value)),
        maybe_tensor(mask),
        [] if boundary_check is None else to_ints(boundary_check),
        *_cache_hints(cache_modifier, eviction_policy),
    )


def make_block_ptr(
    base: Any, shape: Any, strides: Any, offsets: Any, block_shape: Any, order: Any
) -> tensor:
    window = map(to_tensors, (shape, strides, offsets))
    constants = to_ints(block_shape), to_ints(order)
    return build(tile.make_block_ptr, to_tensor(base), *window, *constants)


@method
def advance(base: Any, offsets: Any) -> tensor:
    return build(tile.advance, to_tensor(base), to_tensors(offsets))


def make_tensor_descriptor(
    base: Any, shape: Any, strides: Any, block_shape: Any, padding_option: str = "zero"
) -> tensor:
    choose("padding_option", padding_option, "zero")
    window = to_tensors(shape), to_tensors(strides), to_ints(block_shape)
    descriptor = build(tile.make_descriptor, to_tensor(base), *window)
    descriptor._extents = tuple(window[0])
    return descriptor


def load_tensor_descriptor(desc: Any, offsets: Any) -> tensor:
    return build(tile.load_descriptor, to_tensor(desc), to_tensors(offsets))


def store_tensor_descriptor(desc: Any, offsets: Any, value: Any) -> None:
    call(tile.store_descriptor, to_tensor(desc), to_tensors(offsets), to_tensor(value))


def _add_method(plain: Callable[..., Any], described: Callable[..., Any]) -> None:
    def access(self: tensor, *arguments: Any, **keywords: Any) -> Any:
        function = described if self._is_descriptor else plain
        return function(self, *arguments, **keywords)

    setattr(tensor, plain.__name__, access)


_add_method(load, load_tensor_descriptor)
_add_method(store, store_tensor_descriptor)


def _synchronisation(sem: str | None, scope: str | None) -> tuple[int, int]:
    return (
        choose("sem", sem, "acq_rel", "acquire", "release", "relaxed"),
        choose("scope", scope, "gpu", "cta", "sys"),
    )


def _atomic(kind: int, name: str) -> Callable[..., tensor]:
    def apply(
        pointer: Any,
        val: Any,
        mask: Any = None,
        sem: str | None = None,
        scope: str | None = None,
    ) -> tensor:
        operands = *to_tensors((pointer, val)), maybe_tensor(mask)
        return build(tile.atomic, kind, *operands, *_synchronisation(sem, scope))

    apply.__name__ = apply.__qualname__ = f"atomic_{name}"
    return method(apply)


atomic_add, atomic_min, atomic_max, atomic_and, atomic_or, atomic_xor, atomic_xchg = (
    _atomic(kind, name)
    for kind, name in enumerate(("add", "min", "max", "and", "or", "xor", "xchg"))
)


@method
def atomic_cas(
    pointer: Any, cmp: Any, val: Any, sem: str | None = None, scope: str | None = None
) -> tensor:
    operands = to_tensors((pointer, cmp, val))
    return build(tile.atomic_cas, *operands, *_synchronisation(sem, scope))
