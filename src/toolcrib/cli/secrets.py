"""`secret`, `connect` and `accounts`. A value comes from a prompt or stdin, never from the command line."""

import sys
from functools import cached_property
from typing import Any

import click

from toolcrib.cli.output import json_option, print_json, say, table, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.inputs import read_pairs
from toolcrib.core.principal import as_owner
from toolcrib.core.records import Secret

_user = click.option("--user", help="Whose it is. By default the organization's.")


def _read(label: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(label, hide_input=True, default="", show_default=False, err=True))
    try:
        return sys.stdin.buffer.read(1 << 20).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("What came on stdin is not UTF-8 text. Save the value as UTF-8.") from None


def _show(found: list[Secret], as_json: bool, columns: tuple[str, ...]) -> None:
    if as_json:
        print_json(found)
    elif found:
        say(
            table([name.upper() for name in columns], ([getattr(s, name) for name in columns] for s in found))
        )
    else:
        say("There are none yet.", err=True)
    for warning in filter(None, (one.warning for one in found)):
        warn(warning)


@click.group()
def secret() -> None:
    """Store credentials, encrypted. No command shows a value again."""


class _SetCommand(click.Command):
    """Its flags are the fields of the installed kinds, which load only when this command is used."""

    def __init__(self, *args: Any, **keys: Any) -> None:
        super().__init__(*args, **keys)
        self._common = vars(self).pop("params")

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        from toolcrib.app.secret_kinds import KINDS

        users: dict[str, list[tuple[str, FormField]]] = {}
        for name, kind in KINDS.all.items():
            for field in (field for field in kind.fields() if not field.control.startswith("secret")):
                users.setdefault(field.name, []).append((name, field))
        flags = [
            click.Option(
                ["--type", "kind"], type=click.Choice(list(KINDS.all)), default="api-key", show_default=True
            )
        ]
        for using in users.values():
            kinds, field = ", ".join(name for name, _ in using), using[0][1]
            choices = f" One of {', '.join(field.choices)}." if field.choices else ""
            about = f"{kinds}: {field.hint or field.label + '.'}{choices}"
            flags.append(
                click.Option(
                    [*field.flags, field.name],
                    multiple=field.control in ("words", "pairs"),
                    help=about,
                )
            )
        return [*flags, *self._common]


@secret.command("set", cls=_SetCommand)
@click.argument("name")
@click.option(
    "--from", "location", metavar="BACKEND:PATH", help="Keep the value elsewhere: env:NAME or file:PATH."
)
@click.option("--expires", metavar="DATE", help="The last day on which it works, as 2030-12-31.")
@_user
@click.pass_obj
def set_secret(
    workspace: Workspace,
    /,
    name: str,
    kind: str,
    location: str | None,
    user: str | None,
    expires: str | None,
    **flags: Any,
) -> None:
    """Create or replace a secret. The value is asked for, or read from stdin."""
    from toolcrib.app.secret_kinds import KINDS, stand_in

    fields = {key: value for key, value in flags.items() if value not in (None, ())}
    for field in (field for field in KINDS[kind].fields() if isinstance(fields.get(field.name), tuple)):
        text = "\n".join(fields[field.name])
        fields[field.name] = read_pairs(text, is_env_file=False) if field.control == "pairs" else text
    stand_in(kind, fields)
    hidden, value = KINDS[kind].hidden_field(), None
    if location:
        fields["from"] = location
    elif hidden.control == "secret-pairs" and sys.stdin.isatty():
        value = "\n".join(iter(lambda: _read("KEY=value (empty to end)"), ""))
    else:
        value = _read(hidden.name.replace("_", " ").capitalize())
    stored = workspace.existing.secrets.set(OWNER, name, kind, value, fields, owner=user, expires=expires)
    click.echo(f"Stored the {stored.title}.")
    if stored.warning:
        warn(stored.warning)


@secret.command("list")
@click.option("--user", help="Only this user's.")
@json_option
@click.pass_obj
def list_secrets(workspace: Workspace, user: str | None, as_json: bool) -> None:
    """List secrets, without their values."""
    _show(
        workspace.existing.secrets.list(OWNER, user),
        as_json,
        ("name", "kind", "owner", "status"),
    )


