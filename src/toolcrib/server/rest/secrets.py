"""Secrets. A value goes in and never comes out."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query
from pydantic import Field

from toolcrib.core.tool import Json
from toolcrib.credentials.kinds import secret_value
from toolcrib.server.asker import Admin
from toolcrib.server.rest.shapes import Done, Name, Page, Paged, Strict

router = APIRouter(tags=["secrets"])

Whose = Annotated[str | None, Query(description="A user's, in place of the organization's.")]


class NewSecret(Strict):
    type: Name = "api-key"
    value: Any = Field(description="The key, token, password or client secret, or an object of pairs.")
    fields: Json = Field({}, description="The flags of `toolcrib secret set`, such as `header`.")
    user_id: Name | None = None
    expires: Name | None = Field(None, description="The last day on which it works, as 2030-12-31.")


@router.get("/secrets")
def list_secrets(asker: Admin, paging: Paged, user_id: Whose = None) -> Page[Json]:
    """Everyone's, or one user's."""
    found = asker.services.keeper.secrets.list(user_id, everyone=user_id is None)
    return paging.page(found, lambda secret: f"{secret.owner or ''}\n{secret.name}", msgspec.structs.asdict)


@router.put("/secrets/{name}")
def set_secret(asker: Admin, name: str, asked: NewSecret) -> Json:
    """Make or replace one. Every server uses it within 2 seconds."""
    value = secret_value(asked.type, asked.value, asked.fields)
    secret = asker.services.keeper.secrets.set(
        name, value, owner=asked.user_id, expires=asked.expires, allow_private=True
    )
    asker.audit("secret.set", name, {"kind": secret.kind, "user_id": secret.owner})
    return msgspec.structs.asdict(secret)


@router.delete("/secrets/{name}")
def delete_secret(asker: Admin, name: str, user_id: Whose = None) -> Done:
    """Calls that need it fail from then on."""
    asker.services.keeper.secrets.delete(name, user_id)
    asker.audit("secret.delete", name, {"user_id": user_id})
    return Done()
