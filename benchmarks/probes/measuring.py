"""Runs inside each measured process, in either environment."""

import asyncio
import inspect
import json
import re
import resource
import sys
import time
from pathlib import Path

ORDER = {"customer": "c-17", "note": "Leave at the door", "lines": [{"sku": "A-1", "quantity": 2}]}
CALLS = {"GET": {"id": 7, "expand": "lines"}, "POST": ORDER}
# Importing sends nothing. Should that ever change, it goes to loopback and not to the real API.
NOWHERE = "http://127.0.0.1:9"


async def cpu_per_call(call):
    """For each count on stdin, makes that many calls in a row and prints each one's microseconds of CPU."""
    for _ in range(100):
        await call()
    print("ready", flush=True)
    for count in map(int, sys.stdin):
        start = time.process_time()  # of all threads
        for _ in range(count):
            await call()
        await asyncio.sleep(0.25)  # work that was put off, such as writing the log, counts too
        print((time.process_time() - start) / count * 1e6, flush=True)


def peak_megabytes():
    """Not `ru_maxrss`, which starts at the size of the parent process."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def allow_many_sockets():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))


def main(functions):
    result = functions[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(asyncio.run(result) if inspect.iscoroutine(result) else result))
