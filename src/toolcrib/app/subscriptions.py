"""The URLs that events are sent to, and what became of each delivery."""

import builtins
import os
import time
from collections.abc import Iterable
from secrets import token_hex

from msgspec.structs import replace

from toolcrib.app.events import EventCases
from toolcrib.app.trigger_access import TriggerAccess
from toolcrib.app.use_cases import atomic
from toolcrib.core.addresses import address_kind, host_of, origin_of
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError, did_you_mean
from toolcrib.core.events import Delivery, Subscription, position_of
from toolcrib.core.inputs import check_user
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.core.trigger import BUILT_IN_TRIGGERS
from toolcrib.core.wildcards import matches
from toolcrib.net.webhooks import webhook_secret
from toolcrib.policy.events import sees_subscription, triggers_of
from toolcrib.policy.identity import need_admin, need_no_agent

MOST_OF_A_USER, MOST_OF_THE_ORGANIZATION = 20, 100
_MANAGING = "manage subscriptions"


def is_private_url(url: str) -> bool:
    """Whether it says so itself. A name that resolves to a private address is judged at the socket."""
    try:
        return address_kind(host_of(origin_of(url.strip()))) == "private"
    except ValueError:
        return False


def _checked_url(principal: Principal, url: str, allow_private: bool) -> str:
    try:
        origin = origin_of(url := url.strip())
        if len(url) > 2048 or not (url.isascii() and url.isprintable()) or " " in url or "#" in url:
            raise ValueError("it is too long, or contains a space, a # or a character that is not ASCII")
    except ValueError as error:
        raise UsageError(
            f"That URL cannot be used: {error}. Write it as https://example.com/events."
        ) from None
    if address_kind(host_of(origin)) == "closed":
        raise UsageError(f"{origin} is a link-local or cloud metadata address, which is always blocked.")
    need_admin(
        principal, "send events to a private address" if allow_private or is_private_url(url) else None
    )
    if is_private_url(url) and not allow_private:
        switch = "--allow-private" if principal.via == "command" else "allow_private"
        raise UsageError(f"{origin} is a private address. To allow it, use {switch}.")
    return url


def _summary(subscription: Subscription | None) -> Json | None:
    """The rest of a URL may hold a token."""
    if subscription is None:
        return None
    names = ("triggers", "user_id", "types", "allow_private", "enabled")
    return {"origin": origin_of(subscription.url)} | {name: getattr(subscription, name) for name in names}


def _made_by(principal: Principal) -> str | None:
    return {"key": f"key:{principal.key_id}", "person": f"person:{principal.name}"}.get(principal.kind)


