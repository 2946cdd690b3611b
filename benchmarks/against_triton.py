#!/usr/bin/env python3
"""Time the kernels of examples/kernels under tensorc and under Triton.

Both compile the same source, with the same block sizes, warps and stages. Each ratio is
Triton's time over tensorc's, so more than 1 favours tensorc.

  kernel   GPU time, in microseconds
  launch   host time of `kernel[grid](...)`, in microseconds
  compile  milliseconds with empty caches: to a loaded kernel for tensorc, and only to a
           cubin for Triton, which then builds a launcher with the C compiler
  error    the greatest difference between the results, over the greatest result
"""

import argparse
import functools
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest import mock

import torch
from against_cublas import gpu_us
from triton_port import load, load_under_triton

EXAMPLES = Path(__file__).resolve().parents[1] / "examples/kernels"
F16, BF16, F32 = torch.float16, torch.bfloat16, torch.float32
NAMES = {F16: "f16", BF16: "bf16", F32: "f32"}
TOLERANCES = {F16: 2e-3, BF16: 2e-2, F32: 1e-5, torch.int32: 0}
LAUNCHES = 40


class Case(NamedTuple):
    example: str
    variant: str
    # Makes the operands of the example's function, of which the last is the result.
    operands: Callable[[], tuple[Any, ...]]
    options: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.example}_{self.variant}"


class Figures(NamedTuple):
    kernel: float
    launch: float
    compile: float


def normal(dtype: Any, *shapes: tuple[int, ...]) -> tuple[Any, ...]:
    return tuple(torch.randn(it, dtype=dtype, device="cuda") for it in shapes)


def indices(count: int, end: int) -> Any:
    return torch.randint(end, (count,), dtype=torch.int32, device="cuda")


def factors(dtype: Any, size: int, layout: str) -> tuple[Any, ...]:
    a, b, out = normal(dtype, *[(size, size)] * 3)
    return a, b.T if layout == "nt" else b, out


def scattered(height: int, width: int, goals: int) -> tuple[Any, ...]:
    x, out = normal(F32, (height, width), (goals, width))
    return x, indices(height, goals), out


def memory_bound_cases() -> Iterator[Case]:
    for dtype in F32, F16:
        operands = functools.partial(normal, dtype, *[(2**26,)] * 3)
        yield Case("vector_add", NAMES[dtype], operands, {})
    for dtype, shape, warps in (F32, (32768, 1000), 4), (F16, (8192, 8192), 8):
        variant, options = f"{NAMES[dtype]}_{shape[1]}", {"num_warps": warps}
        operands = functools.partial(normal, dtype, shape, shape)
        yield Case("softmax", variant, operands, options)
        operands = functools.partial(normal, dtype, shape, shape[1:], shape[1:], shape)
        yield Case("layer_norm", variant, operands, options)
    yield Case("scatter_add", "f32", lambda: scattered(2**17, 256, 2**14), {})
    yield Case("histogram", "256", lambda: (indices(2**25, 256), indices(256, 1)), {})


def tiling(block: tuple[int, ...], warps: int, stages: int) -> tuple[str, Any]:
    name = f"{'x'.join(map(str, block))}_w{warps}_s{stages}"
    return name, {"block": block, "num_warps": warps, "num_stages": stages}


def compute_bound_cases() -> Iterator[Case]:
    for dtype, layout, (name, options) in (
        (F16, "nn", tiling((128, 256, 64), 8, 3)),
        (BF16, "nt", tiling((128, 256, 64), 8, 4)),
        (F16, "nn", tiling((128, 128, 64), 4, 3)),
        (BF16, "nn", tiling((64, 128, 32), 4, 4)),
    ):
        operands = functools.partial(factors, dtype, 4096, layout)
        yield Case("matmul", f"{NAMES[dtype]}_{layout}_{name}", operands, options)
    name, options = tiling((128, 256, 64), 8, 3)
    operands = functools.partial(factors, F16, 4096, "nn")
    yield Case("matmul_descriptors", f"f16_nn_{name}", operands, options)
    for dtype, depth, (name, options) in (
        (F16, 64, tiling((128, 64), 8, 3)),
        (F16, 64, tiling((64, 64), 4, 3)),
        (BF16, 128, tiling((128, 128), 8, 3)),
    ):
        operands = functools.partial(normal, dtype, *[(32, 4096, depth)] * 4)
        variant = f"{NAMES[dtype]}_d{depth}_{name}"
        yield Case("flash_attention", variant, operands, options)


