"""Run a command that must give status 1 and only a message; print the message."""

import subprocess
import sys

done = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False)
print(done.stderr, end="")
if done.returncode != 1 or done.stdout or not done.stderr:
    sys.exit(f"expected status 1 and only a message, but got {done}")
