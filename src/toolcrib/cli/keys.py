"""`key`."""

from datetime import UTC, datetime
from typing import Any

import click
import msgspec

from toolcrib.cli.output import json_option, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace


@click.group()
def key() -> None:
    """Make and revoke keys to the server."""


@key.command()
@click.argument("name")
@click.option("--agent", help="It has only this agent's tools, under its limits.")
@click.option("--user", help="It acts only for this end user.")
@click.option("--admin", is_flag=True, help="It may change toolkits, agents, secrets and keys.")
@click.option("--approver", is_flag=True, help="It may approve and deny waiting calls.")
@click.option("--expires", metavar="DATE", help="The last day on which it works, as 2030-12-31.")
@click.pass_obj
def create(workspace: Workspace, /, name: str, user: str | None, **rights: Any) -> None:
    """Print a new key, once. Only its hash is stored."""
    click.echo(workspace.existing.keys.create(OWNER, name, user_id=user, **rights)[1])


@key.command("list")
@json_option
@click.pass_obj
def list_(workspace: Workspace, as_json: bool) -> None:
    """Show the keys, newest first."""
    keys = workspace.existing.keys.list(OWNER)
    if as_json:
        print_json([msgspec.structs.asdict(key) | {"status": key.status} for key in keys])
        return
    rows = [
        (
            *(key.id, key.name, f"…{key.hint}", key.status, key.agent, key.user_id),
            " ".join(right for right in ("admin", "approver") if getattr(key, right)) or None,
            key.expires_at and datetime.fromtimestamp(key.expires_at - 0.001, UTC).date(),
            key.created_by,
        )
        for key in keys
    ]
    headings = ("ID", "NAME", "KEY", "STATUS", "AGENT", "USER", "RIGHTS", "EXPIRES", "MADE BY")
    say(table(headings, rows) if rows else "There are no keys. Make one: toolcrib key create NAME")


@key.command()
@click.argument("id_or_name", metavar="ID|NAME")
@click.pass_obj
def revoke(workspace: Workspace, id_or_name: str) -> None:
    """Stop a key from working. Every server follows within 2 seconds."""
    revoked = workspace.existing.keys.revoke(OWNER, id_or_name)
    say(f"Revoked {revoked.name} ({revoked.id}).")
