"""Check many random programs against their references, on all cores.

They come from the generators of EndToEndTests and of test_fusion.py, at seeds
that the ordinary tests do not reach. The tensorc package must be importable.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# For each kind of program, its share and the tests that make it.
KINDS = {
    "einsums": (
        0.6,
        "RandomEinsum.RowMajor RandomEinsum.Views RandomEinsum.MixedTypes",
    ),
    "forced schedules": (0.2, "Schedule.*"),
    "fused graphs": (0.2, ""),
}
FUSION_TESTS = Path(__file__).resolve().parent.parent / "Python"


def select(args, tests):
    names = ":".join(f"{test}/{args.target}" for test in tests.split())
    return [args.tests, f"--gtest_filter={names}"]


def count_tests(args, tests):
    listing = subprocess.check_output([*select(args, tests), "--gtest_list_tests"])
    return listing.count(f"/{args.target}".encode())


def check_einsums(args, tests, seeds):
    """Gives the number of programs that ran, and what went wrong."""
    with tempfile.NamedTemporaryFile() as report:
        done = subprocess.run(
            [
                *select(args, tests),
                "--gtest_brief",
                f"--gtest_output=json:{report.name}",
            ],
            env=os.environ | {"TENSORC_TEST_SEED": f"{seeds[0]}-{seeds[-1]}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        suites = json.loads(report.read() or "{}").get("testsuites", [])
    ran = sum(int(test.get("cases", 0)) for it in suites for test in it["testsuite"])
    failure = f"{tests}, seeds {seeds}: status {done.returncode}\n{done.stdout}"
    return ran, [failure] if done.returncode else []


def check_graphs(args, _, seeds):
    os.environ["TENSORC_TARGET"] = args.target
    sys.path.append(str(FUSION_TESTS))
    from test_fusion import check

    failures = []
    for seed in seeds:
        try:
            check(seed)
        except Exception:
            failures.append(f"test_fusion.check({seed})\n{traceback.format_exc()}")
    return len(seeds), failures


def shards(args):
    for kind, (share, tests) in KINDS.items():
        count = math.ceil(
            args.count * share / (count_tests(args, tests) if tests else 1)
        )
        seeds = range(args.first_seed, args.first_seed + count)
        size = math.ceil(count / args.jobs)
        for first in range(0, count, size):
            check = check_einsums if tests else check_graphs
            yield kind, (check, args, tests, seeds[first : first + size])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", help="the path of EndToEndTests")
    parser.add_argument("--target", choices=["sim", "cuda"], required=True)
    parser.add_argument("--count", type=int, required=True, help="at least so many")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    os.environ["TENSORC_CACHE_DIR"] = os.devnull

    start, counts, failed = time.monotonic(), Counter(), 0
    with ProcessPoolExecutor(args.jobs) as pool:
        for kind, shard in [(kind, pool.submit(*job)) for kind, job in shards(args)]:
            ran, failures = shard.result()
            counts[kind] += ran
            failed += len(failures)
            print(*failures, sep="\n", end="", flush=True)
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    seconds = time.monotonic() - start
    print(f"{args.target}: {counts.total()} programs in {seconds:.0f} s ({kinds})")
    if failed or counts.total() < args.count:
        sys.exit(f"failed: {failed} reports above, and {args.count} programs were due")


if __name__ == "__main__":
    main()
