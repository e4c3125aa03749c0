"""Makes the polls that are due. Each is leased, so of several servers one makes it."""

import asyncio
import logging
import time
from contextlib import suppress
from secrets import token_hex

from toolcrib.capacity.shares import CALLER
from toolcrib.core.errors import CallError, ToolcribError
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.tool import Json
from toolcrib.events.context import Context
from toolcrib.events.polling import Polled, poll_once
from toolcrib.policy.events import definition_of

logger = logging.getLogger("toolcrib")

AT_ONCE = 200
AT_A_LOOK = 40  # so that a crowd of polls that are due together does not hold up the event loop
LEASE_SECONDS = 30
PAUSED_SECONDS = 30  # between looks at one that is paused
LONGEST_BACKOFF_SECONDS = 900


class Poller:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._running: dict[
            asyncio.Task[None], tuple[str, str]
        ] = {}  # each with its trigger's id and its lease
        self._renewed = time.monotonic()

    async def start_due(self, overdue: float = 0) -> bool:
        """Says whether more may be due."""
        context, lease = self._context, token_hex(8)
        if time.monotonic() - self._renewed > LEASE_SECONDS / 3:
            self._renewed = time.monotonic()
            for held in list(self._running.values()):
                await context.in_thread(context.enabled.renew, *held, LEASE_SECONDS)
        has_polls = any(
            trigger.poll for kit in context.catalog().toolkits.values() for trigger in kit.triggers
        )
        if not has_polls or (most := min(AT_A_LOOK, AT_ONCE - len(self._running))) <= 0:
            return False

        def take() -> list[tuple[EnabledTrigger, str | None]]:
            why = context.pauses()
            return [(one, why(one)) for one in context.enabled.take_due(lease, LEASE_SECONDS, most, overdue)]

        for one, paused in (due := await context.in_thread(take)):
            task = asyncio.create_task(self._in_background(one, lease, paused))
            self._running[task] = (one.id, lease)
            task.add_done_callback(self._running.pop)
        return len(due) == most

    async def close(self) -> None:
        """A poll only reads, so it can be dropped at any point."""
        held, tasks = list(self._running.values()), list(self._running)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        with suppress(ToolcribError):
            for id, lease in held:
                await self._context.in_thread(self._settle, id, lease, {}, None)

    async def _in_background(self, one: EnabledTrigger, lease: str, paused: str | None) -> None:
        CALLER.set(("polls", one.user_id))
        try:
            await self.poll(one, lease, paused)
        except Exception as error:  # its lease runs out, and it is tried again
            logger.error("The poll %s could not be recorded. %s", one.id, error)

    async def poll(self, one: EnabledTrigger, lease: str, paused: str | None = None) -> None:
        context, began = self._context, time.time()
        found = definition_of(one, context.catalog())
        poll, due = found and found[1].poll, one.next_poll_at or began
        if paused or not (found and poll):
            later = began + min(poll.every if poll else PAUSED_SECONDS, PAUSED_SECONDS)
            await context.in_thread(self._settle, one.id, lease, {"next_poll_at": later}, None)
            return
        try:
            polled = await poll_once(context, one, *found, poll)
            next_at = due + poll.every if due + poll.every > time.time() else time.time() + poll.every
            fields: Json = {"failures": 0, "error": polled.warning, "next_poll_at": next_at}
        except Exception as error:
            if not isinstance(error, CallError):
                logger.error("The poll %s failed.", one.id, exc_info=error)
            pause = min(poll.every * 2 ** min(one.failures + 1, 20), max(poll.every, LONGEST_BACKOFF_SECONDS))
            text = str(error)[:1000].replace("\0", "")
            polled, fields = (
                None,
                {"failures": one.failures + 1, "error": text, "next_poll_at": time.time() + pause},
            )
        context.observe("poll", "ok" if polled else "failed", max(0.0, began - due))
        context.on_owed(
            await context.in_thread(self._settle, one.id, lease, fields | {"polled_at": began}, polled)
        )

    def _settle(self, id: str, lease: str, fields: Json, polled: Polled | None) -> set[str]:
        """What it saw and what it emits are one commit, which only the holder of the lease can make."""
        context = self._context
        with context.database.transaction(fsync=bool(polled and polled.memory)):
            if not (context.enabled.change(id, lease, lease=None, lease_until=None, **fields) and polled):
                return set()
            context.enabled.remember(id, polled.since, polled.memory)
            return context.events.add(polled.events)
