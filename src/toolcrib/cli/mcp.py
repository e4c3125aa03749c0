"""`mcp`."""

from typing import Any

import click

from toolcrib.cli.accounts import variables_option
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
@click.option(
    "--app",
    "apps",
    multiple=True,
    metavar="APP",
    help="Serve this ready app, without a workspace. Its key is read from <APP>_TOKEN, such as GITHUB_TOKEN.",
)
@variables_option("With --app: the value of one of the app's variables.")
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
    apps: tuple[str, ...],
    variables: dict[str, str],
    **keys: Any,
) -> None:
    """Serve tools to an MCP client on stdin and stdout."""
    from toolcrib.core.documents import collector_paused

    base_url = keys.pop("base_url") if apps else None
    if apps and (source or agent):
        raise click.UsageError("--app cannot be combined with --agent or --openapi.")
    if (variables or base_url) and len(apps) != 1:
        raise click.UsageError("--var and --base-url need exactly one --app.")
    if any(keys.values()) and not source:
        raise click.UsageError("--base-url, --allow-private, --header and --secret work only with --openapi.")
    with collector_paused():  # loading makes many objects and no garbage
        from toolcrib.app.app import App
        from toolcrib.server.mcp.stdio import serve_stdio

    if apps:
        from toolcrib.cli.apps import serve_from_memory
        from toolcrib.core.apps import AppChoices

        serve_from_memory(workspace, apps, AppChoices(base_url=base_url, variables=variables), user)
    if source:
        # A secret lives in a workspace's store.
        workspace.app = App(None, store_of=workspace.root if keys["secret"] else None)
        workspace.run(workspace.app.imports.openapi(OWNER, source, name, keys))
    workspace.run(
        serve_stdio(workspace.app, as_owner("mcp", user, agent, with_code_mode(None, code_mode), discovery))
    )
