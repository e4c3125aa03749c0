"""`init` and `import`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from toolcrib.cli.accounts import browser_options, sign_in
from toolcrib.cli.output import counted, json_option, print_json, say, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.remedies import SIGN_IN_NEEDED

if TYPE_CHECKING:
    from toolcrib.publishing.importing import ImportReport

F = TypeVar("F", bound=Callable[..., Any])

MOST_FIXES_SHOWN = 5


def _headers(ctx: click.Context, parameter: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if not all(":" in line for line in lines):
        raise click.BadParameter("write each as 'Name: value'.")
    return {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}


def _variables(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    split = (pair.partition("=") for pair in pairs)
    return {name: value if has_value else f"${{{name}}}" for name, has_value, value in split}


def toolkit_options(command: F) -> F:
    """The flags that become a toolkit's keys."""
    options = [
        click.option("--base-url", help="The API's base URL. It overrides the servers that the spec lists."),
        click.option(
            "--allow-private",
            is_flag=True,
            help="Allow the spec's servers to be loopback or private addresses.",
        ),
        click.option(
            "--header",
            "headers",
            multiple=True,
            callback=_headers,
            metavar="'NAME: VALUE'",
            help="A header to send with every request. ${NAME} is read from the environment at call time.",
        ),
        click.option("--secret", help="The name of the stored secret that authenticates the requests."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.option("--example", is_flag=True, help="Include the sample shop, a knowledge base and agents.")
@click.pass_obj
def init(workspace: Workspace, example: bool) -> None:
    """Create a workspace. Existing files are kept."""
    from toolcrib.workspace.scaffold import scaffold

    written = scaffold(workspace.root, example=example)
    say("\n".join(f"  {path}" for path in written) if written else "The workspace already has all its files.")
    if example:
        say("Next: toolcrib test-tool --replay\nFor live calls, start the sample shop: toolcrib demo --shop")
    else:
        say("Next: toolcrib add APP, toolcrib import SPEC --name NAME, or write a tool in tools/")


def _advise_secret(report: "ImportReport") -> None:
    from toolcrib.core.auth_schemes import advice, suggestions

    toolkit = report.toolkit
    if toolkit.kind:  # it has just answered, so its credential is in place
        return
    if toolkit.joint_schemes or (suggestions(toolkit) and (toolkit.secret or not toolkit.headers)):
        say(advice(toolkit))


@click.command("import")
@click.argument("source", metavar="SPEC", nargs=-1, required=True)
@click.option("--name", required=True, help="The toolkit's slug. It is also the prefix of each tool's slug.")
@toolkit_options
@click.option(
    "--mcp", is_flag=True, help="SPEC is an MCP server: its URL, its command, or a client's mcp.json."
)
@click.option("--graphql", is_flag=True, help="SPEC is a GraphQL endpoint, or a schema file with --base-url.")
@click.option("--sql", is_flag=True, help="SPEC is a database's URL. A password in it is stored as a secret.")
@click.option(
    "--table",
    "tables",
    multiple=True,
    help="With --sql: limit the tools to this table. May be repeated. By default they can read every table.",
)
@click.option(
    "--env",
    multiple=True,
    callback=_variables,
    metavar="NAME=VALUE",
    help="With --mcp: an environment variable for the server's command. NAME alone passes on its current value.",
)
@click.option("--per-user", is_flag=True, help="Have each user connect their own account.")
@click.option(
    "--user",
    help="With --per-user: the user whose account is used to list the tools. "
    "For an MCP server, this user signs in now.",
)
@browser_options
@click.option(
    "--trust-hints",
    is_flag=True,
    help="With --mcp: trust the server's hints about which tools are read-only.",
)
@click.option(
    "--no-sync",
    is_flag=True,
    help="Write the files without publishing them, so that you can review them with `diff`.",
)
@click.option("-v", "--verbose", is_flag=True, help="List every problem in the spec that the import fixed.")
@json_option
@click.pass_obj
def import_(
    workspace: Workspace,
    /,
    source: tuple[str, ...],
    name: str,
    mcp: bool,
    graphql: bool,
    sql: bool,
    tables: tuple[str, ...],
    no_sync: bool,
    verbose: bool,
    as_json: bool,
    user: str | None,
    port: int | None,
    no_browser: bool,
    **keys: Any,
) -> None:
    """Import an API, a database or an MCP server as a toolkit.

    By default, SPEC is the path or URL of an OpenAPI or Swagger spec.
    """
    kind = "graphql" if graphql else "sql" if sql else None
    server = {key: keys.pop(key) for key in ("env", "trust_hints")} | {"list_as": None if kind else user}
    if mcp + graphql + sql > 1:
        raise click.UsageError("Choose one of --mcp, --graphql and --sql.")
    if tables and not sql:
        raise click.UsageError("--table works only with --sql.")
    if user and not keys["per_user"]:
        raise click.UsageError("--user works only with --per-user.")
    if mcp:
        from toolcrib.publishing.mcp_import import server_keys

        keys, left_out = server_keys(source, name, keys | {"mcp": server})
        for problem in left_out:
            warn(problem)
        importing = workspace.app.imports.mcp(OWNER, name, keys, publish=not no_sync)
    elif len(source) > 1 or any(server.values()):
        raise click.UsageError(
            "Give one SPEC. A command, --env, --user and --trust-hints work only with --mcp."
        )
    elif kind:
        keys |= {"database": {"tables": list(tables)}} if tables else {}
        importing = workspace.app.imports.source(
            OWNER, kind, source[0], name, keys, user_id=user, publish=not no_sync
        )
    else:
        importing = workspace.app.imports.openapi(OWNER, source[0], name, keys, publish=not no_sync)
    report = workspace.run(importing)
    if report.needs_sign_in:
        if report.toolkit.per_user and not user:
            raise click.ClickException(
                f"{SIGN_IN_NEEDED} Import it again with --user NAME. "
                "That user signs in, so that the tools can be listed."
            )
        sign_in(workspace, report.toolkit.slug, user, port, no_browser, quietly=as_json)
        report = workspace.run(workspace.app.imports.mcp(OWNER, name, keys, publish=not no_sync))
        if report.needs_sign_in:
            raise click.ClickException("The account is connected, but the MCP server refuses its token.")
    toolkit = report.toolkit
    if as_json:
        notes = {kind: list(map(str, getattr(report, kind))) for kind in ("mended", "skipped", "warnings")}
        print_json(
            {"toolkit": toolkit.slug, "version": toolkit.version, "tools": len(toolkit.tools), **notes}
        )
        return
    shown = report.mended if verbose else report.mended[:MOST_FIXES_SHOWN]
    for problem in shown:
        say(f"fixed: {problem}", err=True)
    if len(shown) < len(report.mended):
        say(f"fixed: {len(report.mended) - len(shown)} more, which --verbose lists", err=True)
    for problem in report.skipped:
        say(f"skipped: {problem}", err=True)
    for problem in report.warnings:
        warn(problem)
    state = (
        "not published yet: run `toolcrib diff`, then `toolcrib sync`"
        if no_sync
        else f"version {toolkit.version}"
    )
    say(f"Imported {counted(len(toolkit.tools), 'tool')} as {toolkit.slug} ({toolkit.source}), {state}.")
    _advise_secret(report)
