"""Starts the FastMCP server in notes_server.py, or another beside it."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.server import environment

QUIET = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}


@contextmanager
def notes_server(port=0, script="notes_server.py"):
    # With -P, the modules beside it hide no package of the same name.
    words = [sys.executable, "-P", Path(__file__).with_name(script), str(port)]
    with subprocess.Popen(words, env=environment(QUIET), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()
