"""A workspace on disk, reached through each front door."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from textwrap import dedent

from click.testing import CliRunner

from toolcrib import Toolcrib
from toolcrib.cli import main


class Workspace(ExitStack):
    def __init__(self, root):
        super().__init__()
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Text is dedented, bytes are kept, and anything else is written as JSON."""
        for name, content in files.items():
            if not isinstance(content, bytes):
                content = (
                    dedent(content).lstrip("\n") if isinstance(content, str) else json.dumps(content)
                ).encode()
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)
        return self

    def tools(self, **tools):
        """Each in a file of its own."""
        return self.write({f"tools/{slug}.json": {"tools": {slug: keys}} for slug, keys in tools.items()})

    def agent(self, name="support", **keys):
        return self.write({f"agents/{name}/agent.yaml": keys})

    def crib(self, **options):
        """On the files as they are now."""
        return self.enter_context(Toolcrib(self.root, **options))

    def run(self, *words, status=0, stdin=None):
        """The command, in this process. It has a thread of its own, since the test's may run a loop."""
        arguments = ["-w", str(self.root), *map(str, words)]
        with ThreadPoolExecutor(1) as thread:
            done = thread.submit(CliRunner().invoke, main, arguments, stdin, catch_exceptions=False).result()
        assert done.exit_code == status, done.output
        return done

    def json(self, *words, **how):
        return json.loads(self.run(*words, "--json", **how).stdout)

    def mcp(self, *flags, **options):
        """The official client, on `toolcrib mcp`."""
        return mcp_client("-w", self.root, "mcp", *flags, **options)

    def files(self):
        """Every file but the state, with its content."""
        paths = [path for path in self.root.rglob("*") if path.is_file() and ".toolcrib" not in path.parts]
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}


def mcp_client(*words, **options):
    from mcp import Client, StdioServerParameters, stdio_client

    arguments = ["-m", "toolcrib", *map(str, words)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    # By default the SDK takes the stderr of its first import, which may be that of a command under test.
    return Client(stdio_client(server, sys.stderr), **options)


def description(url=None, **operations):
    """An OpenAPI description. Each operation is its id, with "METHOD /path" and then any further keys."""
    paths = {}
    for name, given in operations.items():
        line, keys = (given, {}) if isinstance(given, str) else given
        method, path = line.split()
        paths.setdefault(path, {})[method.lower()] = {"operationId": name, "summary": name, **keys}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Test"},
        "servers": [{"url": url}] * bool(url),
        "paths": paths,
    }
