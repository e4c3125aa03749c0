"""Finds and reads a workspace's settings."""

from toolcrib.core.documents import parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.settings import Settings
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import MISNAMED_SETTINGS, SETTINGS_FILE, SETTINGS_FILES, SHARED, Folder
from toolcrib.workspace.locations import FileLocation, checked


def _read(folder: Folder, name: str) -> Settings:
    text = FileReader((), folder.read).read(name)
    location = FileLocation(name, text)
    settings = checked(Settings, parse_document(text, name, unique_keys=True), location)
    if settings.shared != SHARED and not Folder(folder.root, settings.shared).locate(SHARED).is_dir():
        raise location.error(f"shared: there is no folder {settings.shared}.", "shared")
    return settings


def _name(folder: Folder) -> str | None:
    return next(filter(folder.exists, SETTINGS_FILES), None)


def settings_location(folder: Folder) -> FileLocation:
    name = _name(folder)
    return FileLocation(name or SETTINGS_FILE, FileReader((), folder.read).read(name) if name else None)


def read_settings(folder: Folder) -> tuple[Settings, list[Problem]]:
    """With a warning for each file that looks like the settings and is not used."""
    name = _name(folder)
    unread = [
        other for other in (*SETTINGS_FILES, *MISNAMED_SETTINGS) if other != name and folder.exists(other)
    ]
    warnings = [
        Problem(f"is not read. Settings belong in {name or SETTINGS_FILE}.", other) for other in unread
    ]
    try:
        return _read(folder, name) if name else Settings(), warnings
    except DefinitionError as error:
        if name == SETTINGS_FILE:
            raise
        # Release 1.0.0 passed over this name, so a fault in such a file must not stop a workspace that ran.
        unused = Problem("none of its settings is used until that is fixed.", name or "", fails_check=True)
        return Settings(), [*warnings, *error.problems, unused]
