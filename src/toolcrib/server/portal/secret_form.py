"""A secret's form, and storing what was typed into it."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcrib.app.secret_kinds import KINDS, CredentialKind, parse_value
from toolcrib.core.auth_schemes import Suggestion
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.inputs import SECRET_NAME, parse_expiry, read_pairs
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.core.variables import with_examples
from toolcrib.policy.records import check_secret_change
from toolcrib.server.portal.forms import FieldError, Form, blaming, status_of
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


def _as_text(field: FormField, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "on" * value if field.control == "switch" else str(value).lower()
    if field.control == "pairs":
        return "\n".join(f"{name}={text}" for name, text in value.items())
    if field.control == "words":
        return " ".join(value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def stored_form(secret: Secret, fields: Json) -> dict[str, str]:
    """The first values of the form that edits this secret."""
    day = secret.expires_at and datetime.fromtimestamp(secret.expires_at - 0.001, UTC).date().isoformat()
    values = {"kind": secret.kind, "expires": day or ""}
    if kind := KINDS.all.get(secret.kind):
        shown = kind.to_form(fields)
        values |= {f"{secret.kind}.{each.name}": _as_text(each, shown.get(each.name)) for each in kind.form()}
    return values


def _typed(request: PageRequest, form: Form, key: str, field: FormField) -> Any:
    """None where the field was left empty."""
    if not (text := form.required(key) if field.required else form[key]):
        return None
    if field.control == "secret-pairs":
        with blaming(key):
            return read_pairs(form.raw(key))
    if field.control == "url":
        typed_origin(request, with_examples(text), key)
    if field.control in ("pairs", "switch"):
        return field.control == "switch" or form.pairs(key, "=")
    return text if field.name == "prefix" else form.raw(key)


@contextmanager
def _blaming_its_field(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        blamed = re.search(r"(?:its |\$\.)(\w+)", str(error))
        culprit = blamed[1] if blamed else ""
        culprit = "sent_as" if name == "api-key" and culprit in ("header", "cookie") else culprit
        is_shown = any(field.name == culprit for field in KINDS[name].form())
        raise FieldError(f"{name}.{culprit}" if is_shown else "kind", str(error), status_of(error)) from None


def _fields_in(request: PageRequest, form: Form, name: str) -> Json:
    if (kind := KINDS.all.get(name)) is None:
        raise FieldError("kind", "Choose a type.")
    typed = {field.name: _typed(request, form, f"{name}.{field.name}", field) for field in kind.form()}
    fields = kind.from_form({key: each for key, each in typed.items() if each is not None})
    with _blaming_its_field(name):
        parse_value(name, fields)
    return fields


def _check_expiry(form: Form) -> None:
    with blaming("expires"):
        if form["expires"] and (parse_expiry(form["expires"]) or 0) <= time.time():
            raise UsageError("That date is in the past. Enter a later date, or leave it empty.")


def edit_secret(request: PageRequest, form: Form, secret: Secret, stored: Json) -> Secret:
    """Changes the fields that differ from what the form began with. An empty hidden field changes nothing."""
    kind, first = KINDS[secret.kind], stored_form(secret, stored)
    values, hidden = dict(kind.to_form(stored)), None
    for field in kind.form():
        key = f"{secret.kind}.{field.name}"
        if field.control.startswith("secret"):
            hidden = _typed(request, form, key, replace(field, required=False))
        elif form[key] != first[key]:
            values[field.name] = _typed(request, form, key, field)
    fields = kind.from_form({name: value for name, value in values.items() if value is not None})
    changes = {name: fields.get(name) for name in fields | stored if fields.get(name) != stored.get(name)}
    has_new_expiry = form["expires"] != first["expires"]
    # A new value that has expired already would serve no call. A certificate brings its own end.
    if has_new_expiry or (hidden is not None and kind.ends_at is CredentialKind.ends_at):
        _check_expiry(form)
    expires = (form["expires"] or None) if has_new_expiry else UNSET
    with _blaming_its_field(secret.kind):
        return request.app.secrets.edit(
            request.principal, secret.name, secret.owner, changes, hidden, expires
        )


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
        raise FieldError("secret_name", f"A secret called {name} already exists. Choose another name.", 409)
    fields = _fields_in(request, form, form["kind"])
    _check_expiry(form)
    return TypedSecret(name, owner, form["kind"], fields, form["expires"] or None)
