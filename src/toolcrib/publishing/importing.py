"""`import`: reads a description from a file or a URL, and makes it a toolkit in memory or in a workspace."""

import asyncio
import os
import posixpath
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.addresses import origin_of, origins_of
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, DefinitionError, Problem, UsageError
from toolcrib.core.http import CREDENTIAL_NAME
from toolcrib.core.patches import merged
from toolcrib.core.principal import as_owner
from toolcrib.core.settings import Settings
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json, servers_of
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION, Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.net.fetch import MAX_DESCRIPTION_BYTES, CredentialWantedError, fetch_description
from toolcrib.openapi.description import Description, load_description
from toolcrib.openapi.loose import mapping, sequence
from toolcrib.sources.base import Described
from toolcrib.sources.http.descriptions import operations_of
from toolcrib.workspace.compiler import open_folder
from toolcrib.workspace.declarations import Declared, read_layers
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.formats import TOOLKIT_SLUG, ToolkitKeys
from toolcrib.workspace.locations import FileLocation, checked
from toolcrib.workspace.servers import is_absolute, with_servers
from toolcrib.workspace.toolkits import configured, merge_declarations
from toolcrib.workspace.writing import as_yaml, with_keys

if TYPE_CHECKING:
    from toolcrib.credentials.access import Access
    from toolcrib.credentials.resolver import CredentialResolver

_SECRET_KEYS = ("secret", "certificate", "extra_secrets")


class ImportReport(Struct, frozen=True):
    toolkit: Toolkit
    mended: list[Problem]
    skipped: list[Problem]
    warnings: list[Problem]
    needs_sign_in: bool = False  # its MCP server lists no tools until an account is connected
    blobs: dict[str, bytes] = {}  # its files by their hashes, which a toolkit in memory has nowhere else


def checked_keys(name: str, given: Json) -> Json:
    """The toolkit's keys, as the owner typed them."""
    if not TOOLKIT_SLUG.fullmatch(name) or name.lower() == BUILTIN_TOOLKIT:
        raise UsageError(
            f"{name!r} is not a valid toolkit name. Use a letter, then up to 39 letters, digits, _ and -."
        )
    keys = {key: value for key, value in given.items() if value}
    if "mcp" in keys:
        keys["mcp"] = {key: value for key, value in keys["mcp"].items() if value}
    try:
        return checked(ToolkitKeys, keys, FileLocation("")).model_dump(exclude_unset=True)
    except DefinitionError as error:
        raise UsageError(str(error)) from error


def import_keys(source: str, name: str, given: Json) -> Json:
    if not is_absolute(source):
        return checked_keys(name, given)
    try:
        # A query or a password may be a credential, and the toolkit file goes into git.
        address = origin_of(source) + urlsplit(source).path.replace(" ", "%20")
    except ValueError as error:
        raise UsageError(str(error)) from error
    return checked_keys(name, given | {"imported_from": address})


def _file_reader(entry: Path) -> Callable[[str], bytes]:
    """The importer judges each `$ref` by its name. A link could still lead elsewhere, so its target is judged here."""
    root = entry.parent.parent.parent

    def read(location: str) -> bytes:
        file = Path(location).resolve()
        is_hidden = any(
            part.startswith(".") for part in Path(os.path.relpath(file, entry.parent)).parts if part != ".."
        )
        if file != entry and (is_hidden or not file.is_relative_to(root) or not file.is_file()):
            raise PermissionError(13, f"it is missing, or leads out of {root}")
        with file.open("rb") as stream:
            return stream.read(MAX_DESCRIPTION_BYTES + 1)

    return read


async def _access(
    resolver: "Callable[[], CredentialResolver] | None", slug: str, url: str, keys: Json
) -> "Access | None":
    """With the toolkit's secrets, for the description's origin. One that is not set yet is left out."""
    from toolcrib.credentials.access import Access

    origins, named = origins_of([url]), {key: keys[key] for key in _SECRET_KEYS if keys.get(key)}
    if not (named and resolver):
        return None
    alone = replace(configured(Toolkit(slug=slug), named), origins=origins, private_origins=origins)
    toolkit = replace(alone, headers=keys.get("headers", {}))
    try:
        return await Access.open(
            await asyncio.to_thread(resolver), toolkit, Call(principal=as_owner(), slug="")
        )
    except CallError:
        return None


def _is_served_at(description: Description, origins: tuple[str, ...]) -> bool:
    """Whether it says that its API is at one of these origins, or leaves that to where it was found."""
    document = description.document
    named = [str(mapping(server).get("url", "")) for server in sequence(document.get("servers"))]
    if host := document.get("host"):
        named += [f"{scheme}://{host}" for scheme in ("http", "https")]
    return not named or any(
        (not is_absolute(url) and not url.startswith(("//", "{"))) or origins_of([url]) == origins
        for url in named
    )


async def read_source(
    source: str,
    keys: Json,
    http: HttpClient,
    *,
    allow_private: bool = True,
    secrets: "Callable[[], Awaitable[Access | None]] | None" = None,
) -> Description:
    """The API's credential goes with the request only where the description's origin is the API's own.

    The owner may say so with `base_url`. Otherwise the server shows it, by what it answers without one.
    """
    if not is_absolute(source):
        entry = Path(source).expanduser().resolve()
        return await asyncio.to_thread(load_description, entry.as_posix(), _file_reader(entry))
    loop, origins = asyncio.get_running_loop(), origins_of([source])

    async def load(*, with_credential: bool) -> Description:
        access = await secrets() if secrets and with_credential else None
        written = keys.get("headers", {}) if with_credential and not access else {}
        headers = {
            name: os.path.expandvars(text) for name, text in written.items() if "${secret." not in text
        }

        def read(url: str) -> bytes:
            fetch = fetch_description(
                http,
                url,
                headers=headers,
                origin_typed=source,
                allow_private=allow_private,
                send=access.send if access else None,
            )
            content = asyncio.run_coroutine_threadsafe(fetch, loop).result()
            return access.masker.bytes(content) if access else content

        return await asyncio.to_thread(load_description, source, read)

    if keys.get("base_url") or not any(map(keys.get, ("headers", *_SECRET_KEYS))):
        return await load(with_credential=origins_of([keys.get("base_url")]) == origins)
    with suppress(CredentialWantedError):
        if not _is_served_at(description := await load(with_credential=False), origins):
            return description
    return await load(with_credential=True)


