"""Events: receiving them, reading them, waiting for them, and running a failed one again."""

import asyncio
import builtins
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.app.components import shared_store_url
from toolcrib.app.trigger_access import TriggerAccess
from toolcrib.app.triggers import TriggerCases
from toolcrib.core.errors import CallError, ForbiddenError, NotFoundError, UsageError, did_you_mean
from toolcrib.core.events import EVENT_ID, NOW, Event, event_id, position_of
from toolcrib.core.meta import WAIT_SECONDS
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.core.trigger import BUILT_IN_TRIGGERS
from toolcrib.events.feed import Feed
from toolcrib.events.intake import Intake
from toolcrib.events.making import Maker, kept_context, make_all
from toolcrib.events.payloads import items_of
from toolcrib.events.worker import working
from toolcrib.people.keys import Keys
from toolcrib.people.members import Members
from toolcrib.policy.events import definition_of, fits, sees_event, triggers_of, visible_users
from toolcrib.policy.identity import agent_of, need_no_agent
from toolcrib.sources.execution import Execution
from toolcrib.store.events import EventFilter

PAGE = 100
MOST_FOR_A_MODEL = 10
OVERDUE_SECONDS = 1.0  # by when a server would have made a poll


class Wanted(Struct, frozen=True, kw_only=True):
    trigger: str | None = None
    trigger_id: str | None = None
    arguments: Json = {}  # that the trigger was enabled with
    failed: bool = False


class EventPage(Struct, frozen=True):
    events: builtins.list[Event]
    after: str  # where to go on from
    has_more: bool


