"""What a tool's Python code is handed as `ctx`.

`api`, `http` and `call` wait for their answer in a plain function, and are awaited in an async one.
"""

import builtins
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partialmethod
from typing import Any, Protocol
from urllib.parse import urlencode

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.tool import Json


@dataclass(frozen=True)
class Response:
    status_code: int
    headers: Mapping[str, str]  # names in any letter case
    content: bytes
    text: str
    value: Any  # parsed JSON, text, a file object, or None for an empty reply

    @property
    def ok(self) -> bool:
        return 200 <= self.status_code < 300

    def json(self) -> Any:
        return parse_json(self.text)

    def raise_for_status(self) -> "Response":
        if not self.ok:
            data = {"status_code": self.status_code, "body": self.value}
            raise CallError(f"The API answered {self.status_code}.", "upstream_error", data)
        return self


def _query_value(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_query_value(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else value


def with_query(url: str, values: Mapping[str, Any] | None) -> str:
    pairs = {name: _query_value(value) for name, value in (values or {}).items() if value is not None}
    query = urlencode(pairs, doseq=True)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


class Requests:
    """`ctx.api` and `ctx.http`."""

    def __init__(self, send: Callable[[Request], Any]) -> None:
        self._send = send

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
        content: str | bytes | None = None,
    ) -> Any:
        """Gives a `Response`, whatever its status."""
        labels = dict(headers or {})
        body = content.encode() if isinstance(content, str) else content
        if json is not None:
            body = msgspec.json.encode(json)
            if "content-type" not in map(str.lower, labels):
                labels["Content-Type"] = "application/json"
        return self._send(Request(method.upper(), with_query(url.partition("#")[0], params), labels, body))

    get = partialmethod(request, "GET")
    head = partialmethod(request, "HEAD")
    post = partialmethod(request, "POST")
    put = partialmethod(request, "PUT")
    patch = partialmethod(request, "PATCH")
    delete = partialmethod(request, "DELETE")


class Files(Protocol):
    """`ctx.files`. Paths are relative to the workspace, and held to `allowed_paths`."""

    def read_bytes(self, path: str) -> bytes: ...
    def read(self, path: str) -> str: ...
    def write(self, path: str, content: str | bytes, *, append: bool = False) -> int: ...
    def list(self, path: str = "") -> builtins.list[Json]: ...


class Passages(Protocol):
    """`ctx.knowledge`: the best passages of one knowledge base, or of all."""

    def __call__(self, query: str, base: str | None = None, limit: int = 5) -> list[Json]: ...


@dataclass(frozen=True, repr=False)
class Context:
    user_id: str | None
    agent: str | None
    options: Json
    secrets: Mapping[str, Any]  # only those that the tool declares
    deadline: float  # on the clock of time.monotonic()
    api: Requests  # to the tool's own toolkit, with the caller's credential
    http: Requests  # with no credential, held to `allowed_domains`
    files: Files
    knowledge: Passages
    progress: Callable[..., None]  # (text, done=None, total=None)
    call: Callable[..., Any]  # (slug, arguments), giving a Result
    via: str = "library"  # the front door
    log_id: str = ""
    dry_run: bool = False
