"""Signed tokens that expire, for links that stand in for a key. Every server on the store accepts them."""

import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

import msgspec

from toolcrib.core.errors import NotFoundError
from toolcrib.credentials.vault import Vault


def sign_link(vault: Vault, purpose: str, value: Any, expires_at: float) -> str:
    """`value` can be read by whoever has the token, but not changed."""
    text = urlsafe_b64encode(msgspec.json.encode([value, int(expires_at)])).decode().rstrip("=")
    return f"{text}.{vault.sign(text.encode(), f'link-{purpose}')}"


def read_link(vault: Vault, purpose: str, token: str) -> Any:
    text, _, signature = token.partition(".")
    if text.isascii() and vault.verify(text.encode(), f"link-{purpose}", signature):
        value, expires_at = msgspec.json.decode(urlsafe_b64decode(f"{text}=="))
        if expires_at > time.time():
            return value
    raise NotFoundError("This link has expired, or was not copied completely. Ask for a new one.")
