"""What the functions of one kernel share while it is built."""

import functools
import types
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .._native import tile
from ..language._tensor import BUILDER, Refusal, tensor
from .source import CompilationError, Place

TRACE: "ContextVar[Trace]" = ContextVar("trace")
# Types whose attributes cannot be assigned.
_PLAIN = tensor, int, float, str, tuple, list, dict


def is_ours(thing: object) -> bool:
    """Whether it belongs to tensorc, and so can be trusted not to change."""
    if isinstance(thing, functools.partial):
        thing = thing.func
    is_module = isinstance(thing, types.ModuleType)
    module = getattr(thing, "__name__" if is_module else "__module__", None)
    return str(module).partition(".")[0] == "tensorc"


def _is_mutable(value: object) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_mutable, value))
    return type(value).__hash__ is None and hasattr(value, "__len__")


class Trace:
    def __init__(self, name: str, num_warps: int, num_stages: int) -> None:
        self.builder = tile.Builder(name, num_warps, num_stages)
        # Where each function that is being inlined stands, from the kernel on.
        self.places: list[Place] = []
        self._dependencies: dict[tuple[int, str], tuple[object, str, object]] = {}

    @property
    def dependencies(self) -> list[tuple[object, str, object]]:
        """The owner, the name and the value of all that was read from outside."""
        return list(self._dependencies.values())

    @contextmanager
    def active(self, place: Place) -> Iterator[None]:
        """Any error inside becomes one at the place that was last moved to."""
        tokens = TRACE.set(self), BUILDER.set(self.builder)
        self.places = [place]
        self.move_to(place)
        try:
            yield
        except Exception as error:
            cause = None if isinstance(error, Refusal | RecursionError) else error
            raise CompilationError.at(self.places, str(error)) from cause
        finally:
            TRACE.reset(tokens[0])
            BUILDER.reset(tokens[1])

    def move_to(self, place: Place) -> None:
        self.places[-1] = place
        node = place.node
        self.builder.set_location(place.source.file, node.lineno, node.col_offset + 1)

    def read(self, owner: Any, name: str) -> Any:
        """An item of a dict or else an attribute, which each launch will check."""
        value = owner[name] if isinstance(owner, dict) else getattr(owner, name)
        if _is_mutable(value):
            raise TypeError(
                f"'{name}' is or holds a {type(value).__name__}, which could change "
                "unnoticed; use a tuple, or pass it as an argument"
            )
        self._dependencies[id(owner), name] = owner, name, value
        return value

    def attribute(self, owner: object, name: str) -> Any:
        if isinstance(owner, _PLAIN) or is_ours(owner):
            return getattr(owner, name)
        return self.read(owner, name)
