"""Whole-tensor programs beside PyTorch and torch.compile, for tools/bench."""

import functools
import math
import re
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorc
from peers import DTYPES, Torch


class Program(NamedTuple):
    dtype: str
    shapes: list[list[int]]
    # Takes the module of functions, PyTorch's or tensorc, and then the operands.
    function: Callable[..., Any]


N = 8192
PROGRAMS = {
    "mul_f32": Program("f32", [[N, N]] * 2, lambda m, a, b: a * b),
    "mul_c64": Program("c64", [[N, N // 2]] * 2, lambda m, a, b: a * b),
    "broadcast_fma_bf16": Program(
        "bf16", [[N, N], [N, 1], [N]], lambda m, a, b, c: a * b + c
    ),
    "silu_and_mul_bf16": Program(
        "bf16", [[N, 14336]] * 2, lambda m, a, b: m.silu(a) * b
    ),
    "add_transposed_f32": Program("f32", [[N, N]] * 2, lambda m, a, b: a + b.T),
    "nchw_to_nhwc_bf16": Program(
        "bf16", [[256, 64, 56, 56]], lambda m, a: a.permute(0, 2, 3, 1).contiguous()
    ),
    "reverse_rank6_f32": Program(
        "f32", [[24, 16, 20] * 2], lambda m, a: a.permute(5, 4, 3, 2, 1, 0).contiguous()
    ),
    "sum_all_f32": Program("f32", [[N, N]], lambda m, a: a.sum()),
    "sum_columns_f32": Program("f32", [[N, N]], lambda m, a: a.sum(0)),
    "softmax_bf16": Program("bf16", [[16384, 4096]], lambda m, a: a.softmax(1)),
    "softmax_wide_f32": Program("f32", [[512, 131072]], lambda m, a: a.softmax(1)),
    "layer_norm_bf16": Program(
        "bf16",
        [[16384, 4096], [4096], [4096]],
        lambda m, a, w, b: m.layer_norm(a, (4096,), w, b),
    ),
    "cumsum_rows_f32": Program("f32", [[N, N]], lambda m, a: a.cumsum(1)),
    "linear_bias_gelu_bf16": Program(
        "bf16",
        [[16384, 1024], [4096, 1024], [4096]],
        lambda m, a, w, b: m.gelu(a @ w.T + b),
    ),
}


class Timing(NamedTuple):
    eager_us: float
    compiled_us: float
    tensorc_us: float
    speedup: float
    gb_per_s: float
    compile_ms: float
    launches: int
    workspace_bytes: int


def time_program(library: Torch, program: Program) -> Timing:
    torch = library.torch
    operands = [library.random(shape, program.dtype) for shape in program.shapes]
    ours = tensorc.jit(functools.partial(program.function, tensorc))
    torch.cuda.synchronize()
    start = time.perf_counter()
    plan = ours.explain(*operands)
    compile_ms = (time.perf_counter() - start) * 1e3

    arguments = torch.nn.functional, *operands
    result, expected = ours(*operands), program.function(*arguments)
    if (result.dtype, result.stride()) != (expected.dtype, expected.stride()):
        raise ValueError(
            f"the result is {result.dtype}, with strides {result.stride()}"
        )
    error = float((result - expected).norm() / expected.norm())
    if not error <= DTYPES[program.dtype].tolerance:
        raise ValueError(f"the relative error is {error:.1e}")

    compiled = torch.compile(program.function, dynamic=False)
    compiled(*arguments)
    eager_us = library.gpu_us(lambda: program.function(*arguments))
    compiled_us = library.gpu_us(lambda: compiled(*arguments))
    us = library.gpu_us(lambda: ours(*operands))
    gb_per_s = sum(array.nbytes for array in (*operands, result)) / us / 1e3
    costs = compile_ms, plan.launches, plan.workspace_bytes
    return Timing(eager_us, compiled_us, us, compiled_us / us, gb_per_s, *costs)


def print_fused(library: Torch, only: str) -> None:
    library.torch.manual_seed(0)
    # The first compilation of a process also sets up the compiler and the driver.
    tensorc.neg(library.random([8], "f32"))
    print("name", *Timing._fields, sep="\t")
    speedups, compile_ms = [], []
    for name in filter(re.compile(only).search, PROGRAMS):
        try:
            timing = time_program(library, PROGRAMS[name])
        except Exception as failure:
            print(f"# {name}: {failure!r:.200}", file=sys.stderr)
            timing = Timing._make([math.nan] * len(Timing._fields))
        print(name, *(round(figure, 2) for figure in timing), sep="\t", flush=True)
        compile_ms.append(timing.compile_ms)
        if not name.startswith("linear"):
            speedups.append(timing.speedup)
    if speedups:
        mean = math.prod(speedups) ** (1 / len(speedups))
        print(f"# speedup without linear_bias_gelu, geometric mean: {mean:.3f}")
        print(f"# cold compile, median: {np.median(compile_ms):.0f} ms")
