"""Waits for a workspace's files to change."""

from collections.abc import Iterator
from pathlib import Path

from watchfiles import DefaultFilter, watch

from toolcrib.core.errors import DefinitionError
from toolcrib.workspace.compiler import open_folder
from toolcrib.workspace.folder import LOCK_FILE, SHARED, STATE_FOLDER


def changes(root: Path) -> Iterator[None]:
    """Yields once the watch stands, so that no change is missed, and after each change. Ctrl-C ends it."""
    try:
        shared = open_folder(root)[0].locate(SHARED)
    except DefinitionError:
        shared = root
    ignored = DefaultFilter(ignore_paths=[root.resolve() / STATE_FOLDER, root.resolve() / LOCK_FILE])
    folders = {folder.resolve() for folder in (root, shared) if folder.is_dir()}
    events = watch(
        *folders, watch_filter=ignored, rust_timeout=200, yield_on_timeout=True, raise_interrupt=False
    )
    for round, changed in enumerate(events):
        if changed or round == 0:
            yield
