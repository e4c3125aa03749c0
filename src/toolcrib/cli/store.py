"""`store`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolcrib.cli.output import counted, say
from toolcrib.cli.workspace import OWNER, Workspace
from toolcrib.core.errors import UsageError

if TYPE_CHECKING:
    from toolcrib.app.app import App


def stored(workspace: Workspace) -> "App":
    if not workspace.app.storage.exists:
        raise UsageError(f"There is no store in {workspace.root} yet, and TOOLCRIB_DATABASE_URL is not set.")
    return workspace.app


def _report(workspace: Workspace, rows: int, target: str) -> None:
    say(f"Copied {counted(rows, 'row')} to {target}.")
    if source := workspace.app.storage.key_source():
        say(
            "The secrets in the copy stay encrypted. "
            f"To decrypt them, set TOOLCRIB_SECRET_KEY to the value in {source}."
        )


@click.group()
def store() -> None:
    """Move the store to PostgreSQL, back it up, and restore it."""


@store.command()
@click.argument("url")
@click.pass_obj
def copy(workspace: Workspace, url: str) -> None:
    """Copy this store into an empty database. URL looks like postgresql://user@host/name."""
    _report(workspace, *stored(workspace).storage.copy(OWNER, url))
    say("To use it, set TOOLCRIB_DATABASE_URL to that URL.")


@store.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def backup(workspace: Workspace, file: Path) -> None:
    """Back up the store to a new SQLite FILE. The snapshot is consistent, and servers can keep running."""
    _report(workspace, *stored(workspace).storage.back_up(OWNER, file))


@store.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def restore(workspace: Workspace, file: Path) -> None:
    """Restore a backup into this store, which must be empty."""
    storage = workspace.existing.storage
    rows, target = storage.restore(OWNER, file)
    say(f"Copied {counted(rows, 'row')} to {target}.")
    say(
        "A backup does not hold the encryption key. Set TOOLCRIB_SECRET_KEY to the key of the store that was "
        "backed up, or copy its .toolcrib/secret.key here."
    )
    if not storage.is_shared:
        say("If the workspace's files are not in this folder yet, copy them here too, with toolcrib.lock.")
    say("Then run `toolcrib doctor`.")


@store.command("set-environment")
@click.argument("name", required=False)
@click.pass_obj
def set_environment(workspace: Workspace, name: str | None) -> None:
    """Assign this store to the environment NAME.

    Its secrets and accounts go with it. Leave out NAME to assign it to no environment.
    """
    stored(workspace).storage.set_environment(OWNER, name)
    command = f"toolcrib -e {name} sync" if name else "toolcrib sync"
    say(f"The store now belongs to {name or 'no environment'}. Before you serve it, run: {command}")
