from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, final

__version__: str

_Labels: TypeAlias = Sequence[int]
_Expression: TypeAlias = str | tuple[Sequence[_Labels], _Labels | None]
_Order: TypeAlias = str | Sequence[Sequence[int]]

@final
class TensorType:
    def __init__(self, dtype: str, shape: Sequence[int]) -> None: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> list[int]: ...

@final
class Plan:
    @property
    def outputs(self) -> list[TensorType]: ...
    @property
    def workspace_bytes(self) -> int: ...
    def load(self, gpu: int | None) -> None: ...

@final
class EinsumSummary:
    @property
    def result(self) -> TensorType: ...
    @property
    def path(self) -> list[list[int]]: ...
    @property
    def steps(self) -> list[tuple[str, float, float]]: ...

@final
class Operation:
    def __init__(
        self,
        prepare: Callable[..., tuple[Plan, object, object]],
        unify: Callable[..., tuple[object, tuple[Any, ...]]],
        libraries: dict[type, Any],
    ) -> None: ...
    def run(self, spec: object, operands: tuple[Any, ...], out: object) -> Any: ...

def summarize_einsum(
    expression: _Expression,
    operands: Sequence[TensorType],
    dtype: str | None,
    order: _Order,
) -> EinsumSummary: ...
def prepare_einsum(
    expression: _Expression,
    operands: Sequence[TensorType],
    output: TensorType | None,
    dtype: str | None,
    order: _Order,
    target: str,
) -> Plan: ...
def use_torch_exchange(torch: object) -> None: ...
