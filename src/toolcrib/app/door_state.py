"""What a protocol must remember between two requests, which may reach different servers. It grants nothing."""

from typing import Any

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.credentials.links import read_link, sign_link
from toolcrib.store.expiring import ExpiringValues


class DoorState(ExpiringValues):
    def __init__(self, parts: Components, live: LiveCatalog) -> None:
        super().__init__(parts.database)
        self._vault = parts.vault

    def sign(self, text: str, purpose: str) -> str:
        """A secret that every server derives alike, and so is stored nowhere."""
        return self._vault.sign(text.encode(), purpose)

    def sign_link(self, purpose: str, value: Any, expires_at: float) -> str:
        return sign_link(self._vault, purpose, value, expires_at)

    def read_link(self, purpose: str, token: str) -> Any:
        return read_link(self._vault, purpose, token)
