"""An einsum's slices, shared out among the workers of a dask.distributed cluster.

The operands are scattered once. Each task compiles the same plan, or finds it in its
worker's cache, and runs one share of the slices. Dask schedules the tasks, and repeats
those whose worker is lost.
"""

import sys
from typing import Any

from . import _libraries, _native
from ._einsum import compile_einsum
from ._operation import Call, operation

# More shares balance unequal workers, and lose less with a worker. But each share
# repeats the work that does not depend on the slice, and sends a whole result.
_SHARES_PER_WORKER = 4


def _compile_share(spec: tuple[Any, ...], call: Call) -> _native.Plan:
    einsum_spec, bounds = spec
    plan = compile_einsum(einsum_spec, call)
    return plan if bounds is None else plan.select_slices(*bounds)


def _refuse_traced(spec: object, operands: object) -> object:
    raise ValueError("an einsum of traced operands takes no client")


_SHARE = operation("einsum", _compile_share, _refuse_traced)


def run_share(
    spec: tuple[Any, ...], operands: tuple[Any, ...], share: int, shares: int
) -> tuple[list[str], Any]:
    """The plan's steps, and what the share adds to the result, or else None."""
    plan = _SHARE.plan((spec, None), operands, None)
    steps = [line for line in plan.explain().splitlines() if line.startswith("step ")]
    first, end = (plan.slices * index // shares for index in (share, share + 1))
    if first == end:
        return steps, None
    return steps, _SHARE.run((spec, (first, end)), operands, None)


def _add_up(futures: list[Any]) -> Any:
    """In the order of the shares, so that the bits do not depend on timing."""
    total, expected = None, None
    for future in futures:
        steps, part = future.result()
        future.release()
        if steps != (expected := expected or steps):
            raise RuntimeError(
                "the workers sliced the einsum differently, as devices with unequal "
                "memory do; give a memory_limit"
            )
        if part is not None:
            total = part if total is None else total + part
    return total


def contract_on(client: Any, spec: tuple[Any, ...], operands: tuple[Any, ...]) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise ImportError("client needs the extra tensorc[dask]") from error
    if not isinstance(client, distributed.Client):
        raise TypeError(f"client must be a distributed.Client, not {client!r}")
    if any(isinstance(operand, _native.Expr) for operand in operands):
        return _refuse_traced(spec, operands)
    _, operands = _libraries.unify(operands, ())

    shares = _SHARES_PER_WORKER * max(len(client.nthreads()), 1)
    # Dask would look for its own keys in plain tuples and strings.
    scattered = client.scatter([spec, tuple(operands)], broadcast=True, hash=False)
    futures = [
        client.submit(run_share, *scattered, share, shares, pure=False)
        for share in range(shares)
    ]
    try:
        if sys.stdout.isatty() or "ipykernel" in sys.modules:
            distributed.progress(futures)
        return _add_up(futures)
    finally:
        client.cancel(futures + scattered)
