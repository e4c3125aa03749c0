"""A call on its way through the pipeline: what each step leaves for the next."""

import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, Content, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.log_records import new_log_id
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.services import Services

if TYPE_CHECKING:
    from toolcrib.credentials.access import Access

_NO_MASK = Masker()


class Flight:
    # resolve
    agent: Agent | None = None
    found: Tool | None = None  # the same as `tool`, for steps that also run when none was found
    tool: Tool
    toolkit: Toolkit
    deadline: float
    place: str | None = None  # the toolkit among whose calls in flight it counts
    # validate, preprocess, fix
    arguments: Json
    # credentials
    access: "Access | None" = None
    secrets: Json | None = None  # those that the tool declares
    # approve
    approved_by: str | None = None
    # run
    may_act = False  # nothing may change anything upstream before the call is cleared to run
    reply: Reply | None = None  # the one that a template sees
    value: Any = None  # the reply's own JSON, or what the code returned
    failure: CallError | None = None
    incomplete: str | None = None  # why a list lacks its last pages
    content: tuple[Content, ...] = ()
    # shape, cap
    unshaped: bytes | None = None  # `value` as JSON, where shaping changed it
    data: Json
    encoded = b"{}"  # `data` as JSON
    error: str | None = None

    def __init__(
        self, call: Call, catalog: Catalog, services: Services, run: Callable[[Call], Awaitable[Result]]
    ) -> None:
        self.call = call
        self.catalog = catalog
        self.services = services
        self.run = run  # for calls made inside this one
        self.log_id = new_log_id()
        self.started = time.monotonic()
        self.exchanges: list[tuple[Request, Reply | None]] = []

    @property
    def masker(self) -> Masker:
        return self.access.masker if self.access else _NO_MASK

    @property
    def account_id(self) -> str | None:
        return self.access.account_id if self.access else None

    def memo(self, kind: str, make: Callable[[], Any]) -> Any:
        """Something derived from the tool, made on first use and kept as long as the catalog."""
        key = (kind, id(self.tool))
        if (kept := self.catalog.memo.get(key)) is None:
            # Holding the tool keeps its id from being used again.
            kept = self.catalog.memo[key] = (make(), self.tool)
        return kept[0]
