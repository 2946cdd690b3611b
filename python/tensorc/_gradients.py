"""grad, vjp and jvp, with JAX's signatures and PyTorch's convention for complex."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from . import _native
from ._jit import is_tensor
from ._program import TRACING, program
from ._traced import NUMBERS, Traced, integers, lift
from ._trees import leaves_like, leaves_of, map_leaves, with_leaves

Function = Callable[..., Any]


def _is_operand(leaf: object) -> bool:
    return is_tensor(leaf) or type(leaf) in NUMBERS


def _run(name: str, build: Function, *arguments: Any) -> Any:
    """`build(*arguments)` as one program, or as part of the one being traced.

    Arguments and result are trees. Their arrays and numbers are traced, and their
    other leaves pass as they are.
    """
    operands = [*filter(_is_operand, leaves_of(arguments))]
    returned = None

    def replace(tree: Any, values: Sequence[Any]) -> Any:
        rest = iter(values)
        return map_leaves(lambda x: next(rest) if _is_operand(x) else x, tree)

    def trace(_: None, *values: Traced) -> list[Any]:
        nonlocal returned
        returned = build(*replace(arguments, values))
        return [*filter(_is_operand, leaves_of(returned))]

    if TRACING.get():
        trace(None, *(Traced(lift(operand)) for operand in operands))
        return returned
    results = program(name, trace).call(None, tuple(operands), None)
    return replace(returned, results)


def _is_inexact(x: Traced) -> bool:
    return "float" in x.dtype or "complex" in x.dtype


def _variables(primals: Any) -> Any:
    return map_leaves(lambda x: Traced(_native.variable(lift(x))), primals)


def _split_aux(returned: Any, has_aux: bool) -> tuple[Any, tuple[Any, ...]]:
    """The outputs, and the auxiliary data in a tuple that may be empty."""
    if not has_aux:
        return returned, ()
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise TypeError(
            f"with has_aux, the function must return a pair, not {returned!r}"
        )
    return returned[0], (returned[1],)


def _lifted(leaves: list[Any]) -> list[_native.Expr]:
    return [*map(lift, leaves)]


def jvp(
    fun: Function,
    primals: Sequence[Any],
    tangents: Sequence[Any],
    has_aux: bool = False,
) -> tuple[Any, ...]:
    """`fun(*primals)`, and its change as the primals move along `tangents`.

    With `has_aux`, `fun` returns a pair, whose second item is not differentiated and
    is returned last.
    """
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError(
            "primals and tangents must be tuples or lists, not "
            f"{type(primals).__name__} and {type(tangents).__name__}"
        )

    def build(primals: Any, tangents: Any) -> tuple[Any, ...]:
        seeds = _lifted(leaves_like(primals, tangents, "the tangents"))
        variables = _variables(primals)
        outputs, aux = _split_aux(fun(*variables), has_aux)
        pushed = _native.jvp(_lifted(leaves_of(outputs)), leaves_of(variables), seeds)
        return outputs, with_leaves(outputs, map(Traced, pushed)), *aux

    return tuple(_run("jvp", build, tuple(primals), tuple(tangents)))


def vjp(fun: Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`fun(*primals)`, and a function from its cotangent to those of the primals.

    With `has_aux`, `fun` returns a pair, whose second item is not differentiated and
    is returned last.
    """

    def forward(primals: Any) -> tuple[Any, tuple[Any, ...], Function]:
        variables = _variables(primals)
        outputs, aux = _split_aux(fun(*variables), has_aux)

        def pull_back(cotangent: Any) -> Any:
            seeds = _lifted(leaves_like(outputs, cotangent, "the cotangent"))
            results = _lifted(leaves_of(outputs))
            pulled = _native.vjp(results, leaves_of(variables), seeds)
            return with_leaves(variables, map(Traced, pulled))

        return outputs, aux, pull_back

    def backward(primals: Any, cotangent: Any) -> Any:
        return forward(primals)[2](cotangent)

    outputs, aux, pull_back = _run("vjp", forward, primals)
    if not any(isinstance(output, Traced) for output in leaves_of(outputs)):
        # That program has run, so the next one starts from the primals again.
        pull_back = functools.partial(_run, "vjp", backward, primals)
    return outputs, pull_back, *aux


def _check_output(output: Any, holomorphic: bool) -> Traced:
    kind = "complex" if holomorphic else "float"
    value = Traced(lift(output)) if _is_operand(output) else None
    if value is None or value.shape or kind not in value.dtype:
        raise TypeError(
            f"grad needs a function that returns one {kind} value with no axes, "
            f"not {output!r}"
        )
    return value


def grad(
    fun: Function,
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
    holomorphic: bool = False,
    allow_int: bool = False,
) -> Function:
    """A function that gives the gradient of `fun`, whose value has no axes.

    Args:
        argnums: The position of the argument to differentiate by, or several.
        has_aux: Whether `fun` returns a pair. Then so does the new function: the
            gradient, and the second item.
        holomorphic: Whether the value is complex. The gradient is then the conjugate
            of the derivative.
        allow_int: Whether integer arguments get zeros, and not an error.
    """
    positions = integers(argnums)

    def build(args: list[Any], arrays: dict[str, Any], /, **static: Any) -> Any:
        if not all(-len(args) <= position < len(args) for position in positions):
            raise TypeError(
                f"argnums is {argnums}, but the number of positional arguments is "
                f"{len(args)}"
            )
        for position in {position % len(args) for position in positions}:
            args[position] = _variables(args[position])
        chosen = tuple(args[position] for position in positions)
        output, aux = _split_aux(fun(*args, **arrays, **static), has_aux)
        variables = [x for x in leaves_of(chosen) if _is_inexact(x) or not allow_int]
        outputs = [_check_output(output, holomorphic)]
        pulled = map(Traced, _native.vjp(outputs, variables, [lift(1)]))
        gradients = map_leaves(
            lambda x: next(pulled) if _is_inexact(x) else x ^ x, chosen
        )
        result = gradients if isinstance(argnums, Sequence) else gradients[0]
        return (result, *aux) if has_aux else result

    @functools.wraps(fun, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        # As in jit, numbers that are given by keyword are static.
        arrays = {
            name: value
            for name, value in kwargs.items()
            if any(map(is_tensor, leaves_of(value)))
        }
        static = {name: kwargs[name] for name in kwargs.keys() - arrays.keys()}
        return _run("grad", functools.partial(build, **static), list(args), arrays)

    return gradient
