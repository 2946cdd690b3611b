"""What every function on arrays shares: the part of a call that is not cached."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _cuda, _libraries
from ._libraries import Library
from ._native import Operation, Plan, TensorType


class Call(NamedTuple):
    """A call without its data."""

    library: Library
    inputs: list[TensorType]
    # The type of `out`.
    output: TensorType | None
    # The ordinal of the operands' GPU; None in host memory.
    gpu: int | None

    def target(self, name: str | None) -> str:
        """What the argument `target` means for these operands."""
        if name not in (None, "auto"):
            return str(name)
        if self.gpu is not None:
            return "cuda"
        name = os.environ.get("TENSORC_TARGET")
        return name if name and name != "auto" else "cpu"


def operation(compile_call: Callable[[Any, Call], Plan]) -> Operation:
    """Makes an Operation of a function that compiles it.

    `Operation.run(spec, operands, out)` reads the arrays, allocates the result and
    runs the plan. It calls `compile_call(spec, call)` once for each `spec`, which
    holds the arguments that are not arrays, and each layout of the operands.
    """

    def prepare(spec: object, *fields: Any) -> tuple[Plan, object, object]:
        call = Call(*fields)
        if call.gpu is None:
            plan = compile_call(spec, call)
        else:
            # Plans are compiled for the architecture of the current GPU.
            with _cuda.current_gpu(call.gpu):
                plan = compile_call(spec, call)
        plan.load(call.gpu)
        if call.output is not None:
            return plan, None, None
        result = plan.outputs[0]
        return (
            plan,
            call.library.allocator(result, call.gpu),
            call.library.finisher(result, call.gpu),
        )

    return Operation(prepare, _libraries.unify, _libraries.BY_TYPE)
