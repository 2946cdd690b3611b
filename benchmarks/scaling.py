"""Measure how the cost of compiling and reading grows with each dimension of the input.

Each case runs at a usual size and at ten times that, in a process of its own and with
no disk cache. The figures are that process's CPU time and peak memory, by GNU time: the
least of several runs. The growth is that of what they add to the same case at size 1.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Command = list[str]
VECTOR, MATRIX = "tensor<4096xf32>", "tensor<8x8xf32>"


def write(name: str, text: str) -> str:
    Path(name).write_text(text, encoding="utf-8")
    return name


def function(
    inputs: list[str], body: list[str], results: dict[str, str], name: str = "f"
) -> str:
    """The arguments are %x0, %x1 and so on."""
    arguments = ", ".join(f"%x{i}: {kind}" for i, kind in enumerate(inputs))
    kinds = ", ".join(results.values())
    lines = [*body, f"return {', '.join(results)} : {kinds}"]
    return (
        f"func.func @{name}({arguments}) -> ({kinds}) {{\n" + "\n".join(lines) + "\n}\n"
    )


def compile_text(text: str) -> Command:
    return ["tensorc-opt", write("program.mlir", text), "--emit=ptx", "-o", os.devnull]


def label(number: int) -> str:
    return chr(0x20000 + number)


def einsum(subscripts: str, inputs: list[str], result: str) -> Command:
    operands = ", ".join(f"%x{i}" for i in range(len(inputs)))
    kinds = ", ".join(inputs)
    line = f'%y = tc.einsum "{subscripts}" ({operands}) : ({kinds}) -> {result}'
    return compile_text(function(inputs, [line], {"%y": result}))


def pointwise(result: str, a: str, b: str, body: str = "", kind: str = VECTOR) -> str:
    body = body or "%r = arith.mulf %a, %b : f32"
    return (
        f"{result} = tc.pointwise ({a}, {b}) : ({kind}, {kind}) -> {kind}"
        f" each (%a: f32, %b: f32) {{ {body} tc.yield %r : f32 }}"
    )


def rank(n: int) -> Command:
    shape = [2 if axis < 8 else 1 for axis in range(n)]
    labels = "".join(map(label, range(n)))
    kinds = [
        "tensor<" + "".join(f"{e}x" for e in s) + "f32>" for s in (shape, shape[::-1])
    ]
    return einsum(f"{labels}->{labels[::-1]}", kinds[:1], kinds[1])


def chain_terms(n: int) -> list[str]:
    return [label(i) + label(i + 1) for i in range(n)]


def operands(n: int) -> Command:
    return einsum(",".join(chain_terms(n)), [MATRIX] * n, MATRIX)


def parentheses(n: int) -> Command:
    return einsum("(" * n + "),".join(chain_terms(n)) + ")", [MATRIX] * n, MATRIX)


def subscript_bytes(n: int) -> Command:
    return einsum("ij," + " " * n + "jk", [MATRIX] * 2, MATRIX)


def chain(n: int, kind: str = VECTOR) -> list[str]:
    return [pointwise(f"%x{i + 2}", f"%x{i + 1}", "%x0", kind=kind) for i in range(n)]


def graph_depth(n: int, kind: str = VECTOR) -> Command:
    return compile_text(function([kind] * 2, chain(n, kind), {f"%x{n + 1}": kind}))


def dynamic_products(n: int) -> Command:
    kind = "tensor<?x?xf32>"
    product = '%x{} = tc.einsum "ij,jk->ik" (%x{}, %x0) : ({kind}, {kind}) -> {kind}'
    body = [product.format(i + 2, i + 1, kind=kind) for i in range(n)]
    return compile_text(function([kind] * 2, body, {f"%x{n + 1}": kind}))


def gradient_depth(n: int) -> Command:
    kinds = ", ".join([VECTOR] * 3)
    vjp = f"%g = tc.vjp (%x{n + 1}) wrt (%x0) seeds (%x1) : ({kinds}) -> {VECTOR}"
    return compile_text(function([VECTOR] * 2, [*chain(n), vjp], {"%g": VECTOR}))


def results(n: int) -> Command:
    body = [pointwise(f"%y{i}", f"%x{i}", "%x0") for i in range(n)]
    return compile_text(
        function([VECTOR] * n, body, {f"%y{i}": VECTOR for i in range(n)})
    )


def with_region(body: str, name: str = "f") -> str:
    return function(
        [VECTOR] * 2, [pointwise("%y", "%x0", "%x1", body)], {"%y": VECTOR}, name
    )


def region_length(n: int) -> Command:
    values = ["%a", "%b", *(f"%v{i}" for i in range(n - 1)), "%r"]
    steps = (
        f"{c} = arith.{'subf' if i % 2 else 'mulf'} {a}, {b} : f32\n"
        for i, (a, b, c) in enumerate(zip(values, values[1:], values[2:], strict=False))
    )
    return compile_text(with_region("".join(steps)))


def region_depth(n: int) -> Command:
    body = "%r = arith.mulf %a, %b : f32"
    for _ in range(n):
        body = f"%r = scf.if %c -> f32 {{ {body} scf.yield %r : f32 }}"
        body += " else { scf.yield %b : f32 }"
    return compile_text(with_region("%c = arith.cmpf olt, %a, %b : f32 " + body))


def attribute_depth(n: int) -> Command:
    return compile_text(
        with_region(f"%r = arith.mulf %a, %b {{note = {'[' * n}{']' * n}}} : f32")
    )


def functions(n: int) -> Command:
    return compile_text("".join(with_region("", f"f{i}") for i in range(n)))


def cases(n: int) -> Command:
    case = {"expr": "i->i", "sizes": {"i": 4}, "dtype": "f32"}
    text = "".join(json.dumps({"name": f"n{i}", **case}) + "\n" for i in range(n))
    return [
        "tensorc",
        "bench",
        write("cases.jsonl", text),
        "--only",
        "^n0$",
        "--target",
        "cpu",
    ]


def market_entries(n: int) -> Command:
    header = f"%%MatrixMarket matrix coordinate real general\n{n} {n} {n}\n"
    text = header + "".join(f"{i * 7919 % n + 1} {i + 1} 0.5\n" for i in range(n))
    return [
        "tensorc",
        "einsum",
        "ij,j->i",
        write("a.mtx", text),
        f"{n}xf64",
        "--target",
        "cpu",
    ]


def npy_elements(n: int) -> Command:
    copy = ["tensorc", "einsum", "--target", "cpu", "i->i"]
    subprocess.run([*copy, f"{n}xf32", "-o", "a.npy"], check=True)
    return [*copy, "a.npy", "-o", "b.npy"]


def module_entries(n: int) -> Command:
    source = write("program.mlir", "".join(with_region("", f"f{i}") for i in range(n)))
    subprocess.run(
        ["tensorc-opt", source, "--emit=module", "--target=cpu", "-o", "a.tcm"],
        check=True,
    )
    return ["tensorc", "run", "a.tcm", "--entry", "f0", "4096xf32", "4096xf32"]


CASES: list[tuple[str, int, Callable[[int], Command]]] = [
    ("Axes of a transposed tensor", 100, rank),
    ("Operands of an einsum", 500, operands),
    ("Depth of its parentheses", 500, parentheses),
    ("Bytes of its subscripts", 1_000_000, subscript_bytes),
    ("Pointwise ops in a chain", 500, graph_depth),
    ("The same, with dynamic extents", 500, lambda n: graph_depth(n, "tensor<?xf32>")),
    ("The same, differentiated", 100, gradient_depth),
    ("Products of dynamic extents in a chain", 10, dynamic_products),
    ("Arguments and results", 100, results),
    ("Scalar ops in a region", 500, region_length),
    ("Depth of regions", 40, region_depth),
    ("Depth of an attribute", 40, attribute_depth),
    ("Functions in a module", 50, functions),
    ("Entries of a `.tcm` file", 50, module_entries),
    ("Lines of a `.jsonl` file", 10_000, cases),
    ("Entries of a `.mtx` file", 100_000, market_entries),
    ("Elements of a `.npy` file", 4_000_000, npy_elements),
]


def measure(command: Command, runs: int) -> tuple[float, float]:
    """CPU time in ms and peak memory in MiB, by GNU time, whose own memory is small."""
    figures = []
    for _ in range(runs):
        with subprocess.Popen(
            ["time", "--format=%M", "--output=peak", *command],
            stdout=subprocess.DEVNULL,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command[0]} failed")
        peak = int(Path("peak").read_text()) / 1024
        figures.append((1000 * (usage.ru_utime + usage.ru_stime), peak))
    times, peaks = zip(*figures, strict=True)
    return min(times), min(peaks)


def growth(least: float, usual: float, tenfold: float, noise: float) -> str:
    return (
        f"{(tenfold - least) / (usual - least):.1f}" if usual - least >= noise else "-"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bin", type=Path, default=Path("build/bin"), help="where the tools are"
    )
    parser.add_argument("--only", default="", help="a regular expression for the cases")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="a factor for all sizes")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.bin.resolve()}:{os.environ['PATH']}"
    os.environ["TENSORC_CACHE_DIR"] = os.devnull

    print("| Dimension | Usual | ms | Tenfold | Growth | MiB | Tenfold | Growth |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, usual, build in CASES:
            if not re.search(options.only, name):
                continue
            size = round(usual * options.scale)
            runs = [measure(build(n), options.runs) for n in (1, size, 10 * size)]
            (t0, t1, t2), (m0, m1, m2) = zip(*runs, strict=True)
            print(
                f"| {name} | {size:,} | {t1:,.0f} | {t2:,.0f} "
                f"| {growth(t0, t1, t2, noise=10)} "
                f"| {m1:,.0f} | {m2:,.0f} | {growth(m0, m1, m2, noise=2)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