def _refuse_hidden_operations(source: str, description: Description, operations: Described) -> None:
    """A file can be empty on purpose, and so can a spec that has only webhooks."""
    is_empty = not (operations.toolkit.tools or operations.skipped or description.document.get("webhooks"))
    if is_empty and is_absolute(source):
        message = (
            "describes no operation. Some servers show their operations only to a caller with a credential. "
            "Pass --header, or set a secret and pass --secret."
        )
        raise DefinitionError(Problem(message, source.partition("?")[0].rpartition("@")[2]))


def with_origins(keys: Json, operations: Described) -> Json:
    """The first import lists the description's origins, so that no later edition can add to them."""
    if keys.get("base_url"):
        return keys
    return keys | {"origins": list(origins_of(servers_of(with_servers(operations.toolkit.tools, keys))))}


def declared_toolkit(folder: Folder, slug: str, kind: str = "openapi") -> Declared | None:
    """The toolkit that is being imported again, if any. `kind` is the key that must name its tools."""
    documents = [path for path in folder.paths if not path.endswith(".py")]
    found = read_layers(FileReader(documents, folder.read))
    declared = next((toolkit for toolkit in merge_declarations(found) if toolkit.slug == slug), None)
    if declared is None and (slug in found.broken or folder.exists(f"tools/{slug}/{slug}.yaml")):
        raise DefinitionError(
            *found.problems or [Problem(f"does not declare {slug}. Move it.", f"tools/{slug}/{slug}.yaml")]
        )
    if declared and not (origin := declared.keys.get(kind)):
        raise declared.location.error(
            f"a toolkit {slug} already exists, and has no `{kind}`. Choose another --name."
        )
    if declared and kind == "openapi" and posixpath.basename(origin or "") != IMPORTED_DESCRIPTION:
        advice = f"Choose another --name, or give it `openapi: {IMPORTED_DESCRIPTION}`."
        raise declared.location.error(f"the toolkit {slug} was not created by `import`. {advice}")
    return declared


def write_toolkit(
    folder: Folder, slug: str, keys: Json, description: Description, declared: Declared | None
) -> list[Problem]:
    """Writes the description's copy and, the first time only, the toolkit file. Gives warnings."""
    home = posixpath.dirname(declared.keys["openapi"]) if declared else f"tools/{slug}"
    copies = description.export()
    shutil.rmtree(folder.locate(f"{home}/_openapi.refs"), ignore_errors=True)
    for name, content in copies.items():
        folder.write(f"{home}/{name}", content)
    first = {} if declared else {"openapi": IMPORTED_DESCRIPTION}
    return write_declaration(folder, slug, first | keys, declared, "the _openapi files")


def write_declaration(
    folder: Folder, slug: str, keys: Json, declared: Declared | None, copies: str | None
) -> list[Problem]:
    """Writes the toolkit file or, where there is one, sets in it the keys that were given. Gives warnings."""
    file = declared.location.file if declared else f"tools/{slug}/{slug}.yaml"
    if declared:
        wanted = {
            key: merged(declared.keys.get(key), value) if key == "headers" else value
            for key, value in keys.items()
            if key != "origins"
        }
        if changes := {key: value for key, value in wanted.items() if declared.keys.get(key) != value}:
            folder.write(file, with_keys(folder.read(file), file, declared.location.keys, changes))
    else:
        rewritten = f"{copies} beside this one, and " if copies else ""
        comment = f"# You can edit this file. Importing again rewrites only {rewritten}the keys you give.\n"
        folder.write(file, (comment + as_yaml({"toolkits": {slug: keys}})).encode())
    return [
        Problem(
            f"{name} looks like a credential, and is saved as plain text. "
            "Write ${NAME} instead, to read it from the environment.",
            file,
        )
        for name, value in (keys.get("headers", {}) | keys.get("mcp", {}).get("env", {})).items()
        if "${" not in value and CREDENTIAL_NAME.search(name)
    ]


async def import_description(
    source: str,
    name: str,
    given: Json,
    root: Path | None,
    resolver: "Callable[[], CredentialResolver] | None" = None,
) -> ImportReport:
    """With a `root`, the toolkit is written there. Nothing is written until the description has been read whole."""
    keys, slug = import_keys(source, name, given), name.lower()
    folder, settings = open_folder(root) if root else (None, Settings())
    declared = declared_toolkit(folder, slug) if folder else None
    http, used = HttpClient(lambda: settings, root), (declared.keys if declared else {}) | keys
    try:
        description = await read_source(
            source, used, http, secrets=partial(_access, resolver, slug, source, used)
        )
    finally:
        await http.close()
    operations = await asyncio.to_thread(operations_of, description, slug, {})
    _refuse_hidden_operations(source, description, operations)
    keys = with_origins(keys, operations)
    warnings = (
        await asyncio.to_thread(write_toolkit, folder, slug, keys, description, declared) if folder else []
    )
    return ImportReport(configured(operations.toolkit, keys), operations.mended, operations.skipped, warnings)
