"""The types of a kernel's values. Equal types are one object."""

import functools
from dataclasses import dataclass
from typing import Any

from .._dtypes import width
from .._native import tile


class dtype:
    """The type of a number."""

    def __init__(self, name: str, short_name: str) -> None:
        self.name, self._short_name = name, short_name
        self._native = tile.Type(short_name, False, False)
        self.itemsize = width(short_name)
        self.primitive_bitwidth = 1 if name == "int1" else 8 * self.itemsize

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: object) -> "dtype":
        return self

    @property
    def scalar(self) -> "dtype":
        return self

    @property
    def int_bitwidth(self) -> int:
        if not self.is_int():
            raise AttributeError(f"{self} is not an integer type")
        return self.primitive_bitwidth

    def is_ptr(self) -> bool:
        return False

    def is_block(self) -> bool:
        return False

    def is_bool(self) -> bool:
        return self is int1

    def is_int_signed(self) -> bool:
        return self.name.startswith("int") and not self.is_bool()

    def is_int_unsigned(self) -> bool:
        return self.name.startswith("uint") or self.is_bool()

    def is_int(self) -> bool:
        return self.is_int_signed() or self.is_int_unsigned()

    def is_fp8(self) -> bool:
        return self in (float8e4nv, float8e5)

    def is_standard_floating(self) -> bool:
        return self in (float16, bfloat16, float32, float64)

    def is_floating(self) -> bool:
        return self.is_fp8() or self.is_standard_floating()

    def __getattr__(self, name: str) -> Any:
        """`is_fp16`, `is_int32` and so on."""
        for other in NUMBERS.values():
            if name == f"is_{other.name}":
                return functools.partial(bool, other is self)
        raise AttributeError(f"the type {self} has no attribute '{name}'")


class _Pointer(dtype):
    def __init__(self, element_ty: dtype, const: bool) -> None:
        super().__init__(f"{'const_' * const}pointer<{element_ty}>", "u64")
        self.element_ty, self.const = element_ty, const
        self._native = tile.Type(element_ty._short_name, True, const)

    def is_ptr(self) -> bool:
        return True


_pointer_to = functools.cache(_Pointer)


def pointer_type(
    element_ty: dtype, address_space: int = 1, const: bool = False
) -> dtype:
    return _pointer_to(number_type(element_ty), bool(const))


@dataclass(frozen=True)
class block_type:
    """The type of a tile."""

    element_ty: dtype
    shape: tuple[int, ...]

    @property
    def scalar(self) -> dtype:
        return self.element_ty

    def is_block(self) -> bool:
        return True


def scalar_type(type: object) -> dtype:
    if not isinstance(type, dtype | block_type):
        raise TypeError(f"expected a type such as tl.float32, but got {type!r}")
    return type.scalar


def number_type(type: object) -> dtype:
    scalar = scalar_type(type)
    if scalar.is_ptr():
        raise TypeError(f"expected the type of a number, but got {scalar}")
    return scalar


class const:
    """Annotates a pointer through which the kernel must not write."""


int1 = dtype("int1", "bool")
int8 = dtype("int8", "i8")
int16 = dtype("int16", "i16")
int32 = dtype("int32", "i32")
int64 = dtype("int64", "i64")
uint8 = dtype("uint8", "u8")
uint16 = dtype("uint16", "u16")
uint32 = dtype("uint32", "u32")
uint64 = dtype("uint64", "u64")
float8e4nv = dtype("fp8e4nv", "f8e4m3")
float8e5 = dtype("fp8e5", "f8e5m2")
float16 = dtype("fp16", "f16")
bfloat16 = dtype("bf16", "bf16")
float32 = dtype("fp32", "f32")
float64 = dtype("fp64", "f64")

# By tensorc's names.
NUMBERS = {it._short_name: it for it in globals().values() if isinstance(it, dtype)}
