"""What a description's security schemes, and Composio's names for them, say about the credential to ask for."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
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


def _command(toolkit: Toolkit, kind: str, fields: Iterable[tuple[str, str]]) -> str:
    flags = [word for name, text in fields for word in (f"--{name.replace('_', '-')}", CONTROL.sub("", text))]
    return shlex.join(["toolcrib", "secret", "set", toolkit.secret or toolkit.slug, "--type", kind, *flags])


class _Joint(NamedTuple):
    """How credentials that a request needs together are given, as a toolkit has only one secret."""

    command: str
    pairs: list[str]  # the keys of a key-value secret
    headers: dict[str, str]
    unplaced: list[str]


def _joint(toolkit: Toolkit) -> _Joint | None:
    schemes = (toolkit.security_schemes.get(name, {}) for name in toolkit.joint_schemes)
    needed = [found for scheme in schemes if (found := _suggest(scheme, toolkit.base_url or ""))]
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
    kind, fields = next(iter(suggestions(toolkit)), ("api-key", {"header": "HEADER"}))
    return _command(toolkit, kind, fields.items())


def advice(toolkit: Toolkit) -> str:
    """How to give a newly imported toolkit all that its API asks for."""
    named = [] if toolkit.secret else [f"secret: {toolkit.slug}"]
    if (joint := _joint(toolkit)) is None:
        then = f"\nThen add `{named[0]}` to the toolkit in {toolkit.source}." if named else ""
        return f"This API takes a credential. To store it:\n  {set_command(toolkit)}{then}"
    lines = ["This API takes several credentials together. To store its secret:", f"  {joint.command}"]
    if joint.pairs:
        lines.append(f"Give it one line each: {', '.join(f'{key}=...' for key in joint.pairs)}")
    keys = named + [f"headers: {json.dumps(joint.headers)}"] * bool(joint.headers)
    if keys:
        lines += [f"Then add this to the toolkit in {toolkit.source}:", *(f"  {key}" for key in keys)]
    if joint.headers and not joint.pairs:
        lines.append("Set the environment variables that those headers name.")
    if joint.unplaced:
        lines.append(
            f"It also asks for {', '.join(joint.unplaced)}, which cannot be sent beside that secret."
        )
    return "\n".join(lines)


def scheme_of_kind(kind: str) -> str:
    return _SCHEME_OF_KIND.get(kind, "API_KEY")


def schemes_of(toolkit: Toolkit) -> list[str]:
    """How its users can connect with no further set-up, the likeliest first."""
    described = [_SCHEME_OF_KIND[kind] for kind, _ in suggestions(toolkit) if kind in _SCHEME_OF_KIND]
    return list(dict.fromkeys(["OAUTH2"] * bool(toolkit.oauth) + described)) or ["BEARER_TOKEN"]
