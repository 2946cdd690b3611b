"""How arithmetic takes its operands."""

from typing import Any, TypeAlias

# False or "N" for the matrix, True or "T" for its transpose, "H" for its adjoint.
Op: TypeAlias = bool | str


def parse_op(op: Op, name: str) -> tuple[bool, bool]:
    """Whether to transpose, and whether to conjugate."""
    if op not in (False, True, "N", "T", "H"):
        raise ValueError(f"{name} must be a bool, 'N', 'T' or 'H', not {op!r}")
    return op not in (False, "N"), op == "H"


def check_axes(x: Any, name: str, allowed: tuple[int, ...]) -> None:
    if x.ndim not in allowed:
        axes = " or ".join(map(str, allowed))
        raise ValueError(f"{name} must have {axes} axes, but has {x.ndim}")
