"""What every kind of credential is, and checking one before it is stored. No message here repeats a value."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct
from msgspec.structs import fields as struct_fields
from msgspec.structs import replace

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.http import CONTROL, FIELD_NAME
from toolcrib.core.inputs import read_pairs
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.core.variables import example_origin
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import Token
from toolcrib.net.client import HttpClient

MAX_SECRET_BYTES = 65536

KINDS: "Registry[type[CredentialKind]]" = Registry("toolcrib.credential_kinds", "type of secret")


class CredentialKind(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="type"):
    """A secret's value. A subclass has its entry point's name for a `tag`.

    Each field that is annotated with a `FormField` becomes a flag, a REST field and a part of the portal's form.
    Exactly one of them has a secret control, and is asked for unseen.
    """

    label: ClassVar[str] = ""
    needs_token: ClassVar[bool] = False  # whether it is exchanged for a token, which `obtain` gets
    takes_variables: ClassVar[bool] = False  # whether its URLs may hold a toolkit's `{variable}`

    def secret_keys(self) -> SecretKeys:
        return SecretKeys(("value",))

    def concealed(self) -> tuple[str, ...]:
        """Fields besides the hidden one that hold a credential, so that no form may show them."""
        return ()

    def faults(self) -> Iterator[str]:
        """What is wrong with it, each worded to follow "This secret cannot be used:"."""
        return iter(())

    def hidden_faults(self) -> Iterator[str]:
        """The same, for checks that read the hidden field. They wait until it has been given."""
        return iter(())

    def ends_at(self) -> float | None:
        """When it expires, if it says so itself."""
        return None

    def credential(self, token: Token | None) -> Credential:
        """What goes on a request. There is no token in a dry run."""
        raise NotImplementedError

    async def obtain(self, http: HttpClient, allow_private: bool) -> Token:
        """Raises GrantError. Caching the token, and renewing it, are done for you."""
        raise NotImplementedError

    @classmethod
    def fields(cls) -> list[FormField]:
        hints, found = get_type_hints(cls, include_extras=True), []
        for field in struct_fields(cls):
            plain, *marks = get_args(hints[field.name]) or [None]
            for mark in (mark for mark in marks if isinstance(mark, FormField)):
                choices = get_args(plain) if get_origin(plain) is Literal else mark.choices
                flags = mark.flags or (f"--{field.name.replace('_', '-')}",)
                found.append(
                    replace(mark, name=field.name, required=field.required, choices=choices, flags=flags)
                )
        return found

    @classmethod
    def hidden_field(cls) -> FormField:
        return next(field for field in cls.fields() if field.control.startswith("secret"))

    @classmethod
    def form(cls) -> list[FormField]:
        """The portal's form, where that should differ from the flags."""
        return cls.fields()

    @classmethod
    def from_form(cls, typed: Json) -> Json:
        return typed

    @classmethod
    def to_form(cls, fields: Json) -> Json:
        """The reverse of `from_form`, for a form that starts from what is stored."""
        return fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}(***)"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return []


def kind_named(name: str) -> type[CredentialKind]:
    return KINDS[name.lower().replace("_", "-")]


def parse_value(kind: str, fields: Mapping[str, Any], *, has_hidden: bool = True) -> CredentialKind:
    """A secret's value from what a person typed. Fields that are None count as not given."""
    model = kind_named(kind)
    kind, controls = str(model.__struct_config__.tag), {field.name: field.control for field in model.fields()}
    given = {name: field for name, field in fields.items() if field is not None}
    for name, field in given.items():
        if name not in model.__struct_fields__:
            known = ", ".join(model.__struct_fields__)
            raise UsageError(f"A secret of the type {kind} has no field {name!r}. Its fields are: {known}.")
        if not isinstance(field, str) or name == "password":
            continue
        if name == "prefix":
            given[name] += " " * field.isalpha()  # a bare word is a scheme, as in `token abc`
        elif controls.get(name) == "words":
            given[name] = field.replace(",", " ").split()
        elif name != "scope_separator":
            given[name] = field.strip().removeprefix("\ufeff")  # as pasted, or piped from a file
    try:
        value = msgspec.convert(given, model, strict=False)
        size = len(msgspec.json.encode(value))
    except msgspec.ValidationError as error:
        raise UsageError(f"This {kind} secret cannot be used: {error}.") from None
    except UnicodeError:
        raise UsageError("The secret is not valid UTF-8 text.") from None
    if size > MAX_SECRET_BYTES:
        raise UsageError(f"A secret may be at most {MAX_SECRET_BYTES // 1024} KB.")
    if fault := next(
        chain(_common_faults(value), value.faults(), value.hidden_faults() if has_hidden else ()), None
    ):
        raise UsageError(f"This {kind} secret cannot be used: {fault}.")
    return value


def secret_value(
    kind: str, hidden: Any, fields: Mapping[str, Any], *, has_hidden: bool = True
) -> CredentialKind:
    """`hidden` is the part that must never be seen: the key, password, client secret or pairs."""
    field = kind_named(kind).hidden_field()
    if field.control == "secret-pairs" and isinstance(hidden, str):
        hidden = read_pairs(hidden)
    if isinstance(hidden, Mapping):  # for text, it is a key file that was read as JSON
        hidden = (
            msgspec.json.encode(dict(hidden)).decode() if field.control == "secret-text" else dict(hidden)
        )
    return parse_value(kind, {**fields, field.name: hidden}, has_hidden=has_hidden)


def open_fields(value: CredentialKind) -> Json:
    """What was given for the fields of its form, without the hidden one."""
    shown = {field.name for field in value.fields() if not field.control.startswith("secret")}
    return {
        field.name: given
        for field in struct_fields(value)
        if field.name in shown and (given := getattr(value, field.name)) != field.default and given != {}
    }


def stand_in(kind: str, fields: Mapping[str, Any]) -> CredentialKind:
    """A value with these open fields and a made-up hidden part. It tells of a wrong flag before that is asked for."""
    return secret_value(kind, "a=b", fields, has_hidden=False)


def _common_faults(value: CredentialKind) -> Iterator[str]:
    for field in value.fields():
        if not isinstance(text := getattr(value, field.name), str):
            continue
        if not text and field.required:
            yield f"its {field.name} is empty"
        if field.control != "secret-text" and CONTROL.search(text):
            yield f"its {field.name} contains a line break or another control character"
        if field.name in ("header", "cookie") and not FIELD_NAME.fullmatch(text):
            yield f"its {field.name} must be just a name, such as X-API-Key"
        if field.control == "url":
            try:
                (example_origin if value.takes_variables else origin_of)(text)
            except ValueError as error:
                yield f"its {field.name} is not a URL: {error}"
