"""Run a command with 2 GiB of addresses, 2 MiB of stack and a minute of CPU time."""

import os
import resource
import sys

resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
# Each thread takes addresses for a stack and a heap.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.execvp(sys.argv[1], sys.argv[1:])
