"""Triggers, under the paths and in the shapes that Composio's SDKs use."""

from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Depends, Query
from pydantic import AliasChoices, BaseModel, Field

from toolcrib.core.events import EnabledTrigger
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Trigger
from toolcrib.policy.events import definition_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import AsAgent, AsUser, Commas, Name, Page, Paged, Strict, iso, newest_first

router = APIRouter(tags=["triggers"], route_class=Route)

_MANAGE = "/trigger_instances/manage/{id}"


class TriggerType(BaseModel):
    slug: str
    name: str
    description: str
    instructions: str
    type: Literal["webhook", "poll"]
    toolkit: dict[str, str]
    config: Json = Field(description="The JSON Schema of the trigger's arguments.")
    payload: Json = Field(description="The JSON Schema of an event's data.")
    version: str


class Enabling(Strict):
    user_id: Name | None = None
    agent: Name | None = None
    connected_account_id: Name | None = None
    trigger_config: Json | None = Field(
        None,
        validation_alias=AliasChoices("trigger_config", "triggerConfig"),
        description="The trigger's arguments.",
    )
    secret: str | None = Field(None, description="The webhook signing secret, if the service chose it.")
    toolkit_versions: Any = Field(
        None, description="Ignored, because a trigger always uses the current version."
    )


class TriggerSwitch(Strict):
    status: Literal["enable", "disable"]


class TriggerTrial(Strict):
    payload: Any = Field(
        None, description="A webhook's body or a polled tool's result. Defaults to the trigger's sample."
    )
    arguments: Json | None = None
    headers: dict[str, str] = {}
    user_id: Name | None = None


def _type(pair: tuple[Toolkit, Trigger]) -> TriggerType:
    toolkit, trigger = pair
    by_hand = trigger.webhook and not trigger.webhook.register
    return TriggerType(
        slug=trigger.slug,
        name=trigger.name,
        description=trigger.description,
        instructions="Enable it, and give its `url` to the service." if by_hand else "",
        type=trigger.kind,
        toolkit={"slug": toolkit.slug, "name": toolkit.name, "logo": ""},
        config=trigger.input_parameters,
        payload=trigger.payload_schema,
        version=toolkit.version,
    )


def _shown(api: ApiRequest, one: EnabledTrigger) -> Json:
    """Composio's members, in both of the spellings that its SDKs read, and then our own."""
    found = definition_of(one, api.app.catalog)
    theirs = {
        ("trigger_name", "triggerName"): one.trigger,
        ("trigger_config", "triggerConfig"): one.arguments,
        ("connected_account_id", "connectedAccountId", "connected_account_uuid"): one.account_id or "",
        ("disabled_at", "disabledAt"): None if one.enabled else iso(one.updated_at),
        ("updated_at", "updatedAt"): iso(one.updated_at),
        ("id", "uuid", "trigger_id"): one.id,
    }
    return {name: value for names, value in theirs.items() for name in names} | {
        "user_id": one.user_id or "",
        "state": {},
        "version": found[0].version if found else "",
        "egress_url": None,
        "path": one.path,
        "url": one.url,
        "health": one.status,
        "record": msgspec.structs.asdict(one),
        "secret": one.secret,
    }


@router.get("/triggers_types")
def list_trigger_types(
    api: Api, paging: Paged, toolkit_slugs: Commas = None, agent: AsAgent = None, user_id: AsUser = None
) -> Page[TriggerType]:
    """List the triggers that can be enabled."""
    wanted = [slug.lower() for slug in toolkit_slugs or ()]
    found = api.app.triggers.definitions(api.acting_as(user_id, agent))
    found = [pair for pair in found if not wanted or pair[0].slug in wanted]
    return paging.page(found, lambda pair: f"{pair[1].slug.lower()} {pair[0].id}", _type)


@router.get("/triggers_types/list/enum")
def list_trigger_slugs(api: Api) -> list[str]:
    """List the slugs of the triggers that can be enabled."""
    return sorted(trigger.slug for _, trigger in api.app.triggers.definitions(api.principal))


@router.get("/triggers_types/{slug}")
def get_trigger_type(api: Api, slug: str) -> TriggerType:
    """Get one trigger's definition."""
    return _type(api.app.triggers.definition(api.principal, slug))


@router.post("/triggers_types/{slug}/test")
def test_trigger(api: Api, slug: str, asked: TriggerTrial) -> Json:
    """Show the events that a payload would produce: `{events, skipped, errors}`. Nothing is stored or sent."""
    return api.app.triggers.test(
        api.acting_as(asked.user_id), slug, asked.payload, asked.arguments, asked.headers
    )


@router.post("/trigger_instances/{slug}/upsert")
async def enable_trigger(api: Api, slug: str, asked: Enabling) -> Json:
    """Enable a trigger. Repeating this with the same user, account and arguments returns the same trigger."""
    one = await api.app.triggers.enable(
        api.acting_as(asked.user_id, asked.agent),
        slug,
        asked.trigger_config,
        account_id=asked.connected_account_id,
        secret=asked.secret,
        base_url=api.public_url,
    )
    return _shown(api, one)


async def _instance_filter(
    user_ids: Commas = None,
    connected_account_ids: Commas = None,
    trigger_ids: Commas = None,
    trigger_names: Commas = None,
) -> dict[str, set[str]]:
    names = [name.lower() for name in trigger_names or ()]
    given = {"user_id": user_ids, "account_id": connected_account_ids, "id": trigger_ids, "trigger": names}
    return {field: set(values) for field, values in given.items() if values}


@router.get("/trigger_instances/active")
def list_enabled_triggers(
    api: Api,
    paging: Paged,
    wanted: Annotated[dict[str, set[str]], Depends(_instance_filter)],
    auth_config_ids: Commas = None,
    show_disabled: Annotated[bool, Query()] = False,
) -> Page[Json]:
    """List the enabled triggers, newest first."""
    if auth_config_ids:
        theirs = {
            each.id for each in api.app.accounts.list(api.principal) if each.auth_config_id in auth_config_ids
        }
        wanted["account_id"] = theirs & wanted.get("account_id", theirs)
    found = [
        one
        for one in api.app.triggers.list(api.principal)
        if (one.enabled or show_disabled)
        and all(
            (one.trigger.lower() if field == "trigger" else getattr(one, field)) in values
            for field, values in wanted.items()
        )
    ]
    return paging.page(found, lambda one: newest_first(one.created_at, one.id), lambda one: _shown(api, one))


@router.get(_MANAGE)
def get_enabled_trigger(api: Api, id: str) -> Json:
    """Get one enabled trigger, with its status."""
    return _shown(api, api.app.triggers.get(api.principal, id))


@router.patch(_MANAGE)
async def switch_trigger(api: Api, id: str, asked: TriggerSwitch) -> Json:
    """Enable or disable a trigger. Its webhook is registered with the service, or removed from it."""
    triggers = api.app.triggers
    if asked.status == "enable":
        one = await triggers.enable_again(api.principal, id, api.public_url)
    else:
        one = await triggers.disable(api.principal, id)
    return _shown(api, one) | {"status": "success"}


@router.delete(_MANAGE)
async def delete_trigger(api: Api, id: str) -> Json:
    """Disable a trigger and delete it."""
    return _shown(api, await api.app.triggers.delete(api.principal, id))
