"""What a description's security schemes, and Composio's names for them, say about the credential to ask for."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urljoin

from msgspec.structs import replace

from toolcrib.core.account_values import typed_variables
from toolcrib.core.form_fields import FormField
from toolcrib.core.http import CONTROL
from toolcrib.core.toolkit import OWN_SCHEME, Toolkit

Suggestion = tuple[str, dict[str, str]]  # a type of secret, and the fields that the description gives

CALLBACK_PATH = "/connect/callback"  # where a provider sends people back to a server
CLIENT_DOCUMENT_PATH = "/connect/client.json"
LOCAL_REDIRECT = "http://127.0.0.1:8976/callback"  # and to the command

_PREFERENCE = ("bearer", "header", "client-credentials", "basic", "query", "cookie", "oauth-app")
_SCHEME_OF_KIND = {"api-key": "API_KEY", "bearer": "BEARER_TOKEN", "basic": "BASIC", "oauth": "OAUTH2"}
# For each scheme, what a person enters: its name in `val`, its label, and whether it is hidden.
SCHEME_FIELDS = {
    "API_KEY": [("api_key", "API key", True)],
    "BEARER_TOKEN": [("token", "Token", True)],
    "BASIC": [("username", "User name", False), ("password", "Password", True)],
    "OAUTH2": [],
}


def _scopes(flow: Mapping[str, Any], toolkit: Toolkit) -> str:
    """Those that its tools need or, where they name none, all that the provider offers."""
    offered = list(flow["scopes"]) if isinstance(flow.get("scopes"), dict) else []
    needed = [scope for scope in toolkit.scopes if not offered or scope in offered]
    return " ".join(map(str, needed or offered))


def _suggest(scheme: Mapping[str, Any], toolkit: Toolkit) -> Suggestion | None:
    if (
        scheme.get("type") == "apiKey"
        and scheme.get("in") in ("header", "query", "cookie")
        and scheme.get("name")
    ):
        fields = {scheme["in"]: str(scheme["name"])}
        if scheme.get("x-prefix"):
            return "api-key", {**fields, "prefix": str(scheme["x-prefix"])}
        # The schemes have no place for a prefix, so descriptions give it in words.
        words = str(scheme.get("description", ""))
        if fields.get("header", "").lower() == "authorization":
            for prefix in ("Bearer", "token", "Token"):
                if any(sign in words for sign in (f'"{prefix}', f"`{prefix}", f"'{prefix}", f"{prefix} <")):
                    return "api-key", {**fields, "prefix": f"{prefix} "}
        return "api-key", fields
    if scheme.get("type") == "http" and (kind := str(scheme.get("scheme")).lower()) in ("basic", "bearer"):
        return kind, {"username": "USER"} if kind == "basic" else {}
    flows, base = scheme.get("flows"), toolkit.base_url or ""
    for name, kind in (("clientCredentials", "client-credentials"), ("authorizationCode", "oauth-app")):
        if isinstance(flows, dict) and isinstance(flow := flows.get(name), dict):
            keys = {"token_url": "tokenUrl"} | (
                {"authorize_url": "authorizationUrl"} if kind == "oauth-app" else {}
            )
            try:
                urls = {field: urljoin(base, str(flow.get(key) or "")) for field, key in keys.items()}
            except ValueError:
                continue
            scopes = _scopes(flow, toolkit)
            return kind, {**urls, **({"scopes": scopes} if scopes else {}), "client_id": "ID"}
    return ("bearer", {}) if scheme.get("type") in ("oauth2", "openIdConnect") else None


def suggestions(toolkit: Toolkit) -> list[Suggestion]:
    """The secrets that would fit the toolkit, the likeliest first."""

    def rank(suggestion: Suggestion) -> tuple[int, bool]:
        kind, fields = suggestion
        place = next(iter(fields)) if kind == "api-key" else kind
        return _PREFERENCE.index(place), fields.get("header", "").lower() != "authorization"

    schemes = dict(toolkit.security_schemes)
    own = _suggest(schemes.pop(OWN_SCHEME, {}), toolkit)
    described = sorted(filter(None, (_suggest(scheme, toolkit) for scheme in schemes.values())), key=rank)
    return [own, *(each for each in described if each[0] == "oauth-app")] if own else described


def key_help(toolkit: Toolkit) -> str:
    """How to get a key, as the toolkit's author put it."""
    return str(toolkit.security_schemes.get(OWN_SCHEME, {}).get("x-help", ""))


def _command(toolkit: Toolkit, kind: str, fields: Iterable[tuple[str, str]]) -> str:
    flags = [word for name, text in fields for word in (f"--{name.replace('_', '-')}", CONTROL.sub("", text))]
    return shlex.join(["toolcrib", "secret", "set", toolkit.secret or toolkit.slug, "--type", kind, *flags])


class _Joint(NamedTuple):
    """How credentials that a request needs together are given in one secret."""

    command: str
    pairs: list[str]  # the keys of a key-value secret
    headers: dict[str, str]
    unplaced: list[str]


