"""`mcp`."""

from typing import Any

import click

from toolcrib.cli.importing import toolkit_options
from toolcrib.cli.output import agent_option, code_mode_option, user_option
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.principal import as_owner
from toolcrib.core.scope import with_code_mode


@click.command()
@agent_option
@user_option
@click.option(
    "--discovery",
    is_flag=True,
    help="Serve a few meta tools that search and call tools, instead of every tool.",
)
@code_mode_option
@click.option(
    "--openapi",
    "source",
    metavar="SPEC",
    help="Serve the operations of this OpenAPI spec, without a workspace.",
)
@click.option("--name", default="api", show_default=True, help="With --openapi: the toolkit's slug.")
@toolkit_options
@click.pass_obj
def mcp(
    workspace: Workspace,
    /,
    agent: str | None,
    user: str | None,
    discovery: bool,
    code_mode: bool,
    source: str | None,
    name: str,
    **keys: Any,
) -> None:
    """Serve tools to an MCP client on stdin and stdout."""
    from toolcrib.core.documents import collector_paused

    if any(keys.values()) and not source:
        raise click.UsageError("--base-url, --allow-private, --header and --secret work only with --openapi.")
    with collector_paused():  # loading makes many objects and no garbage
        from toolcrib.app.app import App
        from toolcrib.server.mcp.stdio import serve_stdio

    if source:
        # A secret lives in a workspace's store.
        workspace.app = App(None, store_of=workspace.root if keys["secret"] else None)
        workspace.run(workspace.app.imports.openapi(OWNER, source, name, keys))
    workspace.run(
        serve_stdio(workspace.app, as_owner("mcp", user, agent, with_code_mode(None, code_mode), discovery))
    )
