"""Links to connect an account that only the member who was sent one can use."""

from secrets import token_urlsafe

import msgspec
from msgspec import Struct

from toolcrib.app.app import App
from toolcrib.core.toolkit import Toolkit

LINK_SECONDS = 3600
_LINK = "connect-link"


class Wanted(Struct):
    """What a link stands for. The link itself holds no name, and signs nobody in."""

    person: str
    toolkit: str


def new_link(app: App, toolkit: Toolkit, user_id: str | None) -> str | None:
    """Its id, or None for a user who cannot sign in here. It blocks."""
    if not (user_id and app.sign_in.is_member(user_id)):
        return None
    id = token_urlsafe(18)
    app.door_state.put(_LINK, id, msgspec.json.encode(Wanted(user_id, toolkit.id)), LINK_SECONDS)
    return id


def link_url(base_url: str, id: str) -> str:
    return f"{base_url}/accounts/connect/{id}"


def wanted_by(app: App, id: str) -> Wanted | None:
    stored = app.door_state.get(_LINK, id) if id.isprintable() else None
    return msgspec.json.decode(stored, type=Wanted) if stored else None
