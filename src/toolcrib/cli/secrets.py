"""`secret`, `connect` and `accounts`. A value comes from a prompt or stdin, never from the command line."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from toolcrib.cli.output import json_option, print_json, say, table, warn
from toolcrib.cli.workspace import Workspace
from toolcrib.core.errors import UsageError
from toolcrib.core.secret_kinds import HIDDEN_FIELDS

if TYPE_CHECKING:
    from toolcrib.core.records import Secret


_user = click.option("--user", help="Whose it is. By default the organization's.")


def _read(label: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(label, hide_input=True, default="", show_default=False, err=True))
    try:
        return sys.stdin.buffer.read(1 << 20).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("What came on stdin is not UTF-8 text. Save the value as UTF-8.") from None


def _read_pairs() -> Any:
    text = "\n".join(iter(lambda: _read("KEY=value (empty to end)"), "")) if sys.stdin.isatty() else _read("")
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise UsageError("The pairs start as a JSON object, but are not valid JSON.") from None
    lines = [line.strip().removeprefix("export ") for line in text.splitlines()]
    pairs = _pairs([line for line in lines if line and not line.startswith("#")])
    return {
        key: value[1:-1] if len(value) > 1 and value[0] == value[-1] in "\"'" else value
        for key, value in pairs.items()
    }


def _pairs(lines: list[str]) -> dict[str, str]:
    pairs = {}
    for number, line in enumerate(lines, 1):
        key, equals, value = line.partition("=")
        if not (key.strip() and equals):
            raise UsageError(f"Pair {number} is not written KEY=value.")
        pairs[key.strip()] = value.strip()
    return pairs


def _show(found: list["Secret"], as_json: bool, columns: tuple[str, ...]) -> None:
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


@secret.command("set")
@click.argument("name")
@click.option("--type", "kind", type=click.Choice(list(HIDDEN_FIELDS)), default="api-key", show_default=True)
@click.option("--header", help="api-key, login: the header that carries the key or token.")
@click.option("--prefix", help="api-key, login: what goes before it, such as 'token '.")
@click.option("--query", help="api-key: the query parameter that carries it.")
@click.option("--cookie", help="api-key: the cookie that carries it.")
@click.option("--username", help="basic: the user name.")
@click.option("--token-url", help="client-credentials, oauth-app: the token endpoint.")
@click.option("--authorize-url", help="oauth-app: where the user consents.")
@click.option("--client-id", help="client-credentials, oauth-app: the client's id.")
@click.option("--scope", "--scopes", "scopes", multiple=True, help="An OAuth scope. May be repeated.")
@click.option("--param", "parameters", multiple=True, help="A further OAuth parameter, as NAME=value.")
@click.option("--client-auth", type=click.Choice(["basic", "body"]), help="Where the client secret goes.")
@click.option("--url", help="login: where to log in.")
@click.option("--method", help="login: POST (the default), PUT or GET.")
@click.option("--encoding", type=click.Choice(["json", "form"]), help="login: how the pairs are sent.")
@click.option("--token-path", help="login: where the token is in the reply: data.token, or header:NAME.")
@click.option("--lifetime", type=float, help="login: seconds that a token lasts (3600).")
@click.option("--expires", metavar="DATE", help="The last day on which it works, as 2030-12-31.")
@_user
@click.pass_obj
def set_secret(
    workspace: Workspace, /, name: str, kind: str, user: str | None, expires: str | None, **fields: Any
) -> None:
    """Create or replace a secret. The value is asked for, or read from stdin."""
    from toolcrib.credentials.kinds import parse_value

    fields["scopes"] = " ".join(fields["scopes"]) or None
    fields["parameters"] = _pairs(fields["parameters"]) or None
    hidden = HIDDEN_FIELDS[kind]
    # Wrong flags are told before a value is asked for.
    parse_value(kind, {**fields, hidden: {"a": "b"} if hidden == "values" else "a"})
    fields[hidden] = _read_pairs() if hidden == "values" else _read(hidden.replace("_", " ").capitalize())
    value = parse_value(kind, fields)
    stored = workspace.keeper.secrets.set(name, value, owner=user, expires=expires, allow_private=True)
    workspace.audit("secret.set", name, {"kind": stored.kind, "user_id": user})
    click.echo(f"Stored the {stored.title}.")
    if stored.warning:
        click.echo(f"warning: {stored.warning}", err=True)


@secret.command("list")
@click.option("--user", help="Only this user's.")
@json_option
@click.pass_obj
def list_secrets(workspace: Workspace, user: str | None, as_json: bool) -> None:
    """List secrets, without their values."""
    _show(
        workspace.keeper.secrets.list(user, everyone=user is None),
        as_json,
        ("name", "kind", "owner", "status"),
    )


@secret.command("delete")
@click.argument("name")
@_user
@click.pass_obj
def delete_secret(workspace: Workspace, name: str, user: str | None) -> None:
    """Delete a secret and its tokens."""
    workspace.keeper.secrets.delete(name, user)
    workspace.audit("secret.delete", name, {"user_id": user})
    click.echo(f"Deleted the secret {name}.")


@secret.command("rotate-key")
@click.pass_obj
def rotate_key(workspace: Workspace) -> None:
    """Encrypt everything under a new key."""
    click.echo(f"The new key is in use. Secrets encrypted anew: {workspace.keeper.vault.rotate()}.")
    workspace.audit("secret.rotate")


@secret.command("new-key")
def print_new_key() -> None:
    """Print a random key for TOOLCRIB_SECRET_KEY."""
    from toolcrib.credentials.key_file import new_key

    click.echo(new_key())


@secret.command("reset-key")
@click.confirmation_option(prompt="Delete every secret and connected account?")
@click.pass_obj
def reset_key(workspace: Workspace) -> None:
    """Start over after the key is lost. This deletes every secret."""
    click.echo(f"Secrets deleted: {workspace.keeper.vault.reset()}. Set them again, and run `toolcrib sync`.")
    workspace.audit("secret.reset")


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
    toolkit = workspace.toolkit(name, user)
    if toolkit.oauth and not by_key:
        import webbrowser

        from toolcrib.credentials.terminal import connect_in_browser

        def show(link: str) -> None:
            click.echo(f"Open this link to connect {toolkit.slug}:\n{link}")
            if not no_browser:
                webbrowser.open(link)

        account = workspace.run(
            connect_in_browser(workspace.keeper, toolkit, user, show, port=port, alias=alias)
        )
        if account.status != "ACTIVE":
            raise click.ClickException(f"The account was not connected. {account.status_reason}")
    else:
        from toolcrib.credentials.schemes import key_for

        value = key_for(toolkit, _read("Key or token"))
        account = workspace.keeper.accounts.connect(toolkit, user, value, alias=alias)
    workspace.audit("account.create", account.id, {"toolkit": toolkit.id, "user_id": user})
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
    found = workspace.keeper.accounts.list(user_ids=[user] if user else None)
    _show(found, as_json, ("id", "toolkit", "owner", "alias", "kind", "status"))


@accounts.command()
@click.argument("id")
@click.pass_obj
def disable(workspace: Workspace, id: str) -> None:
    """Stop using an account, and keep its credential."""
    click.echo(f"Disabled the {workspace.keeper.accounts.set_enabled(id, False).title}.")
    workspace.audit("account.disable", id)


@accounts.command()
@click.argument("id")
@click.pass_obj
def enable(workspace: Workspace, id: str) -> None:
    """Use a disabled account again."""
    click.echo(f"Enabled the {workspace.keeper.accounts.set_enabled(id, True).title}.")
    workspace.audit("account.enable", id)


@accounts.command()
@click.argument("id")
@click.pass_obj
def revoke(workspace: Workspace, id: str) -> None:
    """Erase an account's key and tokens."""
    click.echo(f"Revoked the {workspace.keeper.accounts.revoke(id).title}.")
    workspace.audit("account.revoke", id)
