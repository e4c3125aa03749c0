"""The tools that a toolkit's description or MCP server gives, narrowed by `include` and `exclude`."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from toolcrib.core.agent import matches
from toolcrib.core.documents import parse_document
from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.release import RELEASE
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.description import Description
from toolcrib.openapi.importer import import_tools
from toolcrib.openapi.loose import mapping, text
from toolcrib.sources.mcp.tools import listed_tools
from toolcrib.workspace.codec import decode_toolkit, encode_toolkit, read_description
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import beside, content_hash, write_whole


class Operations(Struct, frozen=True):
    toolkit: Toolkit  # as the description alone has it
    slugs: dict[str, str]  # "GET /path" -> slug, in the order of the tools
    skipped: list[Problem]
    mended: list[Problem]


class _Cached(Struct):
    toolkit: msgspec.Raw
    locked: dict[str, str]
    slugs: dict[str, str]
    skipped: list[Problem]
    mended: list[Problem]


def operations_of(description: Description, slug: str, locked: Mapping[str, str]) -> Operations:
    imported = import_tools(description, slug, slugs=locked)
    toolkit = Toolkit(
        slug=slug,
        name=description.title,
        description=description.summary,
        security_schemes=description.security_schemes,
        tools=tuple(imported.tools),
    )
    mended = list(dict.fromkeys([*description.warnings, *imported.warnings]))
    return Operations(toolkit, imported.slugs, imported.skipped, mended)


def listing_name(slug: str) -> str:
    return f"_{slug}.mcp.json"


def listing_path(toolkit: Declared) -> str:
    """The file that holds what the toolkit's MCP server last listed."""
    return beside(toolkit.location.file, listing_name(toolkit.slug))


def operations_listed(
    content: bytes, path: str, slug: str, keys: Json, locked: Mapping[str, str]
) -> Operations:
    listing = parse_document(content, path)
    tools, skipped = listed_tools(listing, slug, locked, trust_hints=keys["mcp"].get("trust_hints", False))
    toolkit = Toolkit(slug=slug, name=text(mapping(listing).get("name")), tools=tuple(tools))
    return Operations(toolkit, {tool.mcp or "": tool.slug for tool in tools}, skipped, [])


def _from_cache(file: Path, locked: Mapping[str, str], reader: FileReader) -> Operations | None:
    try:
        cached = msgspec.json.decode(file.read_bytes(), type=_Cached)
        toolkit = decode_toolkit(cached.toolkit, reader.blobs.__getitem__)
        unchanged = all(reader.keep(path) == digest for path, digest in toolkit.files.items())
    except (OSError, msgspec.DecodeError, DefinitionError):
        return None
    is_current = unchanged and locked in (cached.locked, cached.slugs)
    return Operations(toolkit, cached.slugs, cached.skipped, cached.mended) if is_current else None


def read_operations(
    slug: str, path: str, locked: Mapping[str, str], reader: FileReader, cache: Path | None
) -> Operations:
    """Cached by content, so that editing one tool file imports no description again."""
    file = (
        cache / f"operations-{content_hash(f'{RELEASE} {slug} {path}'.encode())[:24]}.json" if cache else None
    )
    if file and (cached := _from_cache(file, locked, reader)):
        return cached
    files: dict[str, str] = {}
    unread: list[str] = []

    def read(name: str) -> bytes:
        unread.append(name)
        files[name] = reader.keep(name)
        return reader.kept(unread.pop())

    found = operations_of(read_description(path, read), slug, locked)
    found = msgspec.structs.replace(
        found, toolkit=msgspec.structs.replace(found.toolkit, openapi=path, files=files)
    )
    if file and not unread:  # a file that is missing today may be there tomorrow
        toolkit = msgspec.Raw(encode_toolkit(found.toolkit))
        write_whole(
            file,
            msgspec.json.encode(_Cached(toolkit, dict(locked), found.slugs, found.skipped, found.mended)),
        )
    return found


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9*?]", "", name.lower())


def _is_named(entry: str, operation: str, tool: Tool) -> bool:
    if entry.lower().startswith("tag:"):
        return any(matches((entry[4:].strip(),), tag) for tag in tool.tags)
    if "/" in entry:
        return matches((entry,), operation) or matches((entry,), operation.partition(" ")[2])
    # An operation's id will do for its slug: `listPets` for PETS_LIST_PETS.
    slug = _plain(tool.slug)
    return matches((_plain(entry),), slug) or matches(
        (_plain(entry),), slug.removeprefix(_plain(tool.toolkit))
    )


def chosen_slugs(operations: Operations, declared: Declared, found: Declarations) -> set[str]:
    tools = list(zip(operations.slugs, operations.toolkit.tools, strict=True))

    def named_by(key: str, notes: list[Problem]) -> set[str]:
        named: set[str] = set()
        for index, entry in enumerate(declared.keys.get(key, ())):
            if entry in operations.slugs:  # the portal lists hundreds this way, so none is searched for
                named.add(operations.slugs[entry])
                continue
            slugs = {tool.slug for operation, tool in tools if _is_named(entry, operation, tool)}
            if not slugs:
                advice = did_you_mean(entry, operations.slugs.values())
                notes.append(
                    declared.location.problem(f"{key}: {entry!r} matches no operation.{advice}", key, index)
                )
            named |= slugs
        return named

    included = (
        named_by("include", found.problems) if "include" in declared.keys else set(operations.slugs.values())
    )
    return included - named_by("exclude", found.warnings)
