"""`check`."""

from typing import Any

import click

from toolcrib.cli.output import agent_option, counted, json_option, print_json, say
from toolcrib.cli.tools import toolkit_option
from toolcrib.cli.workspace import Workspace
from toolcrib.core.principal import as_owner

PROVIDERS = ("openai", "openai-chat", "openai-responses", "anthropic", "gemini", "bedrock", "mcp")


@click.command()
@click.option(
    "--provider",
    type=click.Choice(PROVIDERS, case_sensitive=False),
    required=True,
    help="The model vendor to check for. Use mcp to check the tools as MCP clients get them.",
)
@click.option("--strict", is_flag=True, help="Check for OpenAI's strict mode.")
@click.option(
    "--server-name",
    default="toolcrib",
    show_default=True,
    help="With --provider mcp: the name that the client gives this server. "
    "Some clients count it toward the length of each tool's name.",
)
@toolkit_option
@agent_option
@json_option
@click.pass_context
def check(
    ctx: click.Context, /, provider: str, strict: bool, server_name: str, as_json: bool, **filters: Any
) -> None:
    """Check whether a model vendor accepts the tools' schemas.

    The command lists what the vendor would reject and what the schemas would lose. It exits with 1 if the
    vendor would reject the tools.
    """
    from toolcrib.core.selection import Selection
    from toolcrib.core.short_names import REFUSED_FROM, short_name
    from toolcrib.dialects.vendors import DIALECTS, MCP, OPENAI, excess, export
    from toolcrib.policy.identity import agent_of

    workspace: Workspace = ctx.obj
    dialect = MCP if provider == "mcp" else DIALECTS.get(provider, OPENAI)
    if strict and not dialect.has_strict:
        raise click.UsageError("--strict works only with the OpenAI providers.")
    principal = as_owner("command", agent=filters.pop("agent"))
    tools = workspace.run(workspace.app.list_tools(Selection(principal=principal, for_model=True, **filters)))
    agent, room = agent_of(principal, workspace.app.catalog), REFUSED_FROM - len(server_name) - 1
    most = agent.max_name_length if agent else None
    too_long = [tool.slug for tool in tools if dialect is MCP and len(short_name(tool.slug, most)) > room]
    notes = {tool.slug: found for tool in tools if (found := export(tool, dialect, strict=strict).notes)}
    refusal = excess(len(tools), dialect)
    if as_json:
        print_json({"tools": len(tools), "refused": refusal, "notes": notes, "long_names": too_long})
    else:
        for slug, found in notes.items():
            say(f"{slug}: {' '.join(found)}")
        for slug in too_long:
            say(
                f"{slug}: Some clients reject this tool, because its name and the server's name together "
                f"reach {REFUSED_FROM} characters."
            )
        if too_long:
            say(f"To shorten such names, serve an agent that has `max_name_length: {max(room, 20)}`.")
        say(
            refusal
            or f"{dialect.title} accepts these {counted(len(tools), 'tool')}, {len(notes)} of them with changes."
        )
    ctx.exit(1 if refusal else 0)
