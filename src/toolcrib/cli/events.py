"""`events` and `subscription`."""

from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click
import msgspec

from toolcrib.cli.output import agent_option, counted, json_option, one_line, print_json, say, table
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    from toolcrib.core.events import Event, Subscription

SHOWN = 100


def _line(event: "Event") -> str:
    what = event.error or msgspec.json.encode(event.data).decode()
    at = f"{datetime.fromtimestamp(event.at):%F %T}"
    return f"{at}  {event.id}  {event.trigger}  {event.user_id or '-'}  {one_line(what, 120)}"


@click.command()
@click.option(
    "--follow",
    "-f",
    is_flag=True,
    help="Keep printing events as they arrive. With --json, print one object per line.",
)
@click.option("--trigger", metavar="SLUG", help="Show only this trigger's events.")
@click.option("--user", help="Show only this user's events.")
@agent_option
@click.option(
    "--after", metavar="ID", help="Show only the events after this one. Use `now` to skip all stored events."
)
@click.option(
    "--failed", is_flag=True, help="Show only the payloads on which the trigger's `when` or `mapping` failed."
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    help=f"Show only this many of the newest events. Defaults to {SHOWN}, or to all with --json.",
)
@json_option
@click.pass_obj
def events(
    workspace: Workspace,
    follow: bool,
    trigger: str | None,
    user: str | None,
    agent: str | None,
    after: str | None,
    failed: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the events that triggers have produced, oldest first."""
    from toolcrib.app.events import Wanted
    from toolcrib.core.events import event_id, position_of
    from toolcrib.crib.local_events import LocalEvents
    from toolcrib.policy.identity import acting_as

    app = workspace.existing
    if limit := limit or (None if as_json or after else SHOWN):
        principal = acting_as(OWNER, app.catalog, user, agent)
        if left_out := app.events.newest(principal, Wanted(trigger=trigger, failed=failed), limit=limit + 1)[
            limit:
        ]:
            after = (
                after
                if after == "now"
                else event_id(max(position_of(left_out[0].id), position_of(after or event_id(0))))
            )
            say(f"These are the newest {limit:,}. For more, raise --limit.", err=True)

    async def show() -> int:
        count = 0
        async for event in LocalEvents(app).events(after, follow, trigger, user, agent, failed):
            if not as_json:
                say(_line(event))
            else:  # piece by piece, since there may be more than memory holds
                before = b"" if follow else b",\n" if count else b"[\n"
                click.echo(before + msgspec.json.encode(event.to_dict()), nl=follow)
            count += 1
        return count

    with suppress(KeyboardInterrupt):
        count = workspace.run(show())
        if as_json:
            click.echo("\n]" if count else "[]")
        elif not count:
            say("There are no events.", err=True)


@click.group()
def subscription() -> None:
    """Manage subscriptions, which send events to your URLs."""


def _show_secret(made: "Subscription", as_json: bool) -> None:
    if as_json:
        print_json(made)
    else:
        say(f"{made.id} sends events to {made.url}")
        if made.secret:
            say(f"Deliveries are signed with this secret, which is shown only now: {made.secret}")


@subscription.command()
@click.argument("url")
@click.option(
    "--trigger",
    "triggers",
    multiple=True,
    metavar="SLUG",
    help="Send only this trigger's events. May be repeated, and may contain wildcards.",
)
@click.option("--user", help="Send only this user's events.")
@click.option("--allow-private", is_flag=True, help="Allow the URL to be a loopback or private address.")
@json_option
@click.pass_obj
def add(
    workspace: Workspace,
    url: str,
    triggers: tuple[str, ...],
    user: str | None,
    allow_private: bool,
    as_json: bool,
) -> None:
    """Send each new event to a URL. Deliveries have a Standard Webhooks signature."""
    principal = as_owner("command", user)
    _show_secret(
        workspace.existing.subscriptions.add(principal, url, triggers, allow_private=allow_private), as_json
    )


@subscription.command("list")
@json_option
@click.pass_obj
def list_subscriptions(workspace: Workspace, as_json: bool) -> None:
    """List the subscriptions. Each shows how many deliveries are pending or have failed."""
    cases = workspace.existing.subscriptions
    backlog = cases.backlog()
    found: list[dict[str, Any]] = [
        msgspec.structs.asdict(each)
        | {status: backlog.get((each.id, status), 0) for status in ("pending", "failed")}
        for each in cases.list(OWNER)
    ]
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (
                *(each["id"], each["url"], ", ".join(each["triggers"]) or "all", each["user_id"]),
                *(
                    each["pending"],
                    each["failed"],
                    "active" if each["enabled"] else f"paused. {each['reason'] or ''}",
                ),
            )
            for each in found
        ]
        say(table(("ID", "URL", "TRIGGERS", "USER", "PENDING", "FAILED", "STATUS"), rows))
    else:
        say("There are no subscriptions. Create one with `toolcrib subscription add URL`.", err=True)


@subscription.command()
@click.argument("id")
@click.option("--url", help="Send events to this URL from now on, including pending deliveries.")
@click.option("--allow-private", is_flag=True, help="Allow the new URL to be a loopback or private address.")
@click.option(
    "--resume/--pause",
    "enabled",
    default=None,
    help="Resume or pause the subscription. While it is paused, its deliveries wait.",
)
@json_option
@click.pass_obj
def change(
    workspace: Workspace, id: str, url: str | None, allow_private: bool, enabled: bool | None, as_json: bool
) -> None:
    """Change a subscription's URL, or pause or resume it."""
    if url is None and enabled is None:
        raise click.UsageError("Give --url, --pause or --resume.")
    changed = workspace.existing.subscriptions.change(
        OWNER, id, url=url, allow_private=allow_private, enabled=enabled
    )
    if changed.enabled or as_json:
        _show_secret(changed, as_json)
    else:
        say(f"{id} is paused.")


@subscription.command("rotate-secret")
@click.argument("id")
@json_option
@click.pass_obj
def rotate_secret(workspace: Workspace, id: str, as_json: bool) -> None:
    """Replace the signing secret. The old secret is no longer used."""
    _show_secret(workspace.existing.subscriptions.rotate_secret(OWNER, id), as_json)


@subscription.command()
@click.argument("id")
@click.pass_obj
def delete(workspace: Workspace, id: str) -> None:
    """Delete a subscription and its pending deliveries."""
    workspace.existing.subscriptions.delete(OWNER, id)
    say(f"{id} is deleted.")


@subscription.command()
@click.argument("id")
@click.option(
    "--status",
    type=click.Choice(["pending", "delivered", "failed"]),
    help="Show only deliveries with this status.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=SHOWN,
    show_default=True,
    help="Show at most this many deliveries.",
)
@json_option
@click.pass_obj
def deliveries(workspace: Workspace, id: str, status: str | None, limit: int, as_json: bool) -> None:
    """List a subscription's deliveries, newest first. --json includes every attempt."""
    found = workspace.existing.subscriptions.deliveries(OWNER, id, status, limit=limit)
    if as_json:
        print_json(found)
        return
    rows = [
        (d.event_id, d.status, len(d.attempts), d.attempts[-1].error if d.attempts else None) for d in found
    ]
    say(table(("EVENT", "STATUS", "ATTEMPTS", "LAST ERROR"), rows))


@subscription.command()
@click.argument("id")
@click.option(
    "--event",
    metavar="ID",
    help="Resend only this event. By default, every event whose delivery failed is resent.",
)
@click.pass_obj
def resend(workspace: Workspace, id: str, event: str | None) -> None:
    """Deliver events again. Each event keeps its id."""
    say(f"{counted(workspace.existing.subscriptions.resend(OWNER, id, event), 'event')} will be sent again.")
