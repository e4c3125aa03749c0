"""`member`: what an operator can do for the portal's people without signing in."""

import click

from toolcrib.cli.output import json_option, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace


@click.group()
def member() -> None:
    """Manage the portal's members and their sign-in links."""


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
            else "There are no members yet. `toolcrib serve` prints a link that creates the first admin."
        )


@member.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["member", "approver", "admin"]),
    help="Give the member this role. A person who is not a member yet is invited.",
)
@click.option(
    "--url",
    envvar="TOOLCRIB_PUBLIC_URL",
    default="http://127.0.0.1:8765",
    show_default=True,
    help="The portal's URL.",
)
@click.pass_obj
def link(workspace: Workspace, /, name: str, role: str | None, url: str) -> None:
    """Print a one-time sign-in link. Use it, for example, when an admin is locked out."""
    say(f"{url.rstrip('/')}/welcome/{workspace.existing.members.link(OWNER, name, role)[1]}")


@member.command()
@click.argument("name")
@click.pass_obj
def disable(workspace: Workspace, /, name: str) -> None:
    """Disable a member, which signs them out and revokes their keys."""
    workspace.existing.members.set_enabled(OWNER, name, False)
    say(f"{name} is disabled and signed out. Their keys are revoked, and their triggers are paused.")


@member.command()
@click.argument("name")
@click.pass_obj
def enable(workspace: Workspace, /, name: str) -> None:
    """Enable a member who was disabled."""
    workspace.existing.members.set_enabled(OWNER, name, True)
    say(f"{name} is enabled. Keys that were revoked stay revoked.")


@member.command("set-email")
@click.argument("name")
@click.argument("email", required=False)
@click.pass_obj
def set_email(workspace: Workspace, /, name: str, email: str | None) -> None:
    """Set a member's email address.

    `bound` reads the address as `user.email`. Leave out EMAIL to remove it.
    """
    workspace.existing.members.set_email(OWNER, name, email)
    say(f"The email address of {name} is {f'now {email}' if email else 'removed'}.")


@member.command("set-addresses")
@click.argument("name")
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.pass_obj
def set_addresses(workspace: Workspace, /, name: str, urls: tuple[str, ...]) -> None:
    """Set the private addresses that a member may reach.

    They apply to the member's personal toolkits. Leave out the URLs to allow none.
    """
    allowed = workspace.existing.members.set_private_origins(OWNER, name, urls).private_origins
    say(f"The personal toolkits of {name} may reach {', '.join(allowed) or 'no private address'}.")
