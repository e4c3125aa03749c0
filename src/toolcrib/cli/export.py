"""`export`."""

from pathlib import Path

import click

from toolcrib.cli.output import counted, json_option, print_json, say, warn
from toolcrib.cli.workspace import OWNER, Workspace


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--to",
    "target",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the files into this workspace instead of the current one.",
)
@click.option(
    "--user", help="Export this member's personal toolkits and agents instead of the organization's."
)
@click.option("--force", is_flag=True, help="Overwrite existing files that differ.")
@json_option
@click.pass_obj
def export(
    workspace: Workspace,
    /,
    names: tuple[str, ...],
    target: Path | None,
    user: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write the portal's toolkits and agents as workspace files. Secrets stay in the store."""
    done = workspace.existing.workspace.export(OWNER, target, names, owner=user, force=force)
    for warning in done.warnings:
        warn(warning)
    if as_json:
        print_json(done)
    elif not done.files:
        say("The portal holds nothing to export.")
    else:
        say("\n".join(done.files))
        say(f"Wrote {counted(len(done.toolkits), 'toolkit')} and {counted(len(done.agents), 'agent')}.")
        say(
            "After the next `toolcrib sync`, these files define them, and they become read-only in the portal."
        )
