"""A tool's recorded replies and result, as a file that is fit for git."""

from pathlib import Path

import msgspec
from msgspec import Struct

from toolcrib.core.call import Result
from toolcrib.core.documents import parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.http import Reply
from toolcrib.core.replay import Replay
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.folder import write_whole

RECORDINGS = "recordings"
_LEFT_OUT = frozenset({"set-cookie", "set-cookie2", "authorization", "date", "server", "content-length"})


class _Exchange(Struct, omit_defaults=True):
    request: str
    status: int
    headers: dict[str, str] = {}
    body: str = ""
    body_base64: bytes | None = None  # where the body is not UTF-8
    is_partial: bool = False

    def reply(self, origin: str) -> Reply:
        body, url = self.body_base64 or self.body.encode(), origin + self.request.split()[1]
        return Reply(self.status, self.headers, body, url, self.is_partial)


class Recording(Struct, omit_defaults=True):
    format: int
    exchanges: list[_Exchange]
    data: Json
    base_path: str | None = None  # of the toolkit's base URL, where an environment had moved that

    def replay(self, toolkit: Toolkit) -> Replay:
        """Links in a reply are read against the address that it came from."""
        origin = next(iter(toolkit.origins), "")
        then = toolkit.plain_base_path if self.base_path is None else self.base_path
        exchanges = [(exchange.request, exchange.reply(origin)) for exchange in self.exchanges]
        return Replay(exchanges, (then, toolkit.base_path))


def recording_path(tool: Tool) -> str:
    return f"{RECORDINGS}/{f'{tool.only_for}/' if tool.only_for else ''}{tool.slug}.json"


def read_recording(root: Path, tool: Tool) -> Recording | None:
    path = recording_path(tool)
    if not (root / path).exists():
        return None
    try:
        return msgspec.convert(parse_document((root / path).read_bytes(), path), Recording)
    except msgspec.ValidationError as error:
        raise DefinitionError(Problem(f"{error}. Record it again with --record.", path)) from None


def _exchange(request: str, reply: Reply) -> _Exchange:
    headers = {name: value for name, value in reply.headers.items() if name not in _LEFT_OUT}
    try:
        return _Exchange(request, reply.status, headers, reply.body.decode(), is_partial=reply.is_partial)
    except UnicodeDecodeError:
        return _Exchange(request, reply.status, headers, body_base64=reply.body, is_partial=reply.is_partial)


def write_recording(
    root: Path, tool: Tool, exchanges: list[tuple[str, Reply]], result: Result, base_path: str | None
) -> None:
    recording = Recording(1, [_exchange(*exchange) for exchange in exchanges], result.data, base_path)
    write_whole(
        root / recording_path(tool), msgspec.json.format(msgspec.json.encode(recording), indent=2) + b"\n"
    )
