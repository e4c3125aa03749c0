"""`key`."""

from datetime import UTC, datetime
from typing import Any

import click
import msgspec

from toolcrib.cli.output import json_option, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace


@click.group()
def key() -> None:
    """Create, list and revoke the server's API keys."""


@key.command()
@click.argument("name")
@click.option("--agent", help="Limit the key to this agent's tools and rules.")
@click.option("--user", help="Limit the key to acting for this end user.")
@click.option("--admin", is_flag=True, help="Let the key change toolkits, agents, secrets and keys.")
@click.option("--approver", is_flag=True, help="Let the key approve and deny calls.")
@click.option("--expires", metavar="DATE", help="The last day on which the key works, such as 2030-12-31.")
@click.pass_obj
def create(workspace: Workspace, /, name: str, user: str | None, **permissions: Any) -> None:
    """Create an API key and print it once. Only its hash is stored."""
    click.echo(workspace.existing.keys.create(OWNER, name, user_id=user, **permissions)[1])


@key.command("list")
@json_option
@click.pass_obj
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the API keys, newest first."""
    keys = workspace.existing.keys.list(OWNER)
    if as_json:
        print_json([msgspec.structs.asdict(key) | {"status": key.status} for key in keys])
        return
    rows = [
        (
            *(key.id, key.name, f"…{key.hint}", key.status, key.agent, key.user_id),
            " ".join(name for name in ("admin", "approver") if getattr(key, name)) or None,
            key.expires_at and datetime.fromtimestamp(key.expires_at - 0.001, UTC).date(),
            key.created_by,
        )
        for key in keys
    ]
    headings = ("ID", "NAME", "KEY", "STATUS", "AGENT", "USER", "PERMISSIONS", "EXPIRES", "MADE BY")
    say(table(headings, rows) if rows else "There are no keys. Create one with: toolcrib key create NAME")


@key.command()
@click.argument("id_or_name", metavar="ID|NAME")
@click.pass_obj
def revoke(workspace: Workspace, id_or_name: str) -> None:
    """Revoke an API key. Every server rejects it within 2 seconds."""
    revoked = workspace.existing.keys.revoke(OWNER, id_or_name)
    say(f"Revoked {revoked.name} ({revoked.id}).")
