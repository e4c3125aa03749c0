"""An API description, with the files that it refers to."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any
from urllib.parse import unquote

import msgspec

from toolcrib.core.documents import parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.spellings import Spellings
from toolcrib.core.tool import Json
from toolcrib.openapi.bare_values import UNQUOTED_REF, empty_refs, restore_text, shapes_of
from toolcrib.openapi.bundle import ENTRY, FOLDER, UNRESOLVED, Bundle, follow_pointer
from toolcrib.openapi.loose import Fixes, UnreadableError, brief, mapping, text

_OUTWARD_REF = re.compile(rb"""\$ref(?!["']?\s*:\s*["']#/)""")
_SWAGGER_FLOWS = {"application": "clientCredentials", "accessCode": "authorizationCode"}


class Description:
    """Every `$ref` in it is already written as in the exported copy, so none needs a base to resolve."""

    def __init__(self, document: Json, file: str = "", others: Json | None = None) -> None:
        self.document = document
        self.file = file
        self.others = others or {}
        self.warnings: list[Problem] = []
        self.memo: dict[str, Any] = {}  # what other modules derive from it once
        self._targets: dict[str, Any] = {}
        version = text(document.get("openapi"))
        self.is_swagger = not version.startswith("3") and (
            "swagger" in document or "definitions" in document or version.startswith("2")
        )
        self.ignores_ref_siblings = self.is_swagger or version in ("3", "3.0") or version.startswith("3.0.")

    @property
    def title(self) -> str:
        return text(mapping(self.document.get("info")).get("title"))

    @property
    def summary(self) -> str:
        """One short paragraph on what the API is."""
        info = mapping(self.document.get("info"))
        paragraphs = (text(info.get("summary")) or text(info.get("description"))).split("\n\n")
        lines = ([line for line in part.splitlines() if not line.startswith("#")] for part in paragraphs)
        return brief(" ".join(" ".join(next(filter(None, lines), [])).split()), 500)

    @cached_property
    def security_schemes(self) -> dict[str, Json]:
        declared = mapping(mapping(self.document.get("components")).get("securitySchemes"))
        found = {**mapping(self.document.get("securityDefinitions")), **declared}
        return {name: _modern(scheme) for name, node in found.items() if (scheme := self.lenient(node))}

    def target(self, ref: str) -> Any:
        """What a `$ref` points at, or None."""
        if ref not in self._targets:
            file, _, pointer = ref.partition("#")
            name = posixpath.basename(file)
            document = self.document if name in ("", ENTRY) else self.others.get(name)
            self._targets[ref] = follow_pointer(document, pointer)
        return self._targets[ref]

    def resolve(self, node: Any) -> Json:
        """A parameter, body, reply or path item, after its `$ref`s. Keys beside a `$ref` win."""
        for _ in range(50):
            if not isinstance(node, dict) or not isinstance(ref := node.get("$ref"), str):
                return mapping(node)
            target = self.target(ref)
            if not isinstance(target, dict):
                raise UnreadableError(f"the $ref {as_written(ref)} cannot be resolved")
            node = target if len(node) == 1 else target | {k: v for k, v in node.items() if k != "$ref"}
        raise UnreadableError("its $refs form a cycle")

    def lenient(self, node: Any) -> Json:
        try:
            return self.resolve(node)
        except UnreadableError:
            return {}

    def export(self) -> dict[str, bytes]:
        """The copy that a workspace keeps, by path relative to the toolkit's folder."""
        files = {ENTRY: self.document} | {
            f"{FOLDER}/{name}": self.others[name] for name in sorted(self.others)
        }
        return {path: _indented(document) for path, document in files.items()}


def load_description(location: str, read: Callable[[str], bytes], *, root: str | None = None) -> Description:
    """Reads the description at a URL or POSIX path. `read` does all I/O."""
    try:
        data = read(location)
    except OSError as error:
        raise DefinitionError(Problem(f"cannot be read: {error.strerror or error}", location)) from None
    spellings = Spellings()
    document = parse_document(data, location, spellings=spellings)
    _require_description(document, location)
    fixes, refers_out = Fixes(), _refers_out(data)
    others = (
        Bundle(location, document, len(data), read, root, fixes, spellings).gather() if refers_out else {}
    )
    description = Description(document, location, others)
    for name, part in {"": document, **others}.items():
        restore_text(part, spellings, partial(shapes_of, target=description.target))
        for path in empty_refs(part) if refers_out else ():
            fixes.place = f"{name} {'.'.join(map(str, path))}"
            fixes.note(UNQUOTED_REF)
    if "openapi" not in document and "swagger" not in document:
        fixes.place = ""
        fixes.note("There is no `openapi` or `swagger` key, so the version was taken from the content")
    description.warnings = fixes.problems(location)
    return description


def as_written(ref: str) -> str:
    return brief(unquote(ref.removeprefix(UNRESOLVED)))


def _indented(document: Any) -> bytes:
    compact = msgspec.json.encode(document)
    return msgspec.json.format(compact, indent=2) + b"\n"


def _refers_out(data: bytes) -> bool:
    """False where every `$ref` plainly stays in the file, which saves a walk through a large one."""
    return b"\0" in data[:4] or b"\\u0024" in data or bool(_OUTWARD_REF.search(data))


def _require_description(document: Any, file: str) -> None:
    keys = mapping(document)
    version = text(keys.get("openapi") or keys.get("swagger"))
    if document is None:
        cause = "the file is empty"
    elif "swaggerVersion" in keys or version.startswith("1"):
        cause = "this is Swagger 1. Convert it to Swagger 2.0 or OpenAPI 3"
    elif version[:1].isdigit() and version[0] not in "23":
        cause = f"version {brief(version, 20)} is unknown. Swagger 2.0 and OpenAPI 3.0 to 3.2 can be read"
    elif not isinstance(keys.get("paths") or {}, dict):
        cause = "`paths` must be a mapping from each path to its operations"
    elif version[:1].isdigit() or any(path.startswith("/") for path in mapping(keys.get("paths"))):
        return
    elif "asyncapi" in keys:
        cause = "this is AsyncAPI, which describes messages and not HTTP operations"
    elif "item" in keys and "info" in keys:
        cause = "this is a Postman collection. Convert it to OpenAPI"
    else:
        cause = "it has no `openapi` or `swagger` version and no `paths`"
    raise DefinitionError(Problem(f"not an API spec that can be imported: {cause}.", file, 1))


def _modern(scheme: Json) -> Json:
    if scheme.get("type") == "basic":
        return {**scheme, "type": "http", "scheme": "basic"}
    if flow := text(scheme.get("flow")):
        urls: Json = {key: scheme[key] for key in ("authorizationUrl", "tokenUrl") if key in scheme}
        kept: Json = {key: scheme[key] for key in ("type", "description") if key in scheme}
        flows = {_SWAGGER_FLOWS.get(flow, flow): {**urls, "scopes": mapping(scheme.get("scopes"))}}
        return {**kept, "flows": flows}
    return scheme
