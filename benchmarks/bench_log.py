"""The log at a million rows: what a row costs to write, and how long the monitor's questions take.

python benchmarks/bench_log.py [ROWS] [TOOLS]
"""

import random
import sys
import tempfile
import time

from toolcrib.store.database import Database
from toolcrib.store.log import CallLog, CallRecord, new_log_id

SPAN = 28 * 86400
BATCH = 1000


def fill(log, rows, tools, start):
    chance, spent = random.Random(0), 0.0
    for first in range(0, rows, BATCH):
        records = [
            CallRecord(
                id=new_log_id(),
                at=start + SPAN * number / rows,
                tool=f"SHOP_TOOL_{chance.randrange(tools)}",
                toolkit="shop",
                version="20260101_00",
                agent="support",
                user_id=f"user-{chance.randrange(500)}",
                via="rest",
                successful=chance.random() > 0.03,
                status=200,
                duration_ms=chance.lognormvariate(3, 1),
                output_bytes=200,
                arguments='{"id":7}',
                reply="x" * 200,
            )
            for number in range(first, first + BATCH)
        ]
        began = time.process_time()
        for record in records:
            log.add(record)
        log.flush()
        spent += time.process_time() - began
    return spent / rows


def main(rows=1_000_000, tools=50):
    with tempfile.TemporaryDirectory() as folder:
        database = Database(f"sqlite:///{folder}/store.db")
        log, start = CallLog(database, 30), time.time() - SPAN
        print(f"{rows:,} rows of {tools} tools: {fill(log, rows, tools, start) * 1e6:.1f} µs of CPU a row")
        questions = {
            "find": log.find,
            "find, a user with no calls": lambda: log.find(user_id="nobody"),
            "find, one tool's errors": lambda: log.find(tool="SHOP_TOOL_1", successful=False),
            "stats, last hour": lambda: log.stats(time.time() - 3600),
            "stats, everything": lambda: log.stats(start),
            "series, 112 steps": lambda: log.series(start, 6 * 3600),
            "series, one user": lambda: log.series(start, 6 * 3600, user_id="user-1"),
        }
        for name, ask in questions.items():
            began = time.perf_counter()
            ask()
            print(f"{name:30}{(time.perf_counter() - began) * 1000:7.0f} ms")
        log.close()
        database.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
