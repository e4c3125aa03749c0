"""`list`, `search` and `show`."""

from typing import TYPE_CHECKING, Any

import click

from toolcrib.cli.output import (
    agent_option,
    json_option,
    one_line,
    pretty,
    print_json,
    say,
    table,
    user_option,
    warn,
)
from toolcrib.cli.workspace import Workspace
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.core.tool import Json, Tool
    from toolcrib.policy.rules import Rules

_SUMMARY = ("slug", "name", "description", "toolkit", "version", "method", "url", "tags", "scopes")
_FLAGS = ("important", "deprecated", "read_only", "destructive", "idempotent")

toolkit_option = click.option(
    "--toolkit", "toolkits", multiple=True, help="Include only this toolkit's tools. May be repeated."
)


def _summary(tool: "Tool") -> "Json":
    return {name: getattr(tool, name) for name in (*_SUMMARY, *_FLAGS)}


def _print_tools(
    workspace: Workspace, as_json: bool, user_id: str | None, agent: str | None, **filters: Any
) -> None:
    from toolcrib.core.selection import Selection

    limit = filters.pop("limit")
    selection = Selection(
        principal=as_owner("command", user_id, agent),
        limit=None if filters.get("important") else limit,
        **filters,
    )
    # Composio's clients ask for a toolkit's important tools by default, so elsewhere one that marks none gives all.
    tools = [
        tool
        for tool in workspace.run(workspace.app.list_tools(selection))
        if tool.important or not selection.important
    ][:limit]
    if as_json:
        print_json([_summary(tool) | {"input_parameters": tool.input_parameters} for tool in tools])
    elif tools:
        rows = ((tool.slug, tool.toolkit, one_line(tool.description, 70)) for tool in tools)
        say(table(("SLUG", "TOOLKIT", "DESCRIPTION"), rows))
    elif selection.important:
        say("No tool that matches is marked `important: true`.", err=True)
    elif workspace.app.catalog.toolkits:
        say("No tool matches.", err=True)
    else:
        say(
            "There are no tools yet. Add some with `toolcrib add APP` or `toolcrib import SPEC --name NAME`.",
            err=True,
        )


def _pins(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write each as TOOLKIT=VERSION.")
    return {toolkit.lower(): version for toolkit, _, version in (pair.partition("=") for pair in pairs)}


@click.command("list")
@toolkit_option
@agent_option
@user_option
@click.option("--tool", "slugs", multiple=True, help="Show only the tool with this slug. May be repeated.")
@click.option("--tag", "tags", multiple=True, help="Show only tools with this tag. May be repeated.")
@click.option(
    "--scope", "scopes", multiple=True, help="Show only tools that need this OAuth scope. May be repeated."
)
@click.option("--search", help="Rank the tools by how well they match this text.")
@click.option("--important", is_flag=True, help="Show only tools that are marked important.")
@click.option(
    "--deprecated/--no-deprecated",
    "include_deprecated",
    default=True,
    help="Include or leave out deprecated tools. They are included by default.",
)
@click.option(
    "--toolkit-version",
    "toolkit_versions",
    multiple=True,
    callback=_pins,
    help="Pin a toolkit to a version, as TOOLKIT=VERSION. May be repeated.",
)
@click.option("--limit", type=click.IntRange(1), help="Show at most this many tools.")
@json_option
@click.pass_obj
def list_(workspace: Workspace, /, user: str | None, as_json: bool, **filters: Any) -> None:
    """List tools."""
    for name in filters["toolkits"]:
        workspace.app.catalog.toolkit(name, user)
    _print_tools(workspace, as_json, user_id=user, **filters)


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@toolkit_option
@agent_option
@user_option
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="Show at most this many tools."
)
@json_option
@click.pass_obj
def search(
    workspace: Workspace, /, words: tuple[str, ...], user: str | None, as_json: bool, **filters: Any
) -> None:
    """Search for the tools that fit a task, best match first."""
    _print_tools(workspace, as_json, search=" ".join(words), user_id=user, **filters)


def _facts(tool: "Tool", rules: "Rules") -> dict[str, str]:
    from toolcrib.sources.base import SOURCES

    source = tool.source
    return {
        "toolkit": f"{tool.toolkit}, version {tool.version}",
        "file": f"{source.file}{f':{source.line}' if source.line else ''} ({source.layer} layer)"
        if source
        else "",
        "replaces": ", ".join(source.replaces) if source else "",
        "extends": ", ".join(tool.extends),
        "requests": ", ".join(f"{endpoint.method} {endpoint.url}" for endpoint in tool.api.values()),
        "mcp tool": tool.mcp or "",
        "runs": SOURCES[tool.source_name].written_text(tool),
        "code": ", ".join(tool.code),
        "fixed": ", ".join(tool.fixed),
        "bound": ", ".join(f"{name} to {fact}" for name, fact in tool.bound.items()),
        "approval": "; ".join(map(str, (*rules.of_agent, *rules.of_toolkits))),
        "redacts": ", ".join(rules.redact),
        "log": "" if rules.log_payloads else "keeps no arguments, reply or result",
        "marked": ", ".join(flag.replace("_", "-") for flag in _FLAGS if getattr(tool, flag)),
        "tags": ", ".join(tool.tags),
        "scopes": ", ".join(tool.scopes),
    }


@click.command()
@click.argument("slug")
@agent_option
@user_option
@click.option("--version", help="Use this version of the toolkit.")
@json_option
@click.pass_obj
def show(
    workspace: Workspace, slug: str, agent: str | None, user: str | None, version: str | None, as_json: bool
) -> None:
    """Show a tool's definition.

    This includes its arguments, its file and the tools that it overrides. --json adds the output schema.
    """
    from toolcrib.core.call import Call
    from toolcrib.core.fixed import unbound_tools
    from toolcrib.policy.rules import rules_of

    catalog = workspace.app.catalog
    tool = workspace.run(
        workspace.app.get_tool(Call(principal=as_owner("command", user, agent), slug=slug, version=version))
    )
    acting = catalog.agent(agent, user) if agent else None
    unbound = unbound_tools(acting, catalog.view(acting).values()) if acting else {}
    for name, slugs in ((name, slugs) for name, slugs in unbound.items() if slugs):
        warn(
            f"the agent {agent} has a fixed value for {name}, but it does not apply to {', '.join(slugs)}: "
            "there is no such argument."
        )
    if as_json:
        more = ("input_parameters", "output_parameters", "fixed", "bound", "extends", "source")
        print_json(_summary(tool) | {name: getattr(tool, name) for name in more})
        return
    say(tool.slug, bold=True)
    say(f"{tool.description}\n")
    for label, fact in _facts(tool, rules_of(tool, acting, catalog)).items():
        if fact:
            say(f"{label:<9} {fact}")
    say(f"\narguments {pretty(tool.input_parameters)}")
