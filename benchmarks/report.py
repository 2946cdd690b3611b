#!/usr/bin/env python3
"""Sum up the output of `tensorc bench` by group, and plot it by case.

A speed-up is the fastest peer's time over ours, and a group's figures are geometric
means. Floors are those of an H100 unless the peers' table has its own. A case that
has no time in the output counts for nothing, and is named.
"""

import argparse
import math
import sys
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from workloads import Case, read_cases, read_table

HERE = Path(__file__).parent


class Point(NamedTuple):
    """The times of one case. NaN stands for one that was not taken."""

    case: Case
    floor: float
    ours: float
    untuned: float
    peer: float


def number(text: str | None) -> float:
    return math.nan if text in (None, "-") else float(str(text))


def read_points(run: Path, cases: Path, peers: Path) -> list[Point]:
    rows, peer_rows = read_table(run), read_table(peers)
    points = []
    for case in read_cases(cases):
        row = rows.get(case.name)
        if row is None:
            continue
        theirs = {
            column.removesuffix("_us"): number(text)
            for column, text in peer_rows.get(case.name, {}).items()
            if column not in ("name", "tensorc")
        }
        floor = theirs.pop("floor", None) or case.floor_us()
        peer = min(filter(math.isfinite, theirs.values()), default=math.nan)
        ours, untuned = number(row["time_us"]), number(row.get("untuned_us"))
        if math.isnan(ours):
            print(f"{case.name} has no time", file=sys.stderr)
        else:
            points.append(Point(case, floor, ours, untuned, peer))
    return points


def by_group(points: list[Point]) -> dict[str, list[Point]]:
    groups: dict[str, list[Point]] = {}
    for point in points:
        groups.setdefault(point.case.group, []).append(point)
    return groups


def summarize(points: list[Point]) -> dict[str, str]:
    """The cells of a row, by heading. One that nothing is known for is empty."""

    def mean(ratios: Iterable[float]) -> str:
        known = list(filter(math.isfinite, ratios))
        return f"{geometric_mean(known):.2f}" if known else ""

    speedups = [(p.peer / p.ours, p.case.name) for p in points if p.peer > 0]
    worst = min(speedups, default=None)
    return {
        "Cases": str(len(points)),
        "Speed-up, untuned": mean(p.peer / p.untuned for p in points),
        "Speed-up": mean(ratio for ratio, _ in speedups),
        "Losses": str(sum(ratio < 1 for ratio, _ in speedups)) if worst else "",
        "Worst": f"{worst[0]:.2f} `{worst[1]}`" if worst else "",
        "Time / floor, untuned": mean(p.untuned / p.floor for p in points),
        "Time / floor": mean(p.ours / p.floor for p in points),
        "Best peer / floor": mean(p.peer / p.floor for p in points),
    }


def table(points: list[Point]) -> str:
    groups = {"all": points} | by_group(points)
    rows = [{"Group": name} | summarize(members) for name, members in groups.items()]
    headings = [heading for heading, cell in rows[0].items() if cell]
    lines = [headings, *([row[heading] for heading in headings] for row in rows)]
    text = [f"| {' | '.join(line)} |" for line in lines]
    text.insert(1, "|---" * len(headings) + "|")
    return "\n".join(text)


