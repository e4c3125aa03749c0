"""`demo`."""

import os
import shlex
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from toolcrib.cli.output import counted, pretty, say
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.principal import as_owner

# What each call shows, its slug, its arguments and its agent.
_TOUR: tuple[tuple[str, str, dict[str, Any], str | None], ...] = (
    ("An imported tool makes a real call.", "SHOP_GET_ORDER", {"id": 7}, None),
    ("A few lines of YAML trim the reply for a model.", "getOrder", {"id": 7}, "support"),
    ("Bad arguments are refused, and nothing is sent.", "SHOP_CREATE_VOUCHER", {"amount": 500}, None),
    ("An agent has only the tools that it lists.", "SHOP_CREATE_VOUCHER", {}, "support"),
    ("A risky call waits for a person.", "cancelOrder", {"id": 8}, "support"),
)


def _write_workspace(root: Path, url: str) -> None:
    from toolcrib.example.shop import PORT
    from toolcrib.workspace.scaffold import scaffold

    scaffold(root, example=True)
    toolkit = root / "tools" / "shop" / "shop.yaml"
    toolkit.write_text(toolkit.read_text().replace(f"http://127.0.0.1:{PORT}", url))


async def _tour(workspace: Workspace, url: str) -> None:
    import msgspec

    from toolcrib.core.call import Call

    say(f"A sample shop API is running at {url}.\n")
    say(f"$ toolcrib import {url}/openapi.json --name shop", bold=True)
    report = await workspace.app.imports.openapi(OWNER, f"{url}/openapi.json", "shop", {})
    imported = [tool.slug for tool in report.toolkit.tools if tool.slug.startswith("SHOP_")]
    say(f"Imported {counted(len(imported), 'tool')}: {', '.join(imported)}")
    for lesson, slug, arguments, agent in _TOUR:
        words = [
            "call",
            slug,
            "--args",
            msgspec.json.encode(arguments).decode(),
            *(("--agent", agent) if agent else ()),
        ]
        say(f"\n# {lesson}", dim=True)
        say(f"$ toolcrib {shlex.join(words)}", bold=True)
        result = await workspace.app.execute(
            Call(principal=as_owner("command", agent=agent), slug=slug, arguments=arguments)
        )
        say(result.to_text() if result.successful else f"refused: {result.error}")
    client = {
        "mcpServers": {"shop": {"command": sys.executable, "args": ["-m", "toolcrib", "demo", "--mcp"]}}
    }
    say(f"\nTo give these tools to an MCP client, paste this into its settings:\n\n{pretty(client)}\n")
    say("For your own API: toolcrib import SPEC --name NAME, then toolcrib mcp")


async def _run_shop() -> None:
    import asyncio

    from toolcrib.example.shop import PORT, open_shop

    async with open_shop(PORT) as url:
        say(f"The sample shop is running at {url}. Press Ctrl-C to stop it.")
        await asyncio.Event().wait()


async def _show_portal(workspace: Workspace) -> None:
    """In a process of its own, since this one keeps the shop."""
    import asyncio
    import signal
    import socket

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or that process would outlive this one
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    command = (sys.executable, "-m", "toolcrib", "-w", str(workspace.root), "serve", "--port", port)
    server = await asyncio.create_subprocess_exec(*command)
    try:
        await server.wait()
    finally:
        if server.returncode is None:
            server.terminate()
            await server.wait()


def _wants_portal() -> bool:
    if sys.stdin.isatty() and sys.stdout.isatty():
        return click.confirm("\nOpen this workspace in the portal?", default=True)
    say("To see this workspace in the portal: toolcrib demo --portal")
    return False


@click.command()
@click.option("--portal", is_flag=True, help="Start the portal afterwards without asking.")
@click.option("--mcp", "as_mcp", is_flag=True, help="Serve the sample tools to an MCP client, on stdio.")
@click.option(
    "--shop",
    is_flag=True,
    help="Run only the sample shop's API, which a workspace made by `init --example` calls.",
)
@click.pass_obj
def demo(workspace: Workspace, portal: bool, as_mcp: bool, shop: bool) -> None:
    """Try Toolcrib on a sample shop. It needs no network, API key or model."""
    from toolcrib.example.shop import open_shop

    if shop:
        workspace.run(_run_shop())
        return
    for name in [name for name in os.environ if name.startswith("TOOLCRIB_") and "_LLM_" not in name]:
        del os.environ[name]  # the sample must not reach a real store
    with TemporaryDirectory(prefix="toolcrib-demo-") as folder:
        sample, running = Workspace(Path(folder)), AsyncExitStack()
        try:
            url = sample.run(running.enter_async_context(open_shop()))
            _write_workspace(sample.root, url)
            if as_mcp:
                from toolcrib.server.mcp.stdio import serve_stdio

                sample.run(serve_stdio(sample.app, as_owner("mcp")))
                return
            sample.run(_tour(sample, url))
            if portal or _wants_portal():
                sample.app.storage.flush()
                sample.run(_show_portal(sample))
        finally:
            sample.run(running.aclose())
            sample.close()
