"""Subscriptions: ours, and the one that Composio's SDKs set."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.app.subscriptions import is_private_url
from toolcrib.core.errors import UsageError
from toolcrib.core.events import DeliveryStatus, Subscription, composio_type
from toolcrib.core.tool import Json
from toolcrib.core.trigger import BUILT_IN_TRIGGERS
from toolcrib.server.api_request import Api
from toolcrib.server.rest.records import Limit, Records
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Done, Name, Page, Paged, Strict, Url, iso

router = APIRouter(tags=["triggers"], route_class=Route)

_TYPES = {composio_type(""): "A trigger fired."} | {
    composio_type(s): text for s, text in BUILT_IN_TRIGGERS.items()
}


class Subscribing(Strict):
    url: Url
    triggers: list[Name] = Field(
        [],
        max_length=100,
        description="The slugs of the triggers, which may contain wildcards. Defaults to all triggers.",
    )
    user_id: Name | None = Field(None, description="Send only this user's events.")
    allow_private: bool = Field(
        False, description="Allow the URL to be a private address. This needs an admin key."
    )


class SubscriptionChange(Strict):
    url: Url | None = None
    allow_private: bool | None = None
    enabled: bool | None = Field(None, description="False pauses the subscription. Its deliveries then wait.")


class Resending(Strict):
    event_id: Name | None = Field(
        None, description="The event to resend. By default, every event whose delivery failed is resent."
    )


class ComposioChange(Strict):
    webhook_url: Url | None = None
    enabled_events: Annotated[list[Name], Field(min_length=1)] | None = None
    version: Literal["V3"] = "V3"


class ComposioSubscribing(Strict):
    webhook_url: Url
    enabled_events: Annotated[list[Name], Field(min_length=1)]
    version: Literal["V3"] = "V3"


def _shown(subscription: Subscription) -> Json:
    return msgspec.structs.asdict(subscription)


def _age(subscription: Subscription) -> str:
    return f"{subscription.created_at:018.6f}{subscription.id}"


@router.get("/subscriptions")
def list_subscriptions(api: Api, paging: Paged) -> Page[Json]:
    """List the subscriptions."""
    return paging.page(api.app.subscriptions.list(api.principal), _age, _shown)


@router.post("/subscriptions")
def add_subscription(api: Api, asked: Subscribing) -> Json:
    """Send events to a URL. The reply has the `secret` that signs them, which is shown only once."""
    principal = api.acting_as(asked.user_id)
    return _shown(
        api.app.subscriptions.add(principal, asked.url, asked.triggers, allow_private=asked.allow_private)
    )


@router.patch("/subscriptions/{id}")
def change_subscription(api: Api, id: str, asked: SubscriptionChange) -> Json:
    """Change a subscription's URL, or pause or resume it."""
    return _shown(api.app.subscriptions.change(api.principal, id, **asked.model_dump()))


@router.post("/subscriptions/{id}/rotate_secret")
def rotate_subscription_secret(api: Api, id: str) -> Json:
    """Replace a subscription's signing secret."""
    return _shown(api.app.subscriptions.rotate_secret(api.principal, id))


@router.delete("/subscriptions/{id}")
def delete_subscription(api: Api, id: str) -> Done:
    """Delete a subscription and its pending deliveries."""
    api.app.subscriptions.delete(api.principal, id)
    return Done()


@router.get("/subscriptions/{id}/deliveries")
def list_deliveries(
    api: Api, id: str, status: DeliveryStatus | None = None, limit: Limit = 100, cursor: str | None = None
) -> Records:
    """List a subscription's deliveries, newest first, each with its attempts."""
    found = api.app.subscriptions.deliveries(api.principal, id, status, cursor, limit + 1)
    following = found[limit - 1].event_id if len(found) > limit else None
    return Records(items=msgspec.to_builtins(found[:limit]), next_cursor=following)


@router.post("/subscriptions/{id}/resend")
def resend_events(api: Api, id: str, asked: Resending) -> Json:
    """Deliver one event again, or every event whose delivery failed."""
    return {"resent": api.app.subscriptions.resend(api.principal, id, asked.event_id)}


def _for_composio(subscription: Subscription) -> Json:
    return {
        "id": subscription.id,
        "webhook_url": subscription.url,
        "version": "V3",
        "enabled_events": list(subscription.types or _TYPES),
        "secret": subscription.secret,
        "created_at": iso(subscription.created_at),
        "updated_at": iso(subscription.updated_at),
    }


def _types(asked: list[str]) -> list[str]:
    for name in (name for name in asked if name not in _TYPES):
        raise UsageError(f"There are no events of the type {name[:80]!r}. There are: {', '.join(_TYPES)}.")
    return asked


@router.get("/webhook_subscriptions")
def list_webhook_subscriptions(api: Api, paging: Paged) -> Page[Json]:
    """List only the subscriptions created at this path, because Composio's SDKs overwrite the first one."""
    own = api.principal.user_id
    found = [each for each in api.app.subscriptions.list(api.principal) if each.types and each.user_id == own]
    return paging.page(found, _age, _for_composio)


@router.post("/webhook_subscriptions")
def add_webhook_subscription(api: Api, asked: ComposioSubscribing) -> Json:
    """Send events to a URL, for Composio's SDKs. An admin key may name a private IP address or localhost."""
    url, types = asked.webhook_url, _types(asked.enabled_events)
    return _for_composio(
        api.app.subscriptions.add(api.principal, url, allow_private=is_private_url(url), types=types)
    )


@router.get("/webhook_subscriptions/event_types")
def list_event_types() -> Json:
    """List the types of event that a webhook subscription can receive."""
    return {
        "items": [
            {"type": name, "description": text, "supported_versions": ["V3"]} for name, text in _TYPES.items()
        ]
    }


@router.get("/webhook_subscriptions/{id}")
def get_webhook_subscription(api: Api, id: str) -> Json:
    """Get one webhook subscription."""
    return _for_composio(api.app.subscriptions.get(api.principal, id))


@router.patch("/webhook_subscriptions/{id}")
def change_webhook_subscription(api: Api, id: str, asked: ComposioChange) -> Json:
    """Change a webhook subscription."""
    url, types = asked.webhook_url, asked.enabled_events and _types(asked.enabled_events)
    return _for_composio(
        api.app.subscriptions.change(
            api.principal,
            id,
            url=url,
            allow_private=is_private_url(url or ""),
            types=types,
            enabled=True if url else None,
        )
    )


@router.post("/webhook_subscriptions/{id}/rotate_secret")
def rotate_webhook_secret(api: Api, id: str) -> Json:
    """Replace a webhook subscription's signing secret."""
    return _for_composio(api.app.subscriptions.rotate_secret(api.principal, id))


@router.delete("/webhook_subscriptions/{id}")
def delete_webhook_subscription(api: Api, id: str) -> Done:
    """Delete a webhook subscription."""
    return delete_subscription(api, id)
