"""`import --mcp`: makes a toolkit of an MCP server, in memory or in a workspace."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.importing import ImportReport, checked_keys, declared_toolkit, write_declaration
from toolcrib.publishing.listing import Lister
from toolcrib.sources.base import listing_name
from toolcrib.sources.mcp.source import McpSource
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.operations import listing_path
from toolcrib.workspace.servers import is_absolute
from toolcrib.workspace.toolkits import configured


def server_keys(server: str | Sequence[str]) -> Json:
    """A URL, a command line, or a command as a list of words."""
    words = [server] if isinstance(server, str) else list(server)
    if len(words) == 1 and is_absolute(words[0]):
        return {"url": words[0]}
    return {"command": words[0] if len(words) == 1 and not Path(words[0]).is_file() else words}


def import_server(name: str, given: Json, folder: Folder | None, lister: Lister) -> ImportReport:
    """With a `folder`, the toolkit is written there. Nothing is written unless the server has answered."""
    keys, slug = checked_keys(name, given), name.lower()
    declared = declared_toolkit(folder, slug, "mcp") if folder else None
    used = declared.keys if declared else keys
    try:
        listing = lister.listing(configured(Toolkit(slug=slug), used), used["mcp"].get("list_as"))
    except CallError as error:
        named = used["mcp"].get("url") or shlex.join(used["mcp"]["command"])
        raise DefinitionError(f"{named}: its tools could not be read. {error}") from error
    file, warnings = listing_name(slug, McpSource), []
    operations = McpSource.describe(slug, used["mcp"], file, lambda _: listing, {})
    if folder:
        folder.write(listing_path(declared, McpSource) if declared else f"tools/{slug}/{file}", listing)
        warnings = write_declaration(folder, slug, keys, declared, file)
    toolkit = replace(configured(operations.toolkit, used), tools=operations.toolkit.tools)
    return ImportReport(toolkit, [], operations.skipped, warnings)
