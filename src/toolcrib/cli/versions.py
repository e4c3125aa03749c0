"""`diff` and `versions`."""

from datetime import datetime

import click

from toolcrib.cli.output import json_option, print_json, say, table, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import NotFoundError, Problem, did_you_mean
from toolcrib.review.change import Change


def _kinds(ctx: click.Context, parameter: click.Parameter, typed: str) -> set[str]:
    kinds = set(typed.lower().replace(",", " ").split())
    if not kinds or kinds - {"breaking", "widens", "safe", "none"}:
        raise click.BadParameter("expected breaking, widens, none, or both kinds as breaking,widens.")
    return kinds


def _changes(
    workspace: Workspace, toolkit: str | None, old: str | None, new: str | None, base: str | None
) -> tuple[list[Change], list[Problem]]:
    app = workspace.existing
    if base:
        from toolcrib.publishing.git_base import review_against

        return review_against(workspace.root, base, app.environment, toolkit)
    if not (toolkit and old):
        return app.workspace.review(OWNER, toolkit)
    from toolcrib.core.catalog import Catalog
    from toolcrib.policy.authoring import narrowed
    from toolcrib.review.catalogs import review

    compiled = None if new else app.workspace.compile(relist=True)
    stored = [
        Catalog([app.toolkits.at_version(toolkit, each)], read_blob=app.toolkits.attachment)
        for each in (old, new)
        if each
    ]
    return review(
        stored[0], narrowed(compiled.catalog, OWNER, toolkit) if compiled else stored[1]
    ), compiled.warnings if compiled else []


@click.command()
@click.argument("toolkit", required=False)
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option(
    "--base", metavar="GIT_REF", help="Compare with the files at this git commit. This needs no store."
)
@click.option(
    "--fail-on",
    default="breaking",
    show_default=True,
    callback=_kinds,
    metavar="KINDS",
    help="Exit with 1 on these kinds of change: breaking, widens, both (as breaking,widens) or none.",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    show_default=True,
    help="The output format.",
)
@json_option
@click.pass_context
def diff(
    ctx: click.Context,
    /,
    toolkit: str | None,
    old: str | None,
    new: str | None,
    base: str | None,
    fail_on: set[str],
    style: str,
    as_json: bool,
) -> None:
    """List the changes that break callers or widen access.

    The command compares the version OLD (by default, what is published) with NEW (by default, the files).
    It lists safe changes too.
    """
    from toolcrib.review.report import as_markdown, as_text

    workspace, toolkit = ctx.obj, toolkit and toolkit.lower()
    if base and old:
        raise click.UsageError("Give either --base or a version to compare with.")
    changes, warnings = _changes(workspace, toolkit, old, new, base)
    for problem in warnings:
        warn(problem)
    if (
        toolkit
        and not (old or changes)
        and toolkit not in (known := workspace.app.catalog.toolkits)
        and not (base is None and workspace.app.toolkits.versions(toolkit))
    ):
        advice = did_you_mean(toolkit, known) or " Write it as: toolcrib diff TOOLKIT [OLD [NEW]]"
        raise NotFoundError(f"There is no toolkit {toolkit!r}.{advice}")
    if as_json or style == "json":
        print_json(changes)
    else:
        say(as_markdown(changes) if style == "markdown" else as_text(changes))
    ctx.exit(1 if any(change.kind in fail_on for change in changes) else 0)


@click.command()
@click.argument("toolkit", required=False)
@click.option(
    "--withdraw",
    metavar="VERSION",
    help="Withdraw this version. Calls that are pinned to it are then refused.",
)
@click.option("--restore", metavar="VERSION", help="Undo --withdraw.")
@json_option
@click.pass_obj
def versions(
    workspace: Workspace, toolkit: str | None, withdraw: str | None, restore: str | None, as_json: bool
) -> None:
    """List the published versions of toolkits, or withdraw one."""
    toolkits, toolkit = workspace.existing.toolkits, toolkit and toolkit.lower()
    if version := withdraw or restore:
        if not toolkit:
            raise click.UsageError("Name the TOOLKIT that this version belongs to.")
        toolkits.withdraw(OWNER, toolkit, version, withdrawn=bool(withdraw))
    found = toolkits.versions(toolkit)
    if as_json:
        print_json(found)
    elif found:
        rows = (
            (v.toolkit, v.version, f"{datetime.fromtimestamp(v.created_at):%F %R}", "withdrawn" * v.withdrawn)
            for v in found
        )
        say(table(("TOOLKIT", "VERSION", "PUBLISHED", ""), rows))
    else:
        say("No version is published yet. Run `toolcrib sync`.", err=True)
