"""What a media type says about its content."""

import re
from functools import lru_cache

from toolcrib.core.endpoint import BodyKind

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
OCTETS = "application/octet-stream"

TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
MEDIA_TYPE = re.compile(rf"{TOKEN.pattern}/{TOKEN.pattern}( *;[ -~]*)?")
_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines")
_TEXT = ("yaml", "yml", "graphql", "sql", "javascript", "csv", "toml", "jwt", "sparql-query", "x-sh")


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
def charset_of(media_type: str) -> str | None:
    found = re.search(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", media_type, re.IGNORECASE)
    return found[1] if found else None
