"""`import --mcp`: makes a toolkit of an MCP server, in memory or in a workspace."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.errors import CallError, DefinitionError, Problem
from toolcrib.core.patches import merged
from toolcrib.core.remedies import SignInNeededError
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.importing import ImportReport, checked_keys, declared_toolkit, write_declaration
from toolcrib.publishing.listing import Lister
from toolcrib.sources.base import listing_name
from toolcrib.sources.mcp.client_settings import read_client_settings
from toolcrib.sources.mcp.source import McpSource
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.operations import listing_path
from toolcrib.workspace.servers import is_absolute
from toolcrib.workspace.toolkits import configured

_SETTINGS = (".json", ".jsonc", ".yaml", ".yml")


def server_keys(server: str | Sequence[str], name: str, given: Json) -> tuple[Json, list[Problem]]:
    """The toolkit's keys, and warnings. What is `given` beside the server wins over a client's settings.

    `server` is a URL, a command line, a command as a list of words, or the file of an MCP client's settings.
    """
    words, warnings = [server] if isinstance(server, str) else list(server), list[Problem]()
    only = words[0] if len(words) == 1 else ""
    keys: Json
    if is_absolute(only):
        keys = {"mcp": {"url": only}}
    elif _is_settings_file(only):
        content = FileReader((), lambda path: Path(path).expanduser().read_bytes()).read(only)
        keys, warnings = read_client_settings(content, only, name)
    else:
        keys = {"mcp": {"command": only if only and not Path(only).is_file() else words}}
    return merged(keys, {key: value for key, value in given.items() if value}), warnings


def _is_settings_file(word: str) -> bool:
    """A command line may end in the name of a JSON file too."""
    return word.lower().endswith(_SETTINGS) and (" " not in word or Path(word).expanduser().is_file())


def with_sign_in(keys: Json, *, is_personal: bool = False) -> Json:
    """The keys to change for a server that asks for OAuth. A personal toolkit has its owner's account."""
    return {"mcp": keys["mcp"] | {"oauth": True}, **({"per_user": True} if is_personal else {})}


def import_server(name: str, given: Json, folder: Folder | None, lister: Lister) -> ImportReport:
    """With a `folder`, the toolkit is written there. Nothing is, unless the server gives tools or asks for OAuth."""
    keys, slug = checked_keys(name, given), name.lower()
    declared = declared_toolkit(folder, slug, "mcp") if folder else None
    if declared:  # the server is the one given now; what else its key said stays
        earlier = {key: value for key, value in declared.keys["mcp"].items() if key not in ("url", "command")}
        keys["mcp"] = {
            key: value
            for key, value in earlier.items()
            if "command" in keys["mcp"] or key not in ("env", "cwd")
        } | keys["mcp"]
    used = declared.keys | keys if declared else keys
    try:
        listing = lister.listing(configured(Toolkit(slug=slug), used), used["mcp"].get("list_as"))
    except SignInNeededError:
        if not used.get("oauth") and not used["mcp"].get("oauth"):
            return import_server(name, given | with_sign_in(keys), folder, lister)
        warnings = (
            write_declaration(folder, slug, keys, declared, listing_name(slug, McpSource)) if folder else []
        )
        return ImportReport(configured(Toolkit(slug=slug), used), [], [], warnings, needs_sign_in=True)
    except CallError as error:
        named = used["mcp"].get("url") or shlex.join(used["mcp"]["command"])
        raise DefinitionError(f"{named}: its tools could not be read. {error}") from error
    file, warnings = listing_name(slug, McpSource), []
    operations = McpSource.describe(slug, used["mcp"], file, lambda _: listing, {})
    if folder:
        folder.write(listing_path(declared, McpSource) if declared else f"tools/{slug}/{file}", listing)
        warnings = write_declaration(folder, slug, keys, declared, file)
    toolkit = replace(configured(operations.toolkit, used), tools=operations.toolkit.tools)
    return ImportReport(toolkit, operations.mended, operations.skipped, warnings)
