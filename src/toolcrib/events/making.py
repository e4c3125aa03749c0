"""Turning items into events that can be stored: masked, bounded, and kept whole where an expression fails."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.core.errors import CallError
from toolcrib.core.events import MAX_EVENT_BYTES, MAX_WEBHOOK_BYTES, EnabledTrigger, Event
from toolcrib.core.large_json import encoded_size
from toolcrib.core.redaction import Found, Redaction
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Trigger
from toolcrib.events.payloads import Outcome, context_of, outcome_of
from toolcrib.policy.records import owner_of
from toolcrib.store.events import NewEvent

MOST_BYTES_AT_ONCE = 32 * 1024 * 1024  # of the events of one request, or one poll


def digest_of(value: Any) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(value, order="sorted"), digest_size=12).digest()


def redacted(toolkit: Toolkit, trigger: Trigger, body: Any) -> Any:
    paths = (*toolkit.redact, *trigger.redact)
    return Redaction(paths).apply(body, Found()) if paths else body


def bounded_outcome(trigger: Trigger, item: Any, context: Json) -> Outcome:
    outcome = outcome_of(trigger, item, context)
    if outcome.data and encoded_size(outcome.data, MAX_EVENT_BYTES) > MAX_EVENT_BYTES:
        return Outcome(
            error=f"The event's data is larger than {MAX_EVENT_BYTES // 1024} KB. Trim it with `mapping`."
        )
    return outcome


class Maker:
    """For the items of one request, or one poll."""

    def __init__(self, one: EnabledTrigger, trigger: Trigger) -> None:
        self._trigger, self.size = trigger, 0
        self.made: list[NewEvent] = []
        self._blank = Event(
            trigger=trigger.slug,
            toolkit=one.toolkit,
            trigger_id=one.id,
            user_id=one.user_id,
            account_id=one.account_id,
            arguments=one.arguments,
            private_to=owner_of(one.toolkit),
        )

    def add(
        self,
        item: Any,
        context: Json,
        repeat: Any = None,
        error: str | None = None,
        *,
        is_whole: bool = False,
    ) -> None:
        """With an `error`, the item is kept as failed. If it `is_whole`, it is a body that could not be split."""
        outcome = Outcome(error=error) if error else bounded_outcome(self._trigger, item, context)
        if outcome.data is None and not outcome.error:
            return
        data = outcome.data
        if data is None:
            data = {"payload": item, "headers": context["_headers"], "query": context["_query"]}
            if is_whole:
                data["is_whole"] = True
            elif item is not context["_body"] and self.size < MAX_WEBHOOK_BYTES:
                data["body"] = context["_body"]
        key = None if repeat is None else digest_of((self._blank.trigger_id, repeat)).hex()
        self.made.append(new := NewEvent.of(replace(self._blank, data=data, error=outcome.error), key))
        self.size += len(new.data)

    @property
    def is_full(self) -> bool:
        return self.size > MOST_BYTES_AT_ONCE


def kept_context(failed: Event) -> Json:
    kept = failed.data
    return context_of(kept.get("body", kept["payload"]), failed.arguments, kept["headers"], kept["query"])


def make_all(maker: Maker, items: Iterable[tuple[Any, Any]], context: Json) -> None:
    """Each item comes with what tells a repeat of it."""
    for item, repeat in items:
        maker.add(item, context, repeat)
        if maker.is_full:
            raise CallError(
                f"The payload's events would take more than {MOST_BYTES_AT_ONCE // 2**20} MB.",
                "reply_too_large",
            )
