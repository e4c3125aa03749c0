"""The fields of each kind of secret, and storing what was typed into them."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from toolcrib.core.errors import UsageError
from toolcrib.core.inputs import parse_expiry
from toolcrib.core.records import Secret
from toolcrib.credentials.kinds import Value, parse_value
from toolcrib.credentials.schemes import Suggestion
from toolcrib.credentials.secrets import NAME, named
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.pages.importing import typed_origin
from toolcrib.server.portal.request import PageRequest


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    hint: str = ""
    control: str = "line"  # or url, choice, pairs; `secret` and `secret-pairs` are never sent back
    required: bool = True
    choices: tuple[str, ...] = ()


_CLIENT = (
    Field("token_url", "Token URL", control="url"),
    Field("client_id", "Client ID"),
    Field("client_secret", "Client secret", control="secret", required=False),
    Field("scopes", "Scopes", "Separated by spaces.", required=False),
    Field("parameters", "Further parameters", "One name=value a line, such as an audience.", "pairs", False),
)
KINDS: dict[str, tuple[str, tuple[Field, ...]]] = {
    "api-key": (
        "API key",
        (
            Field("sent_in", "Sent in", control="choice", choices=("header", "query", "cookie")),
            Field("sent_as", "Header or parameter name", "Such as X-API-Key or Authorization."),
            Field("prefix", "Prefix", "A word that goes before the key, such as token.", required=False),
            Field("value", "Key", control="secret"),
        ),
    ),
    "bearer": ("Bearer token", (Field("value", "Token", control="secret"),)),
    "basic": (
        "User name and password",
        (Field("username", "User name"), Field("password", "Password", control="secret", required=False)),
    ),
    "client-credentials": ("Client credentials", _CLIENT),
    "key-value": ("Key/value pairs", (Field("values", "Pairs", "One KEY=value a line.", "secret-pairs"),)),
    "oauth-app": (
        "OAuth application",
        (Field("authorize_url", "Authorization URL", control="url"), *_CLIENT),
    ),
    "login": (
        "Login request",
        (
            Field("url", "Login URL", control="url"),
            Field("method", "Method", control="choice", choices=("POST", "GET", "PUT")),
            Field("encoding", "Sent as", control="choice", choices=("json", "form")),
            Field("values", "What to send", "One name=value a line.", "secret-pairs"),
            Field(
                "token_path",
                "Where the token is",
                "In the reply, as data.token or header:X-Token.",
                required=False,
            ),
            Field("lifetime", "Seconds that it lasts", "An hour, unless given.", required=False),
            Field("header", "Header to put it in", "Authorization, unless given.", required=False),
        ),
    ),
}


def kind_label(kind: str) -> str:
    return KINDS[kind][0] if kind in KINDS else "OAuth"


def suggested_fields(suggestions: Iterable[Suggestion]) -> dict[str, str]:
    """What a description's security schemes say, as the form's first values."""
    fields: dict[str, str] = {}
    for kind, given in reversed(list(suggestions)):
        fields = {name: value for name, value in fields.items() if not name.startswith(f"{kind}.")} | {
            "kind": kind
        }
        for name, value in given.items():
            if kind == "api-key" and name != "prefix":
                fields |= {"api-key.sent_in": name, "api-key.sent_as": value}
            elif name not in ("client_id", "username"):  # those are only placeholders
                fields[f"{kind}.{name}"] = value.strip()
    return {"kind": "api-key"} | fields


def value_in(request: PageRequest, form: Form, kind: str) -> Value:
    if kind not in KINDS:
        raise FieldError("kind", "Choose a kind.")
    given: dict[str, Any] = {}
    for field in KINDS[kind][1]:
        name = f"{kind}.{field.name}"
        if text := form.required(name) if field.required else form[name]:
            given[field.name] = form.pairs(name, "=") if field.control.endswith("pairs") else text
        if field.control == "url":
            typed_origin(request, text, name)
    if kind == "basic":
        given["password"] = form.raw("basic.password")
    if kind == "api-key":
        place, called = given.pop("sent_in"), given.pop("sent_as")
        given[place if place in ("query", "cookie") else "header"] = called
    try:
        return parse_value(kind, given)
    except UsageError as error:
        blamed = re.search(r"(?:its |\$\.)(\w+)", str(error))
        culprit = blamed[1] if blamed else ""
        culprit = "sent_as" if kind == "api-key" and culprit in ("header", "cookie") else culprit
        is_shown = any(field.name == culprit for field in KINDS[kind][1])
        raise FieldError(f"{kind}.{culprit}" if is_shown else "kind", str(error)) from None


@dataclass(frozen=True)
class Typed:
    """A secret that has been checked, and is not stored yet."""

    name: str
    owner: str | None
    value: Value
    expires: str | None

    def store(self, request: PageRequest) -> Secret:
        # An admin who types a private token URL allows it.
        options: dict[str, Any] = {
            "owner": self.owner,
            "expires": self.expires,
            "allow_private": request.me.is_admin,
        }
        secret = request.services.keeper.secrets.set(self.name, self.value, **options)
        request.audit("secret.set", secret.title, {"kind": secret.kind})
        return secret


def secret_in(request: PageRequest, form: Form, replacing: Secret | None = None) -> Typed:
    owner = replacing.owner if replacing else request.owner(form["secret_place"])
    with blaming("secret_place"):
        needs_admin(request.author, None if owner else "store a secret of the organization")
    name = replacing.name if replacing else re.sub(r"\s+", "-", form.required("secret_name"))
    if not NAME.fullmatch(name):
        raise FieldError("secret_name", "Use up to 100 letters, digits, dots, dashes and underscores.")
    if not replacing and request.services.keeper.secrets.find(named(owner, name)):
        raise FieldError("secret_name", f"There is a secret called {name} already. Choose another name.", 409)
    value = value_in(request, form, form["kind"])
    with blaming("expires"):
        if form["expires"] and (parse_expiry(form["expires"]) or 0) <= time.time():
            raise UsageError("That day is past. Give a later one, or none.")
    return Typed(name, owner, value, form["expires"] or None)