class SubscriptionCases(TriggerAccess):
    def list(self, principal: Principal) -> builtins.list[Subscription]:
        need_no_agent(principal, _MANAGING)
        found = self._context.subscriptions.all(None if principal.admin else principal.user_id)
        return [each for each in found if sees_subscription(principal, each)]

    def get(self, principal: Principal, id: str) -> Subscription:
        need_no_agent(principal, _MANAGING)
        if not ((found := self._context.subscriptions.get(id)) and sees_subscription(principal, found)):
            raise NotFoundError(f"There is no subscription {id[:80]!r}.")
        return found

    def backlog(self) -> dict[tuple[str, str], int]:
        """By subscription and status, `pending` or `failed`."""
        return {key: count for key, (count, _) in self._context.deliveries.backlog().items()}

    def _lock(self) -> None:
        with self._database.transaction() as connection:
            for name in ("vault", "subscriptions"):
                self._database.lock(connection, name)

    def _put(
        self, by: Principal, action: str, was: Subscription | None, now: Subscription, *, renew: bool = False
    ) -> Subscription:
        context = self._context
        now = context.subscriptions.put(now)
        self._audit(
            by,
            f"subscription.{action}",
            now.id,
            name=origin_of(now.url),
            before=_summary(was),
            after=_summary(now),
        )
        if not renew and context.subscriptions.sealed(now.id):
            return now
        context.subscriptions.set_sealed(
            now.id, context.seal(now.id, secret := webhook_secret(os.urandom(24)))
        )
        return replace(now, secret=secret)

    @atomic
    def add(
        self,
        principal: Principal,
        url: str,
        triggers: Iterable[str] = (),
        *,
        allow_private: bool = False,
        types: Iterable[str] = (),
    ) -> Subscription:
        """It gets the events of the principal's user, or with none everyone's, from now on."""
        need_no_agent(principal, _MANAGING)
        check_user(user_id := principal.user_id)
        need_admin(
            principal,
            "subscribe to everyone's events" if principal.kind == "person" and not user_id else None,
        )
        known = [*BUILT_IN_TRIGGERS, *(each.slug for _, each in triggers_of(principal, self._live.get()))]
        for entry in (triggers := tuple(dict.fromkeys(triggers))):
            if not any(matches((entry,), slug) for slug in known):
                raise NotFoundError(f"{entry[:80]!r} matches no trigger.{did_you_mean(entry, known)}")
        self._lock()
        most = MOST_OF_A_USER if user_id else MOST_OF_THE_ORGANIZATION
        if sum(each.user_id == user_id for each in self._context.subscriptions.all(user_id)) >= most:
            raise ConflictError(
                f"This owner already has {most} subscriptions, which is the limit. Delete one first."
            )
        subscription = Subscription(
            id=f"sub_{token_hex(8)}",
            url=_checked_url(principal, url, allow_private),
            triggers=triggers,
            user_id=user_id,
            types=tuple(types),
            allow_private=allow_private,
            made_by=_made_by(principal),
            is_users=principal.is_user,
            hears_approvals=principal.approver or principal.is_user,
            created_at=time.time(),
        )
        return self._put(principal, "add", None, subscription)

    @atomic
    def change(
        self,
        principal: Principal,
        id: str,
        *,
        url: str | None = None,
        allow_private: bool | None = None,
        types: Iterable[str] | None = None,
        enabled: bool | None = None,
    ) -> Subscription:
        """While it is paused, its deliveries wait. Whoever resumes or moves it answers for it from then on."""
        self._lock()
        now = was = self.get(principal, id)
        if url is not None and url != was.url:
            if was.is_users and was.user_id != principal.personal_owner:
                raise UsageError(
                    f"This subscription receives the private events of {was.user_id}, so only they can "
                    "change its URL."
                )
            is_private = bool(allow_private)
            now = replace(now, url=_checked_url(principal, url, is_private), allow_private=is_private)
        now = replace(now, types=was.types if types is None else tuple(types))
        now = replace(now, enabled=was.enabled if enabled is None else enabled)
        if enabled or now.url != was.url:
            now = replace(now, made_by=_made_by(principal))
        return self._put(principal, "change", was, replace(now, reason=None if now.enabled else now.reason))

    @atomic
    def rotate_secret(self, principal: Principal, id: str) -> Subscription:
        self._lock()
        was = self.get(principal, id)
        return self._put(principal, "rotate_secret", was, was, renew=True)

    @atomic
    def delete(self, principal: Principal, id: str) -> None:
        self._lock()
        was = self.get(principal, id)
        self._context.subscriptions.delete(id)
        self._audit(principal, "subscription.delete", id, name=origin_of(was.url), before=_summary(was))

    def deliveries(
        self,
        principal: Principal,
        id: str,
        status: str | None = None,
        before: str | None = None,
        limit: int = 100,
    ) -> builtins.list[Delivery]:
        """Newest first. `before` is an event's id."""
        return self._context.deliveries.find(
            subscription_id=self.get(principal, id).id,
            status=status,
            before=position_of(before) if before else None,
            limit=limit,
        )

    def deliveries_of(
        self, principal: Principal, event_id: str
    ) -> builtins.list[tuple[Subscription, Delivery]]:
        event = EventCases(self._parts, self._live).get(principal, event_id)
        theirs = {each.id: each for each in self.list(principal)}
        found = self._context.deliveries.find(position=position_of(event.id))
        return [(theirs[each.subscription_id], each) for each in found if each.subscription_id in theirs]

    @atomic
    def resend(self, principal: Principal, id: str, event_id: str | None = None) -> int:
        """One event, or all whose delivery has failed. Each keeps its id. Gives how many."""
        subscription = self.get(principal, id)
        count = self._context.deliveries.begin_again(id, position_of(event_id) if event_id else None)
        if event_id and not count:
            raise NotFoundError(
                f"The event {event_id} was never sent to this subscription, or is no longer stored."
            )
        self._audit(
            principal,
            "subscription.resend",
            id,
            event_id or {"events": count},
            name=origin_of(subscription.url),
        )
        return count
