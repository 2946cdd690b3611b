"""Times tensorc.einsum on the CPU beside numpy.einsum(optimize=True).

Takes the f32 and f64 cases of contractions.jsonl, each shrunk until it needs at most
2^30 multiply-adds. Both sides return new row-major arrays and use every processor that
the process may run on; `taskset` narrows that. Where NumPy's own order would take over
2^33 multiply-adds, and so minutes, it is given tensorc's order, and the row says so.
"""

import argparse
import json
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
import tensorc

Array = npt.NDArray[np.floating]
Order = Sequence[tuple[int, ...]]

MOST_MULTIPLY_ADDS = 2**30
DTYPES = {"f32": np.float32, "f64": np.float64}
TOLERANCES = {"f32": 1e-4, "f64": 1e-12}
# These hold OpenBLAS to other kernels or threads than its own choice.
BLAS_SETTINGS = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS"]
BLAS_SETTINGS += ["OMP_NUM_THREADS"]


@dataclass
class Case:
    name: str
    expr: str
    sizes: dict[str, int]
    dtype: str

    def terms(self) -> list[str]:
        return self.expr.split("->")[0].split(",")

    def shapes(self) -> list[list[int]]:
        return [[self.sizes[label] for label in term] for term in self.terms()]

    def order(self) -> Order:
        return tensorc.einsum_path(self.expr, *self.shapes(), shapes=True)[0]

    def multiply_adds(self, order: Order) -> int:
        live = [set(term) for term in self.terms()]
        total = 0
        for step in order:
            labels = set[str]().union(*(live.pop(i) for i in sorted(step)[::-1]))
            total += math.prod(self.sizes[label] for label in labels)
            live.append(labels & set(self.expr.split("->")[1]).union(*live))
        return total

    def shrink(self) -> None:
        """Takes a little off the longest extent until the case is small enough."""
        while self.multiply_adds(self.order()) > MOST_MULTIPLY_ADDS:
            longest = max(self.sizes, key=self.sizes.__getitem__)
            self.sizes[longest] -= max(self.sizes[longest] // 256, 1)


def read_cases(only: str) -> list[Case]:
    lines = Path(__file__).with_name("contractions.jsonl").read_text().splitlines()
    return [
        Case(row["name"], row["expr"], row["sizes"], row["dtype"])
        for row in map(json.loads, lines)
        if row["dtype"] in DTYPES and re.search(only, row["name"])
    ]


def make_operands(case: Case) -> list[Array]:
    # A prime number of values, repeated, is quick to make and follows no stride.
    random = np.random.default_rng(0)
    return [
        np.resize(random.uniform(-1, 1, 100003).astype(DTYPES[case.dtype]), shape)
        for shape in case.shapes()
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
    helped = case.multiply_adds(own_order) > 8 * MOST_MULTIPLY_ADDS
    theirs, expected = measure(
        partial(numpy_einsum, case.expr, operands, case.order() if helped else None),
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
    cases = read_cases(arguments.only)
    if not cases:
        sys.exit(f"no f32 or f64 case matches {arguments.only!r}")

    clock = time.process_time if arguments.cpu_time else time.perf_counter
    print("name", "tensorc_ms", "numpy_ms", "speedup", "error", "sizes", sep="\t")
    speedups = []
    for case in cases:
        case.shrink()
        speedups.append(speedup(case, clock))
    print(
        f"{len(cases)} cases on {len(os.sched_getaffinity(0))} threads:",
        f"geometric mean {statistics.geometric_mean(speedups):.2f},",
        f"least {min(speedups):.2f}",
    )


if __name__ == "__main__":
    main()
