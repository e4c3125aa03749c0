"""`store` and `audit`."""

from datetime import datetime
from pathlib import Path

import click
import msgspec

from toolcrib.cli.output import counted, json_option, print_json, say, table
from toolcrib.cli.workspace import Workspace
from toolcrib.core.errors import UsageError

_KEY_ADVICE = "Secrets in it stay encrypted. They open only with the same key"


def _need_store(workspace: Workspace) -> None:
    if not workspace.runtime.services.store_exists:
        raise UsageError(f"There is no store in {workspace.root} yet, and TOOLCRIB_DATABASE_URL is not set.")


def _report(workspace: Workspace, rows: int, target: str) -> None:
    from toolcrib.credentials.key_file import KEY_VARIABLE, KeySource
    from toolcrib.workspace.folder import STATE_FOLDER

    source = KeySource(workspace.root / STATE_FOLDER / "secret.key")
    say(f"Copied {counted(rows, 'row')} to {target}.")
    if source.from_environment:
        say(f"{_KEY_ADVICE} in {KEY_VARIABLE}.")
    elif source.read():
        say(f"{_KEY_ADVICE}: keep {source}, or set {KEY_VARIABLE} to what it holds.")


@click.group()
def store() -> None:
    """Move the store to PostgreSQL, back it up, and restore it."""


@store.command()
@click.argument("url")
@click.pass_obj
def copy(workspace: Workspace, url: str) -> None:
    """Copy this store into the empty database at URL, such as postgresql://user@host/name."""
    from contextlib import closing

    from toolcrib.store.copying import copy_store
    from toolcrib.store.database import Database

    _need_store(workspace)
    with closing(Database(url)) as target:
        _report(workspace, copy_store(workspace.runtime.services.database, target), target.name)
    say("To use it, set TOOLCRIB_DATABASE_URL to that URL.")


@store.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def backup(workspace: Workspace, file: Path) -> None:
    """Write the store, as it is at one moment, to a new SQLite FILE. Servers may keep running."""
    from toolcrib.store.copying import back_up

    _need_store(workspace)
    _report(workspace, back_up(workspace.runtime.services.database, file), str(file))


@store.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_obj
def restore(workspace: Workspace, file: Path) -> None:
    """Fill this store, which must be empty, from a backup."""
    from toolcrib.store.copying import restore_from

    workspace.runtime.workspace()
    database = workspace.runtime.services.database
    _report(workspace, restore_from(file, database), database.name)


@click.command()
@click.option("--actor", help="Only this person's or key's changes.")
@click.option("--action", help="Only this kind, such as `key` or `key.revoke`.")
@click.option("--target", help="Only changes to this.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, show_default=True)
@json_option
@click.pass_obj
def audit(
    workspace: Workspace, actor: str | None, action: str | None, target: str | None, limit: int, as_json: bool
) -> None:
    """Show who changed what, newest first."""
    _need_store(workspace)
    changes = workspace.runtime.services.audit.find(actor=actor, action=action, target=target, limit=limit)
    if as_json:
        print_json(changes)
        return
    rows = [
        (
            *(
                f"{datetime.fromtimestamp(change.at):%Y-%m-%d %H:%M:%S}",
                change.actor,
                change.action,
                change.target,
            ),
            change.detail and msgspec.json.encode(change.detail).decode(),
        )
        for change in changes
    ]
    say(table(("WHEN", "WHO", "DID", "TO", "DETAIL"), rows) if rows else "No change matches.")
