"""Contracts a file of tensor networks, beside opt_einsum on PyTorch with the same path.

The file is as for orders.py, with a `dtype` for each network. Paths are kept in the
file `--paths`, and those that it lacks are searched for. Operands are random, and are
scaled so that every intermediate stays near 1. The error is the norm of the difference
from a contraction along a second path in double precision, over that one's norm.

Use an empty TENSORC_CACHE_DIR and CUDA_CACHE_DISABLE=1 to time first calls.
"""

import argparse
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import opt_einsum
import tensorc
from workloads import Case, read_cases

DTYPES = {"f32": "float32", "f64": "float64", "c64": "complex64", "c128": "complex128"}
# A network that costs more is for planning only.
MAX_MULTIPLY_ADDS = 2**45
Steps = Sequence[Sequence[int]]


def shapes_of(case: Case) -> list[list[int]]:
    return [[case.sizes[label] for label in term] for term in case.terms()[:-1]]


def search(case: Case, seconds: float) -> list[Steps]:
    """A path to time and another to check it by, or none if they cost too much."""
    paths: list[Steps] = []
    ways: list[dict[str, Any]] = [{"optimize": "search", "time_limit": seconds}, {}]
    for options in ways:
        path, info = tensorc.einsum_path(
            case.expr, *shapes_of(case), shapes=True, **options
        )
        if info.multiply_adds > MAX_MULTIPLY_ADDS:
            return []
        paths.append(path)
    if paths[0] == paths[1]:
        paths[1], _ = tensorc.einsum_path(
            case.expr, *shapes_of(case), shapes=True, optimize="greedy"
        )
    return paths


def make_operands(case: Case) -> list[Any]:
    """Mostly positive, so sums hardly cancel, and each sum becomes a mean."""
    random = np.random.default_rng(0)
    *inputs, output = case.terms()
    seen = set(output)
    operands = []
    for term, shape in zip(inputs, shapes_of(case), strict=True):
        values: Any = random.uniform(0.5, 1.5, shape)
        if case.dtype.startswith("c"):
            values = values * np.exp(1j * random.uniform(-0.2, 0.2, shape))
        values = values / case.volume(set(term) - seen)
        operands.append(np.asarray(values, DTYPES[case.dtype]))
        seen.update(term)
    return operands


class Host:
    """NumPy, for a machine without a GPU."""

    name = "numpy"

    def place(self, array: Any) -> Any:
        return array

    def wait(self) -> None:
        pass

    def error(self, actual: Any, expected: Any) -> float:
        squares = (abs(actual - expected) ** 2).sum() / (abs(expected) ** 2).sum()
        return math.sqrt(squares)

    def peak_bytes(self, run: Callable[[], Any]) -> float:
        return math.nan


class Gpu(Host):
    name = "torch"

    def __init__(self) -> None:
        import torch

        self.torch = torch

    def place(self, array: Any) -> Any:
        return self.torch.from_numpy(array).cuda()

    def wait(self) -> None:
        self.torch.cuda.synchronize()

    def peak_bytes(self, run: Callable[[], Any]) -> float:
        """What the run takes from PyTorch's allocator and gives back."""
        cuda = self.torch.cuda
        cuda.reset_peak_memory_stats()
        result = run()
        stats = cuda.memory_stats()
        del result
        peak, kept = (stats[f"requested_bytes.all.{x}"] for x in ("peak", "current"))
        return float(peak - kept)


def seconds_of(run: Callable[[], Any], device: Host) -> float:
    device.wait()
    start = time.perf_counter()
    run()
    device.wait()
    return time.perf_counter() - start


def repeated_ms(run: Callable[[], Any], device: Host, repeats: int) -> float:
    return 1e3 * statistics.median(seconds_of(run, device) for _ in range(repeats))


def peer_ms(case: Case, path: Steps, operands: Any, device: Host, count: int) -> float:
    steps = opt_einsum.contract_expression(case.expr, *shapes_of(case), optimize=path)
    try:
        steps(*operands, backend=device.name)
    except RuntimeError:  # PyTorch's kernels take at most 25 axes.
        return math.nan
    return repeated_ms(lambda: steps(*operands, backend=device.name), device, count)


def measure(
    case: Case, paths: list[Steps], device: Host, arguments: argparse.Namespace
) -> dict[str, float]:
    arrays = make_operands(case)
    operands = [device.place(array) for array in arrays]

    def run(limit: int | None = None) -> Any:
        return tensorc.einsum(
            case.expr, *operands, optimize=paths[0], memory_limit=limit
        )

    row = {"first_s": seconds_of(run, device)}
    row["tensorc_ms"] = repeated_ms(run, device, arguments.repeats)
    row["peer_ms"] = peer_ms(case, paths[0], operands, device, arguments.repeats)
    row["speed_up"] = row["peer_ms"] / row["tensorc_ms"]

    wide = [device.place(x.astype(np.result_type(x, np.float64))) for x in arrays]
    expected = (
        opt_einsum.contract(case.expr, *wide, optimize=paths[1], backend=device.name)
        if not math.isnan(row["peer_ms"])
        else tensorc.einsum(case.expr, *wide, optimize=paths[1])
    )
    row["error"] = device.error(run(), expected)
    row["workspace"] = device.peak_bytes(run)
    if arguments.sliced and not math.isnan(row["workspace"]):
        limit = row["limit"] = int(row["workspace"] / 4)
        try:
            row["sliced_error"] = device.error(run(limit), expected)
        except MemoryError as error:
            print(f"{case.name}: {error}", file=sys.stderr)
            return row
        row["sliced_workspace"] = device.peak_bytes(lambda: run(limit))
        row["sliced_ms"] = repeated_ms(lambda: run(limit), device, 3)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--paths", type=Path, required=True)
    parser.add_argument("--only", default="", help="a pattern for the names")
    parser.add_argument("--time-limit", type=float, default=10, help="for a search")
    parser.add_argument("--device", choices=["cuda", "cpu", "none"], default="cuda")
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument(
        "--sliced", action="store_true", help="also in a quarter of the workspace"
    )
    arguments = parser.parse_args()

    cases = read_cases(arguments.networks)
    cases = [case for case in cases if re.search(arguments.only, case.name)]
    paths = json.loads(arguments.paths.read_text()) if arguments.paths.exists() else {}
    for case in cases:
        if case.name not in paths:
            paths[case.name] = search(case, arguments.time_limit)
            arguments.paths.write_text(json.dumps(paths))
    if arguments.device == "none":
        return

    device = Gpu() if arguments.device == "cuda" else Host()
    tensorc.einsum("i,i", *[device.place(np.ones(2))] * 2)
    speed_ups = []
    for case in cases:
        if paths[case.name]:
            both = [[tuple(step) for step in path] for path in paths[case.name]]
            row = measure(case, list(both), device, arguments)
            fields = (f"{name}={value:.4g}" for name, value in row.items())
            print(case.name, *fields, sep="\t", flush=True)
            if not math.isnan(row["speed_up"]):
                speed_ups.append(row["speed_up"])
    if speed_ups:
        print(f"geometric mean of speed_up: {statistics.geometric_mean(speed_ups):.3g}")


if __name__ == "__main__":
    main()
