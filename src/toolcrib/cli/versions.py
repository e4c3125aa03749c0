"""`diff` and `versions`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from toolcrib.cli.output import counted, json_option, print_json, say, table, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import NotFoundError, did_you_mean

if TYPE_CHECKING:
    from toolcrib.core.catalog import Catalog
    from toolcrib.core.tool import Tool


def _tools(catalog: "Catalog", toolkit: str | None) -> list["Tool"]:
    chosen = [kit for kit in catalog.toolkits.values() if kit.id == toolkit or not (toolkit or kit.in_portal)]
    return [tool for kit in chosen for tool in kit.tools]


@click.command()
@click.argument("toolkit", required=False)
@click.argument("old", required=False)
@click.argument("new", required=False)
@json_option
@click.pass_context
def diff(ctx: click.Context, toolkit: str | None, old: str | None, new: str | None, as_json: bool) -> None:
    """Sort changes into breaking and safe. Exits 1 on a breaking one.

    It compares the version OLD (by default what is published) with NEW (by default the files).
    """
    from toolcrib.core.catalog import Catalog
    from toolcrib.publishing.changes import compare

    app, toolkit = ctx.obj.app, toolkit and toolkit.lower()
    compiled = None if new else app.workspace.compile(relist=True)
    files = compiled.catalog if compiled else Catalog()
    for problem in compiled.warnings if compiled else ():
        warn(problem)
    serving = app.workspace.published()
    if toolkit and not old and toolkit not in (known := files.toolkits.keys() | serving.toolkits.keys()):
        advice = did_you_mean(toolkit, known) or " Write it as: toolcrib diff TOOLKIT [OLD [NEW]]"
        raise NotFoundError(f"There is no toolkit {toolkit!r}.{advice}")
    changes = compare(
        app.toolkits.at_version(toolkit, old).tools if old else _tools(serving, toolkit),
        app.toolkits.at_version(toolkit, new).tools if new else _tools(files, toolkit),
    )
    breaking = sum(change.breaking for change in changes)
    if as_json:
        print_json(changes)
    else:
        for change in sorted(changes, key=lambda change: not change.breaking):
            say(f"{'breaking' if change.breaking else 'safe':<9} {change.slug}: {change.message}")
        say(f"{counted(len(changes), 'change')}, {breaking} breaking." if changes else "No changes.")
    ctx.exit(1 if breaking else 0)


@click.command()
@click.argument("toolkit", required=False)
@click.option("--withdraw", metavar="VERSION", help="Refuse calls that are pinned to this version.")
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
            raise click.UsageError("Name the TOOLKIT whose version this is.")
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
