"""`approvals`."""

from datetime import datetime

import click

from toolcrib.cli.exporting import note_cut
from toolcrib.cli.output import json_option, print_json, say
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.records import Approval

_by = click.option(
    "--by",
    metavar="NAME",
    help="The name to record as the approver. Defaults to your login name. "
    "If the rule has `approvers`, the name must match one of them.",
)


def describe(approval: Approval) -> None:
    """The arguments are shown whole: a person must see all that they approve."""
    from toolcrib.policy.approvals import awaited

    facts = {
        "version": approval.version,
        "agent": approval.agent,
        "user": approval.user_id,
        "account": approval.account_id,
        "decided by": approval.decided_by,
        "approved so far by": approval.status == "pending"
        and " and ".join(each.by for each in approval.signatures),
        "needs the approval of": approval.status == "pending"
        and any(approval.approvers)
        and awaited(approval.approvers),
        "reason": approval.reason,
        "outcome": approval.outcome,
        "call": approval.log_id,
        "expires": f"{datetime.fromtimestamp(approval.expires_at):%F %R}",
    }
    say(f"{approval.id}  {approval.status}  {approval.tool}", bold=True)
    say("  " + ", ".join(f"{label} {fact}" for label, fact in facts.items() if fact))
    for rule in approval.rules:
        say(f"  rule: {rule}")
    say(f"  {approval.arguments}")
    for request in approval.requests:
        say(f"  {request['method']} {request['url']} {request['body'] or ''}".rstrip())


@click.group()
def approvals() -> None:
    """List, approve and deny the calls that wait for approval."""


@approvals.command("list")
@click.option("--all", "everything", is_flag=True, help="Also show approvals that are decided or expired.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    help="Show at most this many approvals.",
)
@json_option
@click.pass_obj
def list_approvals(workspace: Workspace, everything: bool, limit: int, as_json: bool) -> None:
    """List the calls that wait for approval, newest first."""
    from msgspec import Raw, structs

    found = workspace.existing.approvals.list(OWNER, None if everything else "pending", limit=limit + 1)
    if len(found) > limit:
        found.pop()
        note_cut(limit, "For more, raise --limit.")
    if as_json:
        print_json([structs.asdict(one) | {"arguments": Raw(one.arguments)} for one in found])
        return
    for approval in found:
        describe(approval)
    if not found:
        say("No call is waiting for approval.", err=True)


@approvals.command()
@click.argument("id")
@_by
@click.pass_obj
def approve(workspace: Workspace, id: str, by: str | None) -> None:
    """Approve a call. It runs once, when the caller repeats it."""
    describe(workspace.existing.approvals.decide(OWNER, id, approve=True, by=by))


@approvals.command()
@click.argument("id")
@_by
@click.option("--reason", metavar="TEXT", help="The reason for the denial. The model sees this text.")
@click.pass_obj
def deny(workspace: Workspace, id: str, by: str | None, reason: str | None) -> None:
    """Deny a call."""
    describe(workspace.existing.approvals.decide(OWNER, id, approve=False, by=by, reason=reason))


@approvals.command("webhook-secret")
@click.option(
    "--renew", is_flag=True, help="Replace the secret with a new one. The old secret is no longer used."
)
@click.pass_obj
def webhook_secret(workspace: Workspace, renew: bool) -> None:
    """Print the signing secret of `approval_webhook`."""
    click.echo(workspace.existing.approvals.webhook_secret(OWNER, renew=renew))
