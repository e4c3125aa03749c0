"""A toolkit's `variables`, `api_key`, `connect_check` and `oauth_options`: their keys, and what they mean."""

from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    JsonValue,
    Tag,
    create_model,
    model_validator,
)

from toolcrib.core.addresses import parse_domain
from toolcrib.core.errors import DefinitionError
from toolcrib.core.form_fields import FormField
from toolcrib.core.http import is_free_header
from toolcrib.core.keys import FileKeys, Text, Texts, as_list, as_map, checked_url, key
from toolcrib.core.tool import Json
from toolcrib.core.variables import Variable
from toolcrib.credentials.kinds.oauth import OAuthApp
from toolcrib.shaping.conditions import check_expression


def _expression(value: str) -> str:
    try:
        check_expression(value)
    except DefinitionError as error:
        raise ValueError(str(error)) from None
    return value


Expression = Annotated[str, AfterValidator(_expression)]


def _allowed(entry: str) -> str:
    """An entry with no scheme means https, since a credential goes there."""
    entry = entry.strip().removesuffix("/")
    entry = entry if "://" in entry else f"https://{entry}"
    parse_domain(entry)
    return entry


def _request_line(line: str) -> str:
    method, _, url = line.strip().rpartition(" ")
    if method.strip().upper() not in ("", "GET", "POST") or not url.startswith(
        ("/", "http://", "https://", "{")
    ):
        raise ValueError("expected a request such as `GET /me`")
    if not url.startswith("/"):
        address, mark, query = url.partition("?")
        url = checked_url(address) + mark + query
    return f"{method.strip().upper() or 'GET'} {url}"


class VariableKeys(FileKeys):
    description: Text = key("The prompt that a person sees when they connect an account.", "")
    default: Text | None = key("The value for an account that has no value of its own.")
    from_token: Expression | None = key("JMESPath to the value in the provider's token reply.")
    from_callback: Text | None = key("The query parameter of the OAuth callback that holds the value.")
    from_request: Annotated[str, AfterValidator(_request_line)] | None = key(
        "A request that finds the value, such as `GET /me`. It is sent once, with the new account's credential."
    )
    path: Expression | None = key("JMESPath to the value in the reply to `from_request`.")
    allow: Annotated[list[Annotated[str, AfterValidator(_allowed)]], BeforeValidator(as_list)] = key(
        "The origins that the value may point to, such as `https://*.example.com`.", []
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.from_token, self.from_callback, self.from_request))) > 1:
            raise ValueError("give only one of `from_token`, `from_callback` and `from_request`")
        if bool(self.from_request) != bool(self.path):
            raise ValueError("`from_request` and `path` must be given together")
        return self


VariableValue = Annotated[
    Annotated[Text, Tag("<text>")] | Annotated[VariableKeys, BeforeValidator(as_map), Tag("<keys>")],
    Discriminator(lambda value: "<keys>" if isinstance(value, dict | VariableKeys | None) else "<text>"),
]


def variables_in(keys: Json) -> dict[str, Variable]:
    return {
        name: msgspec.convert(each, Variable) if isinstance(each, dict) else Variable(value=each)
        for name, each in keys.get("variables", {}).items()
    }


class ApiKeyKeys(FileKeys):
    header: Text | None = key(
        "The header that carries the key. By default the key is sent as a bearer token."
    )
    prefix: Text = key("With `header`: a word to put before the key, such as `Bot`.", "")
    query: Text | None = key("The query parameter that carries the key.")
    basic: bool = key(
        "Whether the key has the form `name:secret`, and is sent with HTTP Basic authentication.", False
    )
    help: Text = key("Instructions for getting a key. They are shown wherever someone is asked for one.", "")

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(map(bool, (self.header, self.query, self.basic))) > 1:
            raise ValueError("give only one of `header`, `query` and `basic`")
        if self.prefix and not self.header:
            raise ValueError("`prefix` needs `header`")
        if self.header and not is_free_header(self.header):
            raise ValueError(f"{self.header!r} cannot be the header for a key")
        return self


def key_scheme(keys: Json) -> Json:
    """An `api_key` as the security scheme that a description would have for it."""
    place = next((place for place in ("header", "query") if keys.get(place)), None)
    scheme = {"type": "http", "scheme": "basic" if keys.get("basic") else "bearer"}
    if place:
        prefix = keys.get("prefix") or ""
        scheme = {
            "type": "apiKey",
            "in": place,
            "name": keys[place],
            "x-prefix": prefix + " " * prefix.isalpha(),
        }
    return scheme | {"x-help": keys.get("help") or ""}


def _own_request(line: str) -> str:
    if not (line := _request_line(line)).partition(" ")[2].startswith("/"):
        raise ValueError("expected a path under the base URL, such as `GET /me`")
    return line


class ConnectCheckKeys(FileKeys):
    model_config = {"serialize_by_alias": True}

    api: Annotated[str, AfterValidator(_own_request)] = key(
        "A request that changes nothing, such as `GET /me`.", ...
    )
    json_: JsonValue = key("The request's body, for a POST.", alias="json")
    status: int | None = key(
        "An error status that still means that the credential is valid, such as 404.", ge=400, le=499
    )


ConnectCheck = Annotated[
    ConnectCheckKeys,
    BeforeValidator(
        lambda value: {"api": value} if isinstance(value, str) else value,
        json_schema_input_type=str | ConnectCheckKeys,
    ),
]


def _endpoint(url: str) -> str:
    """It keeps its last slash and its query, as some providers need."""
    address, mark, query = url.strip().partition("?")
    return checked_url(address) + "/" * address.endswith("/") + mark + query


def _words(scopes: list[str]) -> list[str]:
    return " ".join(scopes).replace(",", " ").split()


def _option(field: FormField) -> tuple[Any, Any]:
    kinds: dict[str, Any] = {
        "url": Annotated[str, AfterValidator(_endpoint)],
        "words": Annotated[Texts, AfterValidator(_words)],
        "pairs": Annotated[dict[str, Annotated[Text, BeforeValidator(_as_sent)]], BeforeValidator(as_map)],
    }
    kind: Any = Expression if field.name == "rejected_when" else kinds.get(field.control, Text)
    if field.choices:
        kind = bool if "true" in field.choices else Literal[field.choices]
    return kind | None, key(field.hint or f"{field.label}.")


def _as_sent(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else value


_OPTIONS: Json = {
    f.name: _option(f) for f in OAuthApp.fields() if f.name not in ("client_id", "client_secret")
}
OAuthKeys: Any = create_model("OAuthKeys", __base__=FileKeys, **_OPTIONS)
