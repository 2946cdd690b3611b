"""`@tensorc.kernel`: the part of a launch that is not cached."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from types import FunctionType
from typing import Any, overload

from .. import _cuda, _libraries
from .. import language as tl
from .._native import CompiledKernel, Launcher, compile_kernel
from .._operation import resolve_target
from .arguments import Leaf, as_constant, classify, declare
from .source import Place, Source
from .statements import Frame, inline
from .trace import TRACE, Trace

_OPTIONS: dict[str, Any] = {
    "num_warps": 4,
    "num_stages": 3,
    "num_ctas": 1,
    "target": None,
}
Dependencies = list[tuple[object, str, object]]
Names = Iterable[str | int]


def _annotation(parameter: inspect.Parameter) -> object:
    """One that is a string counts by its last name."""
    if not isinstance(text := parameter.annotation, str):
        return text
    name = "constexpr" if "constexpr" in text else text.rpartition(".")[2]
    return getattr(tl, name, None)


class Kernel(Launcher):
    """`kernel[grid](...)` launches it, and `kernel(...)` calls it from another."""

    def __init__(
        self, function: Any, do_not_specialize: Names, not_on_alignment: Names
    ) -> None:
        if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
            raise TypeError(f"a kernel must be made with 'def', but got {function!r}")
        super().__init__(function.__name__, _libraries.BY_TYPE, classify)
        functools.update_wrapper(self, function)
        self._source = Source(function)
        parameters = self._source.signature.parameters
        self.arg_names = list(parameters)
        self._annotations = {name: _annotation(it) for name, it in parameters.items()}
        general = self._resolve(do_not_specialize)
        unaligned = general | self._resolve(not_on_alignment)
        for name, parameter in parameters.items():
            annotation, default = self._annotations[name], parameter.default
            is_number = isinstance(annotation, tl.dtype) and not annotation.is_ptr()
            self._add_parameter(
                name,
                () if default is parameter.empty else (default,),
                annotation is tl.constexpr,
                name not in general,
                name not in unaligned,
                annotation._short_name if is_number else "",  # type: ignore[attr-defined]
            )

    def _resolve(self, chosen: Names) -> set[str]:
        known: dict[str | int, str] = {name: name for name in self.arg_names}
        known.update(enumerate(self.arg_names))
        if unknown := [it for it in chosen if it not in known]:
            raise ValueError(f"{self} has no parameter {unknown[0]!r}")
        return {known[it] for it in chosen}

    def __repr__(self) -> str:
        return f"the kernel {self._source.function.__name__}"

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if (trace := TRACE.get(None)) is None:
            raise TypeError(f"to launch {self}, give it a grid: kernel[grid](...)")
        bound = self._source.signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return inline(trace, self._source, bound.arguments)

    def mlir(self, /, *arguments: Any, **keywords: Any) -> str:
        """The `tile.kernel` that a launch with these arguments would compile."""
        named, leaves, _ = self._describe(*arguments, **keywords)
        return self._build(named, leaves)[0]

    def warmup(
        self, /, *arguments: Any, grid: object = None, **keywords: Any
    ) -> CompiledKernel:
        """Compiles and loads what a launch with these arguments would run."""
        return self._prepare(*arguments, **keywords)

    def _options(self, named: dict[str, Any]) -> dict[str, Any]:
        """A parameter that is named like an option sets it too."""
        if unknown := named.keys() - self.arg_names - _OPTIONS.keys():
            raise TypeError(
                f"'{min(unknown)}' is neither a parameter of {self} "
                f"nor one of {', '.join(_OPTIONS)}"
            )
        options = _OPTIONS | {k: named[k] for k in _OPTIONS if named.get(k) is not None}
        for name in "num_warps", "num_stages":
            if not hasattr(count := options[name], "__index__") or abs(count) >= 2**63:
                raise TypeError(f"{name} must be a small integer, not {count!r}")
        if options["num_ctas"] != 1:
            raise ValueError(f"num_ctas must be 1, not {options['num_ctas']!r}")
        return options

    def _build(
        self, named: dict[str, Any], leaves: list[Any]
    ) -> tuple[str, Dependencies]:
        source, options = self._source, self._options(named)
        counts = map(operator.index, (options["num_warps"], options["num_stages"]))
        trace, rest = Trace(source.function.__name__, *counts), map(Leaf._make, leaves)
        with trace.active(Place(source, source.definition)):
            scope = {
                name: as_constant(named[name])
                if annotation is tl.constexpr
                else declare(name, named[name], rest, annotation is tl.const)
                for name, annotation in self._annotations.items()
            }
            Frame(trace, source, scope).run(source.definition.body, scope)
        return trace.builder.finish(), trace.dependencies

    def _compile(
        self, named: dict[str, Any], leaves: list[Any], gpu: int | None
    ) -> tuple[CompiledKernel, Dependencies]:
        """The extension calls this for a launch that it has no kernel for."""
        text, dependencies = self._build(named, leaves)
        target = None if "target" in self.arg_names else named.get("target")
        # Kernels are compiled for the architecture of the current GPU.
        with nullcontext() if gpu is None else _cuda.current_gpu(gpu):
            return compile_kernel(text, resolve_target(target, gpu), gpu), dependencies


@overload
def kernel(function: Callable[..., object], /) -> Kernel: ...
@overload
def kernel(
    *,
    do_not_specialize: Names = (),
    do_not_specialize_on_alignment: Names = (),
    debug: object = None,
    noinline: object = None,
    launch_metadata: object = None,
) -> Callable[[Callable[..., object]], Kernel]: ...
def kernel(
    function: Callable[..., object] | None = None,
    /,
    *,
    do_not_specialize: Names = (),
    do_not_specialize_on_alignment: Names = (),
    debug: object = None,
    noinline: object = None,
    launch_metadata: object = None,
) -> Any:
    """Makes a kernel, or a helper of kernels, of a function in `tensorc.language`.

    A kernel is compiled anew for integers that are 1, and for integers and addresses
    that are multiples of 16, but for the parameters named or numbered here. The other
    options are Triton's, and have no effect.
    """
    exceptions = list(do_not_specialize), list(do_not_specialize_on_alignment)
    if function is None:
        return lambda function: Kernel(function, *exceptions)
    return Kernel(function, *exceptions)


def cdiv(x: int, y: int) -> int:
    """The quotient, rounded up."""
    return (x + y - 1) // y


def next_power_of_2(n: int) -> int:
    """The least power of two that is at least `n`."""
    return 1 << max(operator.index(n) - 1, 0).bit_length()
