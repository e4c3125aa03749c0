"""CPU of an MCP server on stdio for GitHub's API, from the start of the process to the whole tool list."""

import itertools
import json
import resource
import subprocess
import tempfile

from harness import ENVIRONMENT, TOOLCRIB, Figure, command, github
from probes.measuring import NOWHERE


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def list_tools(arguments):
    before = children_cpu()
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT
    ) as server:
        numbers = itertools.count(1)

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method, **params):
            send(id=next(numbers), method=method, params=params)
            return next(reply for reply in map(json.loads, server.stdout) if "id" in reply)["result"]

        try:
            ask(
                "initialize",
                protocolVersion="2025-06-18",
                capabilities={},
                clientInfo={"name": "bench", "version": "1"},
            )
            send(method="notifications/initialized")
            pages = [ask("tools/list")]
            while cursor := pages[-1].get("nextCursor"):
                pages.append(ask("tools/list", cursor=cursor))
        finally:
            server.kill()  # shutting down is no part of the measure
    return children_cpu() - before, sum(len(page["tools"]) for page in pages)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        toolcrib = [TOOLCRIB, "-w", folder]
        importing = [*toolcrib, "import", github(), "--name", "github", "--base-url", NOWHERE]
        subprocess.run(importing, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
        ours, our_count = list_tools([*toolcrib, "mcp"])
    theirs, their_count = list_tools(command("fastmcp", "stdio", github()))
    yield Figure(f"fastmcp, {their_count} tools", theirs, "s")
    yield Figure(f"toolcrib, {our_count} tools", ours, "s")
    yield Figure("times faster", theirs / ours, "x", at_least=4)
