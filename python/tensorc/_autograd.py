"""Calls as nodes of PyTorch's autograd. Imported once a tensor requires grad."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from . import _native
from ._native import Operation
from ._program import as_results, program
from ._settings import Settings
from ._traced import Traced

Trace = Callable[[Any, tuple[Any, ...]], object]


def _pull_back(trace: Trace, spec: Any, *values: Traced) -> list[Traced]:
    """The gradients of the wanted arguments, which the given cotangents follow."""
    forward_spec, wanted, given = spec
    arguments, cotangents = list(values[: -len(given)]), values[-len(given) :]
    for position in wanted:
        arguments[position] = Traced(_native.variable(arguments[position]))
    results = as_results(trace(forward_spec, tuple(arguments)), "the function")
    outputs = [results[position] for position in given]
    variables = [arguments[position] for position in wanted]
    return [*map(Traced, _native.vjp(outputs, variables, cotangents))]


class Recorder:
    """Runs one Operation's calls under autograd, and owns their backward programs.

    A backward program is an Operation too, so it is recorded in its turn where a
    second derivative is asked for.
    """

    def __init__(
        self, name: str, trace: Trace, as_traced: Callable[[Any], tuple[Any, Settings]]
    ) -> None:
        self._name = name
        self._build = functools.partial(_pull_back, trace)
        self._as_traced = as_traced
        self._programs: dict[Settings, Operation] = {}

    def __call__(
        self, operation: Operation, spec: Any, arguments: tuple[Any, ...], out: Any
    ) -> Any:
        if out is not None:
            raise RuntimeError(
                f"{self._name}: a tensor requires grad, so out cannot be given; "
                "use the result, or call under torch.no_grad()"
            )
        return Tensorc.apply((self, operation, spec), *arguments)

    def pull_back(
        self, spec: Any, wanted: list[int], given: list[int], values: tuple[Any, ...]
    ) -> Any:
        spec, settings = self._as_traced(spec)
        if settings not in self._programs:
            name = f"the gradient of {self._name}"
            self._programs[settings] = program(name, self._build, settings)
        return self._programs[settings].call((spec, wanted, given), values, None)


class Tensorc(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Saves the arguments alone; the backward program recomputes what it needs."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Recorder, Operation, Any], *values: Any) -> Any:
        ctx.recorder, operation, ctx.spec = call
        ctx.others = [None if torch.is_tensor(x) else x for x in values]
        ctx.save_for_backward(*filter(torch.is_tensor, values))
        ctx.set_materialize_grads(False)
        return operation.call(ctx.spec, values, None)

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        saved = iter(ctx.saved_tensors)
        values = [next(saved) if x is None else x for x in ctx.others]
        wanted = [i for i, needs in enumerate(ctx.needs_input_grad[1:]) if needs]
        given = [i for i, cotangent in enumerate(cotangents) if cotangent is not None]
        gradients = {}
        if given:
            values += (cotangents[position] for position in given)
            pulled = ctx.recorder.pull_back(ctx.spec, wanted, given, tuple(values))
            gradients = dict(zip(wanted, pulled, strict=True))
        return None, *map(gradients.get, range(len(ctx.others)))
