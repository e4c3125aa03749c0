"""Keeps a toolkit's headers in step with the keys of its secret. Pure."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from toolcrib.core.http import FIELD_NAME

REFERENCE = re.compile(r"\$\{(secret\.)?([A-Za-z0-9_.-]+)\}")
_OUTSIDE = re.compile(r"\$\{\s*(env|file|vault|aws)\s*:", re.IGNORECASE)


def outside_reference(text: str) -> str | None:
    """Why a header cannot hold `${file:...}` or its like, if it does."""
    if not (found := _OUTSIDE.search(text)):
        return None
    backend = found[1].lower()
    return (
        f"${{{backend}:...}} is not filled in. Store a secret with `toolcrib secret set NAME --from {backend}:...`, "
        "name it under `secret`, and write ${secret.value} here if the header needs it"
    )


class SecretKeys(NamedTuple):
    names: tuple[str, ...] = ()  # what `${secret.KEY}` may name
    unplaced: tuple[str, ...] = ()  # those of them that go nowhere by themselves


def _named(text: str) -> set[str]:
    return {key for in_secret, key in REFERENCE.findall(text) if in_secret}


def stale_headers(headers: Mapping[str, str], keys: SecretKeys) -> list[str]:
    """Those that name a key which the secret does not have."""
    return [name for name, text in headers.items() if _named(text) - set(keys.names)]


def fitted_headers(headers: Mapping[str, str], stale: Collection[str], keys: SecretKeys) -> dict[str, str]:
    """Each unplaced key becomes a header, unless the headers were written for this very secret."""
    kept = {name: text for name, text in headers.items() if name not in stale}
    named = {key for text in kept.values() for key in _named(text)}
    wanted = [] if named and not stale else [key for key in keys.unplaced if key not in named]
    return kept | {key: f"${{secret.{key}}}" for key in wanted if FIELD_NAME.fullmatch(key)}
