"""Enabling, disabling and deleting triggers."""

import asyncio
import os
import time
from secrets import token_hex, token_urlsafe
from typing import Any

from msgspec.structs import replace

from toolcrib.app.trigger_reading import TriggerReading, checked_arguments
from toolcrib.app.use_cases import atomic
from toolcrib.core.errors import (
    CallError,
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UsageError,
)
from toolcrib.core.events import HOOKS_PATH, EnabledTrigger
from toolcrib.core.inputs import check_user
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Webhook
from toolcrib.events import registering
from toolcrib.events.poller import Poller
from toolcrib.events.signatures import key_of, way_of
from toolcrib.net.webhooks import webhook_secret
from toolcrib.policy.events import check_enabling, definition_of
from toolcrib.policy.records import sees_account

MOST_OF_A_USER, MOST_OF_THE_ORGANIZATION = 1000, 10_000
_LEASE_SECONDS = 2.5 * registering.SECONDS  # for removing an old hook and adding a new one
_FREE = {"lease": None, "lease_until": None}


def _new_secret(webhook: Webhook) -> str:
    way = way_of(webhook)
    return webhook_secret(os.urandom(24)) if way and way.key == "base64" else token_hex(24)


class TriggerCases(TriggerReading):
    def note_server_url(self, url: str) -> None:
        """So that a command can tell a service where to send."""
        if self._context.enabled.server_url() != url:
            self._context.enabled.note_server_url(url)

    async def enable(
        self,
        principal: Principal,
        slug: str,
        arguments: Any = None,
        *,
        account_id: str | None = None,
        secret: str | None = None,
        base_url: str | None = None,
    ) -> EnabledTrigger:
        """For the principal's user. Enabling the same again changes nothing, but for a new `secret` or URL."""
        wanted = await asyncio.to_thread(self._wanted, principal, slug, arguments, account_id)
        return await self._switch_on(principal, wanted, secret, base_url)

    async def enable_again(
        self, principal: Principal, id: str, base_url: str | None = None, secret: str | None = None
    ) -> EnabledTrigger:
        one = await asyncio.to_thread(self._changeable, principal, id)
        return await self._switch_on(principal, one, secret, base_url)

    def _changeable(self, principal: Principal, id: str) -> EnabledTrigger:
        one = self._stored(principal, id)
        if principal.agent and (one.agent, one.user_id) != (principal.agent, principal.user_id):
            raise ForbiddenError("An agent can change only the triggers that it enabled itself.")
        return one

    def _wanted(
        self, principal: Principal, slug: str, arguments: Any, account_id: str | None
    ) -> EnabledTrigger:
        toolkit, trigger = self.definition(principal, slug)
        check_user(user_id := principal.user_id)
        arguments = self._with_pins(principal, toolkit, trigger, arguments)
        accounts = self._parts.resolver.accounts
        if account_id:
            account = accounts.get(account_id, user_id)
            if not sees_account(principal, account) or (principal.agent and not user_id):
                raise NotFoundError(f"There is no connected account {account_id[:100]!r}.")
            if account.toolkit != toolkit.id:
                raise UsageError(f"The account {account.id} does not belong to the toolkit {toolkit.slug}.")
            user_id = account.owner
        elif user_id or not toolkit.secret:
            found = accounts.list(user_ids=[user_id or ""], toolkits=[toolkit.id], statuses=["ACTIVE"])
            account_id = next((each.id for each in found), None)
        if toolkit.per_user and trigger.calls and not account_id:
            whose = (
                f"{user_id} has no account connected. Connect one first"
                if user_id
                else "no user is named. Name one with --user or user_id"
            )
            raise UsageError(f"The toolkit {toolkit.slug} uses each user's own account, and {whose}.")
        if toolkit.owner and user_id != toolkit.owner:
            raise UsageError("A personal toolkit's trigger can be enabled only for its owner.")
        now = time.time()
        return EnabledTrigger(
            id=f"ti_{token_hex(8)}",
            trigger=trigger.slug,
            toolkit=toolkit.id,
            kind=trigger.kind,
            user_id=user_id,
            account_id=account_id,
            arguments=checked_arguments(trigger, arguments),
            enabled=False,
            path=f"{HOOKS_PATH}{token_urlsafe(32)}" if trigger.webhook else None,
            created_at=now,
            updated_at=now,
        )

    async def _switch_on(
        self, principal: Principal, wanted: EnabledTrigger, secret: str | None, base_url: str | None
    ) -> EnabledTrigger:
        lease = token_hex(8)
        was, one, has_work, shown = await asyncio.to_thread(
            self._begin, principal, wanted, secret, base_url, lease
        )
        if has_work and (found := definition_of(one, self._live.get())):
            if found[1].poll:  # so that all that happens after `enable` is new
                await Poller(self._context).poll(one, lease)
            elif webhook := found[1].webhook:
                await self._register(principal, was, one, found[0], webhook, lease)
        return replace(await asyncio.to_thread(self.get, principal, one.id), secret=shown)

    @atomic
    def _begin(
        self,
        principal: Principal,
        wanted: EnabledTrigger,
        secret: str | None,
        base_url: str | None,
        lease: str,
    ) -> tuple[EnabledTrigger, EnabledTrigger, bool, str | None]:
        """As it was and as it is now, whether a call must follow, and the secret if someone must be shown it."""
        context, catalog, store = self._context, self._live.get(), self._context.enabled
        if (found := definition_of(wanted, catalog)) is None:
            raise ConflictError(f"The trigger {wanted.trigger} is no longer in the toolkit {wanted.toolkit}.")
        check_enabling(principal, *found, catalog)
        webhook, why = found[1].webhook, context.pauses()
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")  # which sealing takes anyway, and so must come first
        if (was := store.like(wanted)) is None:
            if store.count(wanted.user_id) >= (
                most := MOST_OF_A_USER if wanted.user_id else MOST_OF_THE_ORGANIZATION
            ):
                raise ConflictError(
                    f"This owner already has {most:,} triggers, which is the limit. Delete some first."
                )
            store.add(was := wanted)
        is_running = was.enabled and not why(was)
        if principal.agent and is_running:
            return was, was, False, None
        if principal.agent and was.is_withdrawn:
            raise ForbiddenError(f"A person disabled {was.trigger}, so only a person can enable it again.")
        member = (
            principal.name
            if principal.kind == "person" and principal.name == was.user_id and not principal.agent
            else None
        )
        fields: Json = {
            "enabled": True,
            "agent": principal.agent,
            "member": member,
            "privileged": principal.privileged,
        }
        if paused := why(replace(was, **fields)):
            raise ConflictError(f"{was.trigger} cannot be enabled. {paused}")
        has_work, shown = bool(found[1].poll and not was.enabled), None
        if secret is not None or webhook:
            shown = self._give_secret(was, webhook, secret)
        if webhook and webhook.register:
            if not (base := base_url or store.server_url()):
                raise UsageError(
                    "The service needs a URL to send its webhooks to. "
                    "Start `toolcrib serve` once, or give --public-url."
                )
            fields["url"] = f"{base.rstrip('/')}{was.path}"
            has_work = (
                not was.enabled or was.hook_id is None or secret is not None or fields["url"] != was.url
            )
        elif webhook and base_url:
            fields["url"] = f"{base_url.rstrip('/')}{was.path}"
        elif found[1].poll:
            fields |= {"next_poll_at": time.time(), "failures": 0}
            if has_work:
                store.forget_polls(was.id)
        if has_work and not store.take(was.id, lease, _LEASE_SECONDS):
            raise ConflictError(
                "Someone else is enabling or disabling this trigger right now. Try again shortly."
            )
        store.change(was.id, **fields, is_withdrawn=False, error=None, updated_at=time.time())
        self._audit_trigger(principal, "trigger.enable", was, enabled=True)
        return was, replace(was, **fields), has_work, shown

    def _give_secret(self, one: EnabledTrigger, webhook: Webhook | None, given: str | None) -> str | None:
        context = self._context
        if not (webhook and (way := way_of(webhook))):
            if given is not None:
                raise UsageError(f"{one.trigger} does not verify its sender, so it takes no secret.")
            return None
        if given is None and (webhook.secret or context.enabled.sealed(one.id)):
            return None
        secret = _new_secret(webhook) if given is None else given.strip()
        try:
            if not key_of(way, secret) or len(secret) > 1024:
                raise ValueError("its secret must have 1 to 1,024 characters")
        except ValueError as error:
            raise UsageError(f"{one.trigger} cannot be enabled: {error}.") from None
        context.enabled.change(one.id, sealed=context.seal(one.id, secret))
        return None if given or webhook.register else secret

    async def _register(
        self,
        principal: Principal,
        was: EnabledTrigger,
        one: EnabledTrigger,
        toolkit: Toolkit,
        webhook: Webhook,
        lease: str,
    ) -> None:
        context, call, fields = self._context, webhook.register, dict[str, Any]()
        assert call
        try:
            has_own = way_of(webhook) and not call.secret
            secret = await asyncio.to_thread(context.hook_secret, one, toolkit, webhook) if has_own else ""
            if was.hook_id is not None and webhook.remove:
                await registering.remove(context, replace(one, url=was.url), webhook.remove)
                fields["hook_id"] = None
            fields["hook_id"], chosen = await registering.register(context, one, call, secret)
            if call.secret and not chosen:
                raise UsageError(f"The result of {call.tool} has no secret at `{call.secret}`.")
        except (CallError, UsageError) as error:
            message = f"The webhook of {one.trigger} could not be registered. {error}"
            await asyncio.to_thread(self._switch_off, principal, one, message[:1000], **fields, **_FREE)
            if isinstance(error, CallError):
                raise CallError(message, error.code, error.data) from None
            raise UsageError(message) from None

        def finish() -> None:
            with self._database.transaction():
                sealed = {"sealed": context.seal(one.id, chosen)} if chosen else {}
                context.enabled.change(one.id, **fields, **sealed)
                context.enabled.change(one.id, lease, **_FREE)
                self._database.note_change()

        await asyncio.to_thread(finish)

    @atomic
    def _switch_off(
        self, /, principal: Principal, one: EnabledTrigger, why: str | None, **fields: Any
    ) -> None:
        self._context.enabled.switch_off(one.id, error=why, **fields)
        self._audit_trigger(principal, "trigger.disable", one, enabled=False)

    async def disable(self, principal: Principal, id: str) -> EnabledTrigger:
        """It stops at once. If the service keeps the hook, `error` says so, and disabling again tries again."""
        context, lease = self._context, token_hex(8)

        def begin() -> EnabledTrigger:
            with self._database.transaction():
                one = self._changeable(principal, id)
                held = {
                    "lease": lease,
                    "lease_until": time.time() + _LEASE_SECONDS,
                }  # whoever has it loses it
                self._switch_off(principal, one, None, is_withdrawn=not principal.agent, **held)
                return one

        one, fields = await asyncio.to_thread(begin), dict[str, Any]()
        if one.hook_id is not None:
            found = definition_of(one, self._live.get())
            try:
                if not (call := found and found[1].webhook and found[1].webhook.remove):
                    raise CallError("The trigger has no `remove` call.")
                await registering.remove(context, one, call)
                fields["hook_id"] = None
            except CallError as error:
                advice = "Remove it there by hand, or fix the cause and disable the trigger again."
                fields["error"] = f"The service still has the webhook. {str(error)[:800]} {advice}"
        await asyncio.to_thread(lambda: context.enabled.change(id, lease, **fields, **_FREE))
        return await asyncio.to_thread(self.get, principal, id)

    async def delete(self, principal: Principal, id: str) -> EnabledTrigger:
        """Disables it first. Its events stay for their time."""
        one = await self.disable(principal, id)

        def forget() -> None:
            with self._database.transaction():
                self._context.enabled.delete(id)
                self._audit_trigger(principal, "trigger.delete", one, enabled=None)

        await asyncio.to_thread(forget)
        return one
