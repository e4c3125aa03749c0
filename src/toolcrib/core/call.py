"""One execution, and its outcome."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from toolcrib.core.errors import Failure
from toolcrib.core.replay import Replay
from toolcrib.core.scope import Scope
from toolcrib.core.tool import Json

# The text, then how far the work is and its total where the tool knows them.
Progress = Callable[[str, float | None, float | None], None]


class Proxied(Struct, frozen=True, kw_only=True):
    """A raw request to a toolkit."""

    toolkit: str  # empty: that of the call's connected account
    endpoint: str  # a path under its base URL, or a full URL on one of its origins
    method: str = "GET"
    headers: Json | None = None
    query: Json | None = None
    body: Any = None


class Call(Struct, frozen=True, kw_only=True):
    slug: str
    arguments: Any = None  # as the caller gave them; the pipeline validates
    text: str | None = None  # plain words, from which a model writes the arguments
    proxy: Proxied | None = None  # in place of a tool
    user_id: str | None = None
    agent: str | None = None
    scope: Scope | None = None  # of the session that it is made in
    version: str | None = None
    toolkit_versions: dict[str, str] = {}
    connected_account_id: str | None = None
    custom_auth_params: Json | None = None  # credentials for this call alone, never stored
    custom_connection_data: Json | None = None
    key_id: str | None = None  # the API key that the call came with
    via: str = "library"  # the front door, for the log
    parent: str | None = None  # the log id of the call that made this one
    depth: int = 0  # how many calls deep `ctx.call` has gone
    capped: bool = False  # a model reads the result; implied by `agent`
    discovery: bool = False  # the caller was shown the meta tools, so their names mean them
    dry_run: bool = False  # stop before anything is sent or run
    trace: bool = False  # return the steps with the result
    progress: Progress | None = None
    replay: Replay | None = None  # records the replies, or stands in for the network

    def inner(self, slug: str, arguments: Any, parent: str, *, same_toolkit: bool = False) -> "Call":
        """A call made inside this one, by the same caller. An account is only ever its own toolkit's."""
        return Call(
            slug=slug,
            arguments=arguments,
            user_id=self.user_id,
            agent=self.agent,
            scope=self.scope,
            toolkit_versions=self.toolkit_versions,
            connected_account_id=self.connected_account_id if same_toolkit else None,
            key_id=self.key_id,
            via=self.via,
            parent=parent,
            depth=self.depth + 1,
            progress=self.progress,
            replay=self.replay,
        )

    def __repr__(self) -> str:
        # Arguments and one-call credentials stay out of tracebacks.
        return f"Call({self.slug!r}, user_id={self.user_id!r}, agent={self.agent!r})"


class GeneratedInputs(Struct, frozen=True):
    """Arguments that a model wrote from plain words."""

    successful: bool
    arguments: Json = {}
    error: str | None = None


class Content(Struct, frozen=True, omit_defaults=True):
    """An image, a sound or a file that comes with a result."""

    type: Literal["image", "audio", "file"]
    mimetype: str
    content_base64: str
    name: str = ""

    @classmethod
    def of_text(cls, text: str, mimetype: str | None = None, name: str = "") -> "Content":
        return cls("file", mimetype or "text/plain", b64encode(text.encode(errors="replace")).decode(), name)

    @property
    def text(self) -> str | None:
        """What a model would read of it, if it is a text file."""
        is_text = self.mimetype.startswith("text/") or self.mimetype == "application/json"
        return b64decode(self.content_base64).decode(errors="replace") if is_text else None


class Result(Struct, frozen=True):
    successful: bool
    data: Json = {}
    error: str | None = None
    log_id: str = ""
    content: tuple[Content, ...] = ()
    code: Failure | None = None  # the kind of failure, for programs
    steps: Json | None = None  # arguments, requests, replies and time, where the call asked for them

    def to_dict(self) -> Json:
        return {"successful": self.successful, "data": self.data, "error": self.error, "log_id": self.log_id}

    def without_file_data(self) -> "Result":
        """A file in `data` is in `content` too, and its base64 tells a model nothing."""
        file = self.data.get("result")
        if not (self.content and isinstance(file, dict) and "content_base64" in file):
            return self
        size = len(file["content_base64"].rstrip("=")) * 3 // 4
        summary = {"name": file.get("name"), "mimetype": file.get("mimetype"), "bytes": size}
        return msgspec.structs.replace(self, data={"result": summary})

    def to_text(self) -> str:
        """What a model reads."""
        data = msgspec.json.encode(self.data).decode()
        return data if self.successful else f"{self.error}\n{data}" if self.data else f"{self.error}"


class ProxyResult(Struct, frozen=True, kw_only=True):
    successful: bool
    status: int | None = None  # None where no reply came
    headers: dict[str, str] = {}
    data: Any = None  # parsed JSON, or text
    binary_data: Json | None = None  # `content_type`, `size` and `base64`
    error: str | None = None
    code: Failure | None = None
    log_id: str = ""

    @classmethod
    def of(cls, result: Result) -> "ProxyResult":
        is_whole = result.data.keys() == {"status", "headers", "data", "binary_data"}
        reply = result.data if is_whole else {"data": result.data or None}
        return cls(
            successful=result.successful, error=result.error, code=result.code, log_id=result.log_id, **reply
        )
