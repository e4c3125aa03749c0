"""Changing some fields of a stored secret, and keeping the rest. Pure."""

from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import asdict

from toolcrib.core.errors import UsageError
from toolcrib.core.masking import MASK
from toolcrib.core.tool import Json
from toolcrib.credentials.backends import Reference
from toolcrib.credentials.kind import CredentialKind, kind_named, open_fields, secret_value, stand_in


class SecretSettings(Struct, frozen=True):
    """What an edit form may show of a secret."""

    fields: Json = {}
    location: str | None = None  # where the hidden part is kept, if not here
    pairs: tuple[str, ...] = ()  # the names of its hidden pairs


def settings_of(value: CredentialKind) -> SecretSettings:
    if isinstance(value, Reference):
        return SecretSettings(open_fields(stand_in(value.kind, value.given)), value.location)
    hidden = getattr(value, value.hidden_field().name)
    shown = open_fields(value) | dict.fromkeys(value.concealed(), MASK)
    return SecretSettings(shown, pairs=tuple(hidden) if isinstance(hidden, dict) else ())


def _server(url: Any) -> tuple[str, str]:
    return urlsplit(str(url or "").strip().lower())[:2]


def edited(value: CredentialKind, kind: str, changes: Json, hidden: Any) -> CredentialKind:
    """A change to None clears a field. With no `hidden`, the stored one stays."""
    model = kind_named(kind)
    fields = dict(value.given) if isinstance(value, Reference) else asdict(value)
    kept = fields.pop(model.hidden_field().name, None)
    if hidden is not None:
        return secret_value(kind, hidden, fields | changes)
    for field in (field for field in model.fields() if field.control == "url" and field.name in changes):
        # Whoever may edit a secret may not read it, so they may not have it sent to a server of their choice.
        if _server(changes[field.name]) != _server(fields.get(field.name)):
            raise UsageError(
                f"Because its {field.name} now points to another server, you must enter the secret value again too."
            )
    if not isinstance(value, Reference):
        return secret_value(kind, kept, fields | changes)
    given = {name: each for name, each in (fields | changes).items() if each is not None}
    stand_in(kind, given)
    return Reference(value.kind, value.location, given)
