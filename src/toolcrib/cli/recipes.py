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
    """Copy an agent and its own tools to another workspace."""


@recipe.command("export")
@click.argument("agent")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. Defaults to AGENT.recipe.zip.",
)
@click.option("--force", is_flag=True, help="Overwrite the file if it exists.")
@click.pass_obj
def export(workspace: Workspace, agent: str, output: Path | None, force: bool) -> None:
    """Pack an agent and its own tools into a recipe.

    What the agent needs from other layers is listed in the recipe, but not copied.
    """
    from msgspec.structs import asdict

    from toolcrib.workspace.recipes import pack

    packed, manifest = pack(workspace.root, workspace.app.workspace.compile().catalog, agent)
    output = output or Path(f"{agent}.recipe.zip")
    if output.exists() and not force:
        raise ConflictError(f"{output} already exists. Pass --force to replace it.")
    output.write_bytes(packed)
    say(f"Wrote {output}.")
    for kind, names in asdict(manifest.needs).items():
        if names:
            say(f"  needs {kind}: {', '.join(names)}")


def _agrees(risky: dict[str, str]) -> bool:
    say("Once unpacked, this recipe runs with your permissions. Read these files first:", err=True)
    for name, power in risky.items():
        say(f"  {name}: {power}", err=True)
    click.echo("Do you trust it? [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@recipe.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", help="The name to give the agent. Defaults to its name in the recipe.")
@click.option("-y", "--yes", is_flag=True, help="Trust the recipe's code and toolkits without asking.")
@click.pass_obj
def import_(workspace: Workspace, file: Path, name: str | None, yes: bool) -> None:
    """Unpack a recipe into agents/. The command lists what the recipe needs and the workspace lacks."""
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
        warn(f"the recipe needs {need}, which this workspace does not have")
    if (risky := powers(found)) and not (yes or _agrees(risky)):
        raise DefinitionError("Nothing was unpacked. To skip the question, pass --yes.")
    unpack(found, home)
    advice = "Add what is missing, then run" if lacking else "Run"
    say(f"Unpacked {counted(len(found.files), 'file')} into agents/{home.name}. {advice} `toolcrib sync`.")
