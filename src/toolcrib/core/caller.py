"""Who a front door has found to be calling."""

from msgspec import Struct

from toolcrib.core.scope import Scope


class Caller(Struct, frozen=True, kw_only=True):
    agent: str | None = None
    user_id: str | None = None
    key_id: str | None = None  # the API key or sign-in that the request came with
    scope: Scope | None = None  # of the session that it came through
    discovery: bool = False  # it asked for the meta tools in place of the list
