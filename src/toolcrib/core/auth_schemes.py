"""What a description's security schemes, and Composio's names for them, say about the credential to ask for."""

import shlex
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from toolcrib.core.http import CONTROL
from toolcrib.core.toolkit import Toolkit

Suggestion = tuple[str, dict[str, str]]  # a type of secret, and the fields that the description gives

_PREFERENCE = ("bearer", "header", "client-credentials", "basic", "query", "cookie", "oauth-app")
_SCHEME_OF_KIND = {"api-key": "API_KEY", "bearer": "BEARER_TOKEN", "basic": "BASIC", "oauth": "OAUTH2"}
# For each scheme, what a person enters: its name in `val`, its label, and whether it is hidden.
SCHEME_FIELDS = {
    "API_KEY": [("api_key", "API key", True)],
    "BEARER_TOKEN": [("token", "Token", True)],
    "BASIC": [("username", "User name", False), ("password", "Password", True)],
    "OAUTH2": [],
}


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


def scheme_of_kind(kind: str) -> str:
    return _SCHEME_OF_KIND.get(kind, "API_KEY")


def schemes_of(toolkit: Toolkit) -> list[str]:
    """How its users can connect with no further set-up, the likeliest first."""
    described = [_SCHEME_OF_KIND[kind] for kind, _ in suggestions(toolkit) if kind in _SCHEME_OF_KIND]
    return list(dict.fromkeys(["OAUTH2"] * bool(toolkit.oauth) + described)) or ["BEARER_TOKEN"]
