"""What the parts of this package share: the store, its threads, and what each enabled trigger amounts to today."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from toolcrib.core.call import Call, Parent, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import UsageError
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.records import Person, Secret
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import HookCall, Poll, Webhook
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.credentials.secrets import named
from toolcrib.credentials.vault import Vault, signing_binding
from toolcrib.net.client import HttpClient
from toolcrib.people.members import Members
from toolcrib.people.principals import Principals
from toolcrib.policy.events import caller_of, why_paused
from toolcrib.shaping.placeholders import filled
from toolcrib.store.database import Database
from toolcrib.store.deliveries import Deliveries
from toolcrib.store.enabled_triggers import EnabledTriggers
from toolcrib.store.events import Events
from toolcrib.store.subscriptions import Subscriptions
from toolcrib.store.tables import secrets

T = TypeVar("T")

THREADS = 3  # of their own, so that a backlog of events holds up no call


def _unobserved(what: str, outcome: str, seconds: float | None = None) -> None:
    pass


@dataclass(kw_only=True)
class Context:
    database: Database
    vault: Vault
    resolver: CredentialResolver
    principals: Principals
    http: HttpClient
    catalog: Callable[[], Catalog]
    execute: Callable[[Call], Awaitable[Result]]
    retention_days: Callable[[], float | None]
    # A server sets these two. The first is told of each webhook, poll and delivery.
    observe: Callable[[str, str, float | None], None] = _unobserved
    on_owed: Callable[[set[str]], None] = lambda _: None
    _threads: ThreadPoolExecutor = field(
        default_factory=lambda: ThreadPoolExecutor(THREADS, "toolcrib-events")
    )

    def __post_init__(self) -> None:
        self.events, self.enabled = Events(self.database), EnabledTriggers(self.database)
        self.subscriptions, self.deliveries = Subscriptions(self.database), Deliveries(self.database)

    def in_thread(self, work: Callable[..., T], /, *args: Any) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *args)

    def close(self) -> None:
        self._threads.shutdown()

    def pauses(self) -> Callable[[EnabledTrigger], str | None]:
        """Why one hears nothing today. It blocks, and reads each member and account once."""
        people: dict[str, Person | None] = {}
        accounts: dict[str | None, Secret | None] = {None: None}
        catalog = self.catalog()

        def why(one: EnabledTrigger) -> str | None:
            names = {name for name in (one.user_id, one.member) if name}
            people.update({name: Members(self.database).find(name) for name in names - people.keys()})
            if one.account_id not in accounts:
                found = self.resolver.secrets.find(secrets.c.id == one.account_id)
                accounts[one.account_id] = next(iter(found), None)
            named_people = {name: person for name in names if (person := people[name])}
            return why_paused(one, catalog, named_people, accounts[one.account_id])

        return why

    def call_for(
        self, one: EnabledTrigger, call: HookCall | Poll, variables: Json, parent: Parent | None = None
    ) -> Call:
        arguments = filled(call.arguments, {"args": one.arguments, "user_id": one.user_id} | variables)
        tool = self.catalog().tool(call.tool, one.user_id)
        wanted = tool.input_parameters.get("properties", {}) if tool else {}
        # An id or a page number that goes into a path is often declared as text.
        arguments |= {
            name: str(value)
            for name, value in arguments.items()
            if type(value) is int
            and isinstance(wanted.get(name), dict)
            and wanted[name].get("type") == "string"
        }
        return Call(
            principal=caller_of(one),
            slug=call.tool,
            arguments=arguments,
            connected_account_id=one.account_id,
            parent=parent,
        )

    def seal(self, id: str, secret: str) -> bytes:
        return self.vault.seal(secret.encode(), signing_binding(id))

    def unseal(self, id: str, sealed: bytes | None) -> str | None:
        return self.vault.unseal(sealed, signing_binding(id)).decode() if sealed else None

    def hook_secret(self, one: EnabledTrigger, toolkit: Toolkit, webhook: Webhook) -> str:
        """Its own, or else the one that the file names. It blocks, and raises UsageError if there is neither."""
        if own := self.unseal(one.id, self.enabled.sealed(one.id)):
            return own
        if not (name := webhook.secret):
            raise UsageError("The trigger has no secret to verify webhooks with. Enable it again.")
        stored = next(iter(self.resolver.secrets.find(named(toolkit.secret_owner, name))), None)
        if not (stored and stored.is_usable and (value := self.resolver.secrets.open(stored))):
            raise UsageError(
                f"The trigger's secret {name} is missing or has expired. "
                f"Set it with: toolcrib secret set {name} --type bearer"
            )
        pairs = list(getattr(value, "values", {}).values())
        found = [getattr(value, key, None) for key in ("value", "secret", "password")]
        if text := next(
            (each for each in (*found, *pairs * (len(pairs) == 1)) if isinstance(each, str)), None
        ):
            return text
        raise UsageError(
            f"The trigger's secret {name} must be a single value. "
            f"Set it with: toolcrib secret set {name} --type bearer"
        )
