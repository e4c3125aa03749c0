"""Triggers, events and subscriptions in this process. `remote.events` has the same methods."""

from asyncio import to_thread
from collections.abc import AsyncGenerator, Sequence
from contextlib import nullcontext
from typing import Any

from toolcrib.app.app import App
from toolcrib.app.events import Wanted
from toolcrib.core.events import Delivery, EnabledTrigger, Event, Subscription
from toolcrib.core.principal import as_owner
from toolcrib.core.tool import Json
from toolcrib.policy.identity import acting_as

_OWNER = as_owner()


class LocalEvents:
    def __init__(self, app: App) -> None:
        self._app = app

    async def enable(
        self,
        slug: str,
        arguments: Json | None,
        user_id: str | None,
        account_id: str | None,
        secret: str | None,
    ) -> EnabledTrigger:
        principal = as_owner(user_id=user_id)
        return await self._app.triggers.enable(
            principal, slug, arguments, account_id=account_id, secret=secret
        )

    async def disable(self, id: str, delete: bool) -> EnabledTrigger:
        return await (self._app.triggers.delete if delete else self._app.triggers.disable)(_OWNER, id)

    async def enabled(self, user_id: str | None) -> list[EnabledTrigger]:
        return await to_thread(self._app.triggers.list, as_owner(user_id=user_id))

    async def test(self, slug: str, payload: Any, arguments: Json | None, headers: dict[str, str]) -> Json:
        return await to_thread(self._app.triggers.test, _OWNER, slug, payload, arguments, headers)

    async def events(
        self,
        after: str | None,
        follow: bool,
        trigger: str | None,
        user_id: str | None,
        agent: str | None,
        failed: bool,
    ) -> AsyncGenerator[Event, None]:
        cases, wanted = self._app.events, Wanted(trigger=trigger, failed=failed)
        principal = acting_as(_OWNER, self._app.catalog, user_id, agent)
        await to_thread(cases.check_trigger, principal, trigger)
        async with cases.listening() if follow else nullcontext():
            while True:
                page = await cases.wait(principal, wanted, after, 60 if follow else 0)
                for event in page.events:
                    yield event
                if not (follow or page.has_more):
                    return
                after = page.after

    async def rerun(self, id: str | None, trigger: str | None) -> Json:
        return await to_thread(self._app.events.run_again, _OWNER, id, trigger)

    async def subscribe(
        self, url: str, triggers: Sequence[str], user_id: str | None, allow_private: bool
    ) -> Subscription:
        principal = as_owner(user_id=user_id)
        return await to_thread(
            self._app.subscriptions.add, principal, url, triggers, allow_private=allow_private
        )

    async def subscriptions(self) -> list[Subscription]:
        return await to_thread(self._app.subscriptions.list, _OWNER)

    async def unsubscribe(self, id: str) -> None:
        await to_thread(self._app.subscriptions.delete, _OWNER, id)

    async def deliveries(self, id: str, status: str | None, limit: int) -> list[Delivery]:
        return await to_thread(self._app.subscriptions.deliveries, _OWNER, id, status, None, limit)

    async def resend(self, id: str, event_id: str | None) -> int:
        return await to_thread(self._app.subscriptions.resend, _OWNER, id, event_id)