class Launch:
    """The launch that an example's function makes, to be repeated without it."""

    def __init__(self, module: ModuleType, case: Case, *operands: Any) -> None:
        name = f"{case.example}_kernel"
        self.kernel, self.out = getattr(module, name), operands[-1].clone()
        with mock.patch.object(module, name, mock.MagicMock()) as spy:
            getattr(module, case.example)(*operands[:-1], self.out, **case.options)
        (self.grid,), _ = spy.__getitem__.call_args
        self.arguments, self.keywords = spy.__getitem__.return_value.call_args

    def __call__(self) -> None:
        self.kernel[self.grid](*self.arguments, **self.keywords)

    def compile(self) -> Any:
        return self.kernel.warmup(*self.arguments, grid=self.grid, **self.keywords)

    def host_us(self) -> float:
        start = time.perf_counter()
        for _ in range(LAUNCHES):
            self.kernel[self.grid](*self.arguments, **self.keywords)
        elapsed = time.perf_counter() - start
        torch.cuda.synchronize()
        return 1e6 * elapsed / LAUNCHES

    def compile_ms(self) -> float:
        start = time.perf_counter()
        self.compile()
        return 1e3 * (time.perf_counter() - start)

    def result(self) -> Any:
        self()
        return self.out.float().clone()


def launches(case: Case, scratch: Path) -> tuple[Launch, Launch]:
    """Triton's and tensorc's."""
    path, operands = EXAMPLES / f"{case.example}.py", case.operands()
    theirs = Launch(load_under_triton(path, scratch), case, *operands)
    return theirs, Launch(load(path), case, *operands)


def take_turns(
    measure: Callable[[Launch], float], both: tuple[Launch, Launch], rounds: int
) -> list[float]:
    """The median for each, in rounds, since the machine's speed drifts."""
    samples = [[measure(it) for it in both] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*samples, strict=True)]


def compare(case: Case, scratch: Path, dump: Path | None) -> tuple[Figures, bool]:
    """Prints a row, and gives its ratios and whether the results agree."""
    triton, tensorc = both = launches(case, scratch)
    compiles = [it.compile_ms() for it in both]
    expected, result = (it.result() for it in both)
    # The GPU first, since the many launches that time the host heat it.
    kernels = take_turns(gpu_us, both, rounds=3)
    hosts = take_turns(Launch.host_us, both, rounds=15)
    theirs, ours = map(Figures, kernels, hosts, compiles)
    if dump:
        (dump / f"{case.name}.triton.ptx").write_text(triton.compile().asm["ptx"])
        text = tensorc.kernel.mlir(*tensorc.arguments, **tensorc.keywords)
        (dump / f"{case.name}.mlir").write_text(text)
    error = float((result - expected).abs().max() / expected.abs().max())
    ratios = Figures(*(a / b for a, b in zip(theirs, ours, strict=True)))
    columns = zip(theirs, ours, ratios, strict=True)
    cells = (f"{a:.1f}\t{b:.1f}\t{ratio:.2f}" for a, b, ratio in columns)
    print(case.name, *cells, f"{error:.1e}", sep="\t", flush=True)
    return ratios, error <= TOLERANCES[tensorc.out.dtype]


def run(cases: list[Case], scratch: Path, dump: Path | None) -> bool:
    # Each compiler's first compile also sets it up.
    first = Case("vector_add", "", lambda: normal(BF16, *[(99,)] * 3), {"block": 128})
    for launch in launches(first, scratch):
        launch()
    columns = (f"{it}_triton\t{it}_tensorc\t{it}_ratio" for it in Figures._fields)
    print("name", *columns, "error", sep="\t")
    rows, failures = [], []
    for case in cases:
        try:
            ratios, agrees = compare(case, scratch, dump)
        except Exception as error:
            failures.append(f"{case.name}: {type(error).__name__}: {error}")
            continue
        rows.append(ratios)
        if not agrees:
            failures.append(f"{case.name}: the results differ")
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print("geometric mean", *(f"\t\t{mean:.2f}" for mean in means), sep="\t")
    for failure in failures:
        print(failure, file=sys.stderr)
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases to run")
    parser.add_argument("--dump", type=Path, help="a folder for our MLIR and their PTX")
    args = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("against_triton.py: PyTorch finds no GPU")
    cases = [*memory_bound_cases(), *compute_bound_cases()]
    if not (cases := [case for case in cases if re.search(args.only, case.name)]):
        sys.exit(f"against_triton.py: no case matches {args.only!r}")
    if args.dump:
        args.dump.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        for name in "TRITON_CACHE_DIR", "TENSORC_CACHE_DIR", "CUDA_CACHE_PATH":
            os.environ[name] = f"{scratch}/{name}"
        return 0 if run(cases, Path(scratch), args.dump) else 1


if __name__ == "__main__":
    sys.exit(main())
