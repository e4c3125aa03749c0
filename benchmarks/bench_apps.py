"""The ready apps: search over all twenty, the size of GitHub's results, and the time that `add` takes."""

import subprocess
import tempfile
import time
from pathlib import Path

import yaml
from harness import ENVIRONMENT, HERE, TOOLCRIB, Figure, medians

from support.apps.published import github_sizes
from support.apps.rig import running
from toolcrib import Toolcrib

REQUESTS = yaml.safe_load((HERE / "requests_apps.yaml").read_text("utf-8"))


def misses(crib, requests):
    """For each request, None if a right tool comes first, and otherwise the one that does."""
    for app, labels in requests.items():
        for request, names in labels.items():
            right = {f"{app.upper()}_{name}" for name in ([names] if isinstance(names, str) else names)}
            assert all(crib.get_tool(slug) for slug in right)
            first = crib.search_tools(request, limit=1)[0].slug
            yield None if first in right else f"{request}: {first}"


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
                found = list(misses(crib, requests))
                rate = 100 * found.count(None) / len(found)
                yield Figure(f"right tool first, {len(found)} requests, {name}", rate, "%", at_least=90)
        sides = {
            "add github, in an empty folder": (None, "add", "github"),
            "add github again, beside the 19 others": (folder, "add", "github"),
            "--help, for comparison": (None, "--help"),
        }
        for name, taken in medians(seconds, sides).items():
            yield Figure(name, taken, "s", at_most=2)
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as rig:
        sizes = github_sizes(rig)
    whole, trimmed = map(sum, zip(*sizes, strict=True))
    yield Figure(
        f"GitHub's {len(sizes)} example replies, over their results", whole / trimmed, "times", at_least=5
    )
    ratios = sorted(whole / trimmed for whole, trimmed in sizes)
    yield Figure("the same for the median reply", ratios[len(ratios) // 2], "times")
