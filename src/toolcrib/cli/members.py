"""`member`: what an operator can do for the portal's people without signing in."""

import click

from toolcrib.cli.output import json_option, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace


@click.group()
def member() -> None:
    """List the portal's members, or make a sign-in link."""


@member.command("list")
@json_option
@click.pass_obj
def list_(workspace: Workspace, /, as_json: bool) -> None:
    """List members."""
    rows = [
        (
            person.name,
            person.role,
            "disabled" if not person.enabled else "active" if person.has_joined else "invited",
        )
        for person in workspace.existing.members.list(OWNER)
    ]
    if as_json:
        print_json([dict(zip(("name", "role", "state"), row, strict=True)) for row in rows])
    else:
        say(
            table(("NAME", "ROLE", "STATE"), rows)
            if rows
            else "Nobody has joined. `toolcrib serve` prints a link."
        )


@member.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["member", "approver", "admin"]),
    help="Give this role, inviting them if need be.",
)
@click.option(
    "--url",
    envvar="TOOLCRIB_PUBLIC_URL",
    default="http://127.0.0.1:8765",
    show_default=True,
    help="Where the portal is.",
)
@click.pass_obj
def link(workspace: Workspace, /, name: str, role: str | None, url: str) -> None:
    """Print a one-time sign-in link, as for an admin who is locked out."""
    say(f"{url.rstrip('/')}/welcome/{workspace.existing.members.link(OWNER, name, role)[1]}")
