"""The official MCP conformance suite. It sends no key, so a relay adds one."""

import subprocess
from pathlib import Path

import pytest

from support.node import NODE_FOLDER, node_with
from support.relay import relay
from support.server import environment, eventually, running_server, write_files

PACKAGE = "@modelcontextprotocol/conformance"
HERE = Path(__file__).parent / "conformance"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    root = write_files(
        tmp_path_factory.mktemp("conformance"), {"tools/fixtures.py": (HERE / "fixtures.py").read_text()}
    )
    with (
        running_server(root, env={"CONFORMANCE_WORKSPACE": str(root)}) as server,
        relay([server.url], {"x-api-key": server.key()}) as front,
    ):
        # The suite allows a change 1.5 seconds, which loading the code for it must not use up.
        rest = server.rest()
        assert rest.post("/tools/execute/test_trigger_tool_change").json()["successful"]
        eventually(lambda: rest.get("/tools/added1").is_success)
        yield f"{front}/mcp"


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_conformance(url, revision, tmp_path):
    """A listed failure that passes fails the run too, so the lists stay true."""
    suite = [node_with(PACKAGE), NODE_FOLDER / "node_modules" / PACKAGE / "dist" / "index.js", "server"]
    flags = ["--url", url, "--requirements", revision, "--expected-failures", HERE / f"{revision}.yaml"]
    done = subprocess.run([*suite, *flags], cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert "✓ tools-call-with-progress" in done.stdout
