"""Triggers: their definitions, and turning them on and off."""

from collections.abc import Mapping
from typing import Any

from toolcrib.app.use_cases import UseCases
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.redaction import Found, Redaction
from toolcrib.core.tool import Json
from toolcrib.core.validation import Validator
from toolcrib.events.payloads import Outcome, context_of, items_of, outcome_of


class TriggerCases(UseCases):
    def test(
        self,
        principal: Principal,
        slug: str,
        payload: Any = None,
        arguments: Json | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> list[Outcome]:
        """What a payload would become, or else the trigger's sample. Nothing is stored or sent."""
        toolkit, trigger = self._live.get().trigger(slug, principal.personal_owner)
        if payload is None and trigger.sample is None:
            raise UsageError(f"{trigger.slug} has no `sample`. Give a payload to test it with.")
        body = trigger.sample if payload is None else payload
        body = Redaction((*toolkit.redact, *trigger.redact)).apply(body, Found())
        try:
            given = Validator(trigger.input_parameters).check(arguments or trigger.args_fixture)
        except CallError as error:
            raise UsageError(str(error)) from None
        context = context_of(body, given, trigger.sample_headers | dict(headers or {}), {})
        try:
            return [outcome_of(trigger, item, context) for item in items_of(trigger, body, context)]
        except CallError as error:
            return [Outcome(error=str(error))]
