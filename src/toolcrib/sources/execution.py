"""What a source is handed for one call: the tool, and the only ways to send a request or make an inner call."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

from toolcrib.capacity.threads import SMALL_BYTES, heavy
from toolcrib.core.addresses import AddressRule
from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, Parent, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import MASK, Masker
from toolcrib.core.principal import Principal
from toolcrib.core.replay import MaskedSecret, request_line
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.net.client import HttpClient
from toolcrib.net.streams import StreamSoFar
from toolcrib.net.tracing import with_trace
from toolcrib.policy.rules import NO_RULES
from toolcrib.shaping.exchanges import shown_request
from toolcrib.shaping.reply import masked_reply
from toolcrib.sources.redactor import Redactor

if TYPE_CHECKING:
    from toolcrib.store.paused_runs import PausedRuns

T = TypeVar("T")

_NO_MASK = Masker()


class Host(Protocol):
    """What the pipeline does on a source's behalf."""

    root: Path | None
    http: HttpClient
    paused_runs: "PausedRuns"
    functions: Mapping[str, Callable[..., Any]]  # from `register`, by reference

    @property
    def connect_link(self) -> Callable[[Principal, Toolkit], Awaitable[str | None]]: ...
    @property
    def wait_for_event(self) -> Callable[["Execution", Json], Awaitable[Json]]: ...
    def execute(self, call: Call) -> Awaitable[Result]: ...
    def open_access(self, call: Call, tool: Tool, toolkit: Toolkit) -> Awaitable[Access]: ...
    def select(self, selection: Selection) -> Awaitable[list[Tool]]: ...
    async def connection(self, principal: Principal, toolkit: Toolkit) -> tuple[bool, str]: ...
    def read_kept(
        self, execution: "Execution", handle: str, path: str | None, offset: int
    ) -> Awaitable[Json]: ...


class Execution:
    access: Access | None = None  # None until `authenticate`, and where a recording answers
    secrets: Json | None = None  # those that the tool declares
    withheld: list[Json] | None = None  # what code tried to send during a dry run
    small_value: Any = None  # what a small reply held, which therefore need not be measured
    has_large_arguments = False  # so that making a request of them is heavy work
    rules = NO_RULES
    redactor: Redactor | None = None  # where the rules redact something

    def __init__(
        self,
        host: Host,
        call: Call,
        catalog: Catalog,
        agent: Agent | None,
        tool: Tool,
        toolkit: Toolkit,
        as_parent: Parent,
    ) -> None:
        self.host, self.call, self.catalog = host, call, catalog
        self.agent, self.tool, self.toolkit = agent, tool, toolkit
        self.as_parent = as_parent
        self.exchanges: list[tuple[Request, Reply | None]] = []

    @property
    def deadline(self) -> float:
        """On the clock of time.monotonic()."""
        return self.as_parent.deadline

    @property
    def masker(self) -> Masker:
        """Of credentials, and of the values that were redacted."""
        masker = self.access.masker if self.access else _NO_MASK
        return masker.adding(self.as_parent.redacted) if self.as_parent.redacted else masker

    @property
    def account_id(self) -> str | None:
        return self.access.account_id if self.access else None

    @property
    def logs_payloads(self) -> bool:
        parent = self.call.parent
        return not (self.as_parent.hides_own_payloads or (parent and parent.hides_inner_payloads))

    @property
    def account_variables(self) -> Mapping[str, str]:
        """A credential that the caller brought has none, since the caller could name any value."""
        return self.access.variables if self.access and not self.call.brought else {}

    def memo(self, kind: str, make: Callable[[], T]) -> T:
        """Something derived from the tool, made on first use and kept as long as the catalog."""
        key = (kind, id(self.tool))
        if (kept := self.catalog.memo.get(key)) is None:
            # Holding the tool keeps its id from being used again.
            kept = self.catalog.memo[key] = (make(), self.tool)
        made: T = kept[0]
        return made

    def known(self, kind: str) -> Any:
        """What `memo` has made, or None."""
        return (kept := self.catalog.memo.get((kind, id(self.tool)))) and kept[0]

    async def authenticate(self) -> None:
        """Raises CallError where a credential is missing, so that nothing is sent without it."""
        if self.call.replay and self.call.replay.replaying:
            self.secrets = dict.fromkeys(self.tool.secrets, MaskedSecret(MASK))
        elif self.access is None:
            self.access = await self.host.open_access(self.call, self.tool, self.toolkit)
            if self.tool.secrets:
                self.secrets = await self.access.secrets(self.tool.secrets)

    def shown(self, request: Request) -> Request:
        """With a mask wherever the credential goes."""
        return self.access.shown(request) if self.access else request

    async def send(
        self, request: Request, *, repeatable: bool | None = None, keeps_partial: bool = False
    ) -> Reply:
        """To the toolkit, with its credential. The reply is masked.

        By default only a safe method is `repeatable`. With `keeps_partial`, a stream that does not end within
        the call's limits gives the records that came.
        """
        if self.access is None:
            await self.authenticate()
        if (access := self.access) is None:
            return await self.send_plain(request, AddressRule())

        async def transmit() -> Reply:
            stream = StreamSoFar()
            try:
                return await access.send(
                    with_trace(request),
                    deadline=self.deadline,
                    repeatable=repeatable,
                    listener=stream.hear if keeps_partial else None,
                )
            except CallError as error:
                if error.code != "busy" and (so_far := await stream.reply(request.url)):
                    return so_far
                raise

        return await self.exchange(request, transmit)

    async def send_plain(self, request: Request, rule: AddressRule) -> Reply:
        """With no credential."""
        send = partial(self.host.http.send, request, rule, deadline=self.deadline, masker=self.masker)
        return await self.exchange(request, send, logged=request)

    async def exchange(
        self, request: Request, transmit: Callable[[], Awaitable[Reply]], logged: Request | None = None
    ) -> Reply:
        """For a source with a transport of its own: `request` is what dry runs, recordings and the log show."""
        replay, position, logged = self.call.replay, len(self.exchanges), logged or self.shown(request)
        if self.call.dry_run:
            self.withhold([shown_request(logged)])
        self.exchanges.append((logged, None))
        if replay and replay.replaying:
            reply = replay.play(request)
        else:
            reply = await transmit()
            if self.access and (masker := self.access.masker):
                is_small = len(reply.body) <= SMALL_BYTES
                reply = masked_reply(reply, masker) if is_small else await heavy(masked_reply, reply, masker)
        redacted = await heavy(self.redactor.reply, reply) if self.redactor else reply
        if replay and not replay.replaying:
            replay.exchanges.append((self.masker.text(request_line(request)), redacted))
        if self.call.trace:  # otherwise a tool that sends many requests would hold every reply
            self.exchanges[position] = (logged, redacted)
        return reply if self.tool.code else redacted  # its own Python may have work to do with the value

    def withhold(self, requests: list[Json]) -> NoReturn:
        self.withheld = [*(self.withheld or ()), *requests]
        raise CallError("This is a dry run, so nothing is sent.", "cancelled")

    async def call_tool(self, slug: str, arguments: Any, version: str | None = None) -> Result:
        """An inner call, through the whole pipeline."""
        return await self.host.execute(self.call.inner(self.as_parent, slug, arguments, version))
