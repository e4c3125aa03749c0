"""`import --graphql` and `import --sql`: a toolkit of any source that takes part, in memory or in a workspace."""

import asyncio
import posixpath
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.errors import CallError, DefinitionError, Problem, UsageError
from toolcrib.core.patches import merged
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.net.fetch import fetch_description
from toolcrib.publishing.importing import ImportReport, checked_keys, write_declaration
from toolcrib.sources.base import Examined, Source, Subject
from toolcrib.workspace.declarations import Declared
from toolcrib.workspace.environments import with_variables
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import Folder, content_hash
from toolcrib.workspace.servers import is_absolute
from toolcrib.workspace.toolkits import configured


def source_keys(source: type[Source], subject: Subject, name: str, given: Json, earlier: Json) -> Json:
    """The keys that the import sets. `earlier` are those of a toolkit that is imported again."""
    key = source.toolkit_key or ""
    given = {each: value for each, value in given.items() if value}
    keys = merged(subject.keys, given) | ({key: source.kept_file} if source.kept_file and not earlier else {})
    if source.has_settings:  # what its owner has since narrowed or switched off stays so
        keys[key] = merged(earlier.get(key, {}), keys[key]) | {
            each: value for each, value in earlier.get(key, {}).items() if value is False
        }
    if subject.login and not (keys | earlier).get("per_user"):
        keys["secret"] = keys.get("secret") or earlier.get("secret") or name.lower()
    if source.kept_file and not (keys.get("base_url") or earlier.get("base_url")):
        raise UsageError("A schema file does not give the API's address. Give the endpoint as the base URL.")
    return checked_keys(name, keys)


async def read_file(source: type[Source], file: str, http: HttpClient) -> bytes:
    """A path or a URL, as the content of the source's kept file. It closes the client."""
    if is_absolute(file):
        try:
            content, file = await fetch_description(http, file, origin_typed=file), file.partition("?")[0]
        finally:
            await http.close()
    else:
        reader = FileReader((), lambda path: Path(path).expanduser().read_bytes())
        content = await asyncio.to_thread(reader.read, file)
    return await asyncio.to_thread(source.kept_form, content, file.rpartition("@")[2])


def import_source(
    source: type[Source],
    slug: str,
    keys: Json,
    folder: Folder | None,
    declared: Declared | None,
    examine: Callable[[Toolkit], Examined],
) -> ImportReport:
    """It blocks. With a `folder` the toolkit is written there, but only once all has been read."""
    key, used = source.toolkit_key or "", with_variables(merged(declared.keys, keys) if declared else keys)
    try:
        examined = examine(configured(Toolkit(slug=slug), used))
    except CallError as error:
        raise DefinitionError(f"{slug} was not imported. {error}") from error
    path = "" if source.has_settings else used[key] if declared else f"tools/{slug}/{source.kept_file}"
    content = examined.content or b""
    if declared and path and posixpath.basename(path) != source.kept_file:
        advice = f"Choose another --name, or give it `{key}: {source.kept_file}`."
        raise declared.location.error(f"the toolkit {slug} was not created by `import`. {advice}")
    described = source.describe(slug, used[key], path, lambda _: content, {})
    warnings = list(map(Problem, examined.warnings))
    if folder:
        if path:
            folder.write(path, content)
        warnings += write_declaration(folder, slug, keys, declared, source.kept_file)
    toolkit = replace(
        configured(described.toolkit, used), files={path: content_hash(content)} if path else {}
    )
    blobs = dict.fromkeys(toolkit.files.values(), content)
    return ImportReport(toolkit, described.mended, described.skipped, warnings, blobs=blobs)
