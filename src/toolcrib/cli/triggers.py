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
    "--args",
    "arguments",
    callback=read_arguments,
    metavar="JSON",
    help="The trigger's arguments as JSON, or @FILE to read them from a file.",
)


@click.group()
def trigger() -> None:
    """Manage triggers, which get events by webhook or polling."""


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
    help="A file with a webhook's body or a polled tool's result, or - for stdin. "
    "Defaults to the trigger's `sample`.",
)
@click.option(
    "--header",
    "headers",
    multiple=True,
    metavar="'NAME: VALUE'",
    help="A header of the webhook request. May be repeated.",
)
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
    """Show the events that a payload would produce. Nothing is stored or sent."""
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
            say(f"`when` filtered out {counted(found['skipped'], 'item')}.", err=True)
        elif not any(found.values()):
            say("The payload contains no items.", err=True)
    if found["errors"]:
        raise click.exceptions.Exit(1)


def _as_json(one: "EnabledTrigger") -> dict[str, Any]:
    return msgspec.structs.asdict(one) | {"status": one.status}


def _notes(app: "App", one: "EnabledTrigger") -> Iterator[str]:
    if one.error:
        yield f"The first poll failed, and will be retried. {one.error}" if one.failures else one.error
    yield from app.triggers.wants(one)


@trigger.command()
@click.argument("slug")
@user_option
@_arguments
@click.option(
    "--account", metavar="ID", help="The id of the connected account to use. Defaults to the user's account."
)
@click.option("--secret-stdin", is_flag=True, help="Read the service's webhook signing secret from stdin.")
@click.option(
    "--public-url",
    envvar="TOOLCRIB_PUBLIC_URL",
    metavar="URL",
    help="The URL at which the service can reach Toolcrib. Defaults to the URL of the server that started last.",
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
    """Enable a trigger, for a user or for the organization.

    To enable a disabled trigger again, give its id instead of the slug.
    """
    from toolcrib.cli.serve import checked_public_url
    from toolcrib.core.documents import decode_text

    app, url = workspace.existing, checked_public_url(public_url)
    secret = decode_text(sys.stdin.buffer.read(), "stdin") if secret_stdin else None
    if re.fullmatch("ti_[0-9a-f]{16}", slug):
        if user or account or arguments is not None:
            raise click.UsageError(
                "With an id, leave out --user, --account and --args. "
                "The trigger keeps the ones that it was enabled with."
            )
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
            say(f"Give the service this secret, which is shown only now: {one.secret}")
    for note in _notes(app, one):
        warn(note)


@trigger.command("list")
@click.option("--user", help="Show only this user's triggers.")
@click.option("--available", is_flag=True, help="List the triggers that are available to enable.")
@json_option
@click.pass_obj
def list_triggers(workspace: Workspace, user: str | None, available: bool, as_json: bool) -> None:
    """List the enabled triggers, with their status."""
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
            say(
                "No trigger is enabled yet. Enable one of these with `toolcrib trigger enable SLUG`.",
                err=True,
            )
        kinds = [(each.slug, each.toolkit, each.kind, one_line(each.description)) for each in defined]
        say(table(("TRIGGER", "TOOLKIT", "KIND", "DESCRIPTION"), kinds))
    else:
        say("There are no triggers. Define one under `triggers` in a tool file.", err=True)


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
    """Disable a trigger.

    Its webhook is removed from the service. The trigger keeps its path and secret, so you can enable it again.
    """
    _say_stopped(workspace.run(workspace.existing.triggers.disable(OWNER, id)), "disabled", as_json)


@trigger.command()
@click.argument("id")
@json_option
@click.pass_obj
def delete(workspace: Workspace, id: str, as_json: bool) -> None:
    """Disable a trigger and delete it. Its events are kept for `event_retention_days`."""
    _say_stopped(workspace.run(workspace.existing.triggers.delete(OWNER, id)), "deleted", as_json)


@trigger.command()
@click.argument("slug", required=False)
@click.option("--event", metavar="ID", help="Rerun only this event's payload.")
@json_option
@click.pass_obj
def rerun(workspace: Workspace, slug: str | None, event: str | None, as_json: bool) -> None:
    """Retry the payloads on which `when` or `mapping` failed. The current definition is used."""
    workspace.existing.events.check_trigger(OWNER, slug)
    counts = workspace.existing.events.run_again(OWNER, event, slug)
    if as_json:
        print_json(counts)
    else:
        say("{emitted} emitted, {skipped} filtered out by `when`, {failed} still failing.".format(**counts))
    if counts["failed"]:
        raise click.exceptions.Exit(1)
