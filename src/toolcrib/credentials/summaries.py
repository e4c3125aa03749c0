"""What the audit trail may say of a secret, an account or an auth config. Pure."""

from datetime import UTC, datetime
from typing import Any

from toolcrib.core.masking import MASK
from toolcrib.core.records import AuthConfig, Secret
from toolcrib.core.tool import Json
from toolcrib.credentials.backends import Reference
from toolcrib.credentials.editing import settings_of
from toolcrib.credentials.kind import CredentialKind, kind_named

NEW_VALUE = f"{MASK} (new)"

Stored = tuple[Secret, CredentialKind | None]


def account_name(account: Secret) -> str:
    return f"{account.toolkit} account of {account.owner or 'the organization'}"


def account_summary(account: Secret | None) -> Json | None:
    """Admins read the trail, so of a personal toolkit's account it has only the status."""
    if account is None:
        return None
    own = {"alias": account.alias, "variables": account.variables, "auth_config": account.auth_config_id}
    return {"status": account.status} | ({} if "/" in (account.toolkit or "") else own)


def config_summary(config: AuthConfig | None) -> Json | None:
    return (
        {name: getattr(config, name) for name in ("name", "toolkit", "scheme", "enabled")} if config else None
    )


def _fields(secret: Secret, value: CredentialKind | None, earlier: Json) -> Json:
    """Pairs, key IDs and the query of a URL may hold a credential too, so they show only that they changed."""
    if value is None or secret.personal or secret.kind == "oauth":
        return {}

    def masked(text: Any, was: Any) -> str:
        return MASK if was in (None, text) else NEW_VALUE

    settings = settings_of(value)
    controls = {field.name: field.control for field in kind_named(secret.kind).fields()}
    shown: Json = {"from": settings.location}
    for name, given in settings.fields.items():
        if isinstance(given, dict):
            given = {key: masked(text, earlier.get(name, {}).get(key)) for key, text in given.items()}
        elif name == "key_id":
            given = masked(given, earlier.get(name))
        elif controls.get(name) == "url" and "?" in given:
            given = f"{given.partition('?')[0]}?{masked(given, earlier.get(name))}"
        shown[name] = given
    return shown


def _hidden(value: CredentialKind | None) -> Any:
    if value is None or isinstance(value, Reference) or not value.fields():
        return None
    return [getattr(value, name) for name in (value.hidden_field().name, *value.concealed())]


def _summary(stored: Stored | None, earlier: Stored | None) -> Json | None:
    if stored is None:
        return None
    secret, value = stored
    was = earlier[1] if earlier and earlier[0].kind == secret.kind != "oauth" else None
    is_new = earlier is not None and _hidden(value) != _hidden(earlier[1])
    return {
        "kind": secret.kind,
        "expires": secret.expires_at
        and datetime.fromtimestamp(secret.expires_at, UTC).isoformat("T", "seconds"),
        "value": _hidden(value) and (NEW_VALUE if is_new else MASK),
        **_fields(secret, value, settings_of(was).fields if was else {}),
    }


def secret_summaries(before: Stored | None, after: Stored | None) -> tuple[Json | None, Json | None]:
    return _summary(before, None), _summary(after, before)