@secret.command("delete")
@click.argument("name")
@_user
@click.pass_obj
def delete_secret(workspace: Workspace, name: str, user: str | None) -> None:
    """Delete a secret and its tokens."""
    workspace.existing.secrets.delete(OWNER, name, user)
    click.echo(f"Deleted the secret {name}.")


@secret.command("rotate-key")
@click.pass_obj
def rotate_key(workspace: Workspace) -> None:
    """Encrypt everything under a new key."""
    click.echo(
        f"The new key is in use. Secrets encrypted anew: {workspace.existing.secrets.rotate_key(OWNER)}."
    )


@secret.command("new-key")
def print_new_key() -> None:
    """Print a random key for TOOLCRIB_SECRET_KEY."""
    from toolcrib.app.secret_kinds import new_key

    click.echo(new_key())


@secret.command("reset-key")
@click.confirmation_option(prompt="Delete every secret and connected account?")
@click.pass_obj
def reset_key(workspace: Workspace) -> None:
    """Start over after the key is lost. This deletes every secret."""
    click.echo(
        f"Secrets deleted: {workspace.existing.secrets.reset_key(OWNER)}. Set them again, and run `toolcrib sync`."
    )


@click.command()
@click.argument("name", metavar="TOOLKIT")
@_user
@click.option("--alias", help="A name that tells this account from the user's others.")
@click.option("--key", "by_key", is_flag=True, help="Give a key or token, even if the toolkit has OAuth.")
@click.option("--port", type=click.IntRange(0, 65535), default=8976, help="Of the OAuth callback (8976).")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.pass_obj
def connect(
    workspace: Workspace,
    name: str,
    user: str | None,
    alias: str | None,
    by_key: bool,
    port: int,
    no_browser: bool,
) -> None:
    """Connect an account to a toolkit, in the browser or with a key."""
    toolkit, principal = workspace.app.catalog.toolkit(name, user), as_owner("command", user)
    if toolkit.oauth and not by_key:
        import webbrowser

        from toolcrib.cli.oauth_callback import connect_in_browser

        def show(link: str) -> None:
            click.echo(f"Open this link to connect {toolkit.slug}:\n{link}")
            if not no_browser:
                webbrowser.open(link)

        account = workspace.run(connect_in_browser(workspace.app, principal, name, show, port, alias))
        if account.status != "ACTIVE":
            raise click.ClickException(f"The account was not connected. {account.status_reason}")
    else:
        account = workspace.app.accounts.connect(
            principal, name, key=_read("Key or token"), alias=alias
        ).account
    click.echo(f"Connected the {account.title}.")


@click.group()
def accounts() -> None:
    """List, disable and revoke connected accounts."""


@accounts.command("list")
@click.option("--user", help="Only this user's.")
@json_option
@click.pass_obj
def list_accounts(workspace: Workspace, user: str | None, as_json: bool) -> None:
    """List connected accounts, newest first."""
    found = workspace.existing.accounts.list(OWNER, [user] if user else [])
    _show(found, as_json, ("id", "toolkit", "owner", "alias", "kind", "status"))


@accounts.command()
@click.argument("id")
@click.pass_obj
def disable(workspace: Workspace, id: str) -> None:
    """Stop using an account, and keep its credential."""
    click.echo(f"Disabled the {workspace.existing.accounts.set_enabled(OWNER, id, False).title}.")


@accounts.command()
@click.argument("id")
@click.pass_obj
def enable(workspace: Workspace, id: str) -> None:
    """Use a disabled account again."""
    click.echo(f"Enabled the {workspace.existing.accounts.set_enabled(OWNER, id, True).title}.")


@accounts.command()
@click.argument("id")
@click.pass_obj
def revoke(workspace: Workspace, id: str) -> None:
    """Erase an account's key and tokens."""
    click.echo(f"Revoked the {workspace.existing.accounts.revoke(OWNER, id).title}.")
