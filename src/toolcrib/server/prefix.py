"""Serving under a path, such as /tools/. Inside the server, no path has that prefix."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Users' text is escaped in a page, so an attribute that opens with a bare quote is one of our own.
_LINK = re.compile(r"""(\s(?:href|src|action|formaction|data-(?:link|picker|preview))=")(?=/(?!/))""")
_WELL_KNOWN = re.compile(r"/\.well-known/[\w-]+")


def with_prefixed_links(html: str, prefix: str) -> str:
    return _LINK.sub(lambda found: found[1] + prefix, html) if prefix else html


class UnderPrefix:
    """A proxy may pass the prefix on or take it off. One that is also a path of ours, it must take off."""

    def __init__(self, inner: ASGIApp, prefix: str, own_parts: Collection[str]) -> None:
        self._inner, self._prefix = inner, prefix
        self._may_arrive = prefix.split("/")[1] not in own_parts

    def _without(self, path: str, prefix: str) -> str:
        # OAuth's metadata for https://host/tools lies at https://host/.well-known/NAME/tools.
        head = found[0] if (found := _WELL_KNOWN.match(path)) else ""
        if (head or self._may_arrive) and f"{path[len(head) :]}/".startswith(f"{prefix}/"):
            return (head + path[len(head) + len(prefix) :]) or "/"
        return path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._inner(scope, receive, send)
            return
        scope["path"] = self._without(scope["path"], unquote(self._prefix))
        scope["raw_path"] = self._without(scope["raw_path"].decode("latin-1"), self._prefix).encode("latin-1")

        async def prefixing(message: Message) -> None:
            if 300 <= message.get("status", 0) < 400:
                message["headers"] = [
                    (
                        name,
                        self._prefix.encode() + value if name == b"location" and value[:1] == b"/" else value,
                    )
                    for name, value in message["headers"]
                ]
            await send(message)

        await self._inner(scope, receive, prefixing)
