"""Runs a command that must exit with status 1, and prints its messages."""

import subprocess
import sys

status = subprocess.run(sys.argv[1:], stderr=subprocess.STDOUT).returncode
if status != 1:
    sys.exit(f"expected status 1, but got {status}")
