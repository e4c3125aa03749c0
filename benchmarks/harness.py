"""What the benchmarks share: figures, the two environments, the upstream and the large descriptions."""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PEER_PYTHON = HERE.parent / ".venv-bench" / "bin" / "python"
TOOLCRIB = Path(sys.executable).with_name("toolcrib")
SHOP = HERE / "shop.yaml"
STRIPE = HERE.parents[1] / "shared" / "specs" / "stripe" / "spec3.yaml"
GITHUB_RELEASE = "24.0.0"
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("TOOLCRIB_")},
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_TELEMETRY_MODE": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "FASTMCP_LOG_LEVEL": "ERROR",
    "NO_PROXY": "127.0.0.1",
}


@dataclass
class Figure:
    label: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self):
        is_too_low = self.at_least is not None and self.value < self.at_least
        return not is_too_low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self):
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{words} {bound}" for words, bound in bounds.items() if bound is not None)
        verdict = f"  {'met' if self.is_met else 'MISSED'}: {target}" if target else ""
        value = f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:,.2f}"
        return f"{self.label:<56}{value:>10} {self.unit}{verdict}"


def command(side, *arguments):
    python = PEER_PYTHON if side == "fastmcp" else sys.executable
    return [str(part) for part in (python, HERE / "probes" / f"with_{side}.py", *arguments)]


def probe(side, *arguments):
    """Runs one measurement in a fresh process, and returns what it printed."""
    done = subprocess.run(command(side, *arguments), env=ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def medians(take, sides, rounds=5):
    """For each side, the median of `take(*its arguments)`. They take turns, so that all meet the same noise."""
    taken = [{name: take(*arguments) for name, arguments in sides.items()} for _ in range(rounds)]
    return {name: median(entry[name] for entry in taken) for name in sides}


def cpu_per_call(sides):
    """Each side is a count of calls and a probe's arguments. The probes stay up, and take short turns."""

    def take(process, count):
        print(count, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    how = {"env": ENVIRONMENT, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        turns = {
            name: (stack.enter_context(subprocess.Popen(command(*arguments), **how)), count)
            for name, (count, *arguments) in sides.items()
        }
        assert all(process.stdout.readline() == "ready\n" for process, _ in turns.values())
        costs = medians(take, turns, rounds=9)
        for process, _ in turns.values():
            process.communicate()
    return costs


@contextmanager
def serving(side, *arguments):
    """A probe that listens. Yields its URL and its process id."""
    how = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(side, *arguments), **how) as server:
        try:
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


@contextmanager
def upstream():
    """A small API in another process, so that its work is counted for nobody."""
    with serving("aiohttp", "upstream") as (url, _):
        yield url


def github():
    """GitHub's description, from the npm package `@octokit/openapi`, kept in the user's cache folder."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolcrib-bench"
    path = folder / f"github-{GITHUB_RELEASE}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        pack = ["npm", "pack", "--silent", f"@octokit/openapi@{GITHUB_RELEASE}"]
        archive = folder / subprocess.check_output(pack, cwd=folder, text=True).strip()
        with tarfile.open(archive) as package:
            path.write_bytes(package.extractfile("package/generated/api.github.com.json").read())
        archive.unlink()
    return path
