#!/usr/bin/env python3
"""Assemble generated kernels with ptxas, and fail on spills and serialised code."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

MLIR_TYPES = {
    "bool": "i1",
    "f8e4m3": "f8E4M3FN",
    "f8e5m2": "f8E5M2",
    "c64": "complex<f32>",
    "c128": "complex<f64>",
}
# The C75xx notes say that ptxas had to serialise asynchronous instructions.
FAULT = re.compile(r"\b[1-9]\d* bytes (stack frame|spill)|\bC75\d\d\b")
CASES_PER_GROUP = 8
EVERY_WIDTH = ["i8", "bf16", "f32", "f64", "c128"]
FORCED = [
    ("flat", "mnk,nk->mnk", ["bool", "f8e4m3", "f8e5m2", *EVERY_WIDTH]),
    ("transpose", "mnk->kmn", EVERY_WIDTH),
    ("row", "mnk,nk->m", EVERY_WIDTH),
    ("column", "mnk,mn->k", EVERY_WIDTH),
    ("mma", "mk,kn->mn", ["f8e4m3", "f16", "bf16", "f32", "f64", "c64"]),
    ("tma", "mk,kn->mn", ["bf16", "f32", "f64"]),
    ("wgmma", "mk,kn->mn", ["f16", "bf16"]),
    ("fma", "mk,nk->mn", ["i32", "i64", "f32", "f64"]),
]


@dataclass
class Case:
    name: str
    expr: str
    sizes: dict[str, int]
    dtype: str
    schedule: str = ""

    def tensor(self, term: str) -> str:
        extents = "".join(f"{self.sizes[label]}x" for label in term)
        return f"tensor<{extents}{MLIR_TYPES.get(self.dtype, self.dtype)}>"

    def program(self) -> str:
        *types, result = map(self.tensor, re.split(",|->", self.expr))
        names = [f"%x{i}" for i in range(len(types))]
        arguments = ", ".join(f"{n}: {t}" for n, t in zip(names, types, strict=True))
        return f"""
            func.func @main({arguments}) -> {result} {{
              %y = tc.einsum "{self.expr}" ({", ".join(names)})
                  : ({", ".join(types)}) -> {result}
              return %y : {result}
            }}"""


def forced_cases() -> Iterator[Case]:
    """Each schedule, with extents that suit its vectors and extents that do not."""
    for schedule, expr, dtypes in FORCED:
        for dtype in dtypes:
            for m, n, k in [(1024, 512, 256), (1021, 509, 251)]:
                name = f"{schedule} {expr} {dtype} m={m} n={n} k={k}"
                yield Case(name, expr, {"m": m, "n": n, "k": k}, dtype, schedule)


def sampled_cases(path: Path, everything: bool) -> Iterator[Case]:
    """Evenly spaced benchmarks of each group and dtype."""
    groups: dict[tuple[str, str], list[Case]] = {}
    for entry in map(json.loads, path.read_text().splitlines()):
        case = Case(entry["name"], entry["expr"], entry["sizes"], entry["dtype"])
        groups.setdefault((entry["group"], case.dtype), []).append(case)
    for cases in groups.values():
        yield from cases[:: 1 if everything else max(1, len(cases) // CASES_PER_GROUP)]


def find_faults(case: Case, args: argparse.Namespace) -> str:
    """What went wrong with a case; empty if nothing did."""
    flags = ["--emit=ptx", f"--arch={args.arch}", f"--schedule={case.schedule}"]
    with tempfile.TemporaryDirectory() as folder:
        ptx, cubin = f"{folder}/kernels.ptx", f"{folder}/kernels.cubin"
        for command in (
            [args.opt, *flags, "-o", ptx],
            [args.ptxas, "-v", f"-arch={args.arch}", ptx, "-o", cubin],
        ):
            done = subprocess.run(
                command,
                input=case.program(),
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode != 0:
                return f"{command[0]} failed:\n{done.stderr}"
    if "bytes spill stores" not in done.stderr:
        return f"ptxas reported on no kernel:\n{done.stderr}"
    return done.stderr if FAULT.search(done.stderr) else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path)
    parser.add_argument("--opt", default="tensorc-opt")
    parser.add_argument("--ptxas", default="ptxas")
    parser.add_argument("--arch", default="sm_90a")
    parser.add_argument("--all", action="store_true", help="take every benchmark")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    cases = [*forced_cases(), *sampled_cases(args.benchmarks, args.all)]
    failed = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        reports = pool.map(lambda case: find_faults(case, args), cases)
        for case, faults in zip(cases, reports, strict=True):
            if faults:
                print(f"FAILED {case.name}: {case.program()}\n{faults}", flush=True)
                failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
