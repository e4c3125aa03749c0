"""`sync` and `schema`."""

from typing import TYPE_CHECKING

import click

from toolcrib.cli.output import counted, json_option, print_json, say, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import DefinitionError

if TYPE_CHECKING:
    from toolcrib.publishing.sync import SyncReport

MOST_NAMED = 30


def _print_report(report: "SyncReport") -> None:
    for verb, names in (("added", report.added), ("changed", report.changed), ("removed", report.removed)):
        for name in names[:MOST_NAMED]:
            say(f"{verb:<8} {name}")
        if len(names) > MOST_NAMED:
            say(f"{verb:<8} {len(names) - MOST_NAMED:,} more, which --json lists")
    for toolkit in report.new_versions:
        say(f"version  {toolkit} {report.versions[toolkit]}")
    for cost in report.agents:
        say(f"agent    {cost.agent}: {counted(cost.tools, 'tool')}, about {counted(cost.tokens, 'token')}")
    for problem in report.warnings:
        warn(problem)
    tally = f"{len(report.added)} added, {len(report.changed)} changed, {len(report.removed)} removed"
    say(
        f"Published: {tally}." if report.published else f"The files are valid. A sync would publish: {tally}."
    )


def _sync_once(workspace: Workspace, check: bool, locked: bool, as_json: bool) -> bool:
    try:
        if locked and workspace.app.workspace.plan().lock_changed:
            raise DefinitionError(
                "toolcrib.lock is out of date. Run `toolcrib sync`, and commit the lock file."
            )
        report = workspace.app.workspace.sync(OWNER, check=check)
    except DefinitionError as error:
        if as_json:
            print_json({"published": False, "problems": error.problems})
        for problem in error.problems:
            say(f"error: {problem}", err=True)
        say("Nothing was published.", err=True)
        return False
    (print_json if as_json else _print_report)(report)
    for warning in workspace.app.secrets.warnings():
        warn(warning)
    return True


@click.command()
@click.option("--check", is_flag=True, help="Validate the files without publishing them.")
@click.option(
    "--locked", is_flag=True, help="Fail if toolcrib.lock would change. Use this in CI and deployments."
)
@click.option("--watch", is_flag=True, help="Sync again whenever a file changes.")
@json_option
@click.pass_context
def sync(ctx: click.Context, check: bool, locked: bool, watch: bool, as_json: bool) -> None:
    """Validate and publish the workspace's files. If any file is invalid, nothing is published."""
    workspace: Workspace = ctx.obj
    if not watch:
        ctx.exit(0 if _sync_once(workspace, check, locked, as_json) else 1)
    from toolcrib.workspace.watching import changes

    for _ in changes(workspace.app.need_workspace()):
        _sync_once(workspace, check, locked, as_json)
        say("Watching for changes. Press Ctrl-C to stop.", err=True)


@click.command()
@click.argument("kind", type=click.Choice(["tool", "agent", "evals", "settings"]))
def schema(kind: str) -> None:
    """Print the JSON Schema of a kind of workspace file."""
    from toolcrib.workspace.scaffold import file_schema

    print_json(file_schema(kind))
