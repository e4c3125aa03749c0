"""The tools that a toolkit's description or server gives, narrowed by `include` and `exclude`."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.release import RELEASE
from toolcrib.core.tool import Tool
from toolcrib.core.wildcards import matches
from toolcrib.sources.base import Described, Source, listing_name
from toolcrib.workspace.codec import decode_toolkit, encode_toolkit
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import beside, content_hash, write_whole


class _Cached(Struct):
    toolkit: msgspec.Raw
    locked: dict[str, str]
    slugs: dict[str, str]
    skipped: list[Problem]
    mended: list[Problem]


def listing_path(toolkit: Declared, source: type[Source]) -> str:
    return beside(toolkit.location.file, listing_name(toolkit.slug, source))


def _from_cache(file: Path, locked: Mapping[str, str], reader: FileReader) -> Described | None:
    try:
        cached = msgspec.json.decode(file.read_bytes(), type=_Cached)
        toolkit = decode_toolkit(cached.toolkit, reader.blobs.__getitem__)
        unchanged = all(reader.keep(path) == digest for path, digest in toolkit.files.items())
    except (OSError, msgspec.DecodeError, DefinitionError):
        return None
    is_current = unchanged and locked in (cached.locked, cached.slugs)
    return Described(toolkit, cached.slugs, cached.skipped, cached.mended) if is_current else None


def read_operations(
    source: type[Source],
    slug: str,
    path: str,
    locked: Mapping[str, str],
    reader: FileReader,
    cache: Path | None,
) -> Described:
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

    found = source.describe(slug, path, path, read, locked)
    found = replace(found, toolkit=replace(found.toolkit, files=files))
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


def chosen_slugs(operations: Described, declared: Declared, found: Declarations) -> set[str]:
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
