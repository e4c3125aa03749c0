"""The kinds of secret, and checking one before it is stored. No message here repeats a value."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import UsageError, did_you_mean
from toolcrib.core.http import CONTROL, FIELD_NAME
from toolcrib.core.secret_kinds import HIDDEN_FIELDS

MAX_SECRET_BYTES = 65536


class _Kind(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type"):
    def __repr__(self) -> str:
        return f"{type(self).__name__}(***)"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return []


class ApiKey(_Kind, frozen=True, tag="api-key"):
    value: str
    header: str | None = None
    query: str | None = None
    cookie: str | None = None
    prefix: str = ""


class KeyValue(_Kind, frozen=True, tag="key-value"):
    values: dict[str, str]


class Bearer(_Kind, frozen=True, tag="bearer"):
    value: str


class Basic(_Kind, frozen=True, tag="basic"):
    username: str
    password: str = ""


class OAuthClient(_Kind, frozen=True, kw_only=True):
    token_url: str
    client_id: str
    client_secret: str = ""
    scopes: tuple[str, ...] = ()
    client_auth: Literal["basic", "body"] | None = None  # by default basic, and body if that is refused
    parameters: dict[str, str] = {}  # what a provider wants besides, such as `audience`


class ClientCredentials(OAuthClient, frozen=True, tag="client-credentials"):
    pass


class OAuthApp(OAuthClient, frozen=True, kw_only=True, tag="oauth-app"):
    authorize_url: str


class Login(_Kind, frozen=True, tag="login"):
    url: str
    values: dict[str, str] = {}  # sent as JSON or as a form; for a GET, in the query
    method: Literal["POST", "GET", "PUT"] = "POST"
    encoding: Literal["json", "form"] = "json"
    headers: dict[str, str] = {}
    token_path: str = "token"  # dotted, into the JSON reply; or `header:Name`
    lifetime: float = 3600  # seconds
    header: str = "Authorization"
    prefix: str | None = None  # by default `Bearer ` in Authorization, and none in another header


class OAuthGrant(_Kind, frozen=True, tag="oauth"):
    """A user's consent to an application. Its tokens are stored apart, as they change."""

    app: str
    app_owner: str | None = None


Value = ApiKey | KeyValue | Bearer | Basic | ClientCredentials | OAuthApp | Login | OAuthGrant

KINDS: dict[str, type[Value]] = {
    kind.__struct_config__.tag: kind for kind in get_args(Value) if kind is not OAuthGrant
}


def kind_of(value: Value) -> str:
    return str(value.__struct_config__.tag)


def parse_value(kind: str, fields: Mapping[str, Any]) -> Value:
    """A secret's value from what a person typed. Fields that are None count as not given."""
    kind = kind.lower().replace("_", "-")
    if kind not in KINDS:
        advice = did_you_mean(kind, KINDS) or f" Choose from {', '.join(KINDS)}."
        raise UsageError(f"There is no type of secret called {kind!r}.{advice}")
    given = {name: field for name, field in fields.items() if field is not None}
    for name, field in given.items():
        if name not in KINDS[kind].__struct_fields__:
            known = ", ".join(KINDS[kind].__struct_fields__)
            raise UsageError(f"A secret of the type {kind} has no {name!r}. It takes: {known}.")
        if isinstance(field, str) and name not in ("prefix", "password"):
            given[name] = field.strip().removeprefix("\ufeff")  # as pasted, or piped from a file
    if isinstance(given.get("scopes"), str):
        given["scopes"] = given["scopes"].replace(",", " ").split()
    if isinstance(given.get("prefix"), str) and given["prefix"].isalpha():
        given["prefix"] += " "  # a bare word is a scheme, as in `token abc`
    try:
        value: Value = msgspec.convert(given, KINDS[kind], strict=False)
        size = len(msgspec.json.encode(value))
    except msgspec.ValidationError as error:
        raise UsageError(f"This {kind} secret cannot be used: {error}.") from None
    except UnicodeError:
        raise UsageError("The secret is not valid UTF-8 text.") from None
    if size > MAX_SECRET_BYTES:
        raise UsageError(f"A secret may be at most {MAX_SECRET_BYTES // 1024} KB.")
    if fault := next(_faults(value), None):
        raise UsageError(f"This {kind} secret cannot be used: {fault}.")
    return value


def secret_value(kind: str, hidden: Any, fields: Mapping[str, Any]) -> Value:
    """`hidden` is the part that must never be seen: the key, password, client secret or pairs."""
    field = HIDDEN_FIELDS.get(kind.lower().replace("_", "-"), "value")
    return parse_value(kind, {**fields, field: dict(hidden) if isinstance(hidden, Mapping) else hidden})


def _faults(value: Value) -> Iterator[str]:
    for name, field in msgspec.structs.asdict(value).items():
        if not field and name in ("value", "username", "client_id", "token_path"):
            yield f"its {name} is empty"
        elif isinstance(field, str):
            if CONTROL.search(field):
                yield f"its {name} holds a line break or another control character"
            if name in ("header", "cookie") and not FIELD_NAME.fullmatch(field):
                yield f"its {name} must be a name alone, such as X-API-Key"
            if name.endswith("url"):
                try:
                    origin_of(field)
                except ValueError as error:
                    yield f"its {name} is no URL: {error}"
    if isinstance(value, ApiKey):
        if sum(map(bool, (value.header, value.query, value.cookie))) != 1:
            yield "give exactly one of header, query and cookie, as in --header X-API-Key"
        if value.cookie and ";" in value.value:
            yield "a cookie's value cannot hold a semicolon"
    elif isinstance(value, KeyValue) and not value.values:
        yield "it has no KEY=value pair"
    elif isinstance(value, Basic) and ":" in value.username:
        yield "a user name cannot hold a colon"
    elif isinstance(value, Login) and not 0 < value.lifetime < 1e10:
        yield "its lifetime must be a positive number of seconds"