class Plot:
    """A column for each case, from its best peer's time to ours, over the floor."""

    WIDTH, LEFT, RIGHT, TOP, BOTTOM, HEIGHT = 1000, 56, 988, 62, 400, 446
    GAP_COLUMNS, NARROWEST_GROUP = 3, 0.06
    WIN, LOSS, PEER, RULE, INK = "#1f6fc4", "#d1402b", "#85898f", "#e2e4e8", "#24292f"

    def __init__(self, points: list[Point]) -> None:
        self.points = points
        ratios = [time / p.floor for p in points for time in (p.ours, p.peer)]
        known = [math.log2(ratio) for ratio in ratios if math.isfinite(ratio)]
        self.low, self.high = min(0, *known) - 0.15, max(1, *known) + 0.15

    def y(self, ratio: float) -> float:
        height = (math.log2(ratio) - self.low) / (self.high - self.low)
        return self.BOTTOM - height * (self.BOTTOM - self.TOP)

    def text(self, x: float, y: float, words: str, anchor: str = "start") -> str:
        place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
        return f"<text {place}>{escape(words)}</text>"

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
        return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'

    def dot(self, x: float, y: float, colour: str) -> str:
        fill = "white" if colour == self.PEER else colour
        place = f'cx="{x:.1f}" cy="{y:.1f}" r="2.1"'
        return f'<circle {place} stroke="{colour}" fill="{fill}"/>'

    def frame(self) -> Iterator[str]:
        yield self.text(self.LEFT, 22, "Time over the hardware floor; lower is better")
        keys = {self.WIN: "tensorc"}
        if any(point.peer > 0 for point in self.points):
            keys |= {self.LOSS: "tensorc, where it loses", self.PEER: "fastest peer"}
            yield self.text(self.RIGHT, 44, "Under each group, its speed-up", "end")
        x = self.LEFT + 3
        for colour, words in keys.items():
            yield self.dot(x, 40, colour) + self.text(x + 8, 44, words)
            x += 36 + 7 * len(words)
        for power in range(math.ceil(self.low), math.floor(self.high) + 1):
            y, colour = self.y(2**power), self.RULE if power else self.INK
            label = f"{2**power:g}\N{MULTIPLICATION SIGN}" if power else "floor"
            yield self.line(self.LEFT, y, self.RIGHT, y, colour)
            yield self.text(self.LEFT - 8, y + 4, label, "end")

    def column(self, x: float, point: Point) -> Iterator[str]:
        colour = self.LOSS if point.ours > point.peer else self.WIN
        ours = self.y(point.ours / point.floor)
        yield f"<g><title>{escape(point.case.name)}: {point.ours:g} us</title>"
        if point.peer > 0:
            peer = self.y(point.peer / point.floor)
            yield self.line(x, ours, x, peer, colour + "70")
            yield self.dot(x, peer, self.PEER)
        yield self.dot(x, ours, colour) + "</g>"

    def columns(self) -> Iterator[str]:
        groups = by_group(self.points)
        narrowest = self.NARROWEST_GROUP * len(self.points)
        spans = [max(len(members), narrowest) for members in groups.values()]
        step = (self.RIGHT - self.LEFT) / (sum(spans) + self.GAP_COLUMNS * len(spans))
        left = self.LEFT + step * self.GAP_COLUMNS / 2
        for (name, members), span in zip(groups.items(), spans, strict=True):
            right = left + span * step
            members.sort(key=lambda p: (p.peer if p.peer > 0 else p.ours) / p.floor)
            for index, point in enumerate(members):
                share = (index + 0.5) / len(members)
                yield from self.column(left + share * (right - left), point)
            middle, below = (left + right) / 2, self.BOTTOM + 4
            yield self.line(left, below, right, below, self.PEER)
            yield self.text(middle, below + 17, name, "middle")
            if speedup := summarize(members)["Speed-up"]:
                label = f"{speedup}\N{MULTIPLICATION SIGN}"
                yield self.text(middle, below + 33, label, "middle")
            left = right + self.GAP_COLUMNS * step

    def svg(self) -> str:
        return "\n".join(
            [
                '<svg xmlns="http://www.w3.org/2000/svg" '
                f'viewBox="0 0 {self.WIDTH} {self.HEIGHT}" fill="{self.INK}" '
                'font-family="Helvetica, Arial, sans-serif" font-size="13">',
                '<rect width="100%" height="100%" fill="white"/>',
                *self.frame(),
                *self.columns(),
                "</svg>\n",
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="what `tensorc bench` printed")
    parser.add_argument("--cases", type=Path, default=HERE / "contractions.jsonl")
    parser.add_argument("--peers", type=Path, default=HERE / "peers-h100.tsv")
    parser.add_argument("--plot", type=Path, metavar="OUT.svg")
    args = parser.parse_args()
    try:
        points = read_points(args.run, args.cases, args.peers)
        if not points:
            sys.exit(f"report.py: {args.run} times no case of {args.cases}")
        if args.plot:
            args.plot.write_text(Plot(points).svg(), encoding="utf-8")
    except KeyError as error:
        sys.exit(f"report.py: a file lacks the column or key {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"report.py: {error}")
    print(table(points))


if __name__ == "__main__":
    main()
