"""Times tensorc.sparse beside cupyx.cusparse on one GPU, and compares their memory.

Both take all their memory from CuPy's pool, where it is counted.
"""

import functools
import math
import runpy
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cupy
import cupyx.cusparse
import cupyx.scipy.sparse
from tensorc import sparse

SOLVER = runpy.run_path(
    str(Path(__file__).parents[1] / "examples/python/ilu_solver.py")
)
ROUNDS = 7


class PeakMemory(cupy.cuda.MemoryHook):  # type: ignore[misc]
    name = "PeakMemory"
    now = peak = 0

    def malloc_postprocess(self, mem_size: int, **_: int) -> None:
        self.now += mem_size
        self.peak = max(self.peak, self.now)

    def free_postprocess(self, mem_size: int, **_: int) -> None:
        self.now -= mem_size


def seconds(call: Callable[[], object], repeats: int) -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) / repeats


def compare(name: str, repeats: int, *calls: Callable[[], object]) -> None:
    """Alternates between tensorc's call and CuPy's, and prints the medians."""
    peaks = []
    for call in calls:
        call()
        with PeakMemory() as memory:
            call()
        peaks.append(memory.peak)
    rounds = [[seconds(call, repeats) for call in calls] for _ in range(ROUNDS)]
    ours, theirs = (1e6 * statistics.median(t) for t in zip(*rounds, strict=True))
    print(name, f"{ours:.1f}\t{theirs:.1f}\t{theirs / ours:.3f}", *peaks, sep="\t")


def stencil(side: int) -> Any:
    return cupyx.scipy.sparse.csr_matrix(SOLVER["laplacian"](side))


def power_law(vertices: int, edges: int) -> Any:
    """A graph whose vertex k has edges in proportion to 1 / sqrt(k)."""
    random = cupy.random.default_rng(0)
    rows, columns = (vertices * random.random((2, edges)) ** 2).astype("i4")
    shape = vertices, vertices
    a = cupyx.scipy.sparse.coo_matrix((random.random(edges), (rows, columns)), shape)
    return a.tocsr()


def compare_products(name: str, a: Any) -> None:
    name = f"{name}, {a.nnz} entries"
    x = cupy.random.random(a.shape[1])
    b = cupy.asfortranarray(cupy.random.random((a.shape[1], 32)))
    for function, operand, repeats in (
        ("spmv", x, 200),
        ("spmm", b, 10),
        ("spgemm", a, 2),
    ):
        ours, theirs = getattr(sparse, function), getattr(cupyx.cusparse, function)
        difference = abs(ours(a, operand) - theirs(a, operand)).max()
        assert difference < 1e-9, f"{function} differs by {difference}"
        compare(
            f"{function}, {name}",
            repeats,
            functools.partial(ours, a, operand),
            functools.partial(theirs, a, operand),
        )


def iterate_in_cupy(a: Any, b: Any) -> Iterator[tuple[Any, float]]:
    """The example's solver, in CuPy's own functions."""
    factors = a.copy()
    cupyx.cusparse.csrilu02(factors)

    def precondition(r: Any) -> Any:
        y = cupyx.cusparse.spsm(factors, r, lower=True, unit_diag=True)
        return cupyx.cusparse.spsm(factors, y, lower=False)

    x, r = 0 * b, b
    p = precondition(r)
    rz = r @ p
    while True:
        ap = cupyx.cusparse.spmv(a, p)
        step = rz / (p @ ap)
        x, r = x + step * p, r - step * ap
        yield x, float(r @ r) ** 0.5
        z = precondition(r)
        old_rz, rz = rz, r @ z
        p = z + rz / old_rz * p


def main() -> None:
    print("case\ttensorc_us\tcupy_us\tspeed\ttensorc_bytes\tcupy_bytes")
    small = stencil(6)
    x, y = cupy.ones((2, small.shape[0]))
    prepared = sparse.prepare_product(small)
    compare(
        f"prepared spmv, {small.nnz} entries",
        1000,
        lambda: prepared(x, y),
        lambda: cupyx.cusparse.spmv(small, x, y),
    )

    a = stencil(116)
    compare_products("stencil", a)
    compare_products("power law", power_law(2_000_000, 10_500_000))

    b = cupy.ones(a.shape[0])
    ours, theirs = SOLVER["iterate"](a, b), iterate_in_cupy(a, b)
    compare("solver iteration, stencil", 3, ours.__next__, theirs.__next__)
    residuals = next(ours)[1], next(theirs)[1]
    assert math.isclose(*residuals, rel_tol=1e-6), f"the residuals are {residuals}"


if __name__ == "__main__":
    main()
