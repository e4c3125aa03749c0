"""`import --mcp`: makes a toolkit of an MCP server, in memory, in a workspace or in the portal."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, DefinitionError, NotFoundError
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.importing import ImportReport, checked_keys, declared_toolkit, write_declaration
from toolcrib.publishing.mcp_listing import Lister
from toolcrib.publishing.portal import Portal, Saved
from toolcrib.publishing.portal_trust import Author, needs_admin
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.operations import listing_name, listing_path, operations_listed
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
    operations, warnings = operations_listed(listing, listing_name(slug), slug, used, {}), []
    if folder:
        folder.write(listing_path(declared) if declared else f"tools/{slug}/{listing_name(slug)}", listing)
        warnings = write_declaration(folder, slug, keys, declared, listing_name(slug))
    toolkit = replace(configured(operations.toolkit, used), tools=operations.toolkit.tools)
    return ImportReport(toolkit, [], operations.skipped, warnings)


def read_portal_tools(
    portal: Portal, lister: Lister, author: Author, toolkit: Toolkit, catalog: Catalog
) -> Saved:
    """Asks a portal toolkit's server for its tools, and publishes them. Raises CallError if it cannot be asked.

    The toolkit is saved first, with no tools, so that it is asked under the reach and secret that were granted.
    """
    if not toolkit.mcp or (stored := portal.documents.get("toolkit", toolkit.id)) is None:
        raise NotFoundError(f"The portal has no MCP toolkit {toolkit.slug}.")
    needs_admin(author, portal.toolkit_guard(stored, catalog))
    has_account = toolkit.per_user and lister.has_account(toolkit, author.name)
    listing = lister.listing(toolkit, author.name if has_account or toolkit.owner else None)
    return portal.save_toolkit(
        author,
        stored.slug,
        stored.draft.file,
        owner=stored.owner,
        revision=stored.revision,
        attachments={listing_name(stored.slug): listing},
    )
