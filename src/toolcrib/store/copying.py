"""Copying a whole store, as it is at one moment, between any two databases."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from toolcrib.core.errors import ConflictError, StoreError, UsageError
from toolcrib.store.database import Database
from toolcrib.store.event_tables import events, poll_memories
from toolcrib.store.tables import blobs, metadata, tickets, versions

_SQLITE_MARK = b"SQLite format 3\0"


def _rows_at_once(table: Table) -> int:
    if table in (blobs, versions, tickets):  # one of these may be a large file
        return 4
    return 50 if table in (events, poll_memories) else 1000


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    for rows in reading.execute(select(table).execution_options(yield_per=_rows_at_once(table))).partitions():
        writing.execute(table.insert(), [row._asdict() for row in rows])
        count += len(rows)
    serial = table.autoincrement_column
    if count and serial is not None and writing.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        writing.execute(select(func.setval(sequence, func.max(serial))))
    return count


def copy_store(source: Database, target: Database) -> int:
    """All or nothing, and never over anything. Gives the number of rows."""
    if source.name == target.name:
        raise UsageError("The target is the store itself. Name a different database.")
    with source.read() as reading, target.transaction() as writing:
        if source.is_sqlite:
            reading.exec_driver_sql("BEGIN")
        else:
            reading.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        target.lock(writing, "copy")
        for table in metadata.sorted_tables:
            if writing.execute(select(1).select_from(table).limit(1)).first():
                raise ConflictError(
                    f"{target.name} is in use: it has {table.name}. Copy into an empty database."
                )
        return sum(_copy_table(table, reading, writing) for table in metadata.sorted_tables)


def back_up(source: Database, file: Path) -> int:
    """The file appears only once it is whole."""
    if file.exists():
        raise ConflictError(f"{file} exists, and a backup never replaces a file. Choose another name.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        draft = Path(folder, "store.db")
        with closing(Database(f"sqlite:///{draft}")) as target:
            count = copy_store(source, target)
        draft.replace(file)
    return count


def restore_from(file: Path, target: Database) -> int:
    """From a copy, since opening an older backup brings it up to date."""
    with file.open("rb") as stream:
        is_sqlite = stream.read(len(_SQLITE_MARK)) == _SQLITE_MARK
    with tempfile.TemporaryDirectory() as folder:
        if is_sqlite:
            with closing(Database(f"sqlite:///{shutil.copy(file, folder)}")) as source:
                if count := copy_store(source, target):
                    return count
    raise StoreError(f"{file} is not a Toolcrib store. Name a file that `toolcrib store backup` wrote.")
