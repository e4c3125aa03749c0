"""A stored API description as a toolkit."""

from collections.abc import Mapping

from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.description import Description
from toolcrib.openapi.importer import import_tools
from toolcrib.openapi.operations import joint_schemes
from toolcrib.sources.base import Described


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
