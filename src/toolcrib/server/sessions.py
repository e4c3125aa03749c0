"""Sessions: a caller and a scope, kept under an id that every server knows."""

import asyncio
from secrets import token_hex

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.scope import Scope
from toolcrib.core.tool import Json
from toolcrib.server.asker import Asker

SESSION_SECONDS = 30 * 86400
_KIND = "tool-session"


class Session(Struct, frozen=True, kw_only=True):
    agent: str | None
    user_id: str | None
    scope: Scope
    auth_configs: dict[str, str] = {}  # toolkit -> the one to connect through
    callback_url: str | None = None
    config: Json = {}  # as Composio's clients expect it echoed
    experimental: Json = {}


async def save_session(asker: Asker, session: Session) -> str:
    id = f"trs_{token_hex(16)}"
    await asyncio.to_thread(
        asker.services.tickets.put, _KIND, id, msgspec.json.encode(session), SESSION_SECONDS
    )
    return id


async def open_session(asker: Asker, id: str) -> tuple[Session, Caller]:
    """The id grants nothing: the key must be one that could have made this session."""
    missing = NotFoundError("There is no such session. It may have expired: create another.")
    if (
        not id.isprintable()
        or (stored := await asyncio.to_thread(asker.services.tickets.get, _KIND, id)) is None
    ):
        raise missing
    session = msgspec.json.decode(stored, type=Session)
    try:
        caller = asker.caller(session.user_id, session.agent)
    except ForbiddenError:
        raise missing from None
    if (caller.agent, caller.user_id) != (session.agent, session.user_id):
        raise missing
    return session, replace(caller, scope=session.scope, discovery=True)


async def end_session(asker: Asker, id: str) -> None:
    await open_session(asker, id)
    await asyncio.to_thread(asker.services.tickets.delete, _KIND, id)
