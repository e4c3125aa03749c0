"""A bare key, Composio's connection data, or what a call brings, as a credential. Pure."""

from collections.abc import Mapping
from typing import Any

import msgspec

from toolcrib.core.account_values import account_values, composio_fields
from toolcrib.core.addresses import origin_of
from toolcrib.core.auth_schemes import key_help, suggestions
from toolcrib.core.errors import UsageError
from toolcrib.core.http import CONTROL, is_free_header
from toolcrib.core.masking import Masker
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.credential import Credential, with_bare_tokens
from toolcrib.credentials.grants import GrantError, Token, lifetime_of, token_of
from toolcrib.credentials.kind import CredentialKind, parse_value


def key_for(toolkit: Toolkit, key: str) -> CredentialKind:
    """A bare key, placed where the description wants it, or else as a bearer token. A login is `user:password`."""
    offered, (user, is_pair, password) = suggestions(toolkit), str(key).partition(":")
    if is_pair and {kind for kind, _ in offered} == {"basic"}:
        return parse_value("basic", {"username": user, "password": password})
    if toolkit.takes_key and offered[0][0] == "basic":
        raise UsageError(
            f"{toolkit.name} takes a name and a key, joined by a colon. {key_help(toolkit)}".strip()
        )
    fitting = (found for found in offered if found[0] in ("api-key", "bearer"))
    kind, fields = next(fitting, ("bearer", {}))
    if fields.get("prefix") and str(key).startswith(fields["prefix"]):
        fields = {**fields, "prefix": ""}
    return parse_value(kind, {**fields, "value": key})


def connection_value(toolkit: Toolkit, data: Mapping[str, Any]) -> CredentialKind:
    """From `{authScheme, val}`, as in `custom_connection_data` and a new account's `state`."""
    scheme, val = str(data.get("authScheme") or data.get("auth_scheme")).upper(), data.get("val")
    if not isinstance(val, Mapping):
        raise UsageError("Connection data must be {authScheme, val}, where val is an object.")
    if str(data.get("toolkitSlug") or toolkit.slug).lower() != toolkit.slug.lower():
        raise UsageError(f"The connection data is for a different toolkit than {toolkit.slug}.")
    if scheme == "API_KEY":
        return key_for(toolkit, val.get("api_key") or val.get("generic_api_key") or "")
    if scheme in ("BEARER_TOKEN", "OAUTH2"):
        return parse_value(
            "bearer", {"value": val.get("token") or val.get("access_token") or val.get("bearer_token") or ""}
        )
    if scheme == "BASIC":
        return parse_value("basic", {"username": val.get("username"), "password": val.get("password")})
    raise UsageError("The authScheme must be API_KEY, BEARER_TOKEN, BASIC or OAUTH2.")


def values_in(toolkit: Toolkit, data: Mapping[str, Any]) -> dict[str, str]:
    """The toolkit's variables among the fields of `val`, such as `subdomain`."""
    if not (toolkit.variables and isinstance(val := data.get("val"), Mapping)):
        return {}
    return account_values(
        toolkit, {name: val[field] for field, name in composio_fields(toolkit, val).items()}
    )


def has_credential(toolkit: Toolkit, data: Mapping[str, Any]) -> bool:
    if not isinstance(val := data.get("val"), Mapping):
        return bool(val)
    return bool(val.keys() - {"status", *composio_fields(toolkit, val)})


def imported_token(data: Mapping[str, Any]) -> Token | None:
    """Tokens that were got elsewhere, if a refresh token is among them."""
    if not (isinstance(val := data.get("val"), Mapping) and val.get("refresh_token")):
        return None
    try:
        token = token_of(
            val.get("access_token") or "", val["refresh_token"], lifetime_of(val.get("expires_in"))
        )
    except GrantError:
        raise UsageError("The access_token and the refresh_token must each be one line of text.") from None
    return token if token.access else msgspec.structs.replace(token, renew_at=0.0, expires_at=0.0)


class _Parameter(msgspec.Struct, rename={"place": "in"}):
    name: str
    value: str | int | float
    place: str = "header"


class _AuthParams(msgspec.Struct, forbid_unknown_fields=True):
    parameters: list[_Parameter] = []
    base_url: str | None = None
    body: dict[str, Any] | None = None


def brought_credential(
    toolkit: Toolkit, auth_params: Mapping[str, Any] | None, connection_data: Mapping[str, Any] | None
) -> Credential:
    """What a caller brought for one call. It stands in for every stored credential, and is joined by none."""
    first = connection_value(toolkit, connection_data).credential(None) if connection_data else Credential()
    try:
        params = msgspec.convert(auth_params or {}, _AuthParams)
        if params.base_url:
            origin_of(params.base_url)
    except (msgspec.ValidationError, ValueError) as error:
        raise UsageError(f"custom_auth_params cannot be used: {error}.") from None
    places = {"header": dict(first.headers), "query": dict(first.query)}
    for parameter in params.parameters:
        if parameter.place not in places or CONTROL.search(str(parameter.value)):
            raise UsageError(
                "Each of custom_auth_params.parameters must be one line of text, with `in` set to header or "
                "query."
            )
        if parameter.place == "header" and not is_free_header(parameter.name):
            raise UsageError(f"custom_auth_params cannot set the header {parameter.name[:100]!r}.")
        places[parameter.place][parameter.name] = str(parameter.value)
    values = [str(value) for value in (*(p.value for p in params.parameters), *(params.body or {}).values())]
    return msgspec.structs.replace(
        first,
        headers=places["header"],
        query=places["query"],
        variables=values_in(toolkit, connection_data or {}),
        body=params.body or {},
        base_url=params.base_url.rstrip("/") if params.base_url else None,
        masker=first.masker.joined(Masker(with_bare_tokens(values))),
    )
