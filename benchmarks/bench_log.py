"""A log of a million calls: the cost of a row, the time of `monitor` and Activity, and an export's memory."""

import random
import re
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from harness import Figure, medians

from support.portal import first_admin
from support.postgres import postgres
from support.server import running_server, write_files
from toolcrib.core.log_records import CallRecord, new_log_id
from toolcrib.store.log import CallLog

ROWS, TOOLS, USERS = 1_000_000, 50, 500
SPAN = 23 * 3600  # all within the day that both show by default
FILES = {"tools/ping.yaml": "tools: {ping: {description: Ask., api: GET http://127.0.0.1:9/}}"}


def fill(log):
    """Gives the CPU seconds spent in the log."""
    chance, start, spent = random.Random(0), time.time() - SPAN, 0.0
    for first in range(0, ROWS, 1000):
        records = [
            CallRecord(
                id=new_log_id(),
                at=start + SPAN * number / ROWS,
                tool=f"SHOP_TOOL_{chance.randrange(TOOLS)}",
                toolkit="shop",
                version="20260101_00",
                agent="support",
                user_id=f"user-{chance.randrange(USERS)}",
                via="rest",
                successful=chance.random() > 0.03,
                status=200,
                duration_ms=chance.lognormvariate(3, 1),
                output_bytes=200,
                arguments='{"id":7}',
                result=f'"{"x" * 198}"',
            )
            for number in range(first, first + 1000)
        ]
        began = time.process_time()
        for record in records:
            log.add(record)
        log.flush()
        spent += time.process_time() - began
    return spent


def seconds(ask):
    began = time.monotonic()
    ask()
    return time.monotonic() - began


def export_growth(server, admin, format):
    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())[1]) / 1000

    process = Path(f"/proc/{server.process.pid}")
    (process / "clear_refs").write_text("5")  # the peak starts anew
    before = peak()
    with admin.http.stream("GET", "/activity/export", params={"format": format, "period": "week"}) as reply:
        assert sum(piece.count(b"\n") for piece in reply.iter_bytes()) == ROWS + (format == "csv")
    return peak() - before


def on(store, env):
    with tempfile.TemporaryDirectory() as root, running_server(write_files(root, FILES), env=env) as server:
        with server.database() as database, closing(CallLog(database)) as log:
            yield Figure(f"{store}, CPU to write a row", fill(log) / ROWS * 1e6, "µs")
            assert sum(stats.calls for stats in log.stats()) == ROWS
            yield Figure(
                f"{store}, a refresh of monitor", median(seconds(log.stats) for _ in range(5)), "s", at_most=1
            )
        admin = first_admin(server)
        questions = {
            "monitor, from start to exit": lambda: server.command("monitor", "--once"),
            "Activity": lambda: admin.open("/activity").ok(),
            "Activity, 30 days": lambda: admin.open("/activity", period="month").ok(),
            "Activity, a user with no calls": lambda: admin.open("/activity", user="nobody").ok(),
            "Activity, one tool's errors": lambda: admin.open(
                "/activity", tool="SHOP_TOOL_1", outcome="failed"
            ).ok(),
        }
        for name, taken in medians(seconds, {name: [ask] for name, ask in questions.items()}).items():
            yield Figure(f"{store}, {name}", taken, "s", at_most=1)
        for format in ("csv", "jsonl"):
            yield Figure(
                f"{store}, more memory to export as {format}",
                export_growth(server, admin, format),
                "MB",
                at_most=100,
            )


def measure():
    yield from on("SQLite", {})
    with postgres() as running:
        yield from on("PostgreSQL", running.new_environment())