def _joint(toolkit: Toolkit) -> _Joint | None:
    schemes = (toolkit.security_schemes.get(name, {}) for name in toolkit.joint_schemes)
    needed = [found for scheme in schemes if (found := _suggest(scheme, toolkit))]
    if len(needed) < 2:
        return None
    # A login or a grant takes the secret for itself, and leaves the environment to the others.
    own = next((found for found in needed if found[0] not in ("api-key", "bearer")), None)
    pairs, headers, in_query, unplaced = [], dict[str, str](), [], []
    for kind, fields in (found for found in needed if found is not own):
        place, name = next(iter(fields.items())) if kind == "api-key" else ("header", "Authorization")
        name = CONTROL.sub("", name)
        key = name if place == "query" else re.sub(r"\W", "_", name, flags=re.ASCII).upper()
        value = f"${{{key}}}" if own else f"${{secret.{key}}}"
        pairs += [] if own else [key]
        if kind not in ("api-key", "bearer") or (own and place == "query"):
            unplaced.append(name if kind == "api-key" else kind)
        elif place == "query":
            in_query.append(("in_query", name))
        elif place == "cookie":
            headers["Cookie"] = "; ".join(filter(None, (headers.get("Cookie"), f"{name}={value}")))
        else:
            headers[name] = fields.get("prefix", "Bearer " * (kind == "bearer")) + value
    command = _command(toolkit, own[0], own[1].items()) if own else _command(toolkit, "key-value", in_query)
    return _Joint(command, pairs, headers, unplaced)


def set_command(toolkit: Toolkit) -> str:
    """The command that sets the toolkit's secret."""
    if joint := _joint(toolkit):
        return joint.command
    # With no description to go by, any type may be the right one.
    kind, fields = next((found for found in suggestions(toolkit) if found[0] != "oauth-app"), ("TYPE", {}))
    return _command(toolkit, kind, fields.items())


def application_command(toolkit: Toolkit) -> str:
    """The command that sets the toolkit's OAuth application."""
    fields = next((fields for kind, fields in suggestions(toolkit) if kind == "oauth-app"), None)
    if toolkit.oauth_options.get("token_url") or toolkit.mcp:
        fields = {"client_id": "ID"}
    named = replace(toolkit, secret=toolkit.oauth or toolkit.secret)
    return _command(
        named,
        "oauth-app",
        (fields or {"authorize_url": "URL", "token_url": "URL", "client_id": "ID"}).items(),
    )


def _oauth_advice(toolkit: Toolkit) -> str:
    name = toolkit.oauth or toolkit.secret or toolkit.slug
    lines = [
        "This API uses OAuth. Register an OAuth app with its provider, with the redirect URI",
        f"{LOCAL_REDIRECT}, and store it:",
        f"  {application_command(toolkit)}",
    ]
    if not toolkit.oauth:
        place = f"instead of `secret: {name}`" if toolkit.secret else "to the toolkit"
        lines.append(f"Then add `oauth: {name}` {place} in {toolkit.source}.")
    connect = f"toolcrib connect {toolkit.slug}{' --user USER' * toolkit.per_user}"
    return "\n".join([*lines, "Then connect an account:", f"  {connect}"])


def advice(toolkit: Toolkit) -> str:
    """How to give a newly imported toolkit all that its API asks for."""
    kinds = [kind for kind, _ in suggestions(toolkit)]
    if toolkit.oauth or (kinds[:1] == ["oauth-app"] and not toolkit.joint_schemes):
        return _oauth_advice(toolkit)
    named = [] if toolkit.secret else [f"secret: {toolkit.slug}"]
    if (joint := _joint(toolkit)) is None:
        then = f"\nThen add `{named[0]}` to the toolkit in {toolkit.source}." if named else ""
        return f"This API needs a credential. To store it:\n  {set_command(toolkit)}{then}"
    lines = [
        "This API needs several credentials together. To store them as one secret:",
        f"  {joint.command}",
    ]
    if joint.pairs:
        lines.append(f"Enter one per line: {', '.join(f'{key}=...' for key in joint.pairs)}")
    keys = named + [f"headers: {json.dumps(joint.headers)}"] * bool(joint.headers)
    if keys:
        lines += [f"Then add this to the toolkit in {toolkit.source}:", *(f"  {key}" for key in keys)]
    if joint.headers and not joint.pairs:
        lines.append("Set the environment variables that those headers name.")
    if joint.unplaced:
        lines.append(
            f"It also asks for {', '.join(joint.unplaced)}, so store each of those as a secret of its own, "
            "and list them under the toolkit's `extra_secrets`."
        )
    return "\n".join(lines)


def scheme_of_kind(kind: str) -> str:
    return _SCHEME_OF_KIND.get(kind, "API_KEY")


def schemes_of(toolkit: Toolkit) -> list[str]:
    """How its users can connect with no further set-up, the likeliest first."""
    described = [_SCHEME_OF_KIND[kind] for kind, _ in suggestions(toolkit) if kind in _SCHEME_OF_KIND]
    return list(dict.fromkeys(["OAUTH2"] * toolkit.uses_oauth + described)) or ["BEARER_TOKEN"]


def client_metadata(redirect_uri: str) -> dict[str, Any]:
    """How we describe ourselves to a hosted MCP server's provider (RFC 7591)."""
    return {
        "client_name": "Toolcrib",
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
        "application_type": "web" if redirect_uri.startswith("https:") else "native",
    }


def connect_fields(toolkit: Toolkit, scheme: str) -> list[FormField]:
    """What a person types in order to connect. The name of a variable's field begins with `var.`."""
    variables = [
        FormField(
            name.replace("_", " ").capitalize(),
            " ".join(filter(None, (each.description, each.default and f"By default {each.default}."))),
            name=f"var.{name}",
            required=not each.default,
        )
        for name, each in typed_variables(toolkit, by_oauth=scheme == "OAUTH2").items()
    ]
    own = [
        FormField(
            label,
            key_help(toolkit) * is_hidden,
            control="secret" if is_hidden else "line",
            name=name,
            required=name != "password" or toolkit.takes_key,
        )
        for name, label, is_hidden in SCHEME_FIELDS[scheme]
    ]
    return variables + own


def split_typed(typed: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """What was typed into those fields, as the variables' values and the credential's."""
    variables = {name.removeprefix("var."): text for name, text in typed.items() if name.startswith("var.")}
    return variables, {name: text for name, text in typed.items() if not name.startswith("var.")}
