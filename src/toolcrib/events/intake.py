"""A webhook, from its path to the commit after which the sender may be answered."""

import asyncio
import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from toolcrib.capacity.threads import SMALL_BYTES, heavy_if
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, ToolcribError, UsageError
from toolcrib.core.events import HOOKS_PATH, EnabledTrigger
from toolcrib.core.http import CREDENTIAL_NAME
from toolcrib.core.masking import MASK, Masker
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Trigger, Webhook
from toolcrib.events.context import Context
from toolcrib.events.making import Maker, make_all, redacted
from toolcrib.events.payloads import context_of, items_of, pick, read_body
from toolcrib.events.signatures import Incoming, UnverifiedError, delivery_id, verify, way_of
from toolcrib.policy.events import caller_of, definition_of
from toolcrib.store.events import NewEvent
from toolcrib.store.recent import RecentReads

MOST_WAITING = 2000  # requests in one worker whose events are not yet stored
REFUSALS_PER_MINUTE = 600
NOTE_EVERY_SECONDS = 10
LONGEST_CHALLENGE = 2048
_PATH = re.compile(rf"{HOOKS_PATH}[\w-]{{43}}", re.ASCII)
_BATCH_BYTES = 4 * 1024 * 1024
_MOST_BUCKETS = 50_000


class Answer(Struct, frozen=True):
    status: int
    outcome: str
    text: str = ""
    headers: dict[str, str] = {}


UNKNOWN = Answer(404, "unknown", "No enabled trigger has this path.")
_FLOOD = Answer(
    429, "rate_limited", "This webhook gets too many requests. Try again later.", {"retry-after": "1"}
)


@dataclass
class Hook:
    """What a path stood for at most a second ago."""

    one: EnabledTrigger
    toolkit: Toolkit
    trigger: Trigger
    webhook: Webhook
    secret: str = ""
    fault: str | None = None  # why it has no secret
    masker: Masker | None = None


class _Buckets:
    """Token buckets. One that is not here is full."""

    def __init__(self) -> None:
        self._levels: dict[Any, tuple[float, float]] = {}

    def take(self, key: Any, most: int, seconds: float) -> bool:
        now = time.monotonic()
        level, then = self._levels.pop(key, (most, now))
        level = min(most, level + (now - then) * most / seconds)
        self._levels[key] = (level - (level >= 1), now)
        if len(self._levels) > _MOST_BUCKETS:
            del self._levels[next(iter(self._levels))]
        return level >= 1


def _body_or_none(request: Incoming) -> Any:
    with suppress(ValueError):
        return read_body(request.body, request.media_type)
    return None


def _unverified_value(expression: str, request: Incoming) -> Any:
    body = _body_or_none(request)
    with suppress(CallError):
        return pick("", expression, body, context_of(body, {}, request.headers, request.query))
    return None


def _handshake(webhook: Webhook, request: Incoming) -> Answer | None:
    if (name := webhook.echo_header) and (value := request.headers.get(name.lower())):
        return Answer(200, "challenge", headers={name: value})
    text = webhook.challenge and _unverified_value(webhook.challenge, request)
    return (
        Answer(200, "challenge", text)
        if isinstance(text, str) and 0 < len(text) <= LONGEST_CHALLENGE
        else None
    )


def _own_id(webhook: Webhook, item: Any, context: dict[str, Any]) -> Any:
    with suppress(CallError):
        if webhook.id and (id := pick("id", webhook.id, item, context)) not in (None, "", MASK):
            return ["item", id]
    return None


def _read(hook: Hook, request: Incoming, masker: Masker) -> Answer | list[NewEvent]:
    """Its cost grows with the body."""
    webhook, trigger = hook.webhook, hook.trigger
    if answer := _handshake(webhook, request):
        return answer
    if request.method not in ("POST", "PUT"):
        return Answer(405, "unreadable", "Send events with POST.", {"allow": "POST, PUT"})
    try:
        if hook.fault:
            raise ValueError(hook.fault)
        signature = verify(
            webhook, request, hook.secret, time.time(), lambda at: _unverified_value(at, request)
        )
    except UnverifiedError as error:
        return Answer(401, "unverified", str(error))
    except ValueError as error:
        hook.fault = str(error)
        return Answer(503, "no_secret", "This webhook has no usable secret yet.", {"retry-after": "60"})
    try:
        body = read_body(request.body, request.media_type)
    except ValueError as error:
        return Answer(400, "unreadable", masker.text(f"The body is neither JSON nor a form: {error}."))
    if webhook.verify == "slack" and isinstance(body, dict) and body.get("type") == "url_verification":
        return Answer(200, "challenge", str(body.get("challenge"))[:LONGEST_CHALLENGE])
    delivery = delivery_id(webhook, request, body, signature)
    body = redacted(hook.toolkit, trigger, masker.data(body))
    proof = ((way := way_of(webhook)) and (way.header or "").lower(), "cookie")
    headers = {
        name: MASK if name in proof or CREDENTIAL_NAME.search(name) else masker.text(value)
        for name, value in request.headers.items()
    }
    context, maker = (
        context_of(body, hook.one.arguments, headers, masker.data(request.query)),
        Maker(hook.one, trigger),
    )
    try:
        items = items_of(trigger, body, context)
    except CallError as error:
        maker.add(body, context, delivery, str(error), is_whole=True)
        return maker.made
    repeats = (
        _own_id(webhook, item, context) or (delivery and [delivery, index])
        for index, item in enumerate(items)
    )
    try:
        make_all(maker, zip(items, repeats, strict=True), context)
    except CallError as error:
        return Answer(413, "too_large", str(error))
    return maker.made


