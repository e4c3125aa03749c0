"""Reading triggers: their definitions, what a payload would become, and those that are enabled."""

import builtins
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from toolcrib.app.trigger_access import TriggerAccess
from toolcrib.core.errors import (
    CallError,
    NotFoundError,
    UsageError,
    did_you_mean,
)
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.large_json import encoded_size
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Trigger
from toolcrib.core.validation import Validator
from toolcrib.events.making import bounded_outcome, redacted
from toolcrib.events.payloads import Outcome, context_of, items_of
from toolcrib.events.signatures import way_of
from toolcrib.policy.events import definition_of, fits, sees_enabled, triggers_of

MAX_ARGUMENT_BYTES = 8192


def checked_arguments(trigger: Trigger, arguments: Any) -> Json:
    """With the defaults filled in, which no API will do for a trigger."""
    try:
        given = Validator(trigger.input_parameters).check(arguments)
    except CallError as error:
        raise UsageError(str(error)) from None
    if encoded_size(given, MAX_ARGUMENT_BYTES) > MAX_ARGUMENT_BYTES:
        raise UsageError(f"A trigger's arguments may be at most {MAX_ARGUMENT_BYTES // 1024} KB.")
    known = trigger.input_parameters.get("properties", {}).items()
    return {
        name: each["default"] for name, each in known if isinstance(each, dict) and "default" in each
    } | given


class TriggerReading(TriggerAccess):
    def definitions(self, principal: Principal) -> builtins.list[tuple[Toolkit, Trigger]]:
        return triggers_of(principal, self._live.get())

    def definition(self, principal: Principal, slug: str) -> tuple[Toolkit, Trigger]:
        """The organization's trigger of that slug, or else the user's own."""
        known = self.definitions(principal)
        if found := [pair for pair in known if pair[1].slug.lower() == slug.lower()]:
            return min(found, key=lambda pair: (pair[0].owner is not None, pair[0].in_portal))
        advice = did_you_mean(slug, [trigger.slug for _, trigger in known])
        raise NotFoundError(f"There is no trigger {slug[:80]!r}.{advice}")

    def test(
        self,
        principal: Principal,
        slug: str,
        payload: Any = None,
        arguments: Json | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Json:
        """What a payload would become, or else the trigger's sample. Nothing is stored or sent."""
        toolkit, trigger = self.definition(principal, slug)
        if payload is None and trigger.sample is None:
            raise UsageError(
                f"{trigger.slug} has no `sample`. Give a payload to test it with, such as --payload FILE."
            )
        body = redacted(toolkit, trigger, trigger.sample if payload is None else payload)
        body = {"result": body} if trigger.poll and not isinstance(body, dict) else body  # as a tool gives it
        given = (
            checked_arguments(trigger, arguments or trigger.args_fixture)
            if arguments or trigger.args_fixture
            else {}
        )
        context = context_of(body, given, trigger.sample_headers | dict(headers or {}), {})
        try:
            outcomes = [bounded_outcome(trigger, item, context) for item in items_of(trigger, body, context)]
        except CallError as error:
            outcomes = [Outcome(error=str(error))]
        events, errors = (
            [o.data for o in outcomes if o.data is not None],
            [o.error for o in outcomes if o.error],
        )
        return {"events": events, "skipped": len(outcomes) - len(events) - len(errors), "errors": errors}

    def list(self, principal: Principal, trigger: str | None = None) -> builtins.list[EnabledTrigger]:
        """Oldest first, the disabled ones too."""
        why, sees = self._context.pauses(), self._seeing(principal)
        return [
            self._shown(principal, one, why(one) if one.enabled else None)
            for one in self._enabled_of(principal)
            if sees(one) and (trigger or one.trigger).lower() == one.trigger.lower()
        ]

    def get(self, principal: Principal, id: str) -> EnabledTrigger:
        one = self._stored(principal, id)
        return self._shown(principal, one, self._context.pauses()(one) if one.enabled else None)

    def _stored(self, principal: Principal, id: str) -> EnabledTrigger:
        sees = self._seeing(principal)
        if not ((one := self._context.enabled.one(id=id)) and sees(one)):
            named = [each.id for each in self._enabled_of(principal) if each.trigger == id and sees(each)]
            advice = (
                f"That is a trigger's slug. Give one of its ids: {', '.join(named[:5])}."
                if named
                else "Look for it in the list of triggers."
            )
            raise NotFoundError(f"No enabled trigger has the id {id[:80]!r}. {advice}")
        return one

    def _seeing(self, principal: Principal) -> Callable[[EnabledTrigger], bool]:
        pins = self._pins(principal)
        return lambda one: (
            sees_enabled(principal, one)
            and (
                pins is None
                or ((key := (one.toolkit, one.trigger.lower())) in pins and fits(one.arguments, pins[key]))
            )
        )

    def _shown(self, principal: Principal, one: EnabledTrigger, paused: str | None) -> EnabledTrigger:
        """Whoever knows a path may be able to send events there, so an agent learns only its own."""
        if principal.agent and one.agent != principal.agent:
            return replace(one, paused=paused, path=None, url=None)
        base = one.path and not one.url and self._context.enabled.server_url()
        return replace(one, paused=paused, url=f"{base}{one.path}" if base else one.url)

    def wants(self, one: EnabledTrigger) -> Iterator[str]:
        """What must still be done before a server can receive its events."""
        if not definition_of(one, self._parts.published.catalog(to_run=False)):
            yield f"{one.trigger} is not published, so no server runs it yet. Run `toolcrib sync`."
        found = definition_of(one, self._live.get())
        if found and (webhook := found[1].webhook) and way_of(webhook):
            try:
                self._context.hook_secret(one, found[0], webhook)
            except UsageError as error:
                yield str(error)
