"""Measures the orders that tensorc finds for a file of tensor networks.

Each line of the file is a JSON object with a `name`, an `expr` and the `sizes` of its
labels, as in contractions.jsonl, and perhaps a `best_log2_cost` to compare with. The
cost of a path is counted here, from its definition: log2 of the sum, over its steps, of
the product of all the extents in the step.
"""

import argparse
import json
import math
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorc


def log2_cost(
    expression: str, sizes: Mapping[str, int], path: Sequence[Sequence[int]]
) -> float:
    inputs, output = expression.split("->")
    live = [set(term) for term in inputs.split(",")]
    holders = Counter(label for term in [*live, set(output)] for label in term)
    total = 0
    for step in path:
        operands = [live.pop(position) for position in sorted(step, reverse=True)]
        for operand in operands:
            holders.subtract(operand)
        labels = set().union(*operands)
        total += math.prod(sizes[label] for label in labels)
        live.append({label for label in labels if holders[label]})
        holders.update(live[-1])
    return math.log2(total)


def measure(case: Mapping[str, Any], **options: Any) -> str:
    expression, sizes = case["expr"], case["sizes"]
    terms = expression.split("->")[0].split(",")
    shapes = [[sizes[label] for label in term] for term in terms]
    start = time.perf_counter()
    path, _ = tensorc.einsum_path(expression, *shapes, shapes=True, **options)
    seconds = time.perf_counter() - start
    return f"{log2_cost(expression, sizes, path):.2f}\t{seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the names")
    parser.add_argument("--time-limit", type=float, default=10, help="in seconds")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    print("name\tbest\tgreedy\tgreedy_s\tauto\tauto_s\tsearch\tsearch_s")
    for line in arguments.networks.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        if not re.search(arguments.only, case["name"]):
            continue
        search = {"time_limit": arguments.time_limit, "seed": arguments.seed}
        print(
            case["name"],
            case.get("best_log2_cost", "-"),
            measure(case, optimize="greedy"),
            measure(case, optimize="auto"),
            measure(case, optimize="search", **search),
            sep="\t",
            flush=True,
        )


if __name__ == "__main__":
    main()
