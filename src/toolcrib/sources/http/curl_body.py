"""The body of a pasted `curl` command as an OpenAPI media type: its types, and none of its values."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import DefinitionError
from toolcrib.core.media import FORM, JSON, MULTIPART, OCTETS, essence, kind_of
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import brief
from toolcrib.sources.http.curl_options import Options, listed

DATA_OPTIONS = ("data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json")

_FILE = {"type": "string", "format": "binary"}
_TEXT = {"type": "string"}
_FIELD = re.compile(r"""[^\n=,<{"']++=""")
_QUOTED = r'"(?>[^"\\]|\\.)*+"'
_PART_CONTENT = re.compile(rf"\s*+(?:{_QUOTED}(?=\s*+(?:[;,]|$))|[^;]*+)", re.DOTALL)
_PART_SETTING = re.compile(rf";\s*+(\w*+)=?\s*+({_QUOTED}|[^;]*+)", re.DOTALL)
_STRAIGHT = str.maketrans(dict.fromkeys("“”„‟", '"'))


class _Part(NamedTuple):
    name: str
    is_file: bool
    media_type: str = ""
    example: str = ""


def urlencoded(given: str) -> str:
    """What `--data-urlencode` and `--url-query` make of their value. A file's content is not known."""
    name, sign, content = given.partition("=" if "=" in given else "@")
    if not sign:
        return quote(given, safe="")
    return f"{name}={quote(content, safe='') if sign == '=' else ''}" if name else quote(content, safe="")


def data_of(options: Options) -> str | None:
    """The data options, joined. None where a file holds the data."""
    pieces: list[str] = []
    for name, value in options.pairs:
        if name not in DATA_OPTIONS:
            continue
        if value.startswith("@") and name != "data-raw":
            if value != "@-" or options.stdin is None:
                return None
            value = options.stdin.strip()
        joint = "&" if pieces and name != "json" else ""
        pieces.append(joint + (urlencoded(value) if name == "data-urlencode" else value))
    return "".join(pieces)


def fields_of(encoded: str) -> Json:
    """Repeated names as lists. Values stay text, since 007 or 1.10 only look like numbers."""
    found: dict[str, list[str]] = {}
    for name, value in parse_qsl(encoded, keep_blank_values=True):
        found.setdefault(name, []).append(value)
    return {
        name: items if len(items) > 1 or name.endswith("[]") else items[0]
        for name, items in found.items()
        if name
    }


def schema_of(example: Any, depth: int = 0) -> Json:
    """The types of an example, and none of its values, which may be private."""
    if example is None or depth > 20:
        return {}
    if isinstance(example, dict):
        properties = {name: schema_of(value, depth + 1) for name, value in example.items()}
        return {"type": "object", "properties": properties} if properties else {"type": "object"}
    if isinstance(example, list):
        shapes = [schema_of(item, depth + 1) for item in example]
        if len({shape.get("type") for shape in shapes}) != 1:
            return {"type": "array", "items": {}}
        members: Json = {}
        for name, member in (pair for shape in shapes for pair in shape.get("properties", {}).items()):
            members[name] = member if members.get(name, member) == member else {}
        is_alike = shapes[0]["type"] != "array" if shapes[0] else True
        items = shapes[0] if is_alike or shapes.count(shapes[0]) == len(shapes) else {}
        return {"type": "array", "items": items | ({"properties": members} if members else {})}
    # One whole number does not show that fractions are refused.
    return {
        "type": "string" if isinstance(example, str) else "boolean" if isinstance(example, bool) else "number"
    }


def body_of(options: Options, media_type: str, notes: list[str]) -> Json | None:
    """A request body's `content`. `media_type` is that of the command's own Content-Type header."""
    has_data = bool(options.all(*DATA_OPTIONS)) and not options.all("get")
    forms = [(name, value) for name, value in options.pairs if name in ("form", "form-string")]
    if has_data + bool(forms) + bool(options.all("upload-file")) > 1:
        raise DefinitionError("curl: a request has one body. Keep one of --data, --form and --upload-file.")
    if forms:
        if media_type and kind_of(media_type) != "multipart":
            notes.append(
                f"--form sends {MULTIPART}, so the Content-Type {brief(media_type, 60)} was left out."
            )
        parts = [_form_part(value, name == "form-string", notes) for name, value in forms]
        return _multipart(parts, essence(media_type) if kind_of(media_type) == "multipart" else MULTIPART)
    if not has_data and not options.all("upload-file"):
        return None
    media_type = media_type or JSON * bool(options.all("json"))
    data = data_of(options) if has_data else None
    if data is None:
        return _from_file(media_type or (FORM if has_data else OCTETS), notes)
    return _from_data(data, media_type, notes) if data else None


def _from_file(media_type: str, notes: list[str]) -> Json:
    notes.append(
        "The body comes from a file, so its fields are not known. The tool takes it as one argument."
    )
    return {media_type: {"schema": {"type": "object"} if kind_of(media_type) == "json" else _FILE}}


def _from_data(data: str, media_type: str, notes: list[str]) -> Json:
    if kind_of(media_type) == "multipart":
        return _multipart(_written_parts(data), essence(media_type))
    if not media_type and data.lstrip()[:1] in ("{", "["):
        notes.append(f"The body is JSON, so the tool labels it {JSON}. curl would label it as a form.")
        media_type = JSON
    if kind_of(media_type) == "json":
        return {media_type: {"schema": schema_of(_json_example(data, notes))}}
    media_type = media_type or FORM
    if essence(media_type) == FORM:
        if all(_FIELD.match(piece) for piece in data.split("&") if piece):
            return {media_type: {"schema": schema_of(fields_of(data))}}
        notes.append("The body is not made of name=value fields, so the tool takes it as one text.")
    return {media_type: {"schema": _TEXT}}


def _json_example(data: str, notes: list[str]) -> Any:
    try:
        return parse_json(data)
    except ValueError as error:
        fault = DefinitionError(
            f"curl: the body is not valid JSON: {error}. Check its quotes and its commas."
        )
    try:
        example = parse_json(data.translate(_STRAIGHT))
    except ValueError:
        raise fault from None
    notes.append("Typographic quotes were read as plain ones.")
    return example


def _form_part(given: str, is_literal: bool, notes: list[str]) -> _Part:
    name, equals, value = given.partition("=")
    if not (name and equals):
        raise DefinitionError("curl: --form takes name=content, and nested or nameless parts cannot be read.")
    if is_literal:
        return _Part(name, False)
    is_file = value.startswith("@")
    value = value[1:] if value.startswith(("@", "<")) else value
    content = (_PART_CONTENT.match(value) or [""])[0]
    media_type, is_in_type, unread = "", False, []
    for setting, text in _PART_SETTING.findall(value, len(content)):
        setting = setting.lower()
        if setting == "type":
            media_type = text.partition(",")[0].strip()
        elif setting == "filename":
            is_file = True
        elif is_in_type and setting not in ("headers", "encoder"):
            media_type += f"; {setting}={text.strip()}"
            continue
        elif setting in ("headers", "encoder"):
            unread.append(f";{setting}=")
        is_in_type = setting == "type"
    if is_file and "," in re.sub(_QUOTED, "", value):
        unread.append("the files after the first")
    if unread:
        notes.append(f"This was left out of the part {brief(name, 60)}: {listed(unread)}.")
    return _Part(name, is_file, media_type, content)


def _written_parts(data: str) -> list[_Part]:
    """A browser writes a multipart body out in full."""
    parts = []
    for piece in re.split(r"(?im)^content-disposition:", data)[1:]:
        head = re.split(r"\r?\n\r?\n", piece, maxsplit=1)[0]
        if name := re.search(r'; ?name="([^"]++)"', head):
            media_type = re.search(r"(?im)^content-type:(.*)", head)
            parts.append(_Part(name[1], "filename=" in head, media_type[1].strip() if media_type else ""))
    if not parts:
        raise DefinitionError(
            "curl: the body is labelled multipart, but has no named parts. Write them with -F."
        )
    return parts


def _multipart(parts: list[_Part], media_type: str) -> Json:
    properties: Json = {}
    for part in parts:
        schema = _FILE if part.is_file else _json_part(part) if kind_of(part.media_type) == "json" else _TEXT
        is_repeated = part.name in properties or part.name.endswith("[]")
        properties[part.name] = {"type": "array", "items": schema} if is_repeated else schema
    encoding = {part.name: {"contentType": part.media_type} for part in parts if part.media_type}
    media = {"schema": {"type": "object", "properties": properties}}
    return {media_type: media | ({"encoding": encoding} if encoding else {})}


def _json_part(part: _Part) -> Json:
    try:
        example = parse_json(part.example)
        return schema_of(parse_json(example) if isinstance(example, str) else example)
    except ValueError:
        return _TEXT
