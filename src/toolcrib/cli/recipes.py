"""`recipe`."""

import os
import sys
from pathlib import Path

import click

from toolcrib.cli.output import counted, say, warn
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import ConflictError, DefinitionError


@click.group()
def recipe() -> None:
    """Hand an agent and its own tools to another workspace."""


@recipe.command("export")
@click.argument("agent")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="By default AGENT.recipe.zip."
)
@click.option("--force", is_flag=True, help="Replace the file if it is there.")
@click.pass_obj
def export(workspace: Workspace, agent: str, output: Path | None, force: bool) -> None:
    """Pack an agent. What it needs from other layers is listed, not copied."""
    from msgspec.structs import asdict

    from toolcrib.workspace.recipes import pack

    packed, manifest = pack(workspace.root, workspace.app.workspace.compile().catalog, agent)
    output = output or Path(f"{agent}.recipe.zip")
    if output.exists() and not force:
        raise ConflictError(f"{output} is there already. Pass --force to replace it.")
    output.write_bytes(packed)
    say(f"Wrote {output}.")
    for kind, names in asdict(manifest.needs).items():
        if names:
            say(f"  needs {kind}: {', '.join(names)}")


def _agrees(risky: dict[str, str]) -> bool:
    say("This recipe will act with your rights once it is unpacked. Read these first:", err=True)
    for name, power in risky.items():
        say(f"  {name}: {power}", err=True)
    click.echo("Do you trust it? [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@recipe.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", help="The agent's name here. By default the one it came with.")
@click.option("-y", "--yes", is_flag=True, help="Trust its code and toolkits without being asked.")
@click.pass_obj
def import_(workspace: Workspace, file: Path, name: str | None, yes: bool) -> None:
    """Unpack a recipe into agents/, and name what it still needs."""
    from toolcrib.workspace.recipes import destination, missing, powers, read_recipe, unpack

    app, found = workspace.app, read_recipe(file)
    home = destination(app.need_workspace(), name or found.manifest.agent)
    secrets = (
        {secret.name for secret in app.secrets.list(OWNER) if not secret.owner}
        if app.storage.exists
        else set()
    )
    lacking = missing(found.manifest.needs, app.catalog, workspace.root, secrets, set(os.environ))
    for need in lacking:
        warn(f"it needs {need}, which is missing here")
    if (risky := powers(found)) and not (yes or _agrees(risky)):
        raise DefinitionError("Nothing was unpacked. To agree without being asked, pass --yes.")
    unpack(found, home)
    advice = "Add what is missing, then run" if lacking else "Run"
    say(f"Unpacked {counted(len(found.files), 'file')} into agents/{home.name}. {advice} `toolcrib sync`.")
