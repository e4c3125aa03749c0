"""`export`: the portal's toolkits and agents as files of a workspace."""

from collections.abc import Collection, Mapping
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog, ReadBlob
from toolcrib.core.drafts import Document
from toolcrib.core.errors import ConflictError, NotFoundError, did_you_mean
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.wildcards import is_wildcard
from toolcrib.publishing.portal_compiler import agent_path, toolkit_path
from toolcrib.publishing.published import Published
from toolcrib.store.documents import Documents
from toolcrib.workspace.folder import LOCK_FILE, Folder
from toolcrib.workspace.lock import Locked, LockFile, encode_lock, read_lock, write_lock
from toolcrib.workspace.writing import as_yaml


class Exported(Struct, frozen=True):
    toolkits: list[str]
    agents: list[str]
    files: list[str]
    warnings: list[str]


def _document_files(document: Document, catalog: Catalog, read_blob: ReadBlob) -> dict[str, bytes]:
    slug, draft, toolkit = document.slug, document.draft, catalog.toolkits.get(document.id)
    # In a file, an edit would bring back an operation that is left out.
    off = toolkit.disabled if toolkit and toolkit.in_portal else ()
    tools = {
        name: keys | {"enabled": False} if name.lower() in off and keys.get("extends") else keys
        for name, keys in draft.file.get("tools", {}).items()
    }
    text = as_yaml(
        {section: entries for section, entries in (draft.file | {"tools": tools}).items() if entries}
    )
    beside = {toolkit_path(slug, name): read_blob(digest) for name, digest in draft.attachments.items()}
    return {toolkit_path(slug): text.encode()} | beside


def _locked(document: Document) -> Locked:
    """The lock file keeps each operation's slug and the toolkit's origins, as the portal did."""
    return Locked(slugs=document.draft.slugs, origins=document.draft.origins)


def toolkit_files(toolkit: Toolkit, document: Document | None, catalog: Catalog) -> dict[str, bytes]:
    """All that a workspace needs for one toolkit, wherever it was written. No secret's value is among it."""
    read = catalog.read_blob
    if document:
        lock = LockFile(1, toolkits={toolkit.slug: _locked(document)})
        return _document_files(document, catalog, read) | {LOCK_FILE: encode_lock(lock)}
    if toolkit.authored is None:
        raise NotFoundError(
            f"The store has no files for {toolkit.slug}. "
            "If workspace files declare it, run `toolcrib sync` again."
        )
    declaring = msgspec.msgpack.decode(read(toolkit.authored), type=dict[str, bytes])
    return declaring | {path: read(digest) for path, digest in toolkit.files.items()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for path in sorted(files):
            archive.writestr(path, files[path])
    return buffer.getvalue()


def _agent_file(document: Document, catalog: Catalog) -> bytes:
    """With the tools that it has today: a file that names a missing one would stop `sync`."""
    file = dict(document.draft.file)
    if (agent := catalog.agents.get(document.id)) and isinstance(file.get("tools"), list):
        has = {slug for slug, tool in catalog.available_to(agent).items() if agent.lists(tool)}
        file["tools"] = [entry for entry in file["tools"] if is_wildcard(entry) or entry.lower() in has]
    return as_yaml(file).encode()


def _warnings(document: Document, catalog: Catalog) -> list[str]:
    toolkit, draft = catalog.toolkits.get(document.id), document.draft
    found = (
        [f"{document.slug} was personal. As a file, it belongs to the organization."]
        if document.owner
        else []
    )
    if draft.personal_secret:
        found.append(
            f"{document.slug} uses a personal secret. Set a secret with the same name for the organization."
        )
    if (
        toolkit
        and toolkit.base_url
        and not any(toolkit.base_url.startswith(o) for o in draft.private_origins)
    ):
        found.append(
            f"Check {toolkit.base_url} in {document.slug}: a URL in a workspace file is allowed even if it "
            "is a private address."
        )
    return found


def export(
    published: Published,
    root: Path,
    names: Collection[str] = (),
    *,
    owner: str | None = None,
    force: bool = False,
) -> Exported:
    """All or nothing. Without `names`, it takes whatever files have not taken over yet."""
    documents, catalog = (
        Documents(published.store.database),
        published.catalog(to_run=False),
    )
    everything = [
        each for each in (*documents.all("toolkit"), *documents.all("agent")) if each.owner == owner
    ]
    known = {each.slug.lower() for each in everything}
    for name in (name for name in names if name.lower() not in known):
        raise NotFoundError(f"The portal has no toolkit or agent {name!r}.{did_you_mean(name, known)}")

    def is_wanted(document: Document) -> bool:
        live = (catalog.toolkits if document.kind == "toolkit" else catalog.agents).get(document.id)
        return document.slug.lower() in map(str.lower, names) if names else live is None or live.in_portal

    toolkits, agents = (
        [d for d in everything if d.kind == kind and is_wanted(d)] for kind in ("toolkit", "agent")
    )
    files = {agent_path(agent.slug): _agent_file(agent, catalog) for agent in agents}
    for toolkit in toolkits:
        files |= _document_files(toolkit, catalog, published.read_blob)
    folder = Folder(root)
    for path, content in files.items():
        if not force and folder.locate(path).exists() and folder.read(path) != content:
            raise ConflictError(
                f"{path} already exists with different content. Move it, or replace it with --force."
            )
    lock = read_lock(folder)
    for path, content in files.items():
        folder.write(path, content)
    if locked := {each.slug: _locked(each) for each in toolkits}:
        write_lock(folder, replace(lock, toolkits=lock.toolkits | locked))
    warnings = [warning for toolkit in toolkits for warning in _warnings(toolkit, catalog)]
    return Exported([each.slug for each in toolkits], [each.slug for each in agents], sorted(files), warnings)
