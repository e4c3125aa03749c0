"""`secret`. A value comes from a prompt or stdin, never from the command line."""

import sys
from collections import defaultdict
from functools import cached_property
from typing import Any

import click

from toolcrib.cli.output import json_option, print_json, say, table, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.inputs import read_pairs
from toolcrib.core.masking import MASK
from toolcrib.core.records import Secret

user_option = click.option(
    "--user", help="The user who owns the credential. By default it belongs to the organization."
)


def read_hidden(label: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(label, hide_input=True, default="", show_default=False, err=True))
    try:
        return sys.stdin.buffer.read(1 << 20).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("The input on stdin is not UTF-8 text. Save the value as UTF-8.") from None


def _cell(value: Any) -> Any:
    return " ".join(f"{name}={text}" for name, text in value.items()) if isinstance(value, dict) else value


def show_records(found: list[Secret], as_json: bool, columns: tuple[str, ...]) -> None:
    if as_json:
        print_json(found)
    elif found:
        say(
            table(
                [name.upper() for name in columns],
                ([_cell(getattr(s, name)) for name in columns] for s in found),
            )
        )
    else:
        say("There are none yet.", err=True)
    for warning in filter(None, (one.warning for one in found)):
        warn(warning)


@click.group()
def secret() -> None:
    """Manage encrypted credentials. No command shows a stored value."""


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
                ["--type", "kind"],
                type=click.Choice(list(KINDS.all)),
                help="The type of credential. Defaults to api-key. "
                "If you give no type and no fields, an existing secret keeps its type and fields.",
            )
        ]
        for using in users.values():
            field, hints = using[0][1], defaultdict(list)
            for name, each in using:
                hints[each.hint or f"{each.label}."].append(name)
            choices = f" One of {', '.join(field.choices)}." if field.choices else ""
            about = " ".join(f"For {', '.join(kinds)}: {hint}" for hint, kinds in hints.items()) + choices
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
    "--from",
    "location",
    metavar="BACKEND:PATH",
    help="Read the value from this place at call time, instead of storing it: env:NAME, file:PATH, "
    "vault:MOUNT/PATH#KEY, aws:SECRET_ID#KEY or aws-chain.",
)
@click.option("--expires", metavar="DATE", help="The last day on which the secret works, such as 2030-12-31.")
@user_option
@click.pass_obj
def set_secret(
    workspace: Workspace,
    /,
    name: str,
    kind: str | None,
    location: str | None,
    user: str | None,
    expires: str | None,
    **flags: Any,
) -> None:
    """Create or replace a secret. The command prompts for the value, or reads it from stdin."""
    from toolcrib.app.secret_kinds import KINDS, stand_in

    fields = {key: value for key, value in flags.items() if value not in (None, ())}
    cases, earlier = workspace.existing.secrets, None
    if not (kind or fields):
        earlier = next(
            (each for each in cases.list(OWNER, user) if (each.owner, each.name) == (user, name)), None
        )
    kind = kind or (earlier.kind if earlier and earlier.kind in KINDS.all else "api-key")
    for field in (field for field in KINDS[kind].fields() if isinstance(fields.get(field.name), tuple)):
        text = "\n".join(fields[field.name])
        fields[field.name] = read_pairs(text, is_env_file=False) if field.control == "pairs" else text
    kept = cases.settings(OWNER, name, user) if earlier else None
    if kept is None:
        stand_in(kind, fields)
    hidden, value = KINDS[kind].hidden_field(), None
    if location:
        fields = ({key: each for key, each in kept.fields.items() if each != MASK} if kept else fields) | {
            "from": location
        }
    elif hidden.control == "secret-text" and sys.stdin.isatty():
        raise UsageError(f"Send the key on stdin: toolcrib secret set {name} --type {kind} ... < FILE")
    elif hidden.control == "secret-pairs" and sys.stdin.isatty():
        value = "\n".join(iter(lambda: read_hidden("KEY=value (empty to end)"), ""))
    else:
        value = read_hidden(hidden.name.replace("_", " ").capitalize())
    if kept and not location:
        stored = cases.edit(OWNER, name, user, {}, value, expires)
    else:
        stored = cases.set(OWNER, name, kind, value, fields, owner=user, expires=expires)
    click.echo(f"Stored the {stored.title}.")
    if earlier and earlier.expires_at and not stored.expires_at:
        say("The new value has no expiry date. If it expires, set it again with --expires.", err=True)
    if stored.warning:
        warn(stored.warning)


@secret.command("list")
@click.option("--user", help="Show only this user's secrets.")
@json_option
@click.pass_obj
def list_secrets(workspace: Workspace, user: str | None, as_json: bool) -> None:
    """List secrets, without their values."""
    show_records(
        workspace.existing.secrets.list(OWNER, user),
        as_json,
        ("name", "kind", "owner", "status"),
    )


@secret.command("delete")
@click.argument("name")
@user_option
@click.pass_obj
def delete_secret(workspace: Workspace, name: str, user: str | None) -> None:
    """Delete a secret and its tokens."""
    workspace.existing.secrets.delete(OWNER, name, user)
    click.echo(f"Deleted the secret {name}.")


@secret.command("rotate-key")
@click.pass_obj
def rotate_key(workspace: Workspace) -> None:
    """Re-encrypt all secrets with a new encryption key."""
    click.echo(
        f"The new key is in use. Secrets re-encrypted: {workspace.existing.secrets.rotate_key(OWNER)}."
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
    """Start over after the encryption key is lost. This deletes every secret."""
    click.echo(
        f"Secrets deleted: {workspace.existing.secrets.reset_key(OWNER)}. Set them again, and run `toolcrib sync`."
    )
