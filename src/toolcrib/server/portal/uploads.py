"""Descriptions that were uploaded or fetched, kept for an hour while their operations are chosen."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from secrets import token_urlsafe
from urllib.parse import urljoin

import msgspec
from msgspec import Struct

from toolcrib.core.errors import DefinitionError, NotFoundError
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION
from toolcrib.openapi.description import Description, load_description
from toolcrib.openapi.stored import read_description
from toolcrib.publishing.portal_compiler import toolkit_path
from toolcrib.server.portal.editing import OpenToolkit
from toolcrib.server.portal.rendering import first_line
from toolcrib.sources.base import Described
from toolcrib.sources.http.descriptions import operations_of

KEPT_SECONDS = 3600
MOST_WARNINGS = 200
SECOND_API = "second"

Files = dict[str, bytes]


class Operation(Struct, array_like=True):
    source: int  # which of the descriptions
    key: str  # "GET /path"
    slug: str
    description: str
    url: str
    parameters: list[str]
    deprecated: bool
    is_offered: bool  # whether it starts out ticked
    is_new: bool  # in this edition


class Upload(Struct):
    titles: list[str]
    own: int | None  # the description that becomes the toolkit's own; the others' tools are written out
    old_server: str | None  # where the toolkit's present description says that its API is
    imported_from: str
    operations: list[Operation]
    warnings: list[str]

    def server(self, source: int) -> str:
        own = [each for each in self.operations if each.source == source]
        return _server(
            (each.url.removesuffix(each.key.partition(" ")[2]) for each in own), self.imported_from
        )


def _server(servers: Iterable[str], imported_from: str) -> str:
    """Where a description says that its API is, which may be a path alone."""
    server = next((each for each, _ in Counter(servers).most_common(1)), "")
    return urljoin(imported_from, server or "/").rstrip("/") if imported_from else server


def _reader(files: Files) -> Callable[[str], bytes]:
    """A browser sends names without their folders, so a `$ref` finds its file by name."""
    by_name = {posixpath.basename(name).lower(): content for name, content in files.items()}

    def read(location: str) -> bytes:
        content = files.get(location, by_name.get(posixpath.basename(location).lower()))
        if content is None:
            raise FileNotFoundError(2, "it was not among the uploaded files, so upload it too")
        return content

    return read


def descriptions_in(files: Files) -> list[Description]:
    """Each file that is a description. Every other must be one that a description refers to."""
    read, found, faults = _reader(files), list[Description](), {}
    used: set[str] = set()

    def noting(entry: str) -> Callable[[str], bytes]:
        def noted(location: str) -> bytes:
            used.update({posixpath.basename(location).lower()} - {entry.lower()})
            return read(location)

        return noted

    for name in files:
        try:
            found.append(load_description(name, noting(name)))
        except DefinitionError as error:
            faults[name] = error
    found = [each for each in found if each.file.lower() not in used] or found[:1]
    for name, fault in faults.items():
        if name.lower() not in used or not found:
            raise fault
    return found


def copied(files: Files, slug: str) -> Description:
    """From the files that `Description.export` gave."""
    placed = {toolkit_path(slug, name): content for name, content in files.items()}

    def read(location: str) -> bytes:
        with suppress(KeyError):
            return placed[location]
        raise FileNotFoundError(2, "No such file")

    return read_description(toolkit_path(slug, IMPORTED_DESCRIPTION), read)


def own_files(opened: OpenToolkit) -> Files:
    attachments = opened.editable().draft.attachments
    read = opened.request.app.toolkits.attachment
    return {name: read(digest) for name, digest in attachments.items() if name.startswith("_")}


def _old_server(opened: OpenToolkit) -> str | None:
    if not opened.keys.get("openapi"):
        return None
    slug = opened.toolkit.slug
    tools = operations_of(copied(own_files(opened), slug), slug, {}).toolkit.tools
    return _server(
        (each.server for tool in tools for each in tool.api.values()), opened.keys.get("imported_from", "")
    )


def _guessed_own(opened: OpenToolkit, all_operations: list[Described]) -> int | None:
    """The first, or where the toolkit has a description already, the one that looks like a new edition of it."""
    known = opened.editable().draft.slugs
    if not opened.keys.get("openapi"):
        return 0
    shares = [
        len(known.keys() & each.slugs.keys()) / max(1, min(len(known), len(each.slugs)))
        for each in all_operations
    ]
    return shares.index(max(shares)) if max(shares) > 0.5 else None


def _operation(source: int, key: str, tool: Tool, is_offered: bool, is_new: bool) -> Operation:
    required = tool.input_parameters.get("required", ())
    names = [name + "*" * (name in required) for name in tool.input_parameters.get("properties", {})]
    return Operation(
        source,
        key,
        tool.slug,
        first_line(tool.description),
        tool.url or "",
        names,
        tool.deprecated,
        is_offered,
        is_new,
    )


def keep(
    opened: OpenToolkit, descriptions: list[Description], imported_from: str = "", edition: str = ""
) -> str:
    """The id under which this person finds them again. `edition` is the new edition's number, or SECOND_API."""
    toolkit, locked = opened.toolkit, opened.editable().draft.slugs
    imported = [operations_of(description, toolkit.slug, {}) for description in descriptions]
    numbers = {str(number): number for number in range(len(imported))}
    own = numbers.get(edition) if edition and opened.keys.get("openapi") else _guessed_own(opened, imported)
    if own is not None and locked:
        imported[own] = operations_of(descriptions[own], toolkit.slug, locked)
    # In a new edition, nothing becomes a tool unless it was one, under whichever name, or someone ticks it.
    in_use = {slug.lower() for tool in toolkit.tools for slug in (tool.slug, *tool.extends)}
    known, edited = set(locked.values()), own if opened.keys.get("openapi") else None
    operations = [
        _operation(
            source,
            key,
            tool,
            source != edited or tool.slug.lower() in in_use,
            source == edited and tool.slug not in known,
        )
        for source, each in enumerate(imported)
        for key, tool in zip(each.slugs, each.toolkit.tools, strict=True)
    ]
    if not operations:
        raise DefinitionError("The spec has no operation that can become a tool.")
    warnings = [f"Left out: {problem.message}" for each in imported for problem in each.skipped]
    warnings += [problem.message for each in imported for problem in each.mended]
    titles = [description.title or description.file for description in descriptions]
    upload = Upload(titles, own, _old_server(opened), imported_from, operations, warnings[:MOST_WARNINGS])
    id, state = token_urlsafe(12), opened.request.app.door_state
    copies = msgspec.msgpack.encode([description.export() for description in descriptions])
    state.put("upload", _name(opened, id), msgspec.json.encode(upload), KEPT_SECONDS)
    state.put("upload-files", _name(opened, id), copies, KEPT_SECONDS)
    return id


def _name(opened: OpenToolkit, id: str) -> str:
    return f"{opened.request.me.name} {opened.toolkit.id} {id}"


def _kept(opened: OpenToolkit, kind: str, id: str) -> bytes:
    if (stored := opened.request.app.door_state.get(kind, _name(opened, id))) is None:
        raise NotFoundError("This upload is over an hour old, or was already added. Upload it again.")
    return stored


def kept_upload(opened: OpenToolkit, id: str) -> Upload:
    return msgspec.json.decode(_kept(opened, "upload", id), type=Upload)


def kept_files(opened: OpenToolkit, id: str) -> list[Files]:
    return msgspec.msgpack.decode(_kept(opened, "upload-files", id), type=list[Files])


def discard(opened: OpenToolkit, id: str) -> None:
    for kind in ("upload", "upload-files"):
        opened.request.app.door_state.delete(kind, _name(opened, id))
