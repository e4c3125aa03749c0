"""`member`: what an operator can do for the portal's people without signing in."""

import click

from toolcrib.cli.output import json_option, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace


@click.group()
def member() -> None:
    """List the portal's members, make a sign-in link, or change a member."""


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
            person.verified_email,
            list(person.private_origins) if as_json else " ".join(person.private_origins) or None,
        )
        for person in workspace.existing.members.list(OWNER)
    ]
    if as_json:
        print_json(
            [
                dict(zip(("name", "role", "state", "email", "private_origins"), row, strict=True))
                for row in rows
            ]
        )
    else:
        say(
            table(("NAME", "ROLE", "STATE", "EMAIL", "PRIVATE ADDRESSES"), rows)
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


@member.command("set-email")
@click.argument("name")
@click.argument("email", required=False)
@click.pass_obj
def set_email(workspace: Workspace, /, name: str, email: str | None) -> None:
    """Set the address that `bound` takes as `user.email`. With no EMAIL, remove it."""
    workspace.existing.members.set_email(OWNER, name, email)
    say(f"The email address of {name} is {f'now {email}' if email else 'removed'}.")


@member.command("set-addresses")
@click.argument("name")
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.pass_obj
def set_addresses(workspace: Workspace, /, name: str, urls: tuple[str, ...]) -> None:
    """Set the private addresses that a member's personal toolkits may reach. With no URL, allow none."""
    allowed = workspace.existing.members.set_private_origins(OWNER, name, urls).private_origins
    say(f"The personal toolkits of {name} may reach {', '.join(allowed) or 'no private address'}.")
