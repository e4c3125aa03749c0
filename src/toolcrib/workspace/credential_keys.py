"""A toolkit's `variables` and `oauth_options`: their keys, and what they mean for its URLs."""

from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag, create_model, model_validator

from toolcrib.core.addresses import parse_domain
from toolcrib.core.errors import DefinitionError
from toolcrib.core.form_fields import FormField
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
