"""CPU of a workspace's first sync, and of opening it unchanged in a new process, modules already loaded."""

import os
import tempfile
import time
from pathlib import Path

from harness import Figure, probe

TOOLKIT = "toolkits:\n  shop:\n    base_url: https://shop.example.com/api\n"
TOOL = """\
tools:
  getThing{n}:
    toolkit: shop
    description: Look up one thing of kind {n} by its number.
    parameters:
      - {{name: id, type: integer, description: The number of thing {n}, required: true}}
      - {{name: expand, type: string, enum: [lines, customer]}}
    api: GET /things{n}/{{id}}
    mapping: {{total: amount{n}.gross, skus: "lines[].sku"}}
"""


def write_workspace(folder, count):
    files = {"shop.yaml": TOOLKIT} | {
        f"group{n // 100}/getThing{n}.yaml": TOOL.format(n=n) for n in range(count)
    }
    earlier = time.time() - 60  # files at rest, as in a checkout, and not ones that are still being saved
    for name, content in files.items():
        path = folder / "tools" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        os.utime(path, (earlier, earlier))
    return folder


def measure():
    seconds = {}
    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            small, folder = (
                write_workspace(Path(scratch, "small"), 2),
                write_workspace(Path(scratch, "large"), count),
            )
            for step in ("sync", "open"):
                result = probe("toolcrib", "workspace", folder, small, step)
                assert result["tools"] == count
                seconds[step, count] = result["seconds"]
                yield Figure(f"{step}, {count:,} files", result["seconds"], "s")
    yield Figure(
        "open / first sync, 1,000 files", seconds["open", 1000] / seconds["sync", 1000], "x", at_most=0.2
    )
    for step in ("sync", "open"):
        yield Figure(
            f"{step}, 10,000 files / 1,000", seconds[step, 10_000] / seconds[step, 1000], "x", at_most=12
        )
