"""What a description's security schemes, and Composio's names for them, mean as secrets. Pure."""

import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

import msgspec

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import UsageError
from toolcrib.core.http import CONTROL, is_free_header
from toolcrib.core.masking import Masker
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.credential import Credential, credential_of, with_bare_tokens
from toolcrib.credentials.kinds import Value, parse_value

Suggestion = tuple[str, dict[str, str]]  # a type of secret, and the fields that the description gives

_PREFERENCE = ("bearer", "header", "client-credentials", "basic", "query", "cookie", "oauth-app")


def _suggest(scheme: Mapping[str, Any], base_url: str) -> Suggestion | None:
    if (
        scheme.get("type") == "apiKey"
        and scheme.get("in") in ("header", "query", "cookie")
        and scheme.get("name")
    ):
        fields = {scheme["in"]: str(scheme["name"])}
        # The schemes have no place for a prefix, so descriptions give it in words.
        words = str(scheme.get("description", ""))
        if fields.get("header", "").lower() == "authorization":
            for prefix in ("Bearer", "token", "Token"):
                if any(sign in words for sign in (f'"{prefix}', f"`{prefix}", f"'{prefix}", f"{prefix} <")):
                    return "api-key", {**fields, "prefix": f"{prefix} "}
        return "api-key", fields
    if scheme.get("type") == "http" and (kind := str(scheme.get("scheme")).lower()) in ("basic", "bearer"):
        return kind, {"username": "USER"} if kind == "basic" else {}
    flows = scheme.get("flows")
    for name, kind in (("clientCredentials", "client-credentials"), ("authorizationCode", "oauth-app")):
        if isinstance(flows, dict) and isinstance(flow := flows.get(name), dict):
            keys = {"token_url": "tokenUrl"} | (
                {"authorize_url": "authorizationUrl"} if kind == "oauth-app" else {}
            )
            try:
                urls = {field: urljoin(base_url, str(flow.get(key) or "")) for field, key in keys.items()}
            except ValueError:
                continue
            return kind, {**urls, "client_id": "ID"}
    return ("bearer", {}) if scheme.get("type") in ("oauth2", "openIdConnect") else None


def suggestions(toolkit: Toolkit) -> list[Suggestion]:
    """The secrets that would fit the toolkit, the likeliest first."""

    def rank(suggestion: Suggestion) -> tuple[int, bool]:
        kind, fields = suggestion
        place = next(iter(fields)) if kind == "api-key" else kind
        return _PREFERENCE.index(place), fields.get("header", "").lower() != "authorization"

    found = (_suggest(scheme, toolkit.base_url or "") for scheme in toolkit.security_schemes.values())
    return sorted(filter(None, found), key=rank)


def set_command(toolkit: Toolkit) -> str:
    """The command that sets the toolkit's secret."""
    kind, fields = next(iter(suggestions(toolkit)), ("api-key", {"header": "HEADER"}))
    flags = [
        word
        for name, text in fields.items()
        for word in (f"--{name.replace('_', '-')}", CONTROL.sub("", text))
    ]
    return shlex.join(["toolcrib", "secret", "set", toolkit.secret or toolkit.slug, "--type", kind, *flags])


def key_for(toolkit: Toolkit, key: str) -> Value:
    """A bare key, placed where the description wants it, or else as a bearer token."""
    fitting = (found for found in suggestions(toolkit) if found[0] in ("api-key", "bearer"))
    kind, fields = next(fitting, ("bearer", {}))
    if fields.get("prefix") and str(key).startswith(fields["prefix"]):
        fields = {**fields, "prefix": ""}
    return parse_value(kind, {**fields, "value": key})


def connection_value(toolkit: Toolkit, data: Mapping[str, Any]) -> Value:
    """From `{authScheme, val}`, as in `custom_connection_data` and a new account's `state`."""
    scheme, val = str(data.get("authScheme") or data.get("auth_scheme")).upper(), data.get("val")
    if not isinstance(val, Mapping):
        raise UsageError("Connection data is {authScheme, val}, where val is an object.")
    if str(data.get("toolkitSlug") or toolkit.slug).lower() != toolkit.slug.lower():
        raise UsageError(f"The connection data is for another toolkit than {toolkit.slug}.")
    if scheme == "API_KEY":
        return key_for(toolkit, val.get("api_key") or val.get("generic_api_key") or "")
    if scheme in ("BEARER_TOKEN", "OAUTH2"):
        return parse_value("bearer", {"value": val.get("token") or val.get("access_token") or ""})
    if scheme == "BASIC":
        return parse_value("basic", {"username": val.get("username"), "password": val.get("password")})
    raise UsageError("The authScheme must be API_KEY, BEARER_TOKEN, BASIC or OAUTH2.")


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
    first = credential_of(connection_value(toolkit, connection_data)) if connection_data else Credential()
    try:
        params = msgspec.convert(auth_params or {}, _AuthParams)
        if params.base_url:
            origin_of(params.base_url)
    except (msgspec.ValidationError, ValueError) as error:
        raise UsageError(f"custom_auth_params cannot be used: {error}.") from None
    places = {"header": dict(first.headers), "query": dict(first.query)}
    for parameter in params.parameters:
        if parameter.place not in places or CONTROL.search(str(parameter.value)):
            raise UsageError("Each of custom_auth_params.parameters is one line, `in` header or query.")
        if parameter.place == "header" and not is_free_header(parameter.name):
            raise UsageError(f"custom_auth_params cannot set the header {parameter.name[:100]!r}.")
        places[parameter.place][parameter.name] = str(parameter.value)
    values = [str(value) for value in (*(p.value for p in params.parameters), *(params.body or {}).values())]
    return msgspec.structs.replace(
        first,
        headers=places["header"],
        query=places["query"],
        body=params.body or {},
        base_url=params.base_url.rstrip("/") if params.base_url else None,
        masker=first.masker.joined(Masker(with_bare_tokens(values))),
    )
