"""What a media type says about its content."""

import re
from functools import lru_cache
from typing import Literal

from toolcrib.core.endpoint import BodyKind
from toolcrib.core.http import FIELD_NAME

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
ZIP = "application/zip"
OCTETS = "application/octet-stream"
EVENTS = "text/event-stream"

MEDIA_TYPE = re.compile(rf"{FIELD_NAME.pattern}/{FIELD_NAME.pattern}( *;[ -~]*)?")
_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines")
_TEXT = ("yaml", "yml", "graphql", "sql", "javascript", "csv", "toml", "jwt", "sparql-query", "x-sh")
_TEXT_REPLY = re.compile(
    r"[/.+-](diff|patch|sha|html|text|txt|plain|markdown|ecmascript|json5|n-triples|n-quads|trig|turtle|tex|latex"
    r"|subrip|mpegurl|pem-file|pem-certificate-chain|xml-dtd|shellscript|edn|hcl|ics|tsv)$"
)
# GitHub's `raw` types stand for a file of any kind.
_SAYS_NOTHING = re.compile(r"\*/\*|[^/]*|application/vnd\.github[\w.]*\.raw")


def essence(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


@lru_cache(maxsize=256)
def kind_of(media_type: str) -> BodyKind:
    name = essence(media_type)
    if name.endswith(("/json", "+json", "/x-json")) or "-json-" in name:
        return "json"
    if name == FORM:
        return "form"
    if name.startswith("multipart/"):
        return "multipart"
    if name.endswith(_LINES):
        return "lines"
    if name.endswith(("/xml", "+xml")):
        return "xml"
    return "text" if name.startswith("text/") or name.endswith(_TEXT) else "binary"


@lru_cache(maxsize=256)
def reply_kind(media_type: str) -> Literal["json", "lines", "events", "text", "file", "unlabelled"]:
    """How a reply is read. Parameters such as `charset` have no say: servers add them to anything."""
    name = essence(media_type).partition(",")[0]  # a repeated header is joined with commas
    if not name or _SAYS_NOTHING.fullmatch(name):
        return "unlabelled"
    if name == EVENTS:
        return "events"
    if name.endswith(("json-seq", "/stream+json", "/x-json-stream")):
        return "lines"
    kind = kind_of(name)
    if kind == "json" or kind == "lines":
        return kind
    return "text" if kind in ("text", "xml", "form") or _TEXT_REPLY.search(name) else "file"


@lru_cache(maxsize=256)
def charset_of(media_type: str) -> str | None:
    found = re.search(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", media_type, re.IGNORECASE)
    return found[1] if found else None
