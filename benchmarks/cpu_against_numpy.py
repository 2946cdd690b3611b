"""Times tensorc.einsum on the CPU beside numpy.einsum(optimize=True).

Takes the f32 and f64 cases of contractions.jsonl, each shrunk until it needs at most
2^30 multiply-adds. Both sides return new row-major arrays and use every processor that
the process may run on; `taskset` narrows that. Where NumPy's own order would take over
2^33 multiply-adds, and so minutes, it is given tensorc's order, and the row says so.
"""

import argparse
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
import tensorc
from workloads import Case, read_cases

Array = npt.NDArray[np.floating]
Order = Sequence[tuple[int, ...]]

MOST_MULTIPLY_ADDS = 2**30
DTYPES = {"f32": np.float32, "f64": np.float64}
TOLERANCES = {"f32": 1e-4, "f64": 1e-12}
# These hold OpenBLAS to other kernels or threads than its own choice.
BLAS_SETTINGS = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS"]
BLAS_SETTINGS += ["OMP_NUM_THREADS"]


def shapes(case: Case) -> list[list[int]]:
    return [[case.sizes[label] for label in term] for term in case.terms()[:-1]]


def best_order(case: Case) -> Order:
    return tensorc.einsum_path(case.expr, *shapes(case), shapes=True)[0]


def multiply_adds(case: Case, order: Order) -> int:
    *live, output = map(set, case.terms())
    total = 0
    for step in order:
        labels = set[str]().union(*(live.pop(i) for i in sorted(step)[::-1]))
        total += case.volume(labels)
        live.append(labels & output.union(*live))
    return total


def shrink(case: Case) -> None:
    """Takes a little off the longest extent until the case is small enough."""
    while multiply_adds(case, best_order(case)) > MOST_MULTIPLY_ADDS:
        longest = max(case.sizes, key=case.sizes.__getitem__)
        case.sizes[longest] -= max(case.sizes[longest] // 256, 1)


def select_cases(only: str) -> list[Case]:
    cases = read_cases(Path(__file__).with_name("contractions.jsonl"))
    return [
        case for case in cases if case.dtype in DTYPES and re.search(only, case.name)
    ]


def make_operands(case: Case) -> list[Array]:
    # A prime number of values, repeated, is quick to make and follows no stride.
    random = np.random.default_rng(0)
    return [
        np.resize(random.uniform(-1, 1, 100003).astype(DTYPES[case.dtype]), shape)
        for shape in shapes(case)
    ]


def sample(result: Array) -> Array:
    """All of a result, or a few million elements from all over a larger one."""
    if not result.flags.c_contiguous:
        sys.exit("a result is not row-major")
    return result.reshape(-1)[:: result.size >> 22 | 1].copy()


def measure(
    run: Callable[[], Array], clock: Callable[[], float]
) -> tuple[float, Array]:
    """The least time of up to five calls, fewer if they are slow, and a sample."""
    times: list[float] = []
    while True:
        start = clock()
        result = run()
        times.append(clock() - start)
        if len(times) == 5 or sum(times) > (0.15 if len(times) > 1 else 0.5):
            return min(times), sample(result)
        del result


def numpy_einsum(expr: str, operands: list[Array], order: Order | None) -> Array:
    optimize = True if order is None else ["einsum_path", *order]
    return np.ascontiguousarray(np.einsum(expr, *operands, optimize=optimize))


def speedup(case: Case, clock: Callable[[], float]) -> float:
    """Prints the case's row."""
    operands = make_operands(case)
    ours, actual = measure(
        partial(tensorc.einsum, case.expr, *operands, target="cpu"), clock
    )
    own_order = np.einsum_path(case.expr, *operands, optimize=True)[0][1:]
    helped = multiply_adds(case, own_order) > 8 * MOST_MULTIPLY_ADDS
    theirs, expected = measure(
        partial(
            numpy_einsum, case.expr, operands, best_order(case) if helped else None
        ),
        clock,
    )
    if actual.shape != expected.shape:
        sys.exit(f"{case.name}: the result has the wrong size")
    actual -= expected
    error = math.sqrt(np.vdot(actual, actual) / np.vdot(expected, expected))
    if not error <= TOLERANCES[case.dtype]:
        sys.exit(f"{case.name}: the results differ by {error:.1e}")
    sizes = ",".join(f"{label}={size}" for label, size in case.sizes.items())
    if helped:
        sizes += " (NumPy was given the order)"
    figures = [f"{x:.2f}" for x in (ours * 1e3, theirs * 1e3, theirs / ours)]
    print(case.name, *figures, f"{error:.1e}", sizes, sep="\t", flush=True)
    if len(os.sched_getaffinity(0)) > 1:
        # OpenBLAS's threads spin for a while, which would slow the next case.
        time.sleep(0.1)
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="cases to run")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for one thread of a busy machine"
    )
    arguments = parser.parse_args()
    if settings := [name for name in BLAS_SETTINGS if name in os.environ]:
        sys.exit(f"unset {' and '.join(settings)}, so that NumPy runs at its best")
    cases = select_cases(arguments.only)
    if not cases:
        sys.exit(f"no f32 or f64 case matches {arguments.only!r}")

    clock = time.process_time if arguments.cpu_time else time.perf_counter
    print("name", "tensorc_ms", "numpy_ms", "speedup", "error", "sizes", sep="\t")
    speedups = []
    for case in cases:
        shrink(case)
        speedups.append(speedup(case, clock))
    print(
        f"{len(cases)} cases on {len(os.sched_getaffinity(0))} threads:",
        f"geometric mean {statistics.geometric_mean(speedups):.2f},",
        f"least {min(speedups):.2f}",
    )


if __name__ == "__main__":
    main()
