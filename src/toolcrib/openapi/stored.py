"""A description as a toolkit keeps it among its files."""

import posixpath
from collections.abc import Callable

from toolcrib.core.catalog import ReadBlob
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION, Toolkit
from toolcrib.openapi.description import Description, load_description


def read_description(path: str, read: Callable[[str], bytes]) -> Description:
    """What `import` copied needs nothing outside its own folder, and may reach nothing there."""
    folder, name = posixpath.split(path)
    return load_description(path, read, root=folder if name == IMPORTED_DESCRIPTION else None)


def stored_file(toolkit: Toolkit, read_blob: ReadBlob, path: str) -> bytes:
    if path not in toolkit.files:
        raise FileNotFoundError(2, "No such file")
    return read_blob(toolkit.files[path])
