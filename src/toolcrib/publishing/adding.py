"""`add`: the files, or the portal's document, that a ready app becomes."""

import re
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.catalog import Catalog
from toolcrib.core.documents import decode_text, parse_document
from toolcrib.core.errors import ConflictError, Problem
from toolcrib.core.patches import applicable, difference, merged
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.importing import checked_keys
from toolcrib.publishing.portal import tool_file
from toolcrib.review.change import Change
from toolcrib.workspace.apps import ReadyApp
from toolcrib.workspace.folder import Folder, content_hash
from toolcrib.workspace.writing import as_yaml, with_keys

APP_FILE = "app.yaml"
ORIGINAL = "_app.yaml"  # attached to a portal document, so that its edits can be told from the app
_HEAD = (
    "# Copied by `toolcrib add`, which replaces this file when you add the app again.\n"
    "# Make your own changes in {own} beside it. Checksum: {checksum}\n"
)
_OWN = """\
# This file is yours. What you write here changes the app's copy, and stays when you add the app again.
{keys}# tools:
#   {tool}:
#     extends: {tool}
#     enabled: false
"""


class Added(Struct, frozen=True):
    app: AppInfo
    toolkit: Toolkit
    first_call: str
    changes: list[Change] | None  # None where it is new
    warnings: list[Problem]


class Copy(NamedTuple):
    text: str  # a tool file
    own_keys: Json  # the toolkit's keys that are the user's to change
    is_again: bool


def taken(slug: str) -> ConflictError:
    return ConflictError(
        f"The name {slug} is taken, and nothing was changed. Choose another name, such as {slug}2."
    )


def record_in(content: bytes, file: str) -> Json:
    """Which app a file is a copy of, and how it was added. Empty for any other file."""
    document = parse_document(content, file)
    record = document.get("app") if isinstance(document, dict) else None
    return record if isinstance(record, dict) else {}


def _own_file(slug: str) -> str:
    return f"tools/{slug}/{'own' if slug == 'app' else slug}.yaml"


def earlier_copy(app: ReadyApp, slug: str, folder: Folder) -> bytes | None:
    """Where someone deleted the copy and kept their own file, an empty one stands in, so that it is restored."""
    if folder.exists(path := f"tools/{slug}/{APP_FILE}"):
        return folder.read(path)
    own, mark = _own_file(slug), _OWN.partition(".")[0].encode()
    if slug == app.name and folder.exists(own) and mark in folder.read(own):
        return as_yaml({"app": {"name": app.name}}).encode()
    return None


def copy_of(app: ReadyApp, slug: str, choices: AppChoices, earlier: bytes | None) -> Copy:
    """`earlier` is the copy that is there, whose choices still hold."""
    base_url = checked_keys(slug, {"base_url": choices.base_url}).get("base_url")
    was = {} if earlier is None else record_in(earlier, f"tools/{slug}/{APP_FILE}")
    if earlier is not None and was.get("name") != app.name:
        raise taken(slug)
    own: Json = {} if was else {"secret": slug}
    oauth = bool(was.get("oauth") or app.needs_oauth) if choices.oauth is None else choices.oauth
    if oauth != bool(was.get("oauth")):
        own["oauth"] = f"{slug}-app" if oauth else None
    if choices.per_user or (was and choices.per_user is False):
        own["per_user"] = choices.per_user
    is_same_place = base_url in (None, was.get("base_url")) and oauth == bool(was.get("oauth"))
    variables = (was.get("variables", {}) if is_same_place else {}) | choices.variables
    chosen = replace(choices, base_url=base_url or was.get("base_url"), variables=variables, oauth=oauth)
    return Copy(app.tool_file(slug, chosen), own, bool(was))


def refuse_taken(app: ReadyApp, slug: str, catalog: Catalog) -> None:
    """For an app that is new here."""
    slugs = set(app.renamed(" ".join([*app.info.tools, *app.info.triggers]), slug).lower().split())
    if slug in catalog.toolkits:
        raise taken(slug)
    for toolkit in catalog.toolkits_of(None):
        for name in (*(tool.slug for tool in toolkit.tools), *(each.slug for each in toolkit.triggers)):
            if name.lower() in slugs:
                raise ConflictError(f"The toolkit {toolkit.slug} has a {name} already. {taken(slug)}")


def _checksum(text: str) -> str:
    return content_hash("\n".join(text.strip().splitlines()).encode())[:16]


def _is_edited(content: bytes) -> bool:
    stated = re.search(r"Checksum: (\w+)\s*\n(.*)", decode_text(content, APP_FILE), re.DOTALL)
    return not stated or stated[1] != _checksum(stated[2])


def files_for(
    app: ReadyApp, slug: str, copy: Copy, folder: Folder | None
) -> tuple[dict[str, bytes], list[Problem]]:
    """What to write, by path, and any warning."""
    home, warnings = f"tools/{slug}", []
    copied, own = f"{home}/{APP_FILE}", _own_file(slug)
    head = _HEAD.format(own=own.rpartition("/")[2], checksum=_checksum(copy.text))
    files = {copied: (head + copy.text).encode()} | {
        f"{home}/{name}": text for name, text in app.helpers.items()
    }
    if folder and not copy.is_again and any(path.lower().startswith(f"{home}/") for path in folder.paths):
        raise taken(slug)
    for path in [path for path in files if folder and folder.exists(path)]:
        assert folder
        old = folder.read(path)
        if _is_edited(old) if path == copied else old != files[path]:
            files[kept := f"{home}/_before-{content_hash(old)[:8]}-{path.rpartition('/')[2]}.txt"] = old
            message = f"had been changed, so it is kept as {kept}. Move what you still want into {own}."
            warnings.append(Problem(message, path))
    if not (folder and folder.exists(own)):
        keys = {name: value for name, value in ({"secret": slug} | copy.own_keys).items() if value}
        tool = app.renamed(app.info.tools[-1], slug)
        files[own] = _OWN.format(keys=as_yaml({"toolkits": {slug: keys}}), tool=tool).encode()
    elif copy.own_keys:
        try:
            files[own] = with_keys(folder.read(own), own, ("toolkits", slug), copy.own_keys)
        except (StopIteration, IndexError, AttributeError):
            raise ConflictError(
                f"{own} no longer has the toolkit {slug}. Give it `secret: {slug}` there."
            ) from None
    return files, warnings


def _as_document(slug: str, text: bytes) -> Json:
    return tool_file(
        slug, {part: each for part, each in parse_document(text, ORIGINAL).items() if part != "app"}
    )


def document_for(slug: str, copy: Copy, earlier: bytes | None, edited: Json | None) -> Json:
    """The app as it is today, with all that was edited in the portal since it was `earlier`."""
    document = _as_document(slug, copy.text.encode())
    if earlier and edited:
        old = _as_document(slug, earlier)
        edits = difference(old, edited)
        for part in ("tools", "triggers"):  # one that the app has dropped stays only if it was edited
            gone = old.get(part, {}).keys() - document.get(part, {}).keys()
            for name in gone & edited.get(part, {}).keys() & (edits.get(part) or {}).keys():
                edits[part][name] = edited[part][name]
        document = merged(document, applicable(document, edits))
    keys = document["toolkits"][slug] | copy.own_keys
    return document | {"toolkits": {slug: {name: value for name, value in keys.items() if value is not None}}}
