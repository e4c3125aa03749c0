"""Recorded replies, with which a tool is tested offline."""

from urllib.parse import urlsplit

from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request


def request_line(request: Request) -> str:
    """What identifies a request on replay. It has no origin, so a replay outlives a change of host or port."""
    url = urlsplit(request.url)
    line = f"{request.method} {url.path}{'?' if url.query else ''}{url.query}"
    is_multipart = any(value.startswith("multipart/") for value in request.headers.values())
    # A multipart boundary is new each time.
    return f"{line} {request.body.decode(errors='replace')}" if request.body and not is_multipart else line


class Replay:
    def __init__(self, recorded: list[tuple[str, Reply]] | None = None) -> None:
        self.replaying = recorded is not None
        self.exchanges = list(recorded or ())

    def play(self, request: Request) -> Reply:
        line = request_line(request)
        for index, (recorded, reply) in enumerate(self.exchanges):
            if recorded == line:
                del self.exchanges[index]
                return reply
        raise CallError(f"No reply is recorded for {line}. Record again with `toolcrib test-tool --record`.")