class EventCases(TriggerAccess):
    _listeners = 0
    _polling: AsyncExitStack | None = None

    @cached_property
    def intake(self) -> Intake:
        return Intake(self._context)

    @cached_property
    def _feed(self) -> Feed:
        return Feed(self._context)

    def serving(
        self, closing: asyncio.Event, observe: Callable[[str, str, float | None], None]
    ) -> AbstractAsyncContextManager[None]:
        """For a server: polls and deliveries are made until the block ends."""
        self._feed.closing, self._context.observe = closing, observe
        return working(self._context)

    @property
    def is_closing(self) -> bool:
        return self._feed.is_closing

    def health(self) -> dict[str, float]:
        backlog, now = self._context.deliveries.backlog(), time.time()
        pending = [figures for (_, status), figures in backlog.items() if status == "pending"]
        failing, overdue = self._context.enabled.poll_health()
        return {
            "deliveries_pending": sum(count for count, _ in pending),
            "deliveries_failed": sum(
                count for (_, status), (count, _) in backlog.items() if status == "failed"
            ),
            "delivery_backlog_seconds": now - min((oldest for _, oldest in pending), default=now),
            "events_failed": self._context.events.count_failed(),
            "polls_failing": failing,
            "poll_overdue_seconds": overdue,
        }

    def _check_standing(self, principal: Principal) -> None:
        """A reader may have been waiting since before its key, its member or its agent was disabled."""
        catalog = self._live.get()
        is_key = principal.key_id and Keys(self._database).by_id(principal.key_id)
        if is_key and not self._parts.principals.decider(f"key:{principal.key_id}", catalog):
            raise ForbiddenError("This key may no longer be used.")
        person = Members(self._database).find(principal.user_id) if principal.user_id else None
        if person and not person.enabled and (principal.kind != "owner" or principal.agent):
            raise ForbiddenError(f"The member {person.name} is disabled.")
        if (agent := agent_of(principal, catalog)) and not agent.enabled:
            raise ForbiddenError(f"The agent {agent.slug} is disabled.")

    def _seeing(self, principal: Principal) -> Callable[[Event], bool]:
        pins, agent = self._pins(principal), agent_of(principal, self._live.get())

        def sees(event: Event) -> bool:
            if not sees_event(principal, event):
                return False
            if event.trigger in BUILT_IN_TRIGGERS:
                return agent is None or agent.hears(event.trigger)
            key = (event.toolkit or "", event.trigger.lower())
            return pins is None or (key in pins and fits(event.arguments, pins[key]))

        return sees

    def _filter(self, principal: Principal, wanted: Wanted) -> EventFilter:
        return EventFilter(
            users=visible_users(principal),
            triggers=[wanted.trigger.lower()] if wanted.trigger else None,
            trigger_id=wanted.trigger_id,
            failed=wanted.failed,
        )

    def check_trigger(self, principal: Principal, slug: str | None) -> None:
        """A misspelt one would be waited for in vain. One that is gone may still have events."""
        known = [*BUILT_IN_TRIGGERS, *(each.slug for _, each in triggers_of(principal, self._live.get()))]
        if (
            slug
            and slug.lower() not in map(str.lower, known)
            and not self.newest(principal, Wanted(trigger=slug), limit=1)
        ):
            raise NotFoundError(f"There is no trigger {slug[:80]!r}.{did_you_mean(slug, known)}")

    def page(self, principal: Principal, wanted: Wanted, after: str | None, limit: int = PAGE) -> EventPage:
        """Oldest first. With no `after`, from the oldest that is kept."""
        self._check_standing(principal)
        store, sees = self._context.events, self._seeing(principal)
        latest = store.latest()
        if (start := latest if after == NOW else position_of(after) if after else 0) > latest:
            raise UsageError(
                f"The event {after} is newer than any in this store, which may have been restored from a "
                "backup. Leave out the id to start again."
            )
        found, has_more = store.page(self._filter(principal, wanted), start, latest, limit)
        seen = [event for event in found if sees(event) and fits(event.arguments, wanted.arguments)]
        return EventPage(seen, found[-1].id if has_more else event_id(latest), has_more)

    def newest(
        self, principal: Principal, wanted: Wanted, before: str | None = None, limit: int = PAGE
    ) -> builtins.list[Event]:
        """Newest first."""
        store, sees, seen = self._context.events, self._seeing(principal), builtins.list[Event]()
        until, has_more = position_of(before) - 1 if before else store.latest(), True
        while has_more and len(seen) < limit:
            found, has_more = store.page(
                self._filter(principal, wanted), 0, until, min(limit, PAGE), newest_first=True
            )
            seen += filter(sees, found)
            until = position_of(found[-1].id) - 1 if found else 0
        return seen[:limit]

    def get(self, principal: Principal, id: str) -> Event:
        event = self._context.events.get(position_of(id)) if EVENT_ID.fullmatch(id) else None
        if not (event and event.id == id and self._seeing(principal)(event)):
            raise NotFoundError(
                f"There is no event {id[:80]!r}. It may be older than `event_retention_days`."
            )
        return event

    async def wait(
        self, principal: Principal, wanted: Wanted, after: str | None, seconds: float, limit: int = PAGE
    ) -> EventPage:
        """The next page that has an event, or an empty one when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            page = await asyncio.to_thread(self.page, principal, wanted, after, limit)
            after, left = page.after, deadline - time.monotonic()
            if page.events or left <= 0 or self.is_closing:
                return page
            if not page.has_more:
                await self._feed.past(position_of(after), left)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """While someone waits on a workspace's own store, this process makes the polls that no server does."""
        self._listeners += 1
        try:
            await asyncio.to_thread(lambda: self._context)
            if not (self._polling or self._feed.closing or shared_store_url()):
                self._polling = AsyncExitStack()
                await self._polling.enter_async_context(working(self._context, overdue=OVERDUE_SECONDS))
            yield
        finally:
            self._listeners -= 1
            if not self._listeners:
                await self.stop_polling()

    async def stop_polling(self) -> None:
        if polling := self._polling:
            self._polling = None
            await polling.aclose()

    async def for_model(self, execution: Execution, asked: Json) -> Json:
        """The meta tool `wait_for_event`."""
        principal, slug = execution.call.principal, asked.get("trigger")
        try:
            # The place is noted first, since a hook may fire as soon as it is registered.
            after = asked.get("after") or event_id(
                await asyncio.to_thread(lambda: self._context.events.latest())
            )
            wanted = Wanted(
                trigger=slug,
                arguments=await self._have_enabled(principal, slug, asked.get("arguments") or {}),
            )
            async with self.listening():
                page = await self.wait(
                    principal, wanted, after, asked.get("timeout", WAIT_SECONDS), MOST_FOR_A_MODEL
                )
        except UsageError as error:
            raise CallError(
                str(error), "forbidden" if isinstance(error, ForbiddenError) else "invalid_arguments"
            ) from None
        execution.as_parent.is_private |= any(event.private_to for event in page.events)
        names = ("id", "trigger", "user_id", "at", "data")
        result = {
            "after": page.after,
            "events": [{name: getattr(each, name) for name in names} for each in page.events],
        }
        return (
            result
            if page.events
            else result
            | {"message": "Nothing has happened yet. To keep waiting, call again with this `after`."}
        )

    async def _have_enabled(self, principal: Principal, slug: str | None, arguments: Json) -> Json:
        """Gives the arguments as an enabled trigger holds them."""
        triggers, agent = TriggerCases(self._parts, self._live), agent_of(principal, self._live.get())
        if not slug or (slug.lower() in BUILT_IN_TRIGGERS and (agent is None or agent.hears(slug))):
            return arguments
        toolkit, trigger = triggers.definition(principal, slug)
        arguments = await asyncio.to_thread(self._with_pins, principal, toolkit, trigger, arguments)
        known = await asyncio.to_thread(triggers.list, principal, slug)
        if any(one.enabled and not one.paused and fits(one.arguments, arguments) for one in known):
            return arguments
        if trigger.webhook and not trigger.webhook.register:
            raise ForbiddenError(
                f"{trigger.slug} is not enabled. A person must enable it, and give its URL to the service."
            )
        one = await triggers.enable(principal, slug, arguments)
        if one.failures:
            raise CallError(f"{trigger.slug} is enabled, but its first poll failed. {one.error}")
        return one.arguments

    def run_again(self, principal: Principal, id: str | None = None, trigger: str | None = None) -> Json:
        """One failed event, or all of them, through today's definition. Each that succeeds becomes a new event."""
        need_no_agent(principal, "rerun events")
        counts = {"emitted": 0, "skipped": 0, "failed": 0}
        if id:
            if not (event := self.get(principal, id)).error:
                raise UsageError(f"The event {id} has not failed. To deliver it again, resend it.")
            counts[self._run_again(principal, event)] += 1
            return counts
        after, end, has_more = None, self._context.events.latest(), True
        while has_more:
            page = self.page(principal, Wanted(trigger=trigger, failed=True), after)
            for event in (event for event in page.events if position_of(event.id) <= end):
                counts[self._run_again(principal, event)] += 1
            after, has_more = page.after, page.has_more and position_of(page.after) < end
        return counts

    def _run_again(self, principal: Principal, event: Event) -> str:
        context = self._context
        one = context.enabled.one(id=event.trigger_id or "")
        if not (
            one
            and one.enabled
            and not context.pauses()(one)
            and (found := definition_of(one, self._live.get()))
        ):
            context.events.note_error(
                position_of(event.id), "The event's trigger is deleted, disabled or paused."
            )
            return "failed"
        maker, kept, payload = Maker(one, found[1]), kept_context(event), event.data["payload"]
        try:
            items = items_of(found[1], payload, kept) if event.data.get("is_whole") else [payload]
            make_all(maker, ((item, None) for item in items), kept)
            if len(maker.made) == 1 and (still := maker.made[0].event.error):
                raise CallError(still)
        except CallError as error:
            context.events.note_error(position_of(event.id), str(error))
            return "failed"
        with self._database.transaction():
            was_there, key = context.events.take_failed(position_of(event.id))
            if not was_there:  # someone else has just run it
                return "skipped"
            context.events.add(
                [replace(new, repeat_key=None if index else key) for index, new in enumerate(maker.made)]
            )
            self._audit(principal, "event.rerun", event.id)
        return "emitted" if maker.made else "skipped"
