#!/usr/bin/env python3
"""Print fresh contractions for `tensorc bench`, with shuffled axes and odd extents.

The cases take turns among the types, between a memory bound and a compute bound, and
between having batch modes and not. With --like, each is instead a product from that
file, with its axes shuffled and its extents changed by up to a fifth. `floor_us` is the
least time on an H100.
"""

import argparse
import functools
import json
import math
import random
import string
from collections.abc import Callable
from pathlib import Path

from workloads import Case, read_cases

# The suite is mostly of three types. A turn of odd length meets both bounds.
DTYPES = ["f64", "f32", "bf16", "f16", "f64", "f32", "bf16", "c64", "c128"]
# The ranges that hold most of the suite.
TRAFFIC_BYTES = (1e8, 1.5e9)
LONGEST_FLOOR_US = 5000
SHORTEST_EXTENT = 5


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def split(rng: random.Random, volume: float) -> list[int]:
    """Up to three extents whose product is near `volume`. Half of all are odd."""
    most = max(1, min(3, int(math.log(volume, 2 * SHORTEST_EXTENT))))
    weights = [rng.uniform(1, 2) for _ in range(rng.randint(1, most))]
    extents = (round(volume ** (weight / sum(weights))) for weight in weights)
    return [max(SHORTEST_EXTENT, extent) for extent in extents]


def draw(rng: random.Random, name: str, dtype: str, batched: bool) -> Case:
    """A product of two tensors, of any size."""
    volumes = [
        log_uniform(rng, 8, 4e6),
        log_uniform(rng, 16, 2e4),
        log_uniform(rng, 16, 2e4),
        *([log_uniform(rng, 6, 4000)] if batched else []),
    ]
    labels = iter(string.ascii_lowercase)
    groups = [{next(labels): n for n in split(rng, volume)} for volume in volumes]
    m, n, k, *batch = groups

    def term(*parts: dict[str, int]) -> str:
        axes = [label for part in (*parts, *batch) for label in part]
        return "".join(rng.sample(axes, len(axes)))

    operands = rng.sample([term(m, k), term(k, n)], 2)
    sizes = {label: extent for group in groups for label, extent in group.items()}
    return Case(name, "", f"{','.join(operands)}->{term(m, n)}", sizes, dtype)


def generate(seed: int, index: int) -> Case:
    """Depends on its arguments alone, so a longer list starts as a shorter one."""
    rng = random.Random(f"{seed} {index}")
    dtype = DTYPES[index % len(DTYPES)]
    bound = ("memory", "compute")[index % 2]
    while True:
        case = draw(rng, f"fresh_{seed}_{index}_{dtype}", dtype, index % 4 >= 2)
        if (
            TRAFFIC_BYTES[0] <= case.traffic() <= TRAFFIC_BYTES[1]
            and case.floor_us() <= LONGEST_FLOOR_US
            and (case.compute_us() == case.floor_us()) == (bound == "compute")
            and any(extent % 2 for extent in case.sizes.values())
        ):
            return case._replace(group=f"{bound}_bound")


def disguise(seed: int, index: int, models: list[Case]) -> Case:
    rng = random.Random(f"{seed} {index}")
    model = rng.choice(models)
    first, second, output = ("".join(rng.sample(t, len(t))) for t in model.terms())
    sizes = {k: round(n * rng.uniform(0.8, 1.2)) for k, n in model.sizes.items()}
    sizes[rng.choice(list(sizes))] |= 1
    name = f"like_{seed}_{index}_{model.name}"
    return Case(name, model.dtype, f"{first},{second}->{output}", sizes, model.dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--like", type=Path, metavar="CASES")
    args = parser.parse_args()
    make: Callable[[int, int], Case] = generate
    if args.like:
        products = [case for case in read_cases(args.like) if len(case.terms()) == 3]
        make = functools.partial(disguise, models=products)
    for index in range(args.count):
        case = make(args.seed, index)
        print(json.dumps(case._asdict() | {"floor_us": round(case.floor_us(), 1)}))


if __name__ == "__main__":
    main()
