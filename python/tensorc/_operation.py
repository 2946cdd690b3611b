"""What every function on arrays shares: the part of a call that is not cached."""

import functools
import os
from collections.abc import Callable
from contextlib import nullcontext
from itertools import zip_longest
from typing import Any, NamedTuple

from . import _cuda, _libraries
from ._libraries import Library
from ._native import Expr, Operation, Plan, TensorType
from ._settings import DEFAULTS, Settings


def resolve_target(name: str | None, gpu: int | None) -> str:
    """What the argument `target` means for operands on `gpu`, or else on the host."""
    if name not in (None, "auto"):
        return str(name)
    if gpu is not None:
        return "cuda"
    name = os.environ.get("TENSORC_TARGET")
    return name if name and name != "auto" else "cpu"


class Call(NamedTuple):
    """A call without its data."""

    library: Library
    inputs: list[TensorType]
    # The kind of each run-time scalar, by its position among the arguments.
    scalars: dict[int, str]
    # The types of the first outputs, where the caller gives them.
    outs: list[TensorType | None]
    # The ordinal of the operands' GPU; None in host memory.
    gpu: int | None

    def target(self, name: str | None) -> str:
        return resolve_target(name, self.gpu)


class Several(NamedTuple):
    """A plan whose results are returned as a tuple, even if there is only one."""

    plan: Plan


def operation(
    name: str,
    compile_call: Callable[[Any, Call], Plan | Several],
    trace_call: Callable[[Any, tuple[Any, ...]], object],
    as_traced: Callable[[Any], tuple[Any, Settings]] = lambda spec: (spec, DEFAULTS),
) -> Operation:
    """Makes an Operation of a function that compiles it, and one that traces it.

    `Operation.run(spec, operands, out)` reads the arrays, allocates the results and
    runs the plan. It calls `compile_call(spec, call)` once for each `spec`, which
    holds the arguments that are not arrays, and each layout of the operands. If an
    operand is traced, it only returns `trace_call(spec, operands)`. For PyTorch's
    autograd, `as_traced(spec)` gives a spec that can be traced, and how to compile it.
    """

    def prepare(spec: object, *fields: Any) -> tuple[Plan, list[object], bool]:
        call = Call(*fields)
        # Plans are compiled for the architecture of the current GPU.
        with nullcontext() if call.gpu is None else _cuda.current_gpu(call.gpu):
            compiled = compile_call(spec, call)
        plan = compiled.plan if isinstance(compiled, Several) else compiled
        plan.load(call.gpu)
        library, gpu = call.library, call.gpu
        makers: list[object] = [
            (None, None)
            if out
            else (library.allocator(result, gpu), library.finisher(result, gpu))
            for result, out in zip_longest(plan.outputs, call.outs)
        ]
        return plan, makers, isinstance(compiled, Several)

    def trace(spec: object, operands: tuple[Any, ...], out: object) -> object:
        if not any(isinstance(operand, Expr) for operand in operands):
            return None
        if out is not None:
            raise TypeError("out cannot be given with traced operands; use the result")
        return trace_call(spec, operands)

    @functools.cache
    def recorder() -> Callable[..., object]:
        from ._autograd import Recorder

        return Recorder(name, trace_call, as_traced)

    def record(*call: Any) -> object:
        return recorder()(*call)

    return Operation(name, prepare, trace, record, _libraries.unify, _libraries.BY_TYPE)
