"""One execution, and its outcome."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from toolcrib.core.errors import Failure
from toolcrib.core.tool import Json

# The text, then how far the work is and its total where the tool knows them.
Progress = Callable[[str, float | None, float | None], None]


class Call(Struct, frozen=True, kw_only=True):
    slug: str
    arguments: Any = None  # as the caller gave them; the pipeline validates
    user_id: str | None = None
    agent: str | None = None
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
    dry_run: bool = False  # stop before anything is sent or run
    trace: bool = False  # return the steps with the result
    progress: Progress | None = None

    def __repr__(self) -> str:
        # Arguments and one-call credentials stay out of tracebacks.
        return f"Call({self.slug!r}, user_id={self.user_id!r}, agent={self.agent!r})"


class Content(Struct, frozen=True, omit_defaults=True):
    """An image, a sound or a file that comes with a result."""

    type: Literal["image", "audio", "file"]
    mimetype: str
    content_base64: str
    name: str = ""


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
