"""Runs inside each measured process, in either environment."""

import asyncio
import inspect
import json
import resource
import sys
import time

ORDER = {"customer": "c-17", "note": "Leave at the door", "lines": [{"sku": "A-1", "quantity": 2}]}
CALLS = {"GET": {"id": 7, "expand": "lines"}, "POST": ORDER}
# Importing sends nothing. Should that ever change, it goes to loopback and not to the real API.
NOWHERE = "http://127.0.0.1:9"


async def cpu_per_call(call, count=2000):
    """Microseconds of this process's CPU, all threads, for each of many calls in a row."""
    for _ in range(100):
        await call()
    await asyncio.sleep(0.5)
    start = time.process_time()
    for _ in range(count):
        await call()
    await asyncio.sleep(0.5)  # work that was put off, such as writing the log, counts too
    return (time.process_time() - start) / count * 1e6


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def allow_many_sockets():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))


def main(functions):
    result = functions[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(asyncio.run(result) if inspect.iscoroutine(result) else result))
