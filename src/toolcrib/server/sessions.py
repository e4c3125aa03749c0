"""Sessions: a user, an agent and a scope, kept under an id that every server knows."""

import asyncio
from secrets import token_hex

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.errors import ConflictError, ForbiddenError, NotFoundError
from toolcrib.core.principal import Principal
from toolcrib.core.scope import Scope
from toolcrib.core.tool import Json
from toolcrib.server.api_request import ApiRequest

SESSION_SECONDS = 30 * 86400
CLAIM_SECONDS = 60
_KIND = "tool-session"


class Session(Struct, frozen=True, kw_only=True):
    agent: str | None
    user_id: str | None
    scope: Scope
    auth_configs: dict[str, str] = {}  # toolkit -> the one to connect through
    callback_url: str | None = None
    config: Json = {}  # as Composio's clients expect it echoed
    experimental: Json = {}
    version: int = 1  # of its config


async def save_session(api: ApiRequest, session: Session) -> str:
    id = f"trs_{token_hex(16)}"
    await asyncio.to_thread(api.app.door_state.put, _KIND, id, msgspec.json.encode(session), SESSION_SECONDS)
    return id


async def change_session(api: ApiRequest, id: str, session: Session) -> None:
    """Of two who made the same `version` at once, one fails."""

    def store() -> None:
        if not api.app.door_state.claim(f"{_KIND}-version", f"{id} {session.version}", b"", CLAIM_SECONDS):
            raise ConflictError(
                "Another request changed the session at the same time. Read it again, and retry."
            )
        api.app.door_state.put(_KIND, id, msgspec.json.encode(session), SESSION_SECONDS)

    await asyncio.to_thread(store)


async def open_session(api: ApiRequest, id: str) -> tuple[Session, Principal]:
    """The id grants nothing: the key must be one that could have made this session."""
    missing = NotFoundError("There is no such session. It may have expired: create another.")
    if not id.isprintable() or (stored := await asyncio.to_thread(api.app.door_state.get, _KIND, id)) is None:
        raise missing
    session = msgspec.json.decode(stored, type=Session)
    try:
        principal = api.acting_as(session.user_id, session.agent)
    except (ForbiddenError, NotFoundError):
        raise missing from None
    if (principal.agent, principal.user_id) != (session.agent, session.user_id):
        raise missing
    return session, replace(principal, scope=session.scope, discovery=True, via="session")


async def end_session(api: ApiRequest, id: str) -> None:
    await open_session(api, id)
    await asyncio.to_thread(api.app.door_state.delete, _KIND, id)
