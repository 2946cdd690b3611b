"""A kernel's run-time values, and the way from Python to the builder."""

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._native import tile
from ._types import NUMBERS, block_type, pointer_type

_Function = TypeVar("_Function", bound=Callable[..., Any])
_NUMBER, _POINTER, _BLOCK_POINTER, _DESCRIPTOR = range(4)

# The tile.Builder of the kernel that is being compiled.
BUILDER: ContextVar[Any] = ContextVar("builder")


class Refusal(Exception):
    """The builder's error, whose message starts with its location."""


def builder() -> Any:
    if (current := BUILDER.get(None)) is None:
        raise RuntimeError("tensorc.language works only inside a @tensorc.kernel")
    return current


def _wrap(result: Any) -> Any:
    if isinstance(result, list | tuple):
        return tuple(map(_wrap, result))
    return tensor(result) if isinstance(result, tile.Value) else result


def _unwrap(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(_unwrap, argument))
    return argument._value if isinstance(argument, tensor) else argument


def call(function: Callable[..., object], *arguments: object) -> Any:
    """Calls the builder. Lists stand for its vectors."""
    current = builder()
    result = function(*map(_unwrap, arguments))
    if current.error:
        raise Refusal(current.error)
    return _wrap(result)


def is_number(x: object) -> bool:
    return isinstance(x, numbers.Real | np.bool_)


def to_python(number: Any) -> float:
    """A plain bool, int or float."""
    if isinstance(number, bool | np.bool_):
        return bool(number)
    return int(number) if isinstance(number, numbers.Integral) else float(number)


def to_tensor(x: Any) -> "tensor":
    if isinstance(x, tensor):
        return x
    if not is_number(x):
        raise TypeError(f"expected a number or a tensor, but got {x!r}")
    literal = build(tile.literal, to_python(x))
    literal._literal = to_python(x)
    return literal


def maybe_tensor(x: Any) -> "tensor | None":
    return None if x is None else to_tensor(x)


def _listed(items: Any) -> Sequence[Any]:
    return items if isinstance(items, list | tuple) else [items]


def to_tensors(items: Any) -> "list[tensor]":
    return list(map(to_tensor, _listed(items)))


def to_int(x: Any) -> int:
    if not hasattr(x, "__index__"):
        raise TypeError(f"expected a constant integer, but got {x!r}")
    if (number := operator.index(x)).bit_length() > 63:
        raise ValueError(f"{number} does not fit in 64 bits")
    return number


def maybe_int(x: Any) -> int | None:
    return None if x is None else to_int(x)


def to_ints(*items: Any) -> list[int]:
    """From separate integers, or from one sequence of them."""
    return list(map(to_int, _listed(items[0]) if len(items) == 1 else items))


def choose(argument: str, name: object, *names: str) -> int:
    """The enumerator that Triton spells `name`. The first is the default."""
    if name and name not in names:
        valid = ", ".join(map(repr, filter(None, names)))
        raise ValueError(f"{argument} is {name!r}, but the valid names are {valid}")
    return names.index(name) if name else 0


def _operator(name: str, reflected: bool = False) -> Callable[..., "tensor"]:
    function = getattr(tile, name)

    def apply(*operands: Any) -> "tensor":
        result: tensor = call(
            function, *to_tensors(operands)[:: -1 if reflected else 1]
        )
        return result

    return apply


class tensor:
    """A scalar, a tile, a block pointer or a descriptor."""

    # The number that it was made of, if any.
    _literal: float | None = None
    # What a descriptor was made with.
    _extents: "tuple[tensor, ...] | None" = None
    # NumPy's scalars then leave an operator to this class.
    __array_ufunc__ = None

    def __init__(self, value: Any) -> None:
        self._value = value

    def __repr__(self) -> str:
        return str(self._value.type)

    @property
    def dtype(self) -> Any:
        type = self._value.type
        if type.kind in (_NUMBER, _DESCRIPTOR):
            return NUMBERS[type.dtype]
        return pointer_type(NUMBERS[type.dtype], const=type.is_const)

    @property
    def block_shape(self) -> tuple[int, ...]:
        return tuple(self._value.type.shape)

    @property
    def shape(self) -> tuple[Any, ...]:
        """A descriptor's is that of the whole array, as run-time values."""
        if not self._is_descriptor:
            return self.block_shape
        if self._extents is None:
            raise TypeError("a descriptor that a loop or a branch sets has no shape")
        return self._extents

    @property
    def numel(self) -> int:
        return math.prod(self.block_shape)

    @property
    def type(self) -> Any:
        is_tile = self.block_shape and self._value.type.kind != _BLOCK_POINTER
        return block_type(self.dtype, self.block_shape) if is_tile else self.dtype

    @property
    def T(self) -> Any:
        return call(tile.trans, self)

    @property
    def _is_descriptor(self) -> bool:
        return bool(self._value.type.kind == _DESCRIPTOR)

    def _constant(self) -> Any:
        if self._literal is None:
            raise TypeError(
                f"expected a constant, but got a run-time value of type {self}; "
                "annotate its parameter or its variable with tl.constexpr"
            )
        return self._literal

    def __index__(self) -> int:
        return operator.index(self._constant())

    def __bool__(self) -> bool:
        return bool(self._constant())

    def __iter__(self) -> Any:
        raise TypeError(f"a value of type {self} cannot be unpacked or iterated over")

    def __getitem__(self, key: Any) -> "tensor":
        result, items = self, _listed(key)
        kept = [item for item in items if item is not None]
        if not all(isinstance(it, slice) and it == slice(None) for it in kept):
            raise TypeError(f"the indices of a tile must be None or ':', not {key!r}")
        if len(kept) > len(self.shape):
            raise IndexError(f"{len(kept)} axes are indexed, but the type is {self}")
        for axis, item in enumerate(items):
            if item is None:
                result = call(tile.expand_dims, result, axis)
        return result

    __pos__, __neg__ = _operator("pos"), _operator("neg")
    __abs__, __invert__ = _operator("abs"), _operator("invert")
    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("truediv"), _operator("truediv", True)
    __floordiv__, __rfloordiv__ = _operator("floordiv"), _operator("floordiv", True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", True)
    __and__, __rand__ = _operator("and"), _operator("and", True)
    __or__, __ror__ = _operator("or"), _operator("or", True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", True)
    __lshift__, __rlshift__ = _operator("lshift"), _operator("lshift", True)
    __rshift__, __rrshift__ = _operator("rshift"), _operator("rshift", True)
    __lt__, __le__ = _operator("lt"), _operator("le")
    __gt__, __ge__ = _operator("gt"), _operator("ge")
    __eq__: Callable[..., Any] = _operator("eq")
    __ne__: Callable[..., Any] = _operator("ne")
    logical_and, logical_or = _operator("logical_and"), _operator("logical_or")
    __not__ = _operator("logical_not")

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def method(function: _Function) -> _Function:
    """Makes a function a method of tensors as well."""
    setattr(tensor, function.__name__, function)
    return function


def build(function: Callable[..., object], *arguments: object) -> tensor:
    """`call`, for a function that gives one value."""
    result: tensor = call(function, *arguments)
    return result


def build_pair(
    function: Callable[..., object], *arguments: object
) -> tuple[tensor, tensor]:
    first, second = call(function, *arguments)
    return first, second
