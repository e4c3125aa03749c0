"""`connect` and `accounts`."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from toolcrib.cli.output import json_option, say, warn
from toolcrib.cli.secrets import read_hidden, show_records, user_option
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import UsageError
from toolcrib.core.principal import as_owner
from toolcrib.core.records import Secret
from toolcrib.core.toolkit import Toolkit

F = TypeVar("F", bound=Callable[..., Any])


def _pairs(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write each as NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs)}


def variables_option(help: str) -> Callable[[F], F]:
    return click.option("--var", "variables", multiple=True, callback=_pairs, metavar="NAME=VALUE", help=help)


def browser_options(command: F) -> F:
    command = click.option(
        "--no-browser", is_flag=True, help="Print the sign-in link without opening a browser."
    )(command)
    return click.option(
        "--port",
        type=click.IntRange(0, 65535),
        help="The local port that receives the OAuth callback. Defaults to 8976.",
    )(command)


def _with_asked(toolkit: Toolkit, given: dict[str, str], *, by_oauth: bool) -> dict[str, str]:
    from toolcrib.core.account_values import account_values, untyped

    values = account_values(toolkit, given)
    for name in untyped(toolkit, values, by_oauth=by_oauth):
        about = toolkit.variables[name].description
        if not sys.stdin.isatty():
            raise UsageError(
                f"{toolkit.slug} needs the variable {name}. Pass it with --var {name}=VALUE. {about}".strip()
            )
        say(about, err=True)
        values |= account_values(toolkit, {name: click.prompt(name, err=True)})
    return values


def sign_in(
    workspace: Workspace,
    name: str,
    user: str | None,
    port: int | None,
    no_browser: bool,
    redirect_uri: str | None = None,
    alias: str | None = None,
    variables: dict[str, str] | None = None,
    *,
    quietly: bool = False,
) -> Secret:
    """`quietly` keeps stdout free."""
    import webbrowser

    from toolcrib.crib.oauth_callback import BrowserFlow

    def show(link: str) -> None:
        click.echo(f"Open this link to connect {name}:\n{link}", err=quietly)
        if not no_browser:
            webbrowser.open(link)

    def ask() -> str:
        return str(
            click.prompt("After you sign in, paste the URL that your browser was redirected to", err=True)
        )

    flow = BrowserFlow(workspace.app, as_owner("command", user), name, show, alias, variables or {})
    return _connected(workspace.run(flow.run(redirect_uri, port, ask)))


def _connected(account: Secret) -> Secret:
    if account.status != "ACTIVE":
        raise click.ClickException(f"The account was not connected. {account.status_reason}")
    return account


@click.command()
@click.argument("name", metavar="TOOLKIT")
@user_option
@click.option("--alias", help="A name for this account, to tell it apart from the user's other accounts.")
@variables_option("This account's value for one of the toolkit's variables.")
@click.option(
    "--key",
    "by_key",
    is_flag=True,
    help="Connect with an API key or token, even if the toolkit supports OAuth.",
)
@click.option("--device", is_flag=True, help="Sign in by typing a code on another device.")
@click.option(
    "--redirect-uri", metavar="URL", help="The redirect URI that is registered with the OAuth provider."
)
@browser_options
@click.pass_obj
def connect(
    workspace: Workspace,
    name: str,
    user: str | None,
    alias: str | None,
    variables: dict[str, str],
    by_key: bool,
    device: bool,
    redirect_uri: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    """Connect an account to a toolkit, with OAuth or a key."""
    from toolcrib.core.auth_schemes import key_help

    toolkit, principal = workspace.app.catalog.toolkit(name, user), as_owner("command", user)
    if device and by_key:
        raise click.UsageError("Give --device or --key, not both.")
    by_oauth, cases = device or (toolkit.uses_oauth and not by_key), workspace.app.accounts
    values = _with_asked(toolkit, variables, by_oauth=by_oauth)
    if device:

        def show(code: tuple[str, str]) -> None:
            click.echo(
                f"To connect {toolkit.slug}, open {code[0]} on any device and enter the code {code[1]}"
            )

        account = _connected(
            workspace.run(cases.connect_on_device(principal, name, show, alias=alias, variables=values))
        )
    elif by_oauth:
        account = sign_in(workspace, name, user, port, no_browser, redirect_uri, alias, values)
    else:
        if sys.stdin.isatty() and key_help(toolkit):
            say(key_help(toolkit), err=True)
        account = cases.connect(
            principal, name, key=read_hidden("Key or token"), alias=alias, variables=values
        ).account
    click.echo(f"Connected the {account.title}.")
    if account.status_reason:
        warn(account.status_reason)
    if toolkit.mcp and not any(tool.mcp for tool in toolkit.tools):
        named = " with `list_as` set to this user" * toolkit.per_user
        say(f"To read its tools, run `toolcrib sync`{named}.", err=True)


@click.group()
def accounts() -> None:
    """List, disable and revoke connected accounts."""


@accounts.command("list")
@click.option("--user", help="Show only this user's accounts.")
@json_option
@click.pass_obj
def list_accounts(workspace: Workspace, user: str | None, as_json: bool) -> None:
    """List connected accounts, newest first."""
    found = workspace.existing.accounts.list(OWNER, [user] if user else [])
    show_records(
        found,
        as_json,
        (
            "id",
            "toolkit",
            "owner",
            "alias",
            "kind",
            "status",
            *["variables"] * any(each.variables for each in found),
        ),
    )


@accounts.command()
@click.argument("id")
@click.pass_obj
def disable(workspace: Workspace, id: str) -> None:
    """Stop using an account, but keep its credential."""
    click.echo(f"Disabled the {workspace.existing.accounts.set_enabled(OWNER, id, False).title}.")


@accounts.command()
@click.argument("id")
@click.pass_obj
def enable(workspace: Workspace, id: str) -> None:
    """Enable an account that was disabled."""
    click.echo(f"Enabled the {workspace.existing.accounts.set_enabled(OWNER, id, True).title}.")


@accounts.command()
@click.argument("id")
@click.pass_obj
def revoke(workspace: Workspace, id: str) -> None:
    """Erase an account's key and tokens. OAuth tokens are also revoked at the provider."""
    account = workspace.existing.accounts.revoke(OWNER, id)
    click.echo(f"Revoked the {account.title}. {account.status_reason or ''}".strip())
