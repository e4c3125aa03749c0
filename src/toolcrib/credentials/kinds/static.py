"""Kinds whose value goes on each request as it stands."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import asdict

from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.credentials.credential import Credential, prefixed, with_bare_tokens
from toolcrib.credentials.grants import Token, basic
from toolcrib.credentials.kind import CredentialKind

Prefix = FormField("Prefix", "A word to put before the key, such as “token”.")
_PLACES = ("header", "query", "cookie")
_QUOTES = "\"'“”‘’"
_AS_COPIED = re.compile(r"^(authorization:\s*)?bearer:?\s+", re.IGNORECASE)


class ApiKey(CredentialKind, frozen=True, tag="api-key"):
    label = "API key"

    value: Annotated[str, FormField("Key", control="secret")]
    header: Annotated[str | None, FormField("Header", "The header that carries the key.")] = None
    query: Annotated[str | None, FormField("Query", "The query parameter that carries the key.")] = None
    cookie: Annotated[str | None, FormField("Cookie", "The cookie that carries the key.")] = None
    prefix: Annotated[str, Prefix] = ""

    def faults(self) -> Iterator[str]:
        if sum(map(bool, (self.header, self.query, self.cookie))) != 1:
            yield "give exactly one of header, query and cookie, as in --header X-API-Key"
        if self.cookie and ";" in self.value:
            yield "a cookie's value cannot contain a semicolon"

    def credential(self, token: Token | None) -> Credential:
        place = "headers" if self.header else "query" if self.query else "cookies"
        sent: Json = {place: {self.header or self.query or self.cookie: prefixed(self.prefix, self.value)}}
        return Credential(**sent, pairs={"value": self.value}, masker=Masker(with_bare_tokens([self.value])))

    @classmethod
    def form(cls) -> list[FormField]:
        value, *_, prefix = cls.fields()
        place = FormField("Sent in", control="choice", name="sent_in", choices=_PLACES)
        name = FormField("Header or parameter name", "Such as X-API-Key or Authorization.", name="sent_as")
        return [place, name, prefix, value]

    @classmethod
    def from_form(cls, typed: Json) -> Json:
        place, name = typed.pop("sent_in"), typed.pop("sent_as")
        return typed | {place if place in _PLACES else "header": name}

    @classmethod
    def to_form(cls, fields: Json) -> Json:
        place = next((place for place in _PLACES if fields.get(place)), "header")
        others = {name: value for name, value in fields.items() if name not in _PLACES}
        return others | {"sent_in": place, "sent_as": fields.get(place)}


class Bearer(CredentialKind, frozen=True, tag="bearer"):
    label = "Bearer token"

    value: Annotated[str, FormField("Token", control="secret")]

    def credential(self, token: Token | None) -> Credential:
        # A token holds no space and no quote (RFC 6750, 2.1), so those came with it from where it was copied.
        value = _AS_COPIED.sub("", self.value.strip(_QUOTES)).strip(_QUOTES) or self.value
        headers = {"Authorization": f"Bearer {value}"}
        return Credential(headers=headers, pairs={"value": self.value}, masker=Masker([value]))


class Basic(CredentialKind, frozen=True, tag="basic"):
    label = "User name and password"

    username: Annotated[str, FormField("User name")]
    password: Annotated[str, FormField("Password", control="secret")] = ""

    def secret_keys(self) -> SecretKeys:
        return SecretKeys(self.__struct_fields__)

    def concealed(self) -> tuple[str, ...]:
        """Some APIs take the key as the user name, with an empty or token password."""
        return ("username",) if len(self.password) < 4 or self.password == "x-oauth-basic" else ()

    def faults(self) -> Iterator[str]:
        if ":" in self.username:
            yield "a user name cannot contain a colon"

    def credential(self, token: Token | None) -> Credential:
        pair = basic(self.username, self.password)
        masker = Masker([pair, self.password, self.username if self.concealed() else ""])
        return Credential(headers={"Authorization": f"Basic {pair}"}, pairs=asdict(self), masker=masker)


class KeyValue(CredentialKind, frozen=True, tag="key-value"):
    label = "Key/value pairs"

    values: Annotated[dict[str, str], FormField("Pairs", "One per line, as KEY=value.", "secret-pairs")]
    in_query: Annotated[
        tuple[str, ...],
        FormField("Sent in the query", "The keys of the pairs to send as query parameters.", "words"),
    ] = ()

    def secret_keys(self) -> SecretKeys:
        return SecretKeys(tuple(self.values), tuple(key for key in self.values if key not in self.in_query))

    def faults(self) -> Iterator[str]:
        if not self.values:
            yield "it has no KEY=value pair"

    def credential(self, token: Token | None) -> Credential:
        if missing := [key for key in self.in_query if key not in self.values]:
            raise UsageError(f"It has no pair {missing[0]} to send in the query.")
        query = {key: self.values[key] for key in self.in_query}
        return Credential(
            query=query, pairs=self.values, masker=Masker(with_bare_tokens(self.values.values()))
        )
