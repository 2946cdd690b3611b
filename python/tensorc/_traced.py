"""The values that a traced function computes with."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _libraries, _native
from ._arguments import Expression, Path, as_int64
from ._dtypes import LONG_NAMES, parse_dtype

NUMBERS = (bool, int, float, complex)
# tensorc's functions by name, which are also the methods of a traced value.
FUNCTIONS: dict[str, Callable[..., Any]] = {}


def lift(value: Any) -> _native.Expr:
    """A traced value, or a number that is compiled into the program."""
    if isinstance(value, _native.Expr):
        return value
    if type(value) in NUMBERS:
        return _native.literal(value)
    if isinstance(value, np.generic):
        dtype = parse_dtype(value.dtype)
        return _native.cast(lift(value.item()), dtype)
    if _libraries.is_array(value):
        raise TypeError(
            "a traced function uses an array that is not one of its arguments; "
            "pass it as one"
        )
    raise TypeError(f"expected a traced value or a number, not {type(value).__name__}")


def contract(
    expression: Expression,
    operands: Iterable[Any],
    dtype: str | None = None,
    order: str | Path = "auto",
) -> "Traced":
    return Traced(_native.einsum(expression, [*map(lift, operands)], dtype, order))


def integers(values: Any) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if isinstance(values, tuple | list | range):
        return tuple(map(as_int64, values))
    return (as_int64(values),)


def _spread(arguments: tuple[Any, ...]) -> tuple[int, ...]:
    """Both `f(2, 3)` and `f((2, 3))`."""
    return integers(arguments[0] if len(arguments) == 1 else arguments)


def _matmul(a: Any, b: Any) -> "Traced":
    left, right = lift(a)._shape, lift(b)._shape
    if not (left and right) or left[-1] != right[-2:][0]:
        raise ValueError(f"@ cannot multiply shapes {tuple(left)} and {tuple(right)}")
    rows, columns = "i" * (len(left) > 1), "k" * (len(right) > 1)
    return contract(f"...{rows}j,...j{columns}->...{rows}{columns}", (a, b))


def _operator(name: str) -> Callable[..., "Traced"]:
    return lambda *operands: FUNCTIONS[name](*operands)


def _operators(name: str) -> tuple[Callable[..., "Traced"], Callable[..., "Traced"]]:
    return _operator(name), lambda right, left: FUNCTIONS[name](left, right)


class _DTypeName(str):
    """With a plain string, `x.dtype == np.float32` would silently be false."""

    def __eq__(self, other: object) -> bool:
        try:
            return other is not None and parse_dtype(other) == parse_dtype(str(self))
        except (TypeError, ValueError):
            return False

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Traced(_native.Expr):
    """A tensor or a number whose shape and dtype are known, but not its value.

    Each of tensorc's ops and reductions is also a method: `x.exp().sum(1)`.
    """

    # Makes NumPy's operators defer to ours.
    __array_ufunc__ = None
    # Whether a result is row-major, whatever the inputs' layout.
    _is_contiguous = False

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._shape)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def dtype(self) -> str:
        """A name such as "float32", which equals the type in any library's spelling."""
        return _DTypeName(LONG_NAMES[self._dtype])

    @property
    def real(self) -> Any:
        return FUNCTIONS["real"](self)

    @property
    def imag(self) -> Any:
        return FUNCTIONS["imag"](self)

    @property
    def T(self) -> "Traced":
        return self.permute(range(self.ndim)[::-1])

    @property
    def mT(self) -> "Traced":
        return self.swapaxes(-2, -1)

    def permute(self, *axes: Any) -> "Traced":
        return Traced(_native.transpose(self, _spread(axes)))

    def swapaxes(self, first: int, second: int) -> "Traced":
        i, j = (normalize_axis_index(axis, self.ndim) for axis in (first, second))
        axes = list(range(self.ndim))
        axes[i], axes[j] = j, i
        return self.permute(axes)

    def reshape(self, *shape: Any) -> "Traced":
        return Traced(_native.reshape(self, _spread(shape)))

    def broadcast_to(self, *shape: Any) -> "Traced":
        return Traced(_native.broadcast(self, _spread(shape)))

    def contiguous(self) -> "Traced":
        """The same value, which is row-major if the traced function returns it."""
        result = Traced(self)
        result._is_contiguous = True
        return result

    def detach(self) -> "Traced":
        """The same value, which derivatives take for a constant."""
        return Traced(_native.detach(self))

    def astype(self, dtype: Any) -> "Traced":
        return Traced(_native.cast(self, parse_dtype(dtype)))

    to = astype

    def __getattr__(self, name: str) -> Callable[..., "Traced"]:
        if name not in FUNCTIONS:
            raise AttributeError(f"a traced value has no attribute {name!r}")
        return lambda *args, **kwargs: FUNCTIONS[name](self, *args, **kwargs)

    def __getitem__(self, key: Any) -> "Traced":
        value: _native.Expr = self
        shape, axis = [], 0
        for item in _expand_ellipsis(key, self.ndim):
            if item is None:
                shape.append(1)
                continue
            if isinstance(item, slice):
                value = _slice(value, axis, item)
                shape.append(value._shape[axis])
            else:
                start = _position(item, axis, self.shape[axis])
                value = _slice(value, axis, slice(start, start + 1))
            axis += 1
        return Traced(value if shape == value._shape else _native.reshape(value, shape))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a traced value with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Traced"]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"Traced(shape={self.shape}, dtype={self.dtype})"

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            "a traced value is not known until the program runs, so Python cannot "
            "branch on it or convert it; use tensorc.where and tensorc's functions, "
            "or pass a number by keyword to make it static"
        )

    __bool__ = __index__ = __float__ = __complex__ = __array__ = _refuse

    def __matmul__(self, other: Any) -> "Traced":
        return _matmul(self, other)

    def __rmatmul__(self, other: Any) -> "Traced":
        return _matmul(other, self)

    def __pos__(self) -> "Traced":
        return self

    __neg__ = _operator("neg")
    __abs__ = _operator("abs")
    __invert__ = _operator("bitwise_not")
    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __truediv__, __rtruediv__ = _operators("div")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __pow__, __rpow__ = _operators("pow")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__ = _operators("bitwise_right_shift")
    __lt__, __le__ = _operator("lt"), _operator("le")
    __gt__, __ge__ = _operator("gt"), _operator("ge")
    __eq__ = _operator("eq")  # type: ignore[assignment]
    __ne__ = _operator("ne")  # type: ignore[assignment]


def _expand_ellipsis(key: Any, rank: int) -> list[Any]:
    """The items of an index, with one that is not None for each axis."""
    items = list(key) if isinstance(key, tuple) else [key]
    ellipses = [place for place, item in enumerate(items) if item is ...]
    count = sum(item is not None and item is not ... for item in items)
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    if count > rank:
        raise IndexError(f"the index names {count} axes, but the value has {rank}")
    place = ellipses[0] if ellipses else len(items)
    return items[:place] + [slice(None)] * (rank - count) + items[place + 1 :]


def _position(item: Any, axis: int, extent: int) -> int:
    if not isinstance(item, int | np.integer) or isinstance(item, bool):
        raise TypeError(
            f"an index holds static integers, slices, None and ..., not {item!r}"
        )
    if not -extent <= item < extent:
        raise IndexError(f"index {item} is outside axis {axis}, of extent {extent}")
    return operator.index(item) % extent


def _slice(value: _native.Expr, axis: int, part: slice) -> _native.Expr:
    start, stop, step = (
        None if bound is None else as_int64(bound)
        for bound in (part.start, part.stop, part.step)
    )
    if (start, stop, step) == (None, None, None):
        return value
    return _native.slice(value, axis, start, stop, 1 if step is None else step)
