#!/usr/bin/env python3
"""Time the matrix products of gemms.jsonl with tensorc and, through PyTorch, cuBLAS.

Both factors have the summed axis last, as cuBLAS needs for 8-bit types. Its fp8 has
PyTorch's default accumulation, and tf32x3 is set against its f32. Other arguments,
such as --tune, go to `tensorc bench`.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

HERE = Path(__file__).parent
DTYPES = {
    "bf16": torch.bfloat16,
    "f8e4m3": torch.float8_e4m3fn,
    "i8": torch.int8,
    "f32": torch.float32,
}


def gpu_us(run: Callable[[], object]) -> float:
    """As `tensorc bench` times; the GPU spins while a batch is queued."""
    run()
    samples, runs = [], 1
    for _ in range(6):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(600_000 * runs)
        start.record()
        for _ in range(runs):
            run()
        stop.record()
        stop.synchronize()
        samples.append(1e3 * start.elapsed_time(stop) / runs)
        runs = max(1, min(10, int(4000 / samples[-1])))
    return float(statistics.median(samples[1:]))


def cublas_us(case: dict[str, Any]) -> float:
    dtype, sizes = case["dtype"], case["sizes"]

    def factor(rows: int) -> Any:
        """Numbers like those of `tensorc bench`, since power depends on them."""
        shape = rows, sizes["k"]
        if dtype == "i8":
            return torch.randint(-3, 4, shape, device="cuda", dtype=torch.int8)
        return torch.randn(shape, device="cuda").to(DTYPES[dtype])

    a, b = factor(sizes["m"]), factor(sizes["n"]).T
    torch.backends.cuda.matmul.allow_tf32 = case.get("precision") == "tf32"
    if dtype == "f8e4m3":
        one, result = torch.ones((), device="cuda"), DTYPES[case["result"]]
        return gpu_us(lambda: torch._scaled_mm(a, b, one, one, out_dtype=result))
    multiply = torch._int_mm if dtype == "i8" else torch.mm
    return gpu_us(lambda: multiply(a, b))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tensorc", default=HERE.parent / "build/bin/tensorc")
    args, bench_arguments = parser.parse_known_args()
    if not torch.cuda.is_available():
        sys.exit("against_cublas.py: PyTorch finds no GPU")
    path = HERE / "gemms.jsonl"
    cases = {it["name"]: it for it in map(json.loads, path.read_text().splitlines())}
    bench = subprocess.run(
        [args.tensorc, "bench", path, "--target", "cuda", *bench_arguments],
        stdout=subprocess.PIPE,
        text=True,
    )
    print("name", "cublas_us", "tensorc_us", "speedup", "error", sep="\t")
    for row in csv.DictReader(bench.stdout.splitlines(), delimiter="\t"):
        theirs, ours = cublas_us(cases[row["name"]]), float(row["time_us"])
        figures = f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.2f}"
        print(row["name"], *figures, row["error"], sep="\t")
    return bench.returncode


if __name__ == "__main__":
    sys.exit(main())
