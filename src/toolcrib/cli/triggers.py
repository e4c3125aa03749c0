"""`trigger`."""

import re
import sys
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

import click
import msgspec

from toolcrib.cli.call import read_arguments
from toolcrib.cli.output import (
    counted,
    json_option,
    one_line,
    pretty,
    print_json,
    say,
    table,
    user_option,
    warn,
)
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.app.app import App
    from toolcrib.core.events import EnabledTrigger

_arguments = click.option(
    "--args", "arguments", callback=read_arguments, metavar="JSON", help="The trigger's arguments, or @FILE."
)


@click.group()
def trigger() -> None:
    """Hear what happens in a service, by webhook or by polling."""


def _payload(file: IO[bytes]) -> Any:
    from toolcrib.core.documents import decode_text
    from toolcrib.events.payloads import read_body

    text = decode_text(file.read(), getattr(file, "name", "stdin")).strip()
    is_form = "=" in text.partition("\n")[0]
    try:
        return read_body(text.encode(), "application/x-www-form-urlencoded" if is_form else "")
    except ValueError as error:
        raise click.BadParameter(
            f"this is neither JSON nor a form ({error}).", param_hint="--payload"
        ) from None


@trigger.command()
@click.argument("slug")
@click.option(
    "--payload",
    type=click.File("rb"),
    help="A webhook's body or a polled tool's result, or - for stdin. By default the trigger's `sample`.",
)
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="A header of the webhook.")
@_arguments
@json_option
@click.pass_obj
def test(
    workspace: Workspace,
    slug: str,
    payload: IO[bytes] | None,
    headers: tuple[str, ...],
    arguments: Any,
    as_json: bool,
) -> None:
    """Show the events that a payload would become. Nothing is stored or sent."""
    if any(":" not in line for line in headers):
        raise click.BadParameter("write it as 'X-GitHub-Event: issues'.", param_hint="--header")
    pairs = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in headers)}
    found = workspace.existing.triggers.test(OWNER, slug, payload and _payload(payload), arguments, pairs)
    if as_json:
        print_json(found)
    else:
        for data in found["events"]:
            say(pretty(data))
        for error in found["errors"]:
            say(f"error: {error}", err=True)
        if found["skipped"]:
            say(f"`when` left out {counted(found['skipped'], 'item')}.", err=True)
        elif not any(found.values()):
            say("The payload holds no item.", err=True)
    if found["errors"]:
        raise click.exceptions.Exit(1)


def _as_json(one: "EnabledTrigger") -> dict[str, Any]:
    return msgspec.structs.asdict(one) | {"status": one.status}


def _notes(app: "App", one: "EnabledTrigger") -> Iterator[str]:
    if one.error:
        yield f"The first poll failed, and will be tried again. {one.error}" if one.failures else one.error
    yield from app.triggers.wants(one)


@trigger.command()
@click.argument("slug")
@user_option
@_arguments
@click.option("--account", metavar="ID", help="The connected account to use. By default the user's own.")
@click.option("--secret-stdin", is_flag=True, help="Read the secret that the service signs with from stdin.")
@click.option(
    "--public-url",
    envvar="TOOLCRIB_PUBLIC_URL",
    metavar="URL",
    help="Where the service reaches the server. By default that of the server that started last.",
)
@json_option
@click.pass_obj
def enable(
    workspace: Workspace,
    slug: str,
    user: str | None,
    arguments: Any,
    account: str | None,
    secret_stdin: bool,
    public_url: str | None,
    as_json: bool,
) -> None:
    """Turn a trigger on, for a user or for the organization.

    In place of the slug, give the id of one that was disabled.
    """
    from toolcrib.cli.serve import checked_public_url
    from toolcrib.core.documents import decode_text

    app, url = workspace.existing, checked_public_url(public_url)
    secret = decode_text(sys.stdin.buffer.read(), "stdin") if secret_stdin else None
    if re.fullmatch("ti_[0-9a-f]{16}", slug):
        if user or account or arguments is not None:
            raise click.UsageError("An id names its user, account and arguments already.")
        one = workspace.run(app.triggers.enable_again(OWNER, slug, url, secret))
    else:
        principal = as_owner("command", user)
        one = workspace.run(
            app.triggers.enable(principal, slug, arguments, account_id=account, secret=secret, base_url=url)
        )
    if as_json:
        print_json(_as_json(one))
    else:
        say(f"{one.trigger} is enabled as {one.id}.")
        if one.path:
            start = "Have the service send" if one.hook_id is None else "The service now sends"
            say(f"{start} its webhooks to {one.url or one.path}")
        if one.secret:
            say(f"Give it this secret, which is shown only now: {one.secret}")
    for note in _notes(app, one):
        warn(note)


@trigger.command("list")
@click.option("--user", help="Only this user's.")
@click.option("--available", is_flag=True, help="List the triggers that can be enabled instead.")
@json_option
@click.pass_obj
def list_triggers(workspace: Workspace, user: str | None, available: bool, as_json: bool) -> None:
    """List the triggers that have been enabled, each with its health."""
    triggers, principal = workspace.existing.triggers, as_owner("command", user)
    found = [] if available else triggers.list(principal)
    defined = [trigger for _, trigger in triggers.definitions(principal)]
    if as_json:
        print_json(defined if available else list(map(_as_json, found)))
    elif found:
        rows = [
            (
                one.id,
                one.trigger,
                one.user_id,
                msgspec.json.encode(one.arguments).decode(),
                one.status,
                one.paused or one.error or one.path,
            )
            for one in found
        ]
        say(table(("ID", "TRIGGER", "USER", "ARGUMENTS", "STATUS", "DETAIL"), rows))
    elif defined:
        if not available:
            say("None is enabled yet. `toolcrib trigger enable SLUG` turns on one of these.", err=True)
        kinds = [(each.slug, each.toolkit, each.kind, one_line(each.description)) for each in defined]
        say(table(("TRIGGER", "TOOLKIT", "KIND", "DESCRIPTION"), kinds))
    else:
        say("There is no trigger. Describe one under `triggers` in a tool file.", err=True)


def _say_stopped(one: "EnabledTrigger", state: str, as_json: bool) -> None:
    if as_json:
        print_json(_as_json(one))
    else:
        say(f"{one.id} is {state}.")
    if one.error:
        warn(one.error)


@trigger.command()
@click.argument("id")
@json_option
@click.pass_obj
def disable(workspace: Workspace, id: str, as_json: bool) -> None:
    """Turn one off, and remove its hook at the service. It keeps its path and secret."""
    _say_stopped(workspace.run(workspace.existing.triggers.disable(OWNER, id)), "disabled", as_json)


@trigger.command()
@click.argument("id")
@json_option
@click.pass_obj
def delete(workspace: Workspace, id: str, as_json: bool) -> None:
    """Turn one off and forget it. Its events stay for their time."""
    _say_stopped(workspace.run(workspace.existing.triggers.delete(OWNER, id)), "deleted", as_json)


@trigger.command()
@click.argument("slug", required=False)
@click.option("--event", metavar="ID", help="Only this one.")
@json_option
@click.pass_obj
def rerun(workspace: Workspace, slug: str | None, event: str | None, as_json: bool) -> None:
    """Run the payloads on which `when` or `mapping` failed through today's definition."""
    workspace.existing.events.check_trigger(OWNER, slug)
    counts = workspace.existing.events.run_again(OWNER, event, slug)
    if as_json:
        print_json(counts)
    else:
        say("{emitted} emitted, {skipped} left out by `when`, {failed} still failing.".format(**counts))
    if counts["failed"]:
        raise click.exceptions.Exit(1)
