"""Secrets. A value goes in and never comes out."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from pydantic import Field

from toolcrib.app.secret_kinds import KINDS
from toolcrib.core.tool import Json
from toolcrib.server.api_request import ADMINS_ONLY, Api
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Done, Name, Page, Paged, Strict

router = APIRouter(tags=["secrets"], dependencies=ADMINS_ONLY, route_class=Route)

Whose = Annotated[
    str | None, Query(description="The user who owns the secret. By default it belongs to the organization.")
]


class NewSecret(Strict):
    type: Name = "api-key"
    value: Any = Field(description="The key, token, password or client secret, or an object of pairs.")
    fields: Json = Field(
        {}, description="The fields that /secret_types lists for this type, such as `header`."
    )
    user_id: Name | None = None
    expires: Name | None = Field(
        None, description="The last day on which the secret works, such as 2030-12-31."
    )


@router.get("/secrets")
def list_secrets(api: Api, paging: Paged, user_id: Whose = None) -> Page[Json]:
    """List all secrets, or one user's, without their values."""
    found = api.app.secrets.list(api.principal, user_id)
    return paging.page(found, lambda secret: f"{secret.owner or ''}\n{secret.name}", msgspec.structs.asdict)


@router.get("/secret_types")
def list_secret_types(api: Api) -> dict[str, list[Json]]:
    """List the types of secret, with their `fields`. Send the field that has a secret control as `value`."""
    return {name: msgspec.to_builtins(kind.fields()) for name, kind in KINDS.all.items()}


@router.put("/secrets/{name}")
def set_secret(api: Api, name: str, asked: NewSecret) -> Json:
    """Create or replace a secret. Every server uses it within 2 seconds."""
    secret = api.app.secrets.set(
        api.principal, name, asked.type, asked.value, asked.fields, owner=asked.user_id, expires=asked.expires
    )
    return msgspec.structs.asdict(secret)


@router.delete("/secrets/{name}")
def delete_secret(api: Api, name: str, user_id: Whose = None) -> Done:
    """Delete a secret. Calls that need it fail from then on."""
    api.app.secrets.delete(api.principal, name, user_id)
    return Done()
