"""API keys."""

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.records import Key
from toolcrib.core.tool import Json
from toolcrib.server.asker import Admin
from toolcrib.server.rest.shapes import Name, Page, Paged, Strict, newest_first

router = APIRouter(tags=["keys"])


class NewKey(Strict):
    name: Name
    agent: Name | None = None
    user_id: Name | None = None
    admin: bool = False
    approver: bool = False
    expires: Name | None = Field(None, description="The last day on which it works, as 2030-12-31.")


def _shown(key: Key) -> Json:
    return msgspec.structs.asdict(key) | {"status": key.status}


@router.get("/keys")
def list_keys(asker: Admin, paging: Paged) -> Page[Json]:
    """Newest first."""
    return paging.page(asker.services.keys.list(), lambda key: newest_first(key.created_at, key.id), _shown)


@router.post("/keys", status_code=201)
def create_key(asker: Admin, asked: NewKey) -> Json:
    """The reply's `key` is shown this once."""
    agent = None if asked.agent is None else asker.runtime.catalog.agent(asked.agent, asked.user_id).id
    key, token = asker.services.keys.create(agent=agent, **asked.model_dump(exclude={"agent"}))
    asker.audit("key.create", key.id, key.rights)
    return _shown(key) | {"key": token}


@router.delete("/keys/{id}")
def revoke_key(asker: Admin, id: str) -> Json:
    """Every server follows within 2 seconds."""
    key = asker.services.keys.revoke(id)
    asker.audit("key.revoke", key.id, key.name)
    return _shown(key)
