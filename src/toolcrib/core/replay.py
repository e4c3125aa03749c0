"""Recorded replies, with which a tool is tested offline."""

import glob
import re
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import MASK


def request_line(request: Request) -> str:
    """What identifies a request on replay. It has no origin, so a replay outlives a change of host or port."""
    url = urlsplit(request.url)
    line = f"{request.method} {url.path}{'?' if url.query else ''}{url.query}"
    is_multipart = any(value.startswith("multipart/") for value in request.headers.values())
    # A multipart boundary is new each time.
    return f"{line} {request.body.decode(errors='replace')}" if request.body and not is_multipart else line


class MaskedSecret(str):
    """What code finds in `ctx.secrets` during a replay. It serves as a key, and as pairs of any names."""

    def __getitem__(self, key: Any) -> str:
        return MASK if isinstance(key, str) else super().__getitem__(key)

    def get(self, key: str, default: object = None) -> str:
        return MASK


def _is_recorded_as(line: str, recorded: str) -> bool:
    """A mask stands for whatever part of a secret was in the request then."""
    return fnmatchcase(line, "*".join(map(glob.escape, recorded.split(MASK))))


class Replay:
    def __init__(
        self, recorded: list[tuple[str, Reply]] | None = None, base_paths: tuple[str, str] = ("", "")
    ) -> None:
        """`base_paths` are those of the toolkit's base URL then and now, which differ between environments."""
        self.replaying = recorded is not None
        self.exchanges = list(recorded or ())
        self.refusal: str | None = None  # why what it holds may not be saved
        self._then, self._now = base_paths

    def play(self, request: Request) -> Reply:
        line = request_line(request)
        spellings = [
            line,
            re.sub(f"^(\\S+ ){re.escape(self._now)}(?=[/? ]|$)", lambda found: found[1] + self._then, line),
        ]
        for is_same in (str.__eq__, _is_recorded_as):
            for index, (recorded, reply) in enumerate(self.exchanges):
                if any(is_same(spelling, recorded) for spelling in spellings):
                    del self.exchanges[index]
                    return reply
        raise CallError(f"No reply is recorded for {line}. Record again with `toolcrib test-tool --record`.")
