"""Sends events to subscribers. Each subscription has a sender of its own, so a dead one delays no other."""

import asyncio
import logging
import random
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from toolcrib.core.errors import CallError
from toolcrib.core.events import DeliveryAttempt, Subscription, composio_type
from toolcrib.events.context import Context
from toolcrib.net.webhooks import send_webhook
from toolcrib.policy.events import why_unsubscribed
from toolcrib.store.deliveries import DueDelivery, Settled
from toolcrib.store.recent import RecentReads

logger = logging.getLogger("toolcrib")

AT_ONCE = 16  # requests to one subscriber
MOST_SENDERS = 128
TURN_SECONDS = 5  # after which a sender makes room, if others wait
TIMEOUT_SECONDS = 10
LEASE_SECONDS = 20
RETRY_SECONDS = 86400
_DOWN_AFTER = 2 * AT_ONCE  # failures in a row, after which it gets one round a second


def pause_after(tries: int) -> float:
    """One second at first, then half as long again each time, up to an hour."""
    return float(min(1.5 ** min(tries, 30), 3600) * random.uniform(0.9, 1.1))


def body_of(owed: DueDelivery) -> bytes:
    """The event as every door shows it, with the further members that Composio's verifier reads."""
    event = owed.event
    metadata = {
        "log_id": event.id,
        "trigger_slug": event.trigger,
        "trigger_id": event.trigger_id or "",
        "connected_account_id": event.account_id or "",
        "auth_config_id": "",
        "user_id": event.user_id or "",
    }
    return msgspec.json.encode(
        event.to_dict()
        | {
            "data": msgspec.Raw(owed.data.encode()),
            "type": composio_type(event.trigger),
            "metadata": metadata,
        }
        | {"timestamp": datetime.fromtimestamp(event.at, UTC)}
    )


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._senders: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._recent = RecentReads[tuple[Subscription, str] | None](context.database)
        self._is_closing = False

    def wake(self, subscriptions: Iterable[str]) -> None:
        for id in subscriptions:
            if id in self._senders:
                self._senders[id][1].set()
            elif len(self._senders) < MOST_SENDERS and not self._is_closing:
                has_more = asyncio.Event()
                self._senders[id] = asyncio.create_task(self._serve(id, has_more)), has_more

    async def start_due(self) -> None:
        self.wake(await self._context.in_thread(self._context.deliveries.with_work))

    async def close(self) -> None:
        """Attempts under way are finished and recorded, so that a restart repeats none."""
        self._is_closing = True
        await asyncio.gather(*(task for task, _ in list(self._senders.values())))

    def _standing(self, id: str) -> tuple[Subscription, str] | None:
        """With its secret. One that could not be made today is paused."""
        context = self._context
        if not ((subscription := context.subscriptions.get(id)) and subscription.enabled):
            return None
        maker = (
            context.principals.decider(subscription.made_by, context.catalog())
            if subscription.made_by
            else None
        )
        secret = context.unseal(id, context.subscriptions.sealed(id))
        why = (
            why_unsubscribed(subscription, maker)
            if secret
            else "The subscription's signing secret was lost with the encryption key."
        )
        if secret and not why:
            return subscription, secret
        with context.database.transaction() as connection:
            context.database.lock(connection, "subscriptions")
            if context.subscriptions.get(id) == subscription:
                context.subscriptions.put(replace(subscription, enabled=False, reason=why))
        logger.warning("The subscription %s is paused. %s", id, why)
        return None

    async def _serve(self, id: str, has_more: asyncio.Event) -> None:
        sending: set[asyncio.Task[Settled]] = set()
        try:
            await self._send_all(id, has_more, sending)
        except Exception as error:  # the leases run out, and another sender takes over
            logger.error("Deliveries to the subscription %s were interrupted. %s", id, error)
            await asyncio.gather(asyncio.sleep(1), *sending, return_exceptions=True)
        finally:
            del self._senders[id]

    async def _send_all(self, id: str, has_more: asyncio.Event, sending: set[asyncio.Task[Settled]]) -> None:
        context, began, failures = self._context, time.monotonic(), 0
        while True:
            has_more.clear()
            sending -= (done := {task for task in sending if task.done()})
            settled = [task.result() for task in done]
            failures = 0 if any(each.status == "delivered" for each in settled) else failures + len(settled)
            must_yield = len(self._senders) >= MOST_SENDERS and time.monotonic() - began > TURN_SECONDS
            standing = (
                None
                if self._is_closing or must_yield
                else await self._recent.get(id, lambda: self._standing(id))
            )
            room = AT_ONCE - len(sending) if standing else 0
            if settled or room:
                for owed in await context.in_thread(
                    context.deliveries.exchange, id, settled, room, LEASE_SECONDS
                ):
                    assert standing
                    sending.add(task := asyncio.create_task(self._attempt(*standing, owed)))
                    task.add_done_callback(lambda _: has_more.set())
            if not (sending or has_more.is_set()):
                return
            if failures >= _DOWN_AFTER:
                await asyncio.sleep(1)
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await has_more.wait()

    async def _attempt(self, subscription: Subscription, secret: str, owed: DueDelivery) -> Settled:
        context, event, at, status = self._context, owed.event, time.time(), None
        if event.user_id and await context.principals.is_disabled(event.user_id):
            return Settled(
                owed, DeliveryAttempt(at, 0, error=f"The member {event.user_id} is disabled."), "failed"
            )
        try:
            status = await send_webhook(
                context.http,
                subscription.url,
                event.id,
                body_of(owed),
                secret,
                seconds=TIMEOUT_SECONDS,
                allow_private=subscription.allow_private,
                for_composio=True,
            )
            error = None if 200 <= status < 300 else f"The subscriber answered {status}."
        except CallError as failure:
            error = str(failure)[:300]
        now = time.time()
        attempt = DeliveryAttempt(at, round((now - at) * 1000, 1), status, error)
        if not error:
            context.observe("delivery", "delivered", now - owed.begun_at)
            return Settled(owed, attempt, "delivered")
        # A subscription that was paused for days still gets its retries.
        is_over = now - owed.begun_at >= RETRY_SECONDS and owed.tries >= 10
        context.observe("delivery", "given_up" if is_over else "failed", None)
        return (
            Settled(owed, attempt, "failed")
            if is_over
            else Settled(owed, attempt, "pending", now + pause_after(owed.tries))
        )
