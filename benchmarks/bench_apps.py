"""The ready apps: search over all twenty, the size of GitHub's results, and the time that `add` takes."""

import subprocess
import tempfile
import time
from pathlib import Path

from harness import ENVIRONMENT, TOOLCRIB, Figure, medians

from support.apps.published import github_sizes
from support.apps.rig import running
from support.apps.searches import REQUESTS, first_place_rate
from toolcrib import Toolcrib


def seconds(folder, *words):
    """With no folder, in a new one."""
    with tempfile.TemporaryDirectory() as empty:
        started = time.perf_counter()
        command = [TOOLCRIB, "-w", folder or empty, *words]
        subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started


def measure():
    with tempfile.TemporaryDirectory() as folder:
        with Toolcrib(folder) as crib:
            for app in crib.list_apps():
                crib.add_app(app.name)
            for name, requests in REQUESTS.items():
                rate = first_place_rate(crib, requests, None)
                yield Figure(f"right tool first, {name}", rate, "%", at_least=90)
        sides = {
            "add github, in an empty folder": (None, "add", "github"),
            "add github again, beside the 19 others": (folder, "add", "github"),
            "init --example, for comparison": (None, "init", "--example"),
        }
        for name, taken in medians(seconds, sides).items():
            yield Figure(name, taken, "s", at_most=2 if name.startswith("add") else None)
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as rig:
        sizes = github_sizes(rig)
    whole, trimmed = map(sum, zip(*sizes, strict=True))
    yield Figure(
        f"GitHub's {len(sizes)} example replies, over their results", whole / trimmed, "times", at_least=5
    )
    ratios = sorted(whole / trimmed for whole, trimmed in sizes)
    yield Figure("the same for the median reply", ratios[len(ratios) // 2], "times")
