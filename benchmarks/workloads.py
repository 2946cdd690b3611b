"""Files of cases, tables of times, and the least time that a case can take."""

import csv
import functools
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

ELEMENT_BYTES = {"f16": 2, "bf16": 2, "f32": 4, "f64": 8, "c64": 8, "c128": 16}
# Of an H100, in a microsecond. The bandwidth is that of a copy.
HALF_FLOPS = 800e6
OTHER_FLOPS = 67e6
H100_BYTES = 3.0e6


class Case(NamedTuple):
    """A row-major einsum with an explicit output."""

    name: str
    group: str
    expr: str
    sizes: dict[str, int]
    dtype: str

    def terms(self) -> list[str]:
        """The operands' labels, and then the output's."""
        return self.expr.replace("->", ",").split(",")

    def volume(self, labels: Any) -> int:
        return math.prod(self.sizes[label] for label in labels)

    def traffic(self) -> int:
        """The bytes of the operands and the result."""
        return sum(map(self.volume, self.terms())) * ELEMENT_BYTES[self.dtype]

    def flops(self) -> int:
        """Along the cheapest order. A step that sums nothing only multiplies."""
        *inputs, output = map(frozenset, self.terms())

        @functools.cache
        def cheapest(live: tuple[frozenset[str], ...]) -> int:
            costs = []
            for second in range(len(live)):
                for first in range(second):
                    rest = live[:first] + live[first + 1 : second] + live[second + 1 :]
                    labels = live[first] | live[second]
                    kept = labels & output.union(*rest)
                    step = self.volume(labels) * (1 if kept == labels else 2)
                    costs.append(step + cheapest((*rest, kept)))
            return min(costs, default=0)

        return cheapest(tuple(inputs)) * (4 if self.dtype.startswith("c") else 1)

    def compute_us(self) -> float:
        is_half = ELEMENT_BYTES[self.dtype] == 2
        return self.flops() / (HALF_FLOPS if is_half else OTHER_FLOPS)

    def floor_us(self) -> float:
        return max(self.compute_us(), self.traffic() / H100_BYTES)


def read_cases(path: Path) -> list[Case]:
    lines = filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
    objects = ({"group": "other"} | json.loads(line) for line in lines)
    return [Case(*(fields[key] for key in Case._fields)) for fields in objects]


def read_table(path: Path) -> dict[str, dict[str, str]]:
    """Tab-separated rows under a header, by their names."""
    with path.open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}
