"""Run each part of a split MLIR file, which must fail just as it expects."""

import re
import subprocess
import sys
from pathlib import Path

for part in Path(sys.argv[1]).read_text().split("// -----\n"):
    [(before, message)] = re.findall(r"(.*)expected-error @\+1 {{(.*)}}", part, re.S)
    line = before.count("\n") + 2
    done = subprocess.run(
        ["tensorc", "run", "-", "--entry", "f"],
        input=part,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 1 or f"-:{line}:" not in done.stderr:
        sys.exit(f"expected an error at line {line} of\n{part}\nbut got {done}")
    if message not in done.stderr:
        sys.exit(f"expected '{message}', but got {done.stderr}")
