"""What the benchmarks share: figures, the two environments, the upstream and the large descriptions."""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEER_PYTHON = HERE.parent / ".venv-bench" / "bin" / "python"
TOOLCRIB = Path(sys.executable).with_name("toolcrib")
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
        return (self.at_least or 0) <= self.value <= (self.at_most or self.value)

    def __str__(self):
        target = f"at least {self.at_least}" if self.at_least else self.at_most and f"at most {self.at_most}"
        verdict = f"  {'met' if self.is_met else 'MISSED'}: {target}" if target else ""
        return f"{self.label:<48}{self.value:>10.2f} {self.unit}{verdict}"


def command(side, *arguments):
    python = PEER_PYTHON if side == "fastmcp" else sys.executable
    return [str(part) for part in (python, HERE / "probes" / f"with_{side}.py", *arguments)]


def probe(side, *arguments):
    """Runs one measurement in a fresh process, and returns what it printed."""
    done = subprocess.run(command(side, *arguments), env=ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


@contextmanager
def upstream():
    """A small API in another process, so that its work is counted for nobody."""
    with subprocess.Popen(command("aiohttp", "serve"), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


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
