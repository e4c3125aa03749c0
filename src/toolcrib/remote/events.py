"""A server's triggers, events and subscriptions. `crib.local_events` has the same methods."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Sequence
from typing import Any

import msgspec

from toolcrib.core.errors import ServerError
from toolcrib.core.events import Delivery, EnabledTrigger, Event, Subscription
from toolcrib.core.tool import Json
from toolcrib.remote.client import LONGEST_PAUSE_SECONDS, Client, segment

logger = logging.getLogger("toolcrib")

WAIT_SECONDS = 25  # less than proxies allow a silent request


def _record(shown: Json) -> EnabledTrigger:
    return msgspec.convert(shown["record"], EnabledTrigger)


class RemoteEvents:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def enable(
        self,
        slug: str,
        arguments: Json | None,
        user_id: str | None,
        account_id: str | None,
        secret: str | None,
    ) -> EnabledTrigger:
        asked = {
            "trigger_config": arguments,
            "user_id": user_id,
            "connected_account_id": account_id,
            "secret": secret,
        }
        return _record(await self._client.ask("POST", f"/trigger_instances/{segment(slug)}/upsert", asked))

    async def disable(self, id: str, delete: bool) -> EnabledTrigger:
        method, body = ("DELETE", None) if delete else ("PATCH", {"status": "disable"})
        return _record(await self._client.ask(method, f"/trigger_instances/manage/{segment(id)}", body))

    async def enabled(self, user_id: str | None) -> list[EnabledTrigger]:
        found = await self._client.pages("/trigger_instances/active", user_ids=user_id, show_disabled=True)
        return [_record(shown) for shown in reversed(found)]

    async def test(self, slug: str, payload: Any, arguments: Json | None, headers: dict[str, str]) -> Json:
        asked = {"payload": payload, "arguments": arguments, "headers": headers}
        outcome: Json = await self._client.ask("POST", f"/triggers_types/{segment(slug)}/test", asked)
        return outcome

    async def events(
        self,
        after: str | None,
        follow: bool,
        trigger: str | None,
        user_id: str | None,
        agent: str | None,
        failed: bool,
    ) -> AsyncGenerator[Event, None]:
        """Once it has reached the server, a follower outlasts any restart of it."""
        wanted = {"trigger": trigger, "user_id": user_id, "agent": agent, "failed": failed}
        wait = 0.0  # the first answer turns `now` into an id
        while True:
            try:
                page = await self._client.ask("GET", "/events", after=after, wait=wait, **wanted)
            except ServerError as error:
                if not wait:
                    raise
                logger.warning("The server cannot be reached. Events will resume when it is back. %s", error)
                await asyncio.sleep(LONGEST_PAUSE_SECONDS / 5)
                continue
            for shown in page["items"]:
                yield msgspec.convert(shown, Event)
            if not (follow or page["has_more"]):
                return
            after, wait = page["after"], min(WAIT_SECONDS, self._client.timeout / 2) if follow else 0

    async def rerun(self, id: str | None, trigger: str | None) -> Json:
        counts: Json = await self._client.ask("POST", "/events/rerun", {"event_id": id, "trigger": trigger})
        return counts

    async def subscribe(
        self, url: str, triggers: Sequence[str], user_id: str | None, allow_private: bool
    ) -> Subscription:
        asked = {"url": url, "triggers": triggers, "user_id": user_id, "allow_private": allow_private}
        return msgspec.convert(await self._client.ask("POST", "/subscriptions", asked), Subscription)

    async def subscriptions(self) -> list[Subscription]:
        return msgspec.convert(await self._client.pages("/subscriptions"), list[Subscription])

    async def unsubscribe(self, id: str) -> None:
        await self._client.ask("DELETE", f"/subscriptions/{segment(id)}")

    async def deliveries(self, id: str, status: str | None, limit: int) -> list[Delivery]:
        found = await self._client.pages(f"/subscriptions/{segment(id)}/deliveries", limit, status=status)
        return msgspec.convert(found, list[Delivery])

    async def resend(self, id: str, event_id: str | None) -> int:
        return int(
            (await self._client.ask("POST", f"/subscriptions/{segment(id)}/resend", {"event_id": event_id}))[
                "resent"
            ]
        )