class Intake:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._hooks = RecentReads[Hook | None](context.database)
        self._buckets = _Buckets()
        self._waiting: deque[tuple[str, list[NewEvent], asyncio.Future[bool]]] = deque()
        self._writer: asyncio.Task[None] | None = None

    async def hook_at(self, path: str) -> Hook | None:
        return await self._hooks.get(path, lambda: self._look_up(path)) if _PATH.fullmatch(path) else None

    def _look_up(self, path: str) -> Hook | None:
        context = self._context
        one = context.enabled.one(path=path)
        found = one and one.enabled and not context.pauses()(one) and definition_of(one, context.catalog())
        if not (one and found and (webhook := found[1].webhook)):
            return None
        hook = Hook(one, *found, webhook)
        try:
            hook.secret = context.hook_secret(one, found[0], webhook) if way_of(webhook) else ""
        except UsageError as error:
            hook.fault = str(error)
        return hook

    async def _masker(self, hook: Hook) -> Masker:
        """A service may echo the toolkit's credential as well as the hook's own."""
        if hook.masker is None:
            masker = Masker([hook.secret, (hook.one.path or "").removeprefix(HOOKS_PATH)])
            call = Call(
                principal=caller_of(hook.one), slug="", connected_account_id=hook.one.account_id, dry_run=True
            )
            with suppress(ToolcribError):
                masker = masker.joined((await self._context.resolver.credential(hook.toolkit, call)).masker)
            hook.masker = masker
        return hook.masker

    async def receive(self, hook: Hook, request: Incoming) -> Answer:
        id, masker = hook.one.id, await self._masker(hook)
        # Each of many small items has expressions of its own to pay for.
        is_heavy = len(request.body) > (1024 if hook.webhook.items else SMALL_BYTES)
        read = await heavy_if(is_heavy, _read, hook, request, masker)
        if isinstance(read, Answer):
            # Strangers have a bucket of their own, so that they cannot use up the true sender's.
            if not self._buckets.take((id, "refused"), REFUSALS_PER_MINUTE, 60):
                return _FLOOD
            if read.status not in (200, 405):
                await self._note(id, hook.fault or read.text)
            return read
        rate = self._context.catalog().settings.webhooks_per_minute
        if len(self._waiting) >= MOST_WAITING or not self._buckets.take(id, rate, 60):
            return _FLOOD
        if not (read or hook.one.error):
            return Answer(200, "skipped")
        self._waiting.append((id, read, stored := asyncio.get_running_loop().create_future()))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return Answer(200, "stored" if read else "skipped") if await stored else UNKNOWN

    async def _note(self, id: str, why: str) -> None:
        """So that `trigger list` shows a secret that does not match."""

        def note() -> None:
            if self._context.enabled.still_enabled([id]):
                self._context.enabled.change(id, error=f"The last request was refused. {why}")

        if self._buckets.take((id, "noted"), 1, NOTE_EVERY_SECONDS):
            with suppress(ToolcribError):
                await self._context.in_thread(note)

    async def _write(self) -> None:
        """Requests that arrive during one commit share the next."""
        while self._waiting:
            batch, size = [], 0
            while self._waiting and size < _BATCH_BYTES:
                batch.append(self._waiting.popleft())
                size += sum(len(each.data) + 200 for each in batch[-1][1])
            try:
                enabled, owed = await self._context.in_thread(self._store, [each[:2] for each in batch])
            except Exception as error:
                for *_, stored in batch:
                    if not stored.done():
                        stored.set_exception(error)
                continue
            for id, _, stored in batch:
                if not stored.done():
                    stored.set_result(id in enabled)
            self._context.on_owed(owed)

    def _store(self, batch: list[tuple[str, list[NewEvent]]]) -> tuple[set[str], set[str]]:
        context = self._context
        with context.database.transaction():
            enabled = context.enabled.still_enabled({id for id, _ in batch})
            for id in sorted(id for id, error in enabled.items() if error):
                context.enabled.change(id, error=None)
            return set(enabled), context.events.add(
                [new for id, made in batch if id in enabled for new in made]
            )
