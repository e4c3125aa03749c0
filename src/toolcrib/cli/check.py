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
    help="The vendor, or mcp for what MCP clients are served.",
)
@click.option("--strict", is_flag=True, help="In OpenAI's strict mode.")
@toolkit_option
@agent_option
@json_option
@click.pass_context
def check(ctx: click.Context, /, provider: str, strict: bool, as_json: bool, **filters: Any) -> None:
    """Tell what a model vendor would refuse or lose of the tools. Exits 1 if it would refuse."""
    from toolcrib.core.selection import Selection
    from toolcrib.dialects.vendors import DIALECTS, MCP, OPENAI, excess, export

    workspace: Workspace = ctx.obj
    dialect = MCP if provider == "mcp" else DIALECTS.get(provider, OPENAI)
    if strict and not dialect.has_strict:
        raise click.UsageError("--strict goes with OpenAI's providers.")
    tools = workspace.run(
        workspace.app.list_tools(
            Selection(principal=as_owner("command", agent=filters.pop("agent")), for_model=True, **filters)
        )
    )
    notes = {tool.slug: found for tool in tools if (found := export(tool, dialect, strict=strict).notes)}
    refusal = excess(len(tools), dialect)
    if as_json:
        print_json({"tools": len(tools), "refused": refusal, "notes": notes})
    else:
        for slug, found in notes.items():
            say(f"{slug}: {' '.join(found)}")
        say(
            refusal
            or f"{dialect.title} takes these {counted(len(tools), 'tool')}, {len(notes)} of them changed."
        )
    ctx.exit(1 if refusal else 0)
