"""@jit: a function of whole tensors as one fused program."""

import functools
from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any, NamedTuple, overload

import numpy as np

from ._libraries import BY_TYPE, is_array
from ._program import program
from ._settings import DEFAULTS, Settings, parse_settings
from ._traced import NUMBERS, Traced


class Explanation(NamedTuple):
    """How a call would run. Printing it gives the kernels and their schedules."""

    launches: int
    workspace_bytes: int
    text: str

    def __str__(self) -> str:
        return self.text


def is_tensor(value: object) -> bool:
    return isinstance(value, Traced | np.generic) or is_array(value)


def _static_type(value: object) -> object:
    """The type of a static argument, with those of its items."""
    if is_array(value):
        raise TypeError("pass each array as an argument, not in a tuple or list")
    if isinstance(value, tuple | list):
        return type(value), *map(_static_type, value)
    if not isinstance(value, Hashable):
        raise TypeError(
            "an argument that is not an array is static, so it must be hashable, "
            f"which a {type(value).__name__} is not"
        )
    return type(value)


def _split(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """The static part of a call, and its operands.

    The static part has an item for each argument: its keyword or None, followed by
    its value and type unless it is an operand. The type tells apart values that the
    call cache takes for equal, such as named tuples of two classes.
    """
    if not kwargs:
        for value in args:
            if type(value) not in BY_TYPE and type(value) not in NUMBERS:
                break
        else:
            return None, args
    spec: list[tuple[Any, ...]] = []
    operands = []
    for name, value in [*((None, value) for value in args), *kwargs.items()]:
        if is_tensor(value) or (name is None and type(value) in NUMBERS):
            spec.append((name,))
            operands.append(value)
        else:
            spec.append((name, value, _static_type(value)))
    return spec, tuple(operands)


def _call_with(function: Callable[..., Any], spec: Any, *operands: Traced) -> Any:
    """The reverse of `_split`."""
    if spec is None:
        return function(*operands)
    rest = iter(operands)
    items = [(name, static[0] if static else next(rest)) for name, *static in spec]
    args = [value for name, value in items if name is None]
    return function(*args, **{name: value for name, value in items if name})


class Jitted:
    """A function that is traced and compiled for each new kind of call."""

    def __init__(
        self, function: Callable[..., Any], settings: Settings = DEFAULTS
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        name = getattr(function, "__name__", "the function")
        self._program = program(name, functools.partial(_call_with, function), settings)

    def __call__(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        spec, operands = _split(args, kwargs)
        return self._program.call(spec, operands, out)

    def __getitem__(self, grid: object) -> Any:
        raise TypeError("to launch on a grid, use @tensorc.kernel, not @tensorc.jit")

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        """Pickles by name, as a plain function does."""
        return str(getattr(self, "__qualname__", self))

    def explain(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Explanation:
        """Compiles for these arguments, but runs nothing."""
        plan = self._program.plan(*_split(args, kwargs), out)
        return Explanation(plan.launches, plan.workspace_bytes, plan.explain())


@overload
def jit(
    function: Callable[..., Any],
    *,
    precision: str = ...,
    tune: bool = ...,
    memory_limit: int | None = ...,
) -> Jitted: ...
@overload
def jit(
    *, precision: str = ..., tune: bool = ..., memory_limit: int | None = ...
) -> Callable[[Callable[..., Any]], Jitted]: ...
def jit(
    function: Callable[..., Any] | None = None,
    *,
    precision: str = "ieee",
    tune: bool = False,
    memory_limit: int | None = None,
) -> Jitted | Callable[[Callable[..., Any]], Jitted]:
    """Traces a function of whole tensors into one fused program.

    Arrays, and numbers given by position, are the program's operands. All other
    arguments are static: the function is traced again for each new value. It returns
    a value or a tuple of them, which a call may direct to arrays with `out=`.

    The keywords are those of `einsum`, as in `@tensorc.jit(tune=True)`.
    """
    settings = parse_settings(precision, tune, memory_limit)
    if function is None:
        return functools.partial(Jitted, settings=settings)
    return Jitted(function, settings)
