"""API keys."""

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.records import Key
from toolcrib.core.tool import Json
from toolcrib.server.api_request import ADMINS_ONLY, Api
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Page, Paged, Strict, newest_first

router = APIRouter(tags=["keys"], dependencies=ADMINS_ONLY, route_class=Route)


class NewKey(Strict):
    name: Name
    agent: Name | None = None
    user_id: Name | None = None
    admin: bool = False
    approver: bool = False
    expires: Name | None = Field(None, description="The last day on which the key works, such as 2030-12-31.")


def _shown(key: Key) -> Json:
    return msgspec.structs.asdict(key) | {"status": key.status}


@router.get("/keys")
def list_keys(api: Api, paging: Paged) -> Page[Json]:
    """List the API keys, newest first."""
    return paging.page(
        api.app.keys.list(api.principal), lambda key: newest_first(key.created_at, key.id), _shown
    )


@router.post("/keys", status_code=201)
def create_key(api: Api, asked: NewKey) -> Json:
    """Create an API key. The reply's `key` is shown only once."""
    key, token = api.app.keys.create(api.principal, **asked.model_dump())
    return _shown(key) | {"key": token}


@router.delete("/keys/{id}")
def revoke_key(api: Api, id: str) -> Json:
    """Revoke an API key. Every server rejects it within 2 seconds."""
    return _shown(api.app.keys.revoke(api.principal, id))
