"""The methods of `AsyncToolcrib` that deal with triggers and events."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolcrib.app.app import App

if TYPE_CHECKING:
    from toolcrib.core.events import Delivery, EnabledTrigger, Event, Subscription
    from toolcrib.crib.local_events import LocalEvents
    from toolcrib.crib.remote import RemoteBackend
    from toolcrib.remote.events import RemoteEvents


class TriggerMethods:
    _backend: "App | RemoteBackend"

    @cached_property
    def _events(self) -> "LocalEvents | RemoteEvents":
        if isinstance(self._backend, App):
            from toolcrib.crib.local_events import LocalEvents

            return LocalEvents(self._backend)
        from toolcrib.remote.events import RemoteEvents

        return RemoteEvents(self._backend.client)

    async def enable_trigger(
        self,
        slug: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        user_id: str | None = None,
        connected_account_id: str | None = None,
        secret: str | None = None,
    ) -> "EnabledTrigger":
        """For a user, or with none for the organization. Enabling the same again gives the same one."""
        return await self._events.enable(slug, dict(arguments or {}), user_id, connected_account_id, secret)

    async def disable_trigger(self, id: str, *, delete: bool = False) -> "EnabledTrigger":
        """If its hook could not be removed at the service, the result's `error` says so."""
        return await self._events.disable(id, delete)

    async def list_triggers(self, user_id: str | None = None) -> list["EnabledTrigger"]:
        """Those that have been enabled, oldest first."""
        return await self._events.enabled(user_id)

    async def test_trigger(
        self,
        slug: str,
        payload: Any = None,
        arguments: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """What a payload, or else the trigger's sample, would become: `{events, skipped, errors}`."""
        return await self._events.test(slug, payload, dict(arguments or {}), dict(headers or {}))

    def events(
        self,
        after: str | None = None,
        follow: bool = True,
        *,
        trigger: str | None = None,
        user_id: str | None = None,
        agent: str | None = None,
        failed: bool = False,
    ) -> AsyncGenerator["Event", None]:
        """The events that are kept, oldest first, and with `follow` each new one as it arrives.

        `after` is the id of the last event that you handled, or "now".
        """
        return self._events.events(after, follow, trigger, user_id, agent, failed)

    async def rerun_events(self, id: str | None = None, *, trigger: str | None = None) -> dict[str, Any]:
        """Run one failed event through today's `when` and `mapping`, or all of them."""
        return await self._events.rerun(id, trigger)

    async def add_subscription(
        self,
        url: str,
        triggers: str | Iterable[str] = (),
        *,
        user_id: str | None = None,
        allow_private: bool = False,
    ) -> "Subscription":
        """Have a server send events to a URL. Only this result holds the `secret` that signs them."""
        slugs = [triggers] if isinstance(triggers, str) else list(triggers)
        return await self._events.subscribe(url, slugs, user_id, allow_private)

    async def list_subscriptions(self) -> list["Subscription"]:
        return await self._events.subscriptions()

    async def delete_subscription(self, id: str) -> None:
        await self._events.unsubscribe(id)

    async def list_deliveries(
        self, subscription_id: str, status: str | None = None, limit: int = 100
    ) -> list["Delivery"]:
        """Newest first. `status` is pending, delivered or failed."""
        return await self._events.deliveries(subscription_id, status, limit)

    async def resend_events(self, subscription_id: str, event_id: str | None = None) -> int:
        """One event, or all whose delivery has failed. Gives how many."""
        return await self._events.resend(subscription_id, event_id)
