"""One execution, and its outcome."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.errors import Failure, NotFoundError
from toolcrib.core.principal import Principal
from toolcrib.core.replay import Replay
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit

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


class BroughtCredential(Struct):
    """A credential for one call and the calls inside it. It is never stored."""

    auth_params: Json | None
    connection_data: Json | None
    toolkit: Toolkit | None = None  # the first that it was sent to, after which it goes nowhere else

    @classmethod
    def of(
        cls, auth_params: Mapping[str, Any] | None, connection_data: Mapping[str, Any] | None
    ) -> Self | None:
        if not (auth_params or connection_data):
            return None
        return cls(dict(auth_params or {}) or None, dict(connection_data or {}) or None)

    @property
    def toolkit_slug(self) -> str:
        """The toolkit that the caller said it is for, if they did."""
        return str((self.connection_data or {}).get("toolkitSlug") or "").lower()

    def __repr__(self) -> str:
        return "BroughtCredential(***)"


class Batch(Struct):
    """Calls whose results are all held until the last has ended."""

    room: int  # the bytes that they may still take
    is_capped: bool  # a model reads them, so a result that the cap will cut may wait as JSON


class Parent(Struct):
    """A call, as those inside it know it."""

    log_id: str
    depth: int
    deadline: float
    is_private: bool = False  # something personal passed through it
    batch: Batch | None = None
    hides_inner_payloads: bool = (
        False  # what it redacts, or does not log, may pass through the calls inside it
    )
    hides_own_payloads: bool = False  # the same, the other way round
    redacted: set[str] = set()  # the values that it and those around it have redacted so far
    failed_inside: int = 0
    acted: set[str] | None = None  # where it asks: the log ids of those that may have changed something


class InputsOnly(Struct, frozen=True):
    """Asks for the arguments that a model writes from `text`, and for nothing to run."""

    description: str | None = None
    system_prompt: str | None = None


class Call(Struct, frozen=True, kw_only=True):
    principal: Principal
    slug: str
    arguments: Any = None  # as the caller gave them; the pipeline validates
    text: str | None = None  # plain words, from which a model writes the arguments
    inputs_only: InputsOnly | None = None
    proxy: Proxied | None = None  # in place of a tool
    version: str | None = None
    toolkit_versions: dict[str, str] = {}
    connected_account_id: str | None = None
    brought: BroughtCredential | None = None
    parent: Parent | None = None
    capped: bool = False  # a model reads the result; implied by an agent
    dry_run: bool = False  # stop before anything is sent or run
    trace: bool = False  # return the steps with the result
    progress: Progress | None = None
    replay: Replay | None = None  # records the replies, or stands in for the network

    def inner(self, parent: Parent, slug: str, arguments: Any, version: str | None = None) -> "Call":
        """A call made inside this one. It inherits all that is not named here."""
        return replace(
            self,
            parent=parent,
            slug=slug,
            arguments=arguments,
            version=version,
            text=None,
            inputs_only=None,
            proxy=None,
            trace=False,
        )

    def __repr__(self) -> str:
        # Arguments stay out of tracebacks.
        return f"Call({self.slug!r}, user_id={self.principal.user_id!r}, agent={self.principal.agent!r})"


class GeneratedInputs(Struct, frozen=True):
    """Arguments that a model wrote from plain words."""

    successful: bool
    arguments: Json = {}
    error: str | None = None

    @classmethod
    def of(cls, result: "Result") -> "GeneratedInputs":
        if result.code in ("unknown_tool", "unknown_version"):
            raise NotFoundError(result.error)
        return cls(result.successful, result.data if result.successful else {}, result.error)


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
    may_be_stored: bool = True  # False where `log_payloads` says that Toolcrib keeps none of it

    def to_dict(self) -> Json:
        return {"successful": self.successful, "data": self.data, "error": self.error, "log_id": self.log_id}

    @property
    def resuming(self) -> Json | None:
        """Of a paused `run_code`: the arguments that go on with it. Repeating the call would repeat its writes."""
        is_paused = self.code == "approval_required" and "handle" in self.data
        return {"resume": self.data["handle"]} if is_paused else None

    def without_file_data(self) -> "Result":
        """A file in `data` is in `content` too, and its base64 tells a model nothing."""
        file = self.data.get("result")
        if not (self.content and isinstance(file, dict) and "content_base64" in file):
            return self
        size = len(file["content_base64"].rstrip("=")) * 3 // 4
        summary = {"name": file.get("name"), "mimetype": file.get("mimetype"), "bytes": size}
        return msgspec.structs.replace(self, data=self.data | {"result": summary})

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
