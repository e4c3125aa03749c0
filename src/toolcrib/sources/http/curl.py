"""A pasted `curl` command as the keys of a hand-written tool."""

import re
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from toolcrib.core.addresses import address_kind
from toolcrib.core.errors import DefinitionError
from toolcrib.core.tool import Json
from toolcrib.sources.http.curl_body import DATA_OPTIONS, body_of, data_of, fields_of, schema_of, urlencoded
from toolcrib.sources.http.curl_headers import VARIABLE, basic_credential, read_headers
from toolcrib.sources.http.curl_names import is_credential
from toolcrib.sources.http.curl_options import ONE_AT_A_TIME, Options, listed, read_options

_PLACEHOLDER = re.compile(
    r"\$?\{\{?\s*+([\w.-]++)\s*+\}?\}|(?<=/):([A-Za-z_]\w*+)|\$(?:env:)?([A-Z][A-Z0-9_]*+(?![a-z]))"
    r"|(?<=/)\$(?:env:)?(?!(?:metadata|batch|count|value|ref)\b)([A-Za-z_]\w*+)"  # not OData's own segments
    r"|<([\w -]++)>|%([A-Z_]{3,}+)%(?![0-9A-F]{2})"
)
_SEVERAL = re.compile(r"\{[^{},]*+,[^{}]*+\}|\[\w++-\w++(?::\d++)?\]")
_LOCAL_NAME = re.compile(r"[^.]*|.*\.(localhost|local|internal|lan)")
_MOST_NOTES = 30


def parse_curl(text: str) -> Json:
    """Returns `api`, `parameters` and, with a body, `request_body`; and apart from those:

    - `headers`: constant headers, for the toolkit;
    - `credentials`: each `{type: bearer, token}`, `{type: basic, username, password}` or
      `{type: api-key, in, name, value, prefix}`. None of their values is in any other key;
    - `notes`, if there are any: what was left out, or is sent otherwise than curl would send it.
    """
    notes: list[str] = []
    options = read_options(text, notes)
    url, headers = _url(options, notes), read_headers(options, notes)
    body = body_of(options, headers.media_type, notes)
    if headers.media_type and not body:
        notes.append("The request has no body, so its Content-Type was left out.")

    login, _, host = url.netloc.rpartition("@")
    credentials: list[Json] = [{"type": "bearer", "token": token} for token in options.all("oauth2-bearer")]
    credentials += [basic_credential(pair) for pair in [*options.all("user"), unquote(login)] if pair]
    credentials += headers.credentials
    values, flags = _query(options, url, notes)
    for name in [name for name, value in values.items() if is_credential(name, str(value))]:
        credentials.append(
            {"type": "api-key", "in": "query", "name": name, "value": str(values.pop(name)), "prefix": ""}
        )
    fields = [name for media in (body or {}).values() for name in media["schema"].get("properties", ())]
    if secret_fields := [name for name in fields if name != "key" and is_credential(name, "")]:
        notes.append(
            f"These fields look like credentials, and a model would see them: {listed(secret_fields)}."
        )

    path = _path(options, url)
    rows = [
        {"name": name, "in": "path", "type": "string", "required": True}
        for name in dict.fromkeys(re.findall(r"\{([^{}]++)\}", path))
    ]
    rows += [{"name": name, "in": "query", **schema_of(value)} for name, value in values.items()]
    origin = f"{url.scheme}://{host}" if host else ""
    tool: Json = {
        "api": f"{_method(options)} {origin}{path}{'?' * bool(flags)}{flags}",
        "parameters": rows + headers.rows,
    }
    if body:
        tool["request_body"] = {"required": True, "content": body}
    tool |= {"headers": headers.constants, "credentials": credentials}
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more such notes."]
    return tool | ({"notes": notes} if notes else {})


def _method(options: Options) -> str:
    if method := options.last("request"):
        return method.upper()
    if options.all("head"):
        return "HEAD"
    if options.all("upload-file"):
        return "PUT"
    has_data = options.all(*DATA_OPTIONS) and not options.all("get")
    return "POST" if has_data or options.all("form", "form-string") else "GET"


def _url(options: Options, notes: list[str]) -> SplitResult:
    address = options.last("url").strip()
    address = address[1:-1] if re.fullmatch("<https?://.*>", address) else address
    start, slash, path = address.partition("/")
    has_scheme = bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*+://", address))
    if not has_scheme and slash and (not start or VARIABLE.match(start)):
        notes.append("The command does not say where the server is, so the tool uses the toolkit's base URL.")
        return urlsplit(f"/{path.lstrip('/')}")
    try:
        url = urlsplit(address if has_scheme else f"//{address}")
        if not has_scheme:
            url = url._replace(scheme=options.last("proto-default") or _guessed_scheme(url, notes))
    except ValueError as error:
        raise DefinitionError(f"curl: the URL cannot be read: {error}") from None
    if url.scheme not in ("http", "https") or not url.netloc:
        raise DefinitionError("curl: the URL must start with http:// or https://.")
    if re.search("[$<{%]", url.netloc.rpartition("@")[2]):
        notes.append("The URL's host contains a variable. Replace it with the real host.")
    return url


def _guessed_scheme(url: SplitResult, notes: list[str]) -> str:
    host = url.hostname or ""
    if _LOCAL_NAME.fullmatch(host) or address_kind(host) == "private" or url.port not in (None, 443, 8443):
        notes.append("The URL has no scheme, so it starts with http://, as in curl.")
        return "http"
    notes.append(
        "The URL has no scheme. curl would use http://, but https:// was filled in to protect credentials."
    )
    return "https"


def _path(options: Options, url: SplitResult) -> str:
    path = url.path
    if _SEVERAL.search(path) and not options.all("globoff"):
        raise DefinitionError(
            f"curl: a list or a range in the URL stands for several requests. {ONE_AT_A_TIME}"
        )
    if "/." in path and not options.all("path-as-is"):
        path = urlsplit(urljoin("http://host/", path)).path
    path = _PLACEHOLDER.sub(lambda found: f"{{{found[found.lastindex or 0].replace(' ', '_')}}}", path)
    if options.all("upload-file") and options.last("upload-file") not in "-." and path[-1:] in ("", "/"):
        return f"{path or '/'}{{file_name}}"  # curl adds the file's name there
    return path


def _query(options: Options, url: SplitResult, notes: list[str]) -> tuple[Json, str]:
    """The parameters with their example values, and the names that stand alone, as in `?uploads`."""
    pieces = [url.query]
    pieces += [
        given[1:] if given.startswith("+") else urlencoded(given) for given in options.all("url-query")
    ]
    if options.all("get"):
        if (data := data_of(options)) is None:
            notes.append("The query comes from a file, so its parameters are not known. Add them by hand.")
        pieces.append(data or "")
    pairs = "&".join(pieces).split("&")
    flags = [pair for pair in pairs if re.fullmatch(r"[A-Za-z_.-]{1,40}", pair)]
    if any(pair and not pair.partition("=")[0] for pair in pairs) or (
        len(flags) < sum(1 for pair in pairs if pair and "=" not in pair)
    ):
        notes.append("A part of the query is not of the form name=value, and was left out.")
    return fields_of("&".join(pair for pair in pairs if "=" in pair)), "&".join(flags)
