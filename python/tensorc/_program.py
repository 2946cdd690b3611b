"""Running a function of traced values on arrays."""

from collections.abc import Callable
from contextvars import ContextVar
from itertools import zip_longest
from typing import Any

from . import _native
from ._native import Expr, Operation, Plan, TensorType
from ._operation import Call, Several, operation
from ._settings import DEFAULTS, Settings
from ._traced import Traced, lift

# Whether a function is being traced for compiling, in this thread.
TRACING = ContextVar("tracing", default=False)


def as_results(returned: Any, name: str) -> list[Expr]:
    """What a traced function has returned: one value, or a tuple or list of them."""
    values = returned if isinstance(returned, tuple | list) else [returned]
    if returned is None or not values:
        raise TypeError(f"{name} must return a value or a tuple of them")
    return [lift(value) for value in values]


def _output_type(result: Expr, call: Call) -> TensorType | None:
    """None leaves the layout to the builder."""
    if call.library.has_strides and not getattr(result, "_is_contiguous", False):
        return None
    return call.library.result_type(TensorType(result._dtype, result._shape))


def program(
    name: str, build: Callable[..., Any], settings: Settings = DEFAULTS
) -> Operation:
    """The Operation that computes `build(spec, *arguments)` as one fused program.

    `build` is given traced values in place of the arrays and numbers. If some are
    traced already, it becomes part of their program.
    """

    def compile_call(spec: object, call: Call) -> Plan | Several:
        inputs = [_native.input(type) for type in call.inputs]
        for position, kind in call.scalars.items():
            inputs.insert(position, _native.scalar(kind))
        token = TRACING.set(True)
        try:
            returned = build(spec, *map(Traced, inputs))
        finally:
            TRACING.reset(token)
        results = as_results(returned, name)
        if len(call.outs) > len(results):
            raise ValueError(
                f"out has {len(call.outs)} items, but {name} has {len(results)} results"
            )
        outputs = [
            (result, out or _output_type(result, call))
            for result, out in zip_longest(results, call.outs)
        ]
        plan = _native.prepare(inputs, outputs, call.target(None), settings)
        return Several(plan) if isinstance(returned, tuple | list) else plan

    def trace_call(spec: object, arguments: tuple[Any, ...]) -> object:
        returned = build(spec, *(Traced(lift(argument)) for argument in arguments))
        as_results(returned, name)
        return returned

    return operation(name, compile_call, trace_call, lambda spec: (spec, settings))


def builder(name: str, build: Callable[..., Expr]) -> Operation:
    """The same for one of the builder's functions."""
    return program(name, lambda *arguments: Traced(build(*arguments)))
