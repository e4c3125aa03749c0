"""A secret's form, and storing what was typed into it."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from toolcrib.app.secret_kinds import KINDS, parse_value
from toolcrib.core.auth_schemes import Suggestion
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.inputs import SECRET_NAME, parse_expiry, read_pairs
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.policy.records import check_secret_change
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.pages.importing import typed_origin
from toolcrib.server.portal.request import PageRequest


def kind_forms() -> dict[str, tuple[str, list[FormField]]]:
    return {name: (kind.label, kind.form()) for name, kind in KINDS.all.items()}


def kind_label(kind: str) -> str:
    return KINDS.all[kind].label if kind in KINDS.all else kind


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


def _fields_in(request: PageRequest, form: Form, name: str) -> Json:
    if (kind := KINDS.all.get(name)) is None:
        raise FieldError("kind", "Choose a kind.")
    typed: Json = {}
    for field in kind.form():
        key = f"{name}.{field.name}"
        if text := form.required(key) if field.required else form[key]:
            typed[field.name] = form.pairs(key, "=") if field.control == "pairs" else form.raw(key)
        if text and field.control == "secret-pairs":
            with blaming(key):
                typed[field.name] = read_pairs(form.raw(key))
        if text and field.control == "url":
            typed_origin(request, text, key)
    typed = kind.from_form({key: each.strip() if key == "prefix" else each for key, each in typed.items()})
    try:
        parse_value(name, typed)
    except UsageError as error:
        blamed = re.search(r"(?:its |\$\.)(\w+)", str(error))
        culprit = blamed[1] if blamed else ""
        culprit = "sent_as" if name == "api-key" and culprit in ("header", "cookie") else culprit
        is_shown = any(field.name == culprit for field in kind.form())
        raise FieldError(f"{name}.{culprit}" if is_shown else "kind", str(error)) from None
    return typed


class TypedSecret(NamedTuple):
    """It has been checked, and is not stored yet."""

    name: str
    owner: str | None
    kind: str
    fields: Json
    expires: str | None

    @property
    def secret_keys(self) -> SecretKeys:
        return parse_value(self.kind, dict(self.fields)).secret_keys()

    def store(self, request: PageRequest) -> Secret:
        fields = dict(self.fields)
        hidden = fields.pop(KINDS[self.kind].hidden_field().name, None)
        return request.app.secrets.set(
            request.principal, self.name, self.kind, hidden, fields, owner=self.owner, expires=self.expires
        )


def secret_in(request: PageRequest, form: Form, replacing: Secret | None = None) -> TypedSecret:
    owner = replacing.owner if replacing else request.owner(form["secret_place"])
    with blaming("secret_place"):
        check_secret_change(request.principal, owner, None)
    name = replacing.name if replacing else re.sub(r"\s+", "-", form.required("secret_name"))
    if not SECRET_NAME.fullmatch(name):
        raise FieldError("secret_name", "Use up to 100 letters, digits, dots, dashes and underscores.")
    if not replacing and any(
        (each.owner, each.name) == (owner, name) for each in request.app.secrets.list(request.principal)
    ):
        raise FieldError("secret_name", f"There is a secret called {name} already. Choose another name.", 409)
    fields = _fields_in(request, form, form["kind"])
    with blaming("expires"):
        if form["expires"] and (parse_expiry(form["expires"]) or 0) <= time.time():
            raise UsageError("That day is past. Give a later one, or none.")
    return TypedSecret(name, owner, form["kind"], fields, form["expires"] or None)
