"""A stored API description as a toolkit."""

import posixpath
from collections.abc import Callable, Mapping

from toolcrib.core.toolkit import IMPORTED_DESCRIPTION, Toolkit
from toolcrib.openapi.description import Description, load_description
from toolcrib.openapi.importer import import_tools
from toolcrib.openapi.operations import joint_schemes
from toolcrib.sources.base import Described


def read_description(path: str, read: Callable[[str], bytes]) -> Description:
    """What `import` copied needs nothing outside its own folder, and may reach nothing there."""
    folder, name = posixpath.split(path)
    return load_description(path, read, root=folder if name == IMPORTED_DESCRIPTION else None)


def operations_of(description: Description, slug: str, locked: Mapping[str, str]) -> Described:
    imported = import_tools(description, slug, slugs=locked)
    toolkit = Toolkit(
        slug=slug,
        name=description.title,
        description=description.summary,
        security_schemes=description.security_schemes,
        joint_schemes=joint_schemes(description),
        tools=tuple(imported.tools),
    )
    mended = list(dict.fromkeys([*description.warnings, *imported.warnings]))
    return Described(toolkit, imported.slugs, imported.skipped, mended)
